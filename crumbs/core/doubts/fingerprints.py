"""Fingerprints of cited text, and finding that text again. Encoding and line ends make no difference."""

from __future__ import annotations

import os

from crumbs.base.digest import digest
from crumbs.base.text import decode, unix_lines

LARGEST_FILE = 16 * 1024 * 1024


def read_lines(top: str, file: str) -> list[str] | None:
    """None unless it is a regular file inside the checkout: a team's citation may name anything."""
    try:
        path = os.path.realpath(os.path.join(top, file))
        is_inside = path.replace(os.sep, "/").startswith(top.rstrip("/") + "/")
        if not (is_inside and os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE):
            return None
        with open(path, "rb", buffering=0) as opened:
            return unix_lines(decode(opened.read())).removesuffix("\n").split("\n")
    except (OSError, ValueError):
        return None


def span_of(text: str) -> tuple[int, int] | None:
    """Reads `10-24` or `10`."""
    numbers = text.split("-")
    if len(numbers) <= 2 and all(n.isascii() and n.isdigit() and len(n) < 10 for n in numbers):
        return int(numbers[0]), int(numbers[-1])
    return None


def anchor(file: str, lines: list[str], span: tuple[int, int] | None) -> dict[str, str]:
    """A citation. `copies` counts the places that say the same, so that none of them passes for this one moved."""
    if not span:
        return {"file": file, "fingerprint": fingerprint(lines)}
    cite = {"file": file, "lines": f"{span[0]}-{span[1]}", "fingerprint": fingerprint(lines[span[0] - 1 : span[1]])}
    copies = len(_starts(lines, span[1] - span[0] + 1, cite["fingerprint"]))
    return cite | ({"copies": str(copies)} if copies > 1 else {})


def fingerprint(lines: list[str]) -> str:
    """It ends with the text's length, so that a search hashes only the few places that have it."""
    text = "\n".join(lines)
    return f"{digest(text).hex()}-{len(text)}"


def length_of(cite: dict[str, str]) -> int:
    return _length(cite.get("fingerprint", ""))


def locate(cite: dict[str, str], lines: list[str]) -> str | None:
    """The lines at which the cited text now stands, which are empty for a whole file; None if it is not there."""
    wanted, span = cite.get("fingerprint", ""), span_of(cite.get("lines", ""))
    if not wanted:  # Written by hand: only the file is claimed.
        return cite.get("lines", "")
    if not span:
        return "" if fingerprint(lines) == wanted else None
    if fingerprint(lines[span[0] - 1 : span[1]]) == wanted:
        return cite["lines"]
    starts = _starts(lines, span[1] - span[0] + 1, wanted)
    if len(starts) < max(1, (span_of(cite.get("copies", "")) or (1, 1))[0]):
        return None
    first = min(starts, key=lambda start: abs(start - span[0]))
    return f"{first}-{first + span[1] - span[0]}"


def _length(fingerprint: str) -> int:
    return (span_of(fingerprint.partition("-")[2]) or (-1, -1))[0]


def _starts(lines: list[str], height: int, wanted: str) -> list[int]:
    if not 0 < height <= len(lines):
        return []
    sizes, size, starts = list(map(len, lines)), _length(wanted) - height + 1, []
    window, effort = sum(sizes[: height - 1]), 0
    for start, (leaving, entering) in enumerate(zip(sizes, sizes[height - 1 :], strict=False)):
        window += entering
        # Where all lines are equally long, every place has the length. The effort stays bounded.
        if window == size and (effort := effort + size + 500) < 4 * LARGEST_FILE:
            starts += [start + 1] * (fingerprint(lines[start : start + height]) == wanted)
        window -= leaving
    return starts
