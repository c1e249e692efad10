"""Edits JSON, with or without comments and trailing commas. Deleting what was put gives the same bytes back."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from crumbs.base.text import line_end
from crumbs.install.editors.editor import TOO_MUCH, Refused
from crumbs.install.editors.merge import Path, Table

# A string or comment that never closes is passed over whole, so that it is not searched again from each character.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
# These two also match strings, to step over them. Only group 1 is a comment or a trailing comma.
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
_USUAL_INDENT = "  "


@dataclass(frozen=True)
class _Item:
    """A member of an object or an element of an array, as offsets into the text."""

    key: str | int
    start: int
    value_start: int
    end: int
    comma: int | None  # The comma that follows it.


@dataclass(frozen=True)
class _Container:
    """An object or an array. `opening` and `closing` are the offsets of its brackets."""

    opening: int
    items: list[_Item]
    closing: int

    def find(self, key: str | int) -> _Item | None:
        for item in reversed(self.items):  # If a key is repeated, the last one counts.
            if item.key == key:
                return item
        return None


@dataclass(frozen=True)
class _Blanked:
    """Two copies of a text with spaces in place of what JSON forbids, so that every offset stays the same."""

    without_comments: str
    strict: str  # It has no trailing commas either.


def parse(text: str) -> Table:
    strict = _blanked(text).strict
    if not strict.strip():
        return {}
    try:
        data = json.loads(strict)
    except json.JSONDecodeError as error:
        raise Refused(f"it is not valid JSON (line {error.lineno}, column {error.colno})") from None
    except (RecursionError, ValueError):
        raise Refused(TOO_MUCH) from None
    if not isinstance(data, dict):
        raise Refused("it does not hold a JSON object")
    return data


def put(text: str, path: Path, value: object) -> str:
    """Replaces the value at the path, or appends it to its container, in the layout that the file already has."""
    text = _with_root_object(text)
    container = _container_at(text, path[:-1])
    is_inline = _is_inline(text, container, is_root=len(path) == 1)
    old = container.find(path[-1])
    if old is None:
        return _append(text, container, path[-1], value, is_inline)
    written = _render(value, text, _margin(text, old.start), is_inline)
    return text[: old.value_start] + written + text[old.end :]


def delete(text: str, path: Path) -> str:
    """Removes the value at the path, with one comma. Comments inside the value are the user's, so they stay."""
    container = _container_at(text, path[:-1])
    item = container.find(path[-1])
    assert item
    before = text[: item.start]
    after = text[item.end :]
    if item.comma is not None:
        after = text[item.end : item.comma] + text[item.comma + 1 :]
    elif len(container.items) > 1:
        comma = container.items[-2].comma
        assert comma is not None
        before = text[:comma] + text[comma + 1 : item.start]
    ends_its_line = after.lstrip(" \t").startswith(("\r", "\n"))

    comments = [match[1] for match in _COMMENT.finditer(text, item.start, item.end) if match[1]]
    if comments:
        new_line = line_end(text) + _margin(text, item.start)
        kept = new_line.join(comments)
        if not ends_its_line:
            kept += new_line
        return before + kept + after

    head = text[: container.opening + 1]
    tail = text[container.closing :]
    left_inside = before.removeprefix(head) + after.removesuffix(tail)
    if not left_inside.strip():
        emptied = head + tail
        return "" if emptied.strip() == "{}" else emptied

    if not ends_its_line and _ends_in_line_comment(before, container, item):
        return before + after  # Without the line end, the comment would swallow what follows.
    return before.rstrip() + after


def _with_root_object(text: str) -> str:
    """Adds `{}` to a text that is empty, or holds only comments."""
    if _blanked(text).without_comments.strip():
        return text
    newline = line_end(text)
    if text and not text.endswith("\n"):
        text += newline
    return text + "{}" + newline


