"""The lines on which a value stands in a valid JSON or TOML file, which neither parser tells."""

from __future__ import annotations

import json
import re

from crumbs.model.tomltext import statements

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
    found = [s for s in statements(text) if list(s.path[: len(keys)]) == (keys[: len(s.path)] if s.key else keys)]
    return found[0].start + 1, found[-1].end
