"""Converts OpenDocument texts, spreadsheets and presentations (.odt, .ods, .odp)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, repeat
from xml.etree.ElementTree import Element

from crumbs.documents.convert import cells
from crumbs.documents.convert.limits import MOST_CELLS, check_columns, encrypted, too_large, whole_number
from crumbs.documents.convert.package import Package, attribute, outermost
from crumbs.documents.convert.writer import StyleRole, Writer, link, pad_row, picture, style_role, superscript

CONTENT = "content.xml"

_STYLE_TAGS = ("style", "list-style")
_SKIPPED_TAGS = ("annotation", "tracked-changes", "table-of-content", "notes", "ruby-text", "title", "binary-data")
# The skipped tags are among these so that no block is looked for inside them.
_BLOCK_TAGS = ("h", "p", "list", "table", "frame", *_SKIPPED_TAGS)
_SKIPPED_FRAMES = ("title", "page-number", "footer", "header", "date-time")  # A slide's title is written apart.
_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d{1,2})M(\d{1,2})")
_RAISED_POSITION = re.compile("super|[1-9]")
_TO_SPACES = str.maketrans("\n\t\r", "   ")
_MOST_STYLE_ANCESTORS = 10
_MOST_SPACES = 40
_REPEATED_ROW_COST = 50  # Towards the limit on cells, a repeated row counts as this many more than it has.


def convert(package: Package, out: Writer) -> None:
    encryption = package.elements_if_present("META-INF/manifest.xml", "encryption-data")
    if next(encryption, None) is not None:
        raise encrypted()
    media_type = package.read("mimetype") if package.has("mimetype") else b""
    styles = _Styles()
    document = _DocumentWriter(styles, out)
    if b"spreadsheet" in media_type:
        document.write_sheets(package.elements(CONTENT, "table-row", start_tags=["table"]))
    else:
        # More styles come among the content.
        for style in package.elements_if_present("styles.xml", *_STYLE_TAGS):
            styles.add(style)
        if b"presentation" in media_type or b"graphics" in media_type:
            document.write_slides(package.elements(CONTENT, *_STYLE_TAGS, "page"))
        else:
            document.write_blocks(package.elements(CONTENT, *_STYLE_TAGS, *_BLOCK_TAGS))
    document.write_notes()


@dataclass(frozen=True)
class _ParagraphStyle:
    role: StyleRole
    parent: str


class _Styles:
    def __init__(self) -> None:
        self.superscripts: set[str] = set()
        self._paragraph_styles: dict[str, _ParagraphStyle] = {}
        self._first_numbers: dict[str, dict[int, int]] = {}  # By the list style, and then by the depth.

    def add(self, style: Element) -> None:
        name = style.get("name", "")
        if style.tag == "list-style":
            self._first_numbers[name] = {}
            for level in style.findall("list-level-style-number"):
                if level.get("num-format"):
                    depth = whole_number(level.get("level"), default=1) - 1
                    self._first_numbers[name][depth] = whole_number(level.get("start-value"), default=1)
        elif style.get("family") == "paragraph":
            role = style_role(name.replace("_20_", " "))
            self._paragraph_styles[name] = _ParagraphStyle(role, style.get("parent-style-name", ""))
        elif _RAISED_POSITION.match(attribute(style, "text-properties", "text-position")):
            self.superscripts.add(name)

    def role_of(self, block: Element) -> StyleRole:
        """Returns the role of a paragraph's style, or else of the nearest parent style that has one."""
        if block.tag != "p":
            return ""
        name = block.get("style-name", "")
        for _ in range(_MOST_STYLE_ANCESTORS):
            if not name or name not in self._paragraph_styles:
                break
            style = self._paragraph_styles[name]
            if style.role:
                return style.role
            name = style.parent
        return ""

    def first_number(self, list_style: str, depth: int) -> int | None:
        """Returns the number that a list starts with, or None if it has bullets."""
        return self._first_numbers.get(list_style, {}).get(depth)


