"""Converts OpenDocument texts, spreadsheets and presentations (.odt, .ods, .odp)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, repeat
from xml.etree.ElementTree import Element

from crumbs.documents.convert import cells
from crumbs.documents.convert.limits import MOST_CELLS, MOST_COLUMNS, check_columns, encrypted, too_large, whole_number
from crumbs.documents.convert.marks import Look, shown
from crumbs.documents.convert.merges import RowSpans
from crumbs.documents.convert.opendocument_styles import STYLE_TAGS, Styles
from crumbs.documents.convert.opendocument_text import SKIPPED_TAGS, TextReader
from crumbs.documents.convert.package import Package, outermost
from crumbs.documents.convert.writer import StyleRole, Writer, pad_row

CONTENT = "content.xml"

# The skipped tags are among these so that no block is looked for inside them.
_BLOCK_TAGS = ("h", "p", "list", "table", "frame", "control", *SKIPPED_TAGS)
_SKIPPED_FRAMES = ("title", "page-number", "footer", "header", "date-time")  # A slide's title is written apart.
_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d{1,2})M(\d{1,2})")
_MARGIN_TAGS = ("header", "header-left", "header-first", "footer", "footer-left", "footer-first")
_CHANGING_FIELDS = ("sheet-name", "page-number", "page-count", "date", "time", "title", "file-name")
_REPEATED_ROW_COST = 50  # Towards the limit on cells, a repeated row counts as this many more than it has.


def convert(package: Package, out: Writer) -> None:
    encryption = package.elements_if_present("META-INF/manifest.xml", "encryption-data")
    if next(encryption, None) is not None:
        raise encrypted()
    media_type = package.read("mimetype") if package.has("mimetype") else b""
    styles = Styles()
    document = _DocumentWriter(package, styles, out)
    # More styles come among the content.
    for element in package.elements_if_present("styles.xml", *STYLE_TAGS, *_MARGIN_TAGS):
        if element.tag in STYLE_TAGS:
            styles.add(element)
        elif element.get("display") != "false":
            out.omissions.add_header_or_footer(_fixed_text(element))
    if b"spreadsheet" in media_type:
        tags = ("table-row", "shapes", "forms", "tracked-changes", *STYLE_TAGS)
        document.write_sheets(package.elements(CONTENT, *tags, start_tags=["table", "table-column"]))
    elif b"presentation" in media_type or b"graphics" in media_type:
        document.write_slides(package.elements(CONTENT, *STYLE_TAGS, "page", "footer-decl", "header-decl"))
    else:
        document.write_blocks(package.elements(CONTENT, *STYLE_TAGS, *_BLOCK_TAGS))
    document.write_notes()


def _fixed_text(element: Element) -> str:
    """Returns the text of a header or a footer without its fields."""
    pieces = [element.text or ""]
    for child in element:
        if child.tag not in _CHANGING_FIELDS:
            pieces.append(_fixed_text(child))
        pieces.append(child.tail or "")
    return "".join(pieces)


class _DocumentWriter:
    def __init__(self, package: Package, styles: Styles, out: Writer) -> None:
        self._styles = styles
        self._out = out
        self._reader = TextReader(package, styles, out.omissions)
        self._column_styles: list[str] = []  # A sheet's cell that names no style has that of its column.
        self._number_to_continue_at = 1  # This follows the last item of the latest numbered list.

    def write_sheets(self, elements: Iterable[Element]) -> None:
        """Writes a spreadsheet from the start of each of its sheets and the rows that follow it."""
        for is_row, group in groupby(elements, lambda element: element.tag == "table-row"):
            if is_row:
                self._out.table(self._rows(group), may_have_caption=True)
            else:
                for element in group:
                    self._read_between_rows(element)

    def _read_between_rows(self, element: Element) -> None:
        if element.tag == "table":
            self._out.section(element.get("name", ""))
            self._column_styles = []
        elif element.tag == "table-column":
            room = MOST_COLUMNS - len(self._column_styles)
            times = min(whole_number(element.get("number-columns-repeated"), default=1), room)
            self._column_styles += repeat(element.get("default-cell-style-name", ""), times)
        elif element.tag == "shapes":
            self.write_blocks(outermost(element, *_BLOCK_TAGS))
        else:
            self._write_block(element)

    def write_slides(self, elements: Iterable[Element]) -> None:
        number = 0
        for element in elements:
            if element.tag == "page":
                number += 1
                self._write_slide(element, number)
            elif element.tag in STYLE_TAGS:
                self._styles.add(element)
            else:
                self._out.omissions.add_header_or_footer(element.text or "")

    def write_blocks(self, blocks: Iterable[Element]) -> None:
        """Writes the blocks. Paragraphs of code that follow each other become one code block."""
        for is_code, group in groupby(blocks, lambda block: self._styles.role_of(block) == "code"):
            if is_code:
                self._out.code("\n".join(self._reader.text(block, {}) for block in group))
            else:
                for block in group:
                    self._write_block(block)

    def write_notes(self) -> None:
        for number, note in enumerate(self._reader.notes, 1):
            self._out.paragraph(f"[^{number}]: {note}")

    def _write_slide(self, page: Element, number: int) -> None:
        titles = [frame for frame in page.findall("frame") if frame.get("class") == "title"]
        self._out.slide(number, " ".join(self._reader.flat_text(frame, {}) for frame in titles))
        self.write_blocks(outermost(page, *_BLOCK_TAGS))
        notes = [frame for frame in page.findall("notes/frame") if frame.get("class") not in _SKIPPED_FRAMES]
        self._out.speaker_notes(" ".join(self._reader.flat_text(frame, {}) for frame in notes))

    def _write_block(self, block: Element) -> None:
        role = self._styles.role_of(block)
        if block.tag in STYLE_TAGS:
            self._styles.add(block)
        elif block.tag in SKIPPED_TAGS:
            self._reader.skip(block)
        elif block.tag == "control":
            self._out.paragraph(self._reader.control(block))
        elif block.tag == "h" or role == "title" or isinstance(role, int):
            self._write_heading(block, role)
        elif role == "quote":
            self._out.quotation(self._reader.text(block, {}))
        elif block.tag == "p":
            self._out.paragraph(self._reader.text(block, {}))
        elif block.tag == "list":
            self._write_list(block, depth=0, outer_style="")
        elif block.tag == "table":
            self._out.table(self._rows(outermost(block, "table-row")))
        elif block.tag == "frame" and block.get("class") not in _SKIPPED_FRAMES:
            self.write_blocks(outermost(block, *_BLOCK_TAGS))
            self._out.paragraph(self._reader.graphic(block))

    def _write_heading(self, block: Element, role: StyleRole) -> None:
        level = 1
        if block.get("outline-level"):
            level = whole_number(block.get("outline-level"), default=1)
        elif isinstance(role, int):
            level = role
        text = self._reader.text(block, {})
        self._out.heading(level, text)
        if role == "title" and not self._out.title:
            self._out.title = text

    def _write_list(self, items: Element, depth: int, outer_style: str) -> None:
        style = items.get("style-name", outer_style)
        number = self._styles.first_number(style, depth)
        continues = bool(items.get("continue-list")) or items.get("continue-numbering") == "true"
        if number is not None and depth == 0 and continues:
            number = self._number_to_continue_at
        for item in items:
            if number is not None:
                number = whole_number(item.get("start-value"), default=number)
            for position, block in enumerate(outermost(item, *_BLOCK_TAGS)):
                if block.tag == "list":
                    self._write_list(block, depth + 1, style)
                elif block.tag == "p" and position == 0 and item.tag == "list-item":
                    text = self._reader.text(block, {})
                    if text.strip():
                        self._out.item(depth, self._styles.box(style, depth) + text, number)
                    if number is not None:
                        number += 1
                else:
                    self._write_block(block)
        if number is not None and depth == 0:
            self._number_to_continue_at = number

    def _rows(self, rows: Iterable[Element]) -> Iterator[list[str]]:
        """Yields the rows that have text. The empty rest of a sheet is one row, repeated up to a million times."""
        spans = RowSpans()
        number = 0
        for row in rows:
            values = self._values(row, number, spans)
            times = whole_number(row.get("number-rows-repeated"), default=1)
            if values:
                spans.fill(number, values)
                if times * (len(values) + _REPEATED_ROW_COST) > MOST_CELLS:
                    raise too_large("its tables have too many cells")
                yield from repeat(values, times)
            number += times

    def _values(self, row: Element, number: int, spans: RowSpans) -> list[str]:
        """Returns a row's cells, up to the last that has text. The empty rest of a row is one repeated cell."""
        values: list[str] = []
        column = 0
        for cell in row:
            times = whole_number(cell.get("number-columns-repeated"), default=1)
            value = self._value(cell, self._cell_look(cell, column))
            if value:
                spans.add(number, column, whole_number(cell.get("number-rows-spanned"), default=1))
                check_columns(column + times)
                pad_row(values, column)
                values.extend(repeat(value, times))
            column += times
        return values

    def _cell_look(self, cell: Element, column: int) -> Look:
        of_column = self._column_styles[column] if column < len(self._column_styles) else ""
        return self._styles.look_of("table-cell", cell.get("style-name", of_column))

    def _value(self, cell: Element, look: Look) -> str:
        date = cell.get("date-value")
        if date:
            return shown(cells.format_instant(date), look)
        duration = _DURATION.match(cell.get("time-value", ""))
        if duration:
            sign, hours, minutes, seconds = duration.groups()
            return shown(sign + cells.format_seconds(int(hours) * 3600 + int(minutes) * 60 + int(seconds)), look)
        return self._reader.flat_text(cell, look) or shown(cell.get("value", ""), look)
