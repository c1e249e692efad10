"""Converts an Excel workbook (.xlsx) to a table for each sheet, with the values that its formulas last had."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from crumbs.documents.convert import cells, drawing, marks
from crumbs.documents.convert.limits import MOST_COLUMNS, MOST_NODES, corrupt, too_large, whole_number
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.merges import RowSpans
from crumbs.documents.convert.omissions import Omissions
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import Writer, link, pad_row

_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MOST_COLUMN_LETTERS = 4  # This is one more than a valid column has.
# A sheet lists its merged cells and its headers and footers after its rows.
_AFTER_THE_ROWS = re.compile(
    rb"""<(?:\w{1,20}:)?(?:mergeCell\s+ref=["'](?P<column>[A-Z]{1,3})(?P<top>\d{1,7}):[A-Z]{1,3}(?P<bottom>\d{1,7})"""
    rb"|(?:odd|even|first)(?:Header|Footer)>(?P<margin>[^<]+))"
)
_MARGIN_CODE = re.compile(r'&amp;(?:(?:"|&quot;).{0,80}?(?:"|&quot;)|K\w{6}|\d+|.)')  # A font, colour, size or field.

_Runs = list[tuple[str, Look | None]]  # A run that has no look of its own has that of its cell.


def convert(package: Package, main_part: str, out: Writer) -> None:
    relations = Relations(package, main_part)
    elements = list(package.elements(main_part, "sheet", "workbookPr"))
    from_1904 = any(element.get("date1904") in ("1", "true") for element in elements)
    workbook = _Workbook(package, relations, from_1904, out.omissions)
    if relations.part_of_kind("revisionHeaders"):
        out.omissions.has_tracked_changes = True
    for sheet in elements:
        part = relations.parts.get(sheet.get("r:id", ""))
        if not part:
            continue
        name = sheet.get("name", "")
        if sheet.get("state", "visible") != "visible":
            name += " (hidden)"
        out.section(name)
        out.table(workbook.rows(part), may_have_caption=True)
        _write_what_floats(package, Relations(package, part), out)


def _write_what_floats(package: Package, sheet: Relations, out: Writer) -> None:
    """Writes the text boxes, pictures and SmartArt that lie over a sheet's cells, and counts the rest."""
    out.omissions.add("comment", package.count(sheet.part_of_kind("comments"), "comment"))
    out.omissions.add("form control", len(sheet.parts_of_kind("ctrlProp") + sheet.parts_of_kind("control")))
    out.omissions.add("embedded object", len(sheet.parts_of_kind("oleObject") + sheet.parts_of_kind("package")))
    for part in sheet.parts_of_kind("drawing"):
        relations = Relations(package, part)
        for canvas in package.elements_if_present(part, "wsDr"):
            for shape in outermost(canvas, "sp", "pic", "graphicFrame"):
                if attribute(shape, "*/cNvPr", "hidden") in ("1", "true"):  # Such as the label of a form control.
                    continue
                out.paragraph(drawing.description(shape, out.omissions) + drawing.flat_text(shape, relations.links))
                for diagram in shape.iter("relIds"):
                    out.outline(drawing.smart_art(diagram, package, relations))


class _Workbook:
    """Reads sheets with the texts and number formats that they share."""

    def __init__(self, package: Package, relations: Relations, from_1904: bool, omissions: Omissions) -> None:
        self._package = package
        self._omissions = omissions
        self._from_1904 = from_1904
        shared = package.elements_if_present(relations.part_of_kind("sharedStrings"), "si")
        self._shared_strings = [_string(item) for item in shared]
        self._formats = _formats_by_style(package, relations.part_of_kind("styles"))
        self._looks = _looks_by_style(package, relations.part_of_kind("styles"))

    def rows(self, sheet_part: str) -> Iterator[list[str]]:
        links = self._links_by_cell(sheet_part)
        merges = self._merges(sheet_part)
        spans = RowSpans()
        number = 0
        for row in self._package.elements(sheet_part, "row"):
            number = whole_number(row.get("r"), default=number + 1)
            values: list[str] = []
            column = -1
            for cell in row:
                address = cell.get("r", "")
                column = _column_index(address) if address else column + 1
                value = _shown(self._value(cell), self._looks.get(cell.get("s", "0"), {}))
                if not value:
                    continue
                if merges:
                    spans.add(number, column, merges.get((number, column), 1))
                if address in links:
                    value = link(value, links[address])
                if column > len(values):
                    pad_row(values, column)
                values.append(value)
            if values:
                spans.fill(number, values)
                yield values

    def _merges(self, sheet_part: str) -> dict[tuple[int, int], int]:
        """Returns the height of each cell that spans rows, by its row and column. It also counts the page headers."""
        heights = {}
        for found in self._package.search(sheet_part, _AFTER_THE_ROWS):
            if found["margin"]:
                self._omissions.add_header_or_footer(_MARGIN_CODE.sub(" ", found["margin"].decode(errors="replace")))
            elif found["top"] != found["bottom"]:
                top = int(found["top"])
                heights[top, _column_index(found["column"].decode())] = int(found["bottom"]) - top + 1
                if len(heights) > MOST_NODES:
                    raise too_large("a sheet of it has too many merged cells")
        return heights

    def _links_by_cell(self, sheet_part: str) -> dict[str, str]:
        targets = Relations(self._package, sheet_part).links
        if not targets:  # This saves reading the sheet twice.
            return {}
        links = {}
        for hyperlink in self._package.elements(sheet_part, "hyperlink"):
            first_cell = hyperlink.get("ref", "").partition(":")[0]
            links[first_cell] = targets.get(hyperlink.get("r:id", ""), "")
        return links

    def _value(self, cell: Element) -> str | _Runs:
        cell_type = cell.get("t", "n")
        if cell_type == "inlineStr":
            return _string(next(cell.iter("is"), cell))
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

    def _shared_string(self, value: str) -> str | _Runs:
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


def _looks_by_style(package: Package, styles_part: str) -> dict[str, Look]:
    groups = {group.tag: group for group in package.elements_if_present(styles_part, "fonts", "cellXfs")}
    fonts = {str(position): _look(font) for position, font in enumerate(groups.get("fonts", ()))}
    looks = {}
    for position, style in enumerate(groups.get("cellXfs", ())):
        looks[str(position)] = fonts.get(style.get("fontId", "0"), {})
    return looks


def _look(font: Element) -> Look:
    """Returns the look of a cell's font or of a run's. It is empty for ordinary text, which then takes no time."""
    look: Look = {}
    if any(strike.get("val") not in ("0", "false") for strike in font.findall("strike")):
        look["is_struck"] = True
    if attribute(font, "vertAlign") == "superscript":
        look["is_raised"] = True
    name = attribute(font, "name") or attribute(font, "rFont")
    if marks.is_symbol_font(name):
        look["font"] = name
    return look


def _shown(value: str | _Runs, cell_look: Look) -> str:
    if isinstance(value, str):
        return marks.shown(value, cell_look)
    return "".join(marks.shown(text, cell_look if look is None else look) for text, look in value)


def _string(item: Element) -> str | _Runs:
    """Returns a string's text, or its runs if it has any. Its phonetic guide (`rPh`) is left out."""
    if item.find("r") is None:
        return _own_text(item)
    runs: _Runs = [(_own_text(item), None)]
    for run in item.findall("r"):
        font = run.find("rPr")
        runs.append((_own_text(run), None if font is None else _look(font)))
    return runs


def _own_text(element: Element) -> str:
    text = element.findtext("t", "")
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