class _DocumentWriter:
    def __init__(self, styles: _Styles, out: Writer) -> None:
        self._styles = styles
        self._out = out
        self._notes: list[str] = []
        self._number_to_continue_at = 1  # This follows the last item of the latest numbered list.

    def write_sheets(self, elements: Iterable[Element]) -> None:
        """Writes a spreadsheet from the start of each of its sheets and the rows that follow it."""
        for tag, group in groupby(elements, lambda element: element.tag):
            if tag == "table-row":
                self._out.table(self._rows(group), may_have_caption=True)
            else:
                for sheet in group:
                    self._out.section(sheet.get("name", ""))

    def write_slides(self, elements: Iterable[Element]) -> None:
        number = 0
        for element in elements:
            if element.tag == "page":
                number += 1
                self._write_slide(element, number)
            else:
                self._styles.add(element)

    def write_blocks(self, blocks: Iterable[Element]) -> None:
        """Writes the blocks. Paragraphs of code that follow each other become one code block."""
        for is_code, group in groupby(blocks, lambda block: self._styles.role_of(block) == "code"):
            if is_code:
                self._out.code("\n".join(self._text(block) for block in group))
            else:
                for block in group:
                    self._write_block(block)

    def write_notes(self) -> None:
        for number, note in enumerate(self._notes, 1):
            self._out.paragraph(f"[^{number}]: {note}")

    def _write_slide(self, page: Element, number: int) -> None:
        titles = [frame for frame in page.findall("frame") if frame.get("class") == "title"]
        self._out.slide(number, " ".join(self._flat_text(frame) for frame in titles))
        self.write_blocks(outermost(page, *_BLOCK_TAGS))
        notes = [frame for frame in page.findall("notes/frame") if frame.get("class") not in _SKIPPED_FRAMES]
        self._out.speaker_notes(" ".join(self._flat_text(frame) for frame in notes))

    def _write_block(self, block: Element) -> None:
        role = self._styles.role_of(block)
        if block.tag in _STYLE_TAGS:
            self._styles.add(block)
        elif block.tag == "h" or role == "title" or isinstance(role, int):
            self._write_heading(block, role)
        elif role == "quote":
            self._out.quotation(self._text(block))
        elif block.tag == "p":
            self._out.paragraph(self._text(block))
        elif block.tag == "list":
            self._write_list(block, depth=0, outer_style="")
        elif block.tag == "table":
            self._out.table(self._rows(outermost(block, "table-row")))
        elif block.tag == "frame" and block.get("class") not in _SKIPPED_FRAMES:
            self.write_blocks(outermost(block, *_BLOCK_TAGS))
            self._out.paragraph(picture(block.findtext("desc", "")))

    def _write_heading(self, block: Element, role: StyleRole) -> None:
        level = 1
        if block.get("outline-level"):
            level = whole_number(block.get("outline-level"), default=1)
        elif isinstance(role, int):
            level = role
        text = self._text(block)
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
                    self._out.item(depth, self._text(block), number)
                    if number is not None:
                        number += 1
                else:
                    self._write_block(block)
        if number is not None and depth == 0:
            self._number_to_continue_at = number

    def _rows(self, rows: Iterable[Element]) -> Iterator[list[str]]:
        """Yields the rows that have text. The empty rest of a sheet is one row, repeated up to a million times."""
        for row in rows:
            values = self._values(row)
            if not values:
                continue
            times = whole_number(row.get("number-rows-repeated"), default=1)
            if times * (len(values) + _REPEATED_ROW_COST) > MOST_CELLS:
                raise too_large("its tables have too many cells")
            yield from repeat(values, times)

    def _values(self, row: Element) -> list[str]:
        """Returns a row's cells, up to the last that has text. The empty rest of a row is one repeated cell."""
        values: list[str] = []
        column = 0
        for cell in row:
            times = whole_number(cell.get("number-columns-repeated"), default=1)
            value = self._value(cell)
            if value:
                check_columns(column + times)
                pad_row(values, column)
                values.extend(repeat(value, times))
            column += times
        return values

    def _value(self, cell: Element) -> str:
        date = cell.get("date-value")
        if date:
            return cells.format_instant(date)
        duration = _DURATION.match(cell.get("time-value", ""))
        if duration:
            sign, hours, minutes, seconds = duration.groups()
            return sign + cells.format_seconds(int(hours) * 3600 + int(minutes) * 60 + int(seconds))
        return self._flat_text(cell) or cell.get("value", "")

    def _flat_text(self, element: Element) -> str:
        """Returns the text of all the paragraphs and headings in an element, joined by spaces."""
        blocks = outermost(element, "p", "h", *_SKIPPED_TAGS)
        return " ".join(self._text(block) for block in blocks if block.tag not in _SKIPPED_TAGS)

    def _text(self, element: Element) -> str:
        pieces = [(element.text or "").translate(_TO_SPACES)]
        for child in element:
            pieces.append(self._inline_text(child))
            pieces.append((child.tail or "").translate(_TO_SPACES))
        return "".join(pieces)

    def _inline_text(self, element: Element) -> str:
        tag = element.tag
        if tag in _SKIPPED_TAGS:
            return ""
        if tag == "s":
            return " " * whole_number(element.get("c"), default=1, most=_MOST_SPACES)
        if tag == "tab":
            return "\t"
        if tag == "line-break":
            return "\n"
        if tag == "note":
            self._notes.append(self._flat_text(element))
            return f"[^{len(self._notes)}]"
        text = self._text(element)
        if tag == "span" and element.get("style-name") in self._styles.superscripts:
            return superscript(text)
        if tag == "a":
            return link(text, element.get("href", ""))
        if tag == "desc":
            return picture(text)
        if tag in ("p", "h"):
            return f"\n{text}\n"
        return text
