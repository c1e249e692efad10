"""Finds where each statement stands in the text of a TOML file, which `tomllib` does not tell."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

Path = tuple[str | int, ...]

_BASIC = r'"""(?:[^\\]|\\.)*?"{3,5}|"(?:[^"\\]|\\.)*+"'
_LITERAL = r"'''.*?'{3,5}|'[^']*'"
_TOKEN = re.compile(rf"""{_BASIC}|{_LITERAL}|#[^\r\n]*|[^\s"'#=\[\]{{}}]+|[=\[\]{{}}\n]""", re.DOTALL)


class Statement(NamedTuple):
    """A header, or an assignment with its `key` below the `table` that it is in.

    `start` and `end` are its lines, as a slice. `value` is the same for the characters of an assignment's value.
    """

    table: Path
    key: Path
    start: int
    end: int
    value: tuple[int, int] = (0, 0)

    @property
    def path(self) -> Path:
        return self.table + self.key

    @property
    def is_header(self) -> bool:
        return not self.key


def statements(text: str) -> list[Statement]:
    """Returns the statements of valid TOML. A table in an array of tables has its index in its path."""
    found: list[Statement] = []
    table: Path = ()
    array_lengths: Counter[Path] = Counter()  # How many tables each array has had so far.
    start = 0
    counted_to = 0  # The line breaks before this position are counted in `start`.
    for tokens in _tokens_by_statement(text):
        first = tokens[0].start()
        last = tokens[-1].end()
        start += text.count("\n", counted_to, first)
        counted_to = first
        end = start + text.count("\n", first, last) + 1
        if text[first] == "[":
            table = _table_path(text[first:last], array_lengths)
            found.append(Statement(table, (), start, end))
        else:
            equals = [token[0] for token in tokens].index("=")
            key = _names(tomllib.loads(text[first : tokens[equals].end()] + "0"))
            found.append(Statement(table, key, start, end, (tokens[equals + 1].start(), last)))
    return found


def _table_path(header: str, array_lengths: Counter[Path]) -> Path:
    """Returns the path that a header opens. A `[[header]]` is also counted in `array_lengths`."""
    *parents, name = _names(tomllib.loads(header))
    path: Path = ()
    for parent in parents:
        path = (*path, parent)
        if array_lengths[path]:
            path = (*path, array_lengths[path] - 1)
    path = (*path, name)
    if header.startswith("[["):
        index = array_lengths[path]
        array_lengths[path] += 1
        path = (*path, index)
    return path


def _tokens_by_statement(text: str) -> Iterator[list[re.Match[str]]]:
    """Yields the tokens of each statement, without comments. A line break inside brackets does not end a statement."""
    tokens: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text + "\n"):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        if not token[0].startswith(("#", "\n")):
            tokens.append(token)
        elif tokens and depth == 0:
            yield tokens
            tokens = []


def _names(nested: object) -> tuple[str, ...]:
    """Returns the parts of a dotted key, given the nested tables that `tomllib` makes of it."""
    if not (isinstance(nested, dict) and nested):
        return ()
    ((name, inner),) = nested.items()
    return (name, *_names(inner))
