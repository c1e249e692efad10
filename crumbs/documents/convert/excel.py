"""Excel (.xlsx): a table for each sheet, with the values that its formulas last had."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from crumbs.documents.convert import cells
from crumbs.documents.convert.limits import MOST_COLUMNS, corrupt, whole_number
from crumbs.documents.convert.package import Package, Relations, outermost
from crumbs.documents.convert.writer import Writer, link

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def convert(package: Package, name: str, out: Writer) -> None:
    relations = Relations(package, name)
    about = list(package.elements(name, "sheet", "workbookPr"))
    book = _Book(package, relations, any(found.get("date1904") in ("1", "true") for found in about))
    for sheet in about:
        if part := relations.parts.get(sheet.get("r:id", "")):
            out.section(sheet.get("name", "") + " (hidden)" * (sheet.get("state", "visible") != "visible"))
            out.table(book.rows(part), may_have_caption=True)


class _Book:
    def __init__(self, package: Package, relations: Relations, from_1904: bool) -> None:
        self._package, self._from_1904 = package, from_1904
        self._strings = [_string(item) for item in package.optional(relations.of_kind("sharedStrings"), "si")]
        styles = {group.tag: group for group in package.optional(relations.of_kind("styles"), "numFmts", "cellXfs")}
        own = {whole_number(f.get("numFmtId")): f.get("formatCode", "") for f in styles.get("numFmts", ())}
        kinds = {number: cells.kind_of(code) for number, code in (cells.BUILT_IN | own).items()}
        self._kinds = {
            str(number): kinds.get(whole_number(style.get("numFmtId")), "")
            for number, style in enumerate(styles.get("cellXfs", ()))
        }

    def rows(self, part: str) -> Iterator[list[str]]:
        targets = Relations(self._package, part).links
        linked = self._package.elements(part, "hyperlink") if targets else ()
        links = {found.get("ref", "").partition(":")[0]: targets.get(found.get("r:id", ""), "") for found in linked}
        for row in self._package.elements(part, "row"):
            values: list[str] = []
            column = -1
            for cell in row:
                place = cell.get("r", "")
                column = _column(place) if place else column + 1
                if value := self._value(cell):
                    values += [""] * (column - len(values))
                    values.append(link(value, links[place]) if place in links else value)
            if values:
                yield values

    def _value(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v", "")
        if kind == "inlineStr":
            return _string(cell)
        if not value:  # A program that cannot calculate leaves only the formula.
            return f"={formula}" if kind != "str" and (formula := cell.findtext("f")) else ""
        if kind == "s":
            number = whole_number(value, len(self._strings))
            if number >= len(self._strings):
                raise corrupt("a cell points to a text that is missing")
            return self._strings[number]
        if kind == "n":
            return cells.shown(value, self._kinds.get(cell.get("s", "0"), ""), from_1904=self._from_1904)
        return cells.moment(value) if kind == "d" else ("FALSE", "TRUE")[value == "1"] if kind == "b" else value


def _string(item: Element) -> str:
    """Without its phonetic guide."""
    text = "".join(found.text or "" for found in outermost(item, "t", "rPh") if found.tag == "t")
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _column(place: str) -> int:
    number = 0
    for letter in place.rstrip("0123456789")[:4].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= MOST_COLUMNS:
        raise corrupt(f"there is no cell {place[:20]!r}")
    return number - 1
