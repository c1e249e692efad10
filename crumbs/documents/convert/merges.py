"""Follows the cells that span several rows, in the formats where only the first of them says so."""

from __future__ import annotations

from crumbs.documents.convert.limits import check_columns
from crumbs.documents.convert.writer import AS_ABOVE, pad_row


class RowSpans:
    def __init__(self) -> None:
        self._spans: dict[int, range] = {}  # By column, the rows below its first that the latest such cell covers.

    def add(self, row: int, column: int, height: int) -> None:
        if height > 1:
            check_columns(column + 1)
            self._spans[column] = range(row + 1, row + height)

    def covers(self, row: int, column: int) -> bool:
        return row in self._spans.get(column, ())

    def fill(self, row: int, cells: list[str]) -> None:
        """Marks the cells of a row that a cell above covers. Rows must come in their order."""
        for column, rows in list(self._spans.items()):
            if row >= rows.stop:
                del self._spans[column]
            elif row in rows:
                pad_row(cells, column + 1)
                cells[column] = cells[column] or AS_ABOVE
