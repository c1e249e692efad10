"""Converts CSV as people save it: with any common delimiter, a title above the header, or sloppy quotes."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from crumbs.documents.convert.limits import MOST_BYTES, check_columns
from crumbs.documents.convert.text import read_text
from crumbs.documents.convert.writer import Writer
from crumbs.model.fences import fence_after

_DELIMITERS = "\t;,|"  # If two fit equally well, the earlier wins, as it is less likely to be part of a value.
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 200
_MOST_LINES_IN_ROW = 500
_MOST_UNCLOSED_QUOTES = 1000  # After this many, no row may span lines, since looking for each end takes too long.
_MOST_DELIMITERS_IN_CELL = 64  # This is an average. A quoted cell may hold delimiters.


def convert(data: bytes, out: Writer) -> None:
    csv.field_size_limit(MOST_BYTES)
    text = _without_fences(read_text(data, out))
    first_line, _, rest = text.partition("\n")
    delimiter = _declared_delimiter(first_line)
    if delimiter:
        text = rest
    else:
        sample = text[:_SAMPLE_CHARACTERS]
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(sample, candidate))
    out.table(_rows(text, delimiter), may_have_caption=True)


def _without_fences(text: str) -> str:
    """A table that was copied from a chat may be wrapped in a code block."""
    first_line, _, rest = text.partition("\n")
    fence = fence_after(first_line, "")
    if not fence:
        return text
    inside, _, last_line = rest.rstrip().rpartition("\n")
    is_closed = not fence_after(last_line, fence)
    return inside if is_closed else text


def _declared_delimiter(line: str) -> str:
    """Returns the delimiter that a line such as Excel's `sep=;` names, or an empty string."""
    name, _, value = line.strip('"').partition("=")
    if name.lower() != "sep" or not value:
        return ""
    delimiter = value[0]
    if delimiter == '"' or value.strip(delimiter):
        return ""
    return delimiter


def _fit(sample: str, delimiter: str) -> tuple[int, bool]:
    """Scores a delimiter by how many rows get the same number of cells, and then by whether all quotes pair up."""
    rows = list(islice(_lenient_reader(io.StringIO(sample), delimiter), _SAMPLE_ROWS))
    rows_by_width = Counter(len(row) for row in rows if len(row) > 1)
    agreeing = max(rows_by_width.values(), default=0)
    filled_rows = [row for row in rows if row]
    has_one_heading = bool(rows) and len(rows[0]) == 1
    if has_one_heading and 3 * agreeing <= len(filled_rows):
        agreeing = 0  # It is a single column, and the delimiter only occurs in a few of its values.
    quotes_pair_up = not any(_has_lone_quote(row) for row in rows)
    return agreeing, quotes_pair_up


def _has_lone_quote(row: list[str]) -> bool:
    return any(cell.count('"') % 2 == 1 for cell in row)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Yields the rows. A quote that is never closed takes only its own line, and not all that follow."""
    lines = text.split("\n")
    position = 0
    unclosed_quotes = 0
    while position < len(lines):
        line = lines[position]
        check_columns(line.count(delimiter) // _MOST_DELIMITERS_IN_CELL)  # A huge line is refused before it is split.
        if '"' not in line:
            yield line.split(delimiter)
            position += 1
            continue
        most_lines = _MOST_LINES_IN_ROW if unclosed_quotes < _MOST_UNCLOSED_QUOTES else 1
        end = min(len(lines), position + most_lines)
        following = (lines[index] + "\n" for index in range(position, end))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            position += reader.line_num
        except csv.Error:
            yield next(_lenient_reader([line], delimiter))
            position += 1
            if reader.line_num > 1:
                unclosed_quotes += 1


def _lenient_reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
