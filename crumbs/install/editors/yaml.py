"""Edits block-style YAML, as far as a config file's tables and lists need it.

A value that uses anything else (anchors, tags, block scalars, most flow style) is read as its raw text. So it
is carried along untouched, and an edit inside it is refused.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from crumbs.base.text import line_end
from crumbs.install.editors.editor import ODD_LINE_ENDS, TOO_MUCH, Refused, join_lines, split_lines
from crumbs.install.editors.merge import Path, Table

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_KEY = re.compile(rf"""({_QUOTED}|(?![-?] )[^\s"'\[\]{{}}#&*!|>\ufeff](?:(?! #).)*?) *:(?=\s)""", re.ASCII)
_DASH = re.compile(r"-(?=\s)", re.ASCII)
# This also matches quoted strings, to step over them. Only group 1 is a comment.
_COMMENT = re.compile(rf"(?<![^\s\[{{,:])(?:{_QUOTED})|((?:^|\s+)#[^\r\n]*)", re.DOTALL | re.ASCII)
_KEEPS_BLANKS = re.compile(r" [|>]\d?\+\d?\s*(#|$)")  # The blank lines after such a block scalar are part of it.
_DOCUMENT_START = re.compile(r"---\s*(#|$)")
_OTHER_LINE_END = re.compile(r"\r(?!\n)|[\x85\u2028\u2029]")  # YAML ends a line at each of these.
_NEEDS_NO_QUOTES = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][a-z_]*")
_SPACES = " \t\r\n"  # To YAML, a no-break space is a letter.
_UNREAD_STARTS = ("|", ">", "&", "*", "!")  # Block scalars, anchors, aliases and tags.
_WORDS = {"~": None, "null": None, "true": True, "false": False}
_INDENT = 2


@dataclass
class _Node:
    """One entry of a mapping, or one item of a list, with all that is nested in it."""

    start: int  # Its first line.
    end: int  # The line after its last.
    column: int  # Where its key or its dash stands.
    value_column: int  # Where its value can start, on the first line.
    value: object = None
    children: dict[str | int, _Node] = field(default_factory=dict)


def parse(text: str) -> Table:
    if _OTHER_LINE_END.search(text):
        raise Refused(ODD_LINE_ENDS)
    try:
        root = _read_root(split_lines(text))
    except RecursionError:
        raise Refused(TOO_MUCH) from None
    return {str(key): node.value for key, node in root.children.items()}


def put(text: str, path: Path, value: object) -> str:
    lines = split_lines(text)
    newline = line_end(text)
    parent = _find(lines, path[:-1])
    key = path[-1]
    if key in parent.children:
        _replace(lines, parent.children[key], key, value, newline)
    else:
        _append(lines, parent, key, value, newline, is_root=len(path) == 1)
    return join_lines(lines, text)


def delete(text: str, path: Path) -> str:
    """Removes the entry at the path. Each comment in it stays, on a line of its own."""
    lines = split_lines(text)
    node = _find(lines, path)
    kept = []
    for line in lines[node.start : node.end]:
        comment = _comment_in(line)
        if comment:
            kept.append(" " * node.column + comment.lstrip() + line_end(text))
    lines[node.start : node.end] = kept
    return join_lines(lines, text)


def _replace(lines: list[str], old: _Node, key: str | int, value: object, newline: str) -> None:
    """Writes an entry anew. It keeps the comment on its first line, its comment lines, and any dash before its key."""
    old_first, *old_rest = lines[old.start : old.end]
    first, *rest = _render(key, value, old.column)
    new = [old_first[: old.column] + first[old.column :] + _comment_in(old_first) + newline]
    new += [line + newline for line in rest]
    new += [line for line in old_rest if _is_comment(line)]
    lines[old.start : old.end] = new


def _append(lines: list[str], parent: _Node, key: str | int, value: object, newline: str, *, is_root: bool) -> None:
    siblings = list(parent.children.values())
    if siblings:
        column = siblings[0].column
    elif is_root:
        column = 0
    else:
        column = parent.column + _INDENT
        # The parent's empty value, such as `{}` or `[]`, gives way to a block.
        line = lines[parent.start]
        lines[parent.start] = line[: parent.value_column] + _comment_in(line) + newline

    end = parent.end
    if any(_KEEPS_BLANKS.search(line) for line in lines[parent.start : end]):
        while end < len(lines) and not lines[end].strip():
            end += 1
    lines[end:end] = [line + newline for line in _render(key, value, column)]


def _render(key: str | int, value: object, column: int) -> list[str]:
    """Returns the lines of one entry. A key that is a number stands for an item of a list."""
    label = "-" if isinstance(key, int) else f"{_render_scalar(key)}:"
    head = " " * column + label
    lines = []
    if isinstance(value, dict):
        for name, inner in value.items():
            lines += _render(name, inner, column + _INDENT)
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            lines += _render(index, inner, column + _INDENT)
    if not lines:
        return [f"{head} {_render_scalar(value)}"]
    if isinstance(key, int):  # An item's content starts on the line of its dash.
        lines[0] = head + lines[0][len(head) :]
        return lines
    return [head, *lines]


def _render_scalar(value: object) -> str:
    if isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _find(lines: list[str], path: Path) -> _Node:
    node = _read_root(lines)
    for part in path:
        if part not in node.children:
            raise Refused("it is in flow style")
        node = node.children[part]
    return node


