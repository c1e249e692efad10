"""Finds the secrets in a table's column whose heading names one, in Markdown, drawn, or as CSV."""

from __future__ import annotations

import re

from crumbs.base.secrets import values
from crumbs.base.secrets.names import strength_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.redact import Span

_LEAST_GRADE = {"password": values.DECORATED, "secret": values.DECORATED, "token": values.RANDOM, "key": values.RANDOM}
_HEADING = re.compile(r"(?:[^\W\d]|[ /#-]){0,30}(?: ?\([\w /:]{1,20}\))?")
_LONGEST_CELL = 300
# What a cell is, by the mark that stands between the headings.
_CELLS = {
    "|": re.compile(r"[^|\r]+"),
    "│": re.compile(r"[^│\r]+"),
    "\t": re.compile(r"(?:^|(?<=\t))[^\t]*"),
    ";": re.compile(r"(?:^|(?<=;))[^;]*"),
    ",": re.compile(r"(?:^|(?<=,))[^,]*"),
    "  ": re.compile(r"\S+(?: \S+)*"),
}
_RULE = " \r|+-=:─┼├┤"  # What a line between rows is made of.


def in_columns(text: str) -> list[Span]:
    found = []
    cell_pattern: re.Pattern[str] | None = None
    width = 0
    columns: dict[int, int] = {}  # The grade that a secret needs, by each column's place.
    position = 0
    for line in text.split("\n"):
        if not columns and line.rstrip().endswith((".", ":")):  # No heading ends so.
            position += len(line) + 1
            continue
        cells: list[re.Match[str]] = list(cell_pattern.finditer(line)) if cell_pattern and columns else []
        if cells and len(cells) == width:
            found += _in_row(cells, position, columns)
        elif not line.strip() or line.strip(_RULE):
            cell_pattern = _cell_pattern(line.strip(" "))
            headings = cell_pattern.findall(line) if cell_pattern else []
            width = len(headings)
            columns = _secret_columns(headings) if headings else {}
        position += len(line) + 1
    return found


def _cell_pattern(line: str) -> re.Pattern[str] | None:
    for mark, pattern in _CELLS.items():
        if mark in line:
            return pattern
    return None


def _secret_columns(headings: list[str]) -> dict[int, int]:
    names = [heading.strip(' \r*`">') for heading in headings]
    if not all(_HEADING.fullmatch(name) for name in names):
        return {}
    columns = {}
    for place, written in enumerate(names):
        name = written.replace(" ", "_").replace("-", "")
        strength = strength_of(name) if name.count("_") <= 2 and name.lower() not in ("key", "login") else None
        if name.lower() in ("pass", "credentials", "creds", "wifi_key") or name.endswith(("PIN", "password)")):
            strength = "password"
        elif name.lower().endswith("seed"):
            strength = "key"
        if strength:
            columns[place] = _LEAST_GRADE[strength]
    return columns


def _in_row(cells: list[re.Match[str]], position: int, columns: dict[int, int]) -> list[Span]:
    found = []
    for place, least_grade in columns.items():
        cell = cells[place]
        value = cell[0].rpartition(" / ")[2].strip(' \r`"')  # A cell may have `user / password`.
        if value.startswith("**"):
            value = value[2:-2]
        if _is_secret(value, least_grade):
            start = position + cell.start() + cell[0].rindex(value)
            found.append((start, start + len(value), "secret"))
    return found


def _is_secret(value: str, least_grade: int) -> bool:
    grade = values.STAND_IN if " " in value else values.grade(value[:_LONGEST_CELL])
    if grade == values.WORDS and least_grade == _LEAST_GRADE["password"]:
        return values.is_made_up_word(value) or (value.isdigit() and len(value) >= 6)
    return grade >= least_grade
