"""Converts an Excel workbook (.xlsx) to a table for each sheet, with the values that its formulas last had."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from crumbs.documents.convert import cells
from crumbs.documents.convert.limits import MOST_COLUMNS, corrupt, whole_number
from crumbs.documents.convert.package import Package, Relations, outermost
from crumbs.documents.convert.writer import Writer, link, pad_row

_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MOST_COLUMN_LETTERS = 4  # This is one more than a valid column has.


def convert(package: Package, main_part: str, out: Writer) -> None:
    relations = Relations(package, main_part)
    elements = list(package.elements(main_part, "sheet", "workbookPr"))
    from_1904 = any(element.get("date1904") in ("1", "true") for element in elements)
    workbook = _Workbook(package, relations, from_1904)
    for sheet in elements:
        part = relations.parts.get(sheet.get("r:id", ""))
        if not part:
            continue
        name = sheet.get("name", "")
        if sheet.get("state", "visible") != "visible":
            name += " (hidden)"
        out.section(name)
        out.table(workbook.rows(part), may_have_caption=True)


class _Workbook:
    """Reads sheets with the texts and number formats that they share."""

    def __init__(self, package: Package, relations: Relations, from_1904: bool) -> None:
        self._package = package
        self._from_1904 = from_1904
        shared = package.elements_if_present(relations.part_of_kind("sharedStrings"), "si")
        self._shared_strings = [_string(item) for item in shared]
        self._formats = _formats_by_style(package, relations.part_of_kind("styles"))

    def rows(self, sheet_part: str) -> Iterator[list[str]]:
        links = self._links_by_cell(sheet_part)
        for row in self._package.elements(sheet_part, "row"):
            values: list[str] = []
            column = -1
            for cell in row:
                address = cell.get("r", "")
                column = _column_index(address) if address else column + 1
                value = self._value(cell)
                if not value:
                    continue
                if address in links:
                    value = link(value, links[address])
                if column > len(values):
                    pad_row(values, column)
                values.append(value)
            if values:
                yield values

    def _links_by_cell(self, sheet_part: str) -> dict[str, str]:
        targets = Relations(self._package, sheet_part).links
        if not targets:  # This saves reading the sheet twice.
            return {}
        links = {}
        for hyperlink in self._package.elements(sheet_part, "hyperlink"):
            first_cell = hyperlink.get("ref", "").partition(":")[0]
            links[first_cell] = targets.get(hyperlink.get("r:id", ""), "")
        return links

    def _value(self, cell: Element) -> str:
        cell_type = cell.get("t", "n")
        if cell_type == "inlineStr":
            return _string(cell)
        value = cell.findtext("v", "")
        if not value:
            # A program that cannot calculate leaves only the formula. The type `str` means that it gave an empty text.
            formula = cell.findtext("f")
            return f"={formula}" if formula and cell_type != "str" else ""
        if cell_type == "s":
            return self._shared_string(value)
        if cell_type == "n":
            format = self._formats.get(cell.get("s", "0"), cells.PLAIN_NUMBER)
            return cells.format_number(value, format, from_1904=self._from_1904)
        if cell_type == "d":
            return cells.format_instant(value)
        if cell_type == "b":
            return "TRUE" if value == "1" else "FALSE"
        return value

    def _shared_string(self, value: str) -> str:
        index = whole_number(value, default=len(self._shared_strings))
        if index >= len(self._shared_strings):
            raise corrupt("a cell points to a text that is missing")
        return self._shared_strings[index]


def _formats_by_style(package: Package, styles_part: str) -> dict[str, cells.NumberFormat]:
    """Returns the number format of each cell style. A cell names its style by its position."""
    groups = {group.tag: group for group in package.elements_if_present(styles_part, "numFmts", "cellXfs")}
    codes = dict(cells.BUILT_IN_CODES)
    for custom in groups.get("numFmts", ()):
        codes[whole_number(custom.get("numFmtId"))] = custom.get("formatCode", "")
    formats_by_id = {id: cells.parse_format(code) for id, code in codes.items()}
    formats = {}
    for position, style in enumerate(groups.get("cellXfs", ())):
        formats[str(position)] = formats_by_id.get(whole_number(style.get("numFmtId")), cells.PLAIN_NUMBER)
    return formats


def _string(item: Element) -> str:
    """Returns the text of a string, without its phonetic guide (`rPh`)."""
    text = "".join(found.text or "" for found in outermost(item, "t", "rPh") if found.tag == "t")
    if "_x" not in text:
        return text
    return _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)


def _column_index(address: str) -> int:
    """Returns 0 for `A1`, 1 for `B1`, and so on."""
    letters = address.rstrip("0123456789")[:_MOST_COLUMN_LETTERS].upper()
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= MOST_COLUMNS:
        raise corrupt(f"there is no cell {address[:20]!r}")
    return number - 1