def _read_root(lines: list[str]) -> _Node:
    lines = list(lines)
    first = _first_content(lines, 0, len(lines))
    if first is not None and _DOCUMENT_START.match(lines[first]):
        lines[first] = "\n"
    root = _Node(start=0, end=len(lines), column=0, value_column=0, value={})
    _read_block(lines, root)
    if not isinstance(root.value, dict):
        raise Refused("it does not hold a YAML mapping")
    return root


def _read_block(lines: list[str], parent: _Node) -> None:
    """Reads the parent's lines as a mapping or a list, and fills in its children and its value."""
    first = _first_content(lines, parent.start, parent.end)
    if first is None:
        return
    column = _indent(lines[first])
    is_list = bool(_DASH.match(lines[first], column))
    nodes = _split_entries(lines, range(first, parent.end), column, is_list=is_list)
    for node in nodes.values():
        _read_value(lines, node, is_item=is_list)
    parent.children = nodes
    if is_list:
        parent.value = [node.value for node in nodes.values()]
    else:
        parent.value = {key: node.value for key, node in nodes.items()}


def _split_entries(lines: list[str], numbers: range, column: int, *, is_list: bool) -> dict[str | int, _Node]:
    """Finds the lines of each entry whose key or dash stands at this column."""
    opener = _DASH if is_list else _KEY
    nodes: dict[str | int, _Node] = {}
    current = None
    for number in numbers:
        line = lines[number]
        match = opener.match(line, column) if _starts_at(line, column) else None
        if match:
            key = len(nodes) if is_list else str(_read_scalar(match[1]))
            if key in nodes or key == "<<":
                raise Refused(f"it repeats or merges a key (line {number + 1})")
            current = _Node(start=number, end=number + 1, column=column, value_column=match.end())
            nodes[key] = current
        elif current and _continues_entry(line, column):
            current.end = number + 1
        elif _is_content(line):
            raise _unreadable(number + 1)
    return nodes


def _continues_entry(line: str, column: int) -> bool:
    """True if the line belongs to the entry above it. A key's list and a closing bracket need not be indented."""
    if _starts_at(line, column):
        return bool(_DASH.match(line, column)) or line[column] in "]}"
    return _indent(line) > column and bool(line.strip())


def _read_value(lines: list[str], node: _Node, *, is_item: bool) -> None:
    line = lines[node.start]
    rest = line[node.value_column :]
    later_lines = "".join(lines[node.start + 1 : node.end])
    raw = (rest + later_lines).strip(_SPACES)
    opens_block = is_item and (_KEY.match(rest.lstrip()) or _DASH.match(rest.lstrip()))
    if _is_content(rest) and not opens_block:
        node.value = _read_scalar(raw, node.start + 1)
        return
    # The key or the dash is hidden for a moment, so that the rest reads as a block of its own.
    lines[node.start] = " " * node.value_column + rest
    try:
        _read_block(lines, node)
    except Refused:
        node.value = raw
    lines[node.start] = line


def _read_scalar(raw: str, line_number: int = 0) -> object:
    """Reads a value that is no block. Flow style is understood only where it is also JSON."""
    if not raw or raw.startswith(_UNREAD_STARTS):
        return raw
    text = _COMMENT.sub(_drop_comment, raw).strip(_SPACES)
    if not text:
        return None
    if _is_unbalanced(text):
        raise _unreadable(line_number)
    if text.startswith('"'):
        text = re.sub(r"\\\r?\n\s*|\\.", _drop_escaped_line_end, text)
        text = re.sub(r"\\x(\w\w)|\\( )|\\.", _as_json_escape, text)
    text = re.sub(r"[ \t]*\r?\n\s*", " ", text)  # A folded line end stands for one space.
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    if text in _WORDS:
        return _WORDS[text]
    try:
        return json.loads(text)
    except ValueError:
        return text


def _is_unbalanced(text: str) -> bool:
    """True if a quoted value is more or less than closed strings, or a value in flow style leaves a bracket open."""
    outside_quotes = re.sub(_QUOTED, "", text, flags=re.DOTALL)
    if text.startswith(('"', "'")):
        return bool(outside_quotes)
    opened = outside_quotes.count("[") + outside_quotes.count("{")
    closed = outside_quotes.count("]") + outside_quotes.count("}")
    return text.startswith(("[", "{")) and opened > closed


def _drop_comment(match: re.Match[str]) -> str:
    return "" if match[1] else match[0]


def _drop_escaped_line_end(match: re.Match[str]) -> str:
    return "" if "\n" in match[0] else match[0]


def _as_json_escape(match: re.Match[str]) -> str:
    """Rewrites the two escapes that YAML has and JSON lacks: a hexadecimal byte, and a space."""
    hexadecimal, space = match.groups()
    if hexadecimal:
        return f"\\u00{hexadecimal}"
    return " " if space else match[0]


def _unreadable(line_number: int) -> Refused:
    return Refused(f"it is not YAML that crumbs can read (line {line_number})")


def _comment_in(line: str) -> str:
    """Returns the line's comment with the space before it, or ""."""
    for match in _COMMENT.finditer(line):
        if match[1]:
            return match[1]
    return ""


def _first_content(lines: list[str], start: int, end: int) -> int | None:
    for number in range(start, end):
        if _is_content(lines[number]):
            return number
    return None


def _starts_at(line: str, column: int) -> bool:
    return _is_content(line) and _indent(line) == column


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_comment(line: str) -> bool:
    return line.lstrip(_SPACES).startswith("#")


def _is_content(line: str) -> bool:
    return bool(line.strip(_SPACES)) and not _is_comment(line)
