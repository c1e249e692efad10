"""The lines on which a value stands in a valid JSON or TOML file, which neither parser tells."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

_GAP = re.compile(r"[\s:,]*")


def json_lines(text: str, keys: list[str]) -> tuple[int, int]:
    decoder = json.JSONDecoder()

    def past_gap(position: int) -> int:
        return match.end() if (match := _GAP.match(text, position)) else position

    first = value = past_gap(0)
    end = len(text)
    for key in keys:
        position = past_gap(value + 1)
        while text[position] == '"':  # As in the parser, a repeated key counts the last time.
            name, after = decoder.raw_decode(text, position)
            stop = decoder.raw_decode(text, past_gap(after))[1]
            if name == key:
                first, value, end = position, past_gap(after), stop
            position = past_gap(stop)
    return text.count("\n", 0, first) + 1, text.count("\n", 0, end) + 1


def toml_lines(text: str, keys: list[str]) -> tuple[int, int]:
    """From the first statement that sets something of the value to the last."""
    spans = [(first, last) for first, last, table in _statements(text) if _has(table, keys)]
    return spans[0][0], spans[-1][1]


def _statements(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each header and assignment with its lines, and what it alone sets. It ends where it first parses."""
    header, waiting = "", []
    for number, line in enumerate(text.split("\n"), 1):
        waiting.append(line)
        statement = "\n".join(waiting)
        try:
            says_something = tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue
        is_header = statement.lstrip().startswith("[")
        header = statement if is_header else header
        if says_something:
            yield number - len(waiting) + 1, number, tomllib.loads(header if is_header else f"{header}\n{statement}")
        waiting = []


def _has(table: Any, keys: list[str]) -> bool:
    return not keys or (isinstance(table, dict) and keys[0] in table and _has(table[keys[0]], keys[1:]))
