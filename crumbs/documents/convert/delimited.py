"""CSV and its relatives, as people save them: any common delimiter, a title above the header, sloppy quotes."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from crumbs.documents.convert.limits import MOST_BYTES, check_columns
from crumbs.documents.convert.text import read
from crumbs.documents.convert.writer import Writer

_DELIMITERS = "\t;,|"  # Of two that fit equally well, the earlier is less likely to be part of a value.
_SAMPLE, _SAMPLE_ROWS, _LONGEST_ROW, _MOST_STRAYS = 200_000, 200, 500, 1000


def convert(data: bytes, out: Writer) -> None:
    text = read(data, out)
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # As copied from a chat.
        text = text.rstrip()[:-3].partition("\n")[2]
    csv.field_size_limit(MOST_BYTES)
    first, _, rest = text.partition("\n")
    hint = first.strip('"')
    if hint[:4].lower() == "sep=" and hint[4:5] not in ("", '"') and not hint[5:].strip(hint[4]):  # Excel's.
        text, delimiter = rest, hint[4]
    else:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(text[:_SAMPLE], delimiter))
    out.table(_rows(text, delimiter), may_have_caption=True)


def _fit(sample: str, delimiter: str) -> tuple[int, bool]:
    """How many rows it cuts into the same number of cells, and whether it leaves their quotes in order."""
    rows = list(islice(_reader(io.StringIO(sample), delimiter), _SAMPLE_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    agreeing = max(widths.values(), default=0)
    if rows and len(rows[0]) == 1 and 3 * agreeing <= sum(map(bool, rows)):
        agreeing = 0  # One column, with stray marks in it.
    return agreeing, not any(cell.count('"') % 2 for row in rows for cell in row)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """A quote that is never closed takes only its own line, not all that follow."""
    lines = text.split("\n")
    at = strays = 0
    while at < len(lines):
        line = lines[at]
        check_columns(line.count(delimiter) // 64)  # Before it is split. Quoted text may hold many.
        if '"' not in line:
            yield line.split(delimiter)
            at += 1
            continue
        end = min(len(lines), at + (_LONGEST_ROW if strays < _MOST_STRAYS else 1))
        following = (lines[n] + "\n" for n in range(at, end))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            at += reader.line_num
        except csv.Error:
            yield next(_reader(iter([line]), delimiter))
            at, strays = at + 1, strays + (reader.line_num > 1)


def _reader(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
