"""Edits TOML. New tables go at the end of the file."""

from __future__ import annotations

import json
import re
import tomllib
from typing import Any

from crumbs.base.text import line_end
from crumbs.install.editors.editor import Obstructed, Refused, join_lines, split_lines
from crumbs.install.editors.merge import Path, Table, path_text
from crumbs.model.tomltext import Statement, statements


def parse(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"\(at (line \d+, column \d+)\)", str(error))
        if place:
            raise Refused(f"it is not valid TOML ({place[1]})") from None
        raise Refused("it is not valid TOML") from None


def put(text: str, path: Path, value: object) -> str:
    lines = split_lines(text)
    newline = line_end(text)
    found = statements(text)
    _refuse_if_inline(text, found, path[:-1])
    old = _assignment_at(found, path)

    if _needs_header(value) and not old:
        empty_parent = _assignment_at(found, path[:-1])  # Such as `hooks = []`.
        if empty_parent:
            del lines[empty_parent.start : empty_parent.end]
        new = _table_lines(path, value)
        if not lines:
            del new[0]  # A file does not start with a blank line.
        lines += [line + newline for line in new]
        return join_lines(lines, text)

    assignment = _assignment(str(path[-1]), value) + newline
    if old:
        lines[old.start : old.end] = [assignment]
    else:
        lines.insert(_line_after_header(found, path[:-1]), assignment)
    return join_lines(lines, text)


def delete(text: str, path: Path) -> str:
    """Removes everything at or below the path. Comment lines stay, and the blank line above a header goes with it."""
    lines = split_lines(text)
    for statement in reversed(statements(text)):
        if not _starts_with(statement.path, path):
            continue
        start = statement.start
        if statement.is_header and start > 0 and not lines[start - 1].strip():
            start -= 1
        del lines[start : statement.end]
    return join_lines(lines, text)


def _refuse_if_inline(text: str, found: list[Statement], parent: Path) -> None:
    """Refuses if the parent is inside an inline table or array that has content, since TOML cannot add to one."""
    for statement in found:
        if statement.is_header or not _starts_with(parent, statement.path):
            continue
        value: Any = parse(text)
        for part in statement.path:
            value = value[part]
        if value:
            raise Obstructed(f"its {path_text(statement.path)} is written inline, not under [headers]")


def _starts_with(path: Path, start: Path) -> bool:
    return path[: len(start)] == start


def _assignment_at(found: list[Statement], path: Path) -> Statement | None:
    for statement in found:
        if statement.path == path and not statement.is_header:
            return statement
    return None


def _line_after_header(found: list[Statement], table: Path) -> int:
    """Returns where a new key of this table goes. The root table has no header, and starts the file."""
    for statement in found:
        if statement.path == table and statement.is_header:
            return statement.end
    return 0


def _needs_header(value: object) -> bool:
    """True for a table, and for an array of one or more tables."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, dict) for item in value)
    return isinstance(value, dict)


def _table_lines(path: Path, value: object) -> list[str]:
    """Writes a table or an array of tables under headers. Each header has a blank line above it."""
    lines = []
    if isinstance(value, list):
        for index, item in enumerate(value):
            lines += _table_lines((*path, index), item)
        return lines

    assert isinstance(value, dict)
    name = ".".join(_key(part) for part in path if isinstance(part, str))
    assignments = [_assignment(key, inner) for key, inner in value.items() if not _needs_header(inner)]
    if isinstance(path[-1], int):
        lines = ["", f"[[{name}]]", *assignments]
    elif assignments or not value:
        lines = ["", f"[{name}]", *assignments]
    for key, inner in value.items():
        if _needs_header(inner):
            lines += _table_lines((*path, key), inner)
    return lines


def _assignment(key: str, value: object) -> str:
    return f"{_key(key)} = {_inline(value)}"


def _key(name: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9_-]+", name):
        return name
    return _inline(name)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_assignment(key, inner) for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_inline(item) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)
