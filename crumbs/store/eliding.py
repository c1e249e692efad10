"""Keeps the journal of a growing file small, by leaving out the long run of lines that a change did not touch.

Both versions get a mark in its place, so they still read as what they are. The file itself has the missing lines.
"""

from __future__ import annotations

_MARK = b"(Lines that did not change are left out here.)\n"
_LEAST_LEFT_OUT = 1000  # In bytes.
_CONTEXT_LINES = 3


def elided(before: bytes, after: bytes) -> tuple[bytes, bytes]:
    """Returns both versions without the lines that they share at the start of their bodies, or at their ends."""
    if _MARK in before or _MARK in after:
        return before, after
    old_head, old_lines = _split(before)
    new_head, new_lines = _split(after)
    at_start = max(0, _shared_lines(old_lines, new_lines) - _CONTEXT_LINES)
    at_end = max(0, _shared_lines(old_lines[::-1], new_lines[::-1]) - _CONTEXT_LINES)
    if at_start >= at_end:
        old = old_head + _MARK + b"".join(old_lines[at_start:])
        new = new_head + _MARK + b"".join(new_lines[at_start:])
    else:
        old = old_head + b"".join(old_lines[:-at_end]) + _MARK
        new = new_head + b"".join(new_lines[:-at_end]) + _MARK
    if len(after) - len(new) < _LEAST_LEFT_OUT:
        return before, after
    return old, new


def filled_in(before: bytes | None, after: bytes | None, present: bytes | None) -> tuple[bytes | None, bytes | None]:
    """Returns both versions whole, if the `present` file is the later one. Otherwise they stay as they are."""
    if not (before and after and present) or _MARK not in after or _MARK not in before:
        return before, after
    head, _, tail = after.partition(_MARK)
    rest = present.removeprefix(head)
    if not (present.startswith(head) and rest.endswith(tail)):
        return before, after
    return before.replace(_MARK, rest.removesuffix(tail)), present


def _split(content: bytes) -> tuple[bytes, list[bytes]]:
    """Returns the front matter, which changes every time, and the lines below it."""
    end = content.find(b"\n---")
    end = content.find(b"\n", end + 1) + 1 if end >= 0 else 0
    return content[:end], content[end:].splitlines(keepends=True)


def _shared_lines(first: list[bytes], second: list[bytes]) -> int:
    shared = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        shared += 1
    return shared
