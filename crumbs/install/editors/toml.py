"""TOML. New tables go at the end of the file. `tomllib` says where each statement ends, so a string or a
comment that looks like a header is never taken for one."""

from __future__ import annotations

import json
import re
import tomllib
from collections import Counter
from typing import Any, NamedTuple

from crumbs.install.editors.editor import Misfit, Refused, join_lines, line_end, split_lines
from crumbs.install.editors.merge import Path, Table, spell

_KEY = re.compile(r"""(?:[^="']|"(?:[^"\\]|\\.)*"|'[^']*')+""")


class _Statement(NamedTuple):
    """A header or an assignment, with its full path and its lines."""

    path: Path
    start: int
    end: int
    is_header: bool


def parse(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"\(at (line \d+, column \d+)\)", str(error))
        raise Refused("it is not valid TOML" + (f" ({place[1]})" if place else "")) from None


def put(text: str, path: Path, value: Any) -> str:
    lines, newline = split_lines(text), line_end(text)
    statements = _statements(lines)
    for inline in (s for s in statements if not s.is_header and s.path == path[:-1][: len(s.path)]):
        if _value_at(parse(text), inline.path):
            raise Misfit(f"its {spell(inline.path)} is written inline, not under [headers]")
    if _is_table(value) and not any(s.path == path and not s.is_header for s in statements):
        for inline in (s for s in statements if s.path == path[:-1] and not s.is_header):
            del lines[inline.start : inline.end]  # Such as `hooks = []`.
        new = _tables(path, value)[0 if lines else 1 :]
        return join_lines(lines + [line + newline for line in new], text)
    assignment = f"{_key(str(path[-1]))} = {_value(value)}{newline}"
    if old := next((s for s in statements if s.path == path and not s.is_header), None):
        lines[old.start : old.end] = [assignment]
    else:
        lines.insert(next((s.end for s in statements if s.is_header and s.path == path[:-1]), 0), assignment)
    return join_lines(lines, text)


def delete(text: str, path: Path) -> str:
    """Comment lines stay. The blank line above a header goes with it."""
    lines = split_lines(text)
    for statement in reversed(_statements(lines)):
        if statement.path[: len(path)] == path:
            has_gap = statement.is_header and statement.start > 0 and not lines[statement.start - 1].strip()
            del lines[statement.start - has_gap : statement.end]
    return join_lines(lines, text)


def _statements(lines: list[str]) -> list[_Statement]:
    statements: list[_Statement] = []
    table: Path = ()
    lengths: Counter[Path] = Counter()  # Of each array of tables, so far.
    start = 0
    while start < len(lines):
        line, end = lines[start].strip(), start + 1
        if line.startswith("["):
            table = ()
            *parents, last = _names(parse(line))
            for name in parents:
                table = (*table, name, lengths[(*table, name)] - 1) if lengths[(*table, name)] else (*table, name)
            table = (*table, last)
            if line.startswith("[["):
                lengths[table] += 1
                table = (*table, lengths[table] - 1)
            statements.append(_Statement(table, start, end, True))
        elif not line.startswith("#") and (key := _KEY.match(line)):
            while end < len(lines) and not _is_whole("".join(lines[start:end])):
                end += 1
            statements.append(_Statement((*table, *_names(parse(f"{key[0]}= 0"))), start, end, False))
        start = end
    return statements


def _value_at(data: Any, path: Path) -> Any:
    return _value_at(data[path[0]], path[1:]) if path else data


def _is_whole(statement: str) -> bool:
    try:
        return bool(tomllib.loads(statement))
    except tomllib.TOMLDecodeError:
        return False


def _names(nested: Any) -> list[str]:
    """The parts of a dotted key, from the tables that it makes."""
    if not (isinstance(nested, dict) and nested):
        return []
    ((name, inner),) = nested.items()
    return [name, *_names(inner)]


def _is_table(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and set(map(type, value)) == {dict})


def _tables(path: Path, value: Any) -> list[str]:
    if isinstance(value, list):
        return [line for index, item in enumerate(value) for line in _tables((*path, index), item)]
    name = ".".join(_key(part) for part in path if isinstance(part, str))
    lines = [f"{_key(key)} = {_value(inner)}" for key, inner in value.items() if not _is_table(inner)]
    if isinstance(path[-1], int):
        lines = ["", f"[[{name}]]", *lines]
    elif lines or not value:
        lines = ["", f"[{name}]", *lines]
    return lines + [line for key, inner in value.items() if _is_table(inner) for line in _tables((*path, key), inner)]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)} = {_value(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
