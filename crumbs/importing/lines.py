"""Finds the lines on which a value stands in a valid JSON or TOML file, which neither parser tells."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from crumbs.model.tomltext import statements

_GAP = re.compile(r"[\s:,]*")


class LineRange(NamedTuple):
    """Line numbers, which start at 1."""

    first: int
    last: int


def json_lines(text: str, keys: list[str]) -> LineRange:
    """Returns the lines from the last of these nested keys to the end of its value."""
    decoder = json.JSONDecoder()
    key_start = _skip_gap(text, 0)
    value_start = key_start
    value_end = len(text)
    for key in keys:
        position = _skip_gap(text, value_start + 1)
        while text[position] == '"':  # As in the parser, a repeated key counts the last time.
            name, name_end = decoder.raw_decode(text, position)
            start = _skip_gap(text, name_end)
            _, end = decoder.raw_decode(text, start)
            if name == key:
                key_start = position
                value_start = start
                value_end = end
            position = _skip_gap(text, end)
    return LineRange(text.count("\n", 0, key_start) + 1, text.count("\n", 0, value_end) + 1)


def toml_lines(text: str, keys: list[str]) -> LineRange:
    """Returns the lines from the first statement that sets a part of the value to the last."""
    found = []
    for statement in statements(text):
        path = list(statement.path)
        is_inside_value = path[: len(keys)] == keys
        contains_value = statement.key and keys[: len(path)] == path  # As an inline table does.
        if is_inside_value or contains_value:
            found.append(statement)
    return LineRange(found[0].start + 1, found[-1].end)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