def _is_inline(text: str, container: _Container, *, is_root: bool) -> bool:
    """True if a value for this container is to be written on one line."""
    if "\n" in text[container.opening : container.closing]:
        return False
    if container.items:
        return True
    is_one_line_file = "\n" not in text.strip()
    return is_one_line_file and not is_root


def _append(text: str, container: _Container, key: str | int, value: object, is_inline: bool) -> str:
    newline = line_end(text)
    last = container.items[-1] if container.items else None
    outer_margin = _margin(text, container.opening)
    if last and "\n" in text[container.opening : last.start]:
        margin = _margin(text, last.start)
    else:
        margin = outer_margin + _indent_of(text)

    new = _render(value, text, margin, is_inline)
    if isinstance(key, str):
        new = f"{json.dumps(key, ensure_ascii=False)}: {new}"
    if not is_inline:
        new = newline + margin + new
    elif last:
        new = " " + new

    at = len(text[: container.closing].rstrip())
    if last is None:
        if not is_inline and "\n" not in text[at : container.closing]:
            new += newline + outer_margin  # The closing bracket gets a line of its own.
        return text[:at] + new + text[at:]
    if last.comma is not None:  # This container has a trailing comma, and keeps one.
        return text[:at] + new + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + new + text[at:]


def _render(value: object, text: str, margin: str, is_inline: bool) -> str:
    """Returns the value as JSON, with the indentation and the line ends of `text`."""
    indent = None if is_inline else _indent_of(text)
    written = json.dumps(value, indent=indent, ensure_ascii=False)
    return written.replace("\n", line_end(text) + margin)


def _indent_of(text: str) -> str:
    """Returns one level of the file's indentation."""
    match = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return match[1] if match else _USUAL_INDENT


def _margin(text: str, at: int) -> str:
    """Returns the spaces and tabs that start the line at this offset."""
    line_start = text.rfind("\n", 0, at) + 1
    line = text[line_start:at]
    return line.removesuffix(line.lstrip(" \t"))


def _ends_in_line_comment(before: str, container: _Container, item: _Item) -> bool:
    """True if the last thing in the text before the item is a `//` comment."""
    earlier_ends = [other.end for other in container.items if other.end < item.end]
    start = max(earlier_ends, default=container.opening)
    end = len(before.rstrip())
    return any(token[0].startswith("//") and token.end() >= end for token in _COMMENT.finditer(before, start))


@lru_cache(maxsize=2)  # A host's state file can hold megabytes, and each step of an edit asks again.
def _blanked(text: str) -> _Blanked:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        without_comments = _COMMENT.sub(_blank_group, text)
        return _Blanked(without_comments, _TRAILING_COMMA.sub(_blank_group, without_comments))
    return _Blanked(text, text)


def _blank_group(match: re.Match[str]) -> str:
    """Turns group 1 into spaces. Its line ends stay, so that an error still names the right line."""
    if match[1]:
        return re.sub(r"[^\n]", " ", match[1])
    return match[0]


def _container_at(text: str, path: Path) -> _Container:
    blanked = _blanked(text)
    container = _read_container(blanked, _skip_space(blanked.without_comments, 0))
    for part in path:
        item = container.find(part)
        assert item
        container = _read_container(blanked, item.value_start)
    return container


def _read_container(blanked: _Blanked, opening: int) -> _Container:
    text = blanked.without_comments
    items: list[_Item] = []
    at = _skip_space(text, opening + 1)
    while text[at] not in "]}":
        start = at
        key: str | int = len(items)
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(blanked.strict, at)
            colon = _skip_space(text, key_end)
            at = _skip_space(text, colon + 1)
        value_start = at
        _, end = _DECODER.raw_decode(blanked.strict, value_start)
        at = _skip_space(text, end)
        comma = None
        if text[at] == ",":
            comma = at
            at = _skip_space(text, comma + 1)
        items.append(_Item(key, start, value_start, end, comma))
    return _Container(opening, items, at)


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at
