"""Converts a Word document (.docx) as it reads with its tracked changes accepted."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.word_styles import BODY_TEXT_LEVEL, Format
from crumbs.documents.convert.word_text import NO_LIST, TextReader, is_deleted, runs_on
from crumbs.documents.convert.writer import AS_ABOVE, Writer, pad_row

_CHANGE_TAGS = {"ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel"}
_WIDEST_CELL = 63


def convert(package: Package, main_part: str, out: Writer) -> None:
    relations = Relations(package, main_part)
    document = _DocumentWriter(package, relations, out)
    for block in package.elements(main_part, "p", "tbl", "altChunk"):
        document.write_block(block)
    document.end_paragraphs()
    document.write_notes("footnote")
    document.write_notes("endnote")

    out.omissions.add("comment", package.count(relations.part_of_kind("comments"), "comment"))
    for part in relations.parts_of_kind("header") + relations.parts_of_kind("footer"):
        texts = [text.text or "" for text in package.elements_if_present(part, "t")]
        out.omissions.add_header_or_footer("".join(texts))


class _DocumentWriter:
    def __init__(self, package: Package, relations: Relations, out: Writer) -> None:
        self._package = package
        self._relations = relations
        self._out = out
        self._reader = TextReader(package, relations, out.omissions)
        self._code_lines: list[str] = []
        self._run_on: list[str] = []  # The text of paragraphs that are the start of the next one.

    def write_block(self, block: Element) -> None:
        self._note_changes(block)
        if block.tag == "altChunk":  # It is a whole file that Word reads in at this place.
            self._out.omissions.add("embedded object")
        elif block.tag == "tbl":
            self.end_paragraphs()
            self._write_table(block)
        else:
            format = self._reader.format_of(block)
            self._run_on.append(self._reader.paragraph_text(block))
            if not runs_on(block, format):
                self._write_paragraph(format)

    def end_paragraphs(self) -> None:
        """Writes what waits for a further paragraph."""
        if self._run_on:
            self._write_paragraph({})
        self._end_code()

    def write_notes(self, kind: str) -> None:
        part = self._relations.part_of_kind(kind + "s")
        if not part:
            return
        self._reader.relations = Relations(self._package, part)
        for note in self._package.elements_if_present(part, kind):
            number = self._reader.note_numbers.pop((kind, note.get("id", "")), None)
            if number:
                self._note_changes(note)
                self._out.paragraph(f"[^{number}]: {self._reader.flat_text(note)}")

    def _note_changes(self, block: Element) -> None:
        if any(element.tag in _CHANGE_TAGS for element in block.iter()):
            self._out.omissions.has_tracked_changes = True

    def _end_code(self) -> None:
        """Writes the paragraphs of code that have been collected as one block."""
        self._out.code("\n".join(self._code_lines))
        self._code_lines = []

    def _write_paragraph(self, format: Format) -> None:
        text = "".join(self._run_on)
        self._run_on = []
        if format.get("role") == "code":
            self._code_lines.append(text)
            return
        self._end_code()
        if format.get("role") != "contents":
            self._write_text(text, format)
        self._out.outline(self._reader.take_diagrams())

    def _write_text(self, text: str, format: Format) -> None:
        role = format.get("role", "")
        outline_level = format.get("outline_level", BODY_TEXT_LEVEL)
        list_id = format.get("list_id", NO_LIST)
        if text.strip():
            text = self._reader.box_before(format) + text
        if role == "title":
            self._out.title = self._out.title or text
            self._out.heading(1, text)
        elif isinstance(role, int):
            self._out.heading(role, text)
        elif outline_level < BODY_TEXT_LEVEL:
            self._out.heading(outline_level + 1, text)
        elif list_id != NO_LIST:
            level = format.get("list_level", 0)
            depth = level or format.get("depth_by_style_name", 0)
            self._out.item(depth, text, self._reader.numbering.next_number(list_id, level))
        elif role == "quote":
            self._out.quotation(text)
        else:
            self._out.paragraph(text)

    def _write_table(self, table: Element) -> None:
        rows = [row for row in outermost(table, "tr") if not is_deleted(row)]
        cells: list[Element] = []
        for row in rows:
            cells += outermost(row, "tc")
        if len(cells) == 1:  # It is only a frame around some text.
            for block in outermost(cells[0], "p", "tbl"):
                self.write_block(block)
        else:
            self._out.table(self._cell_texts(row) for row in rows)

    def _cell_texts(self, row: Element) -> list[str]:
        texts: list[str] = []
        pad_row(texts, whole_number(attribute(row, "trPr/gridBefore"), most=_WIDEST_CELL))
        for cell in outermost(row, "tc"):
            width = whole_number(attribute(cell, "tcPr/gridSpan"), default=1, most=_WIDEST_CELL)
            end = len(texts) + width
            text = "" if is_deleted(cell) else self._reader.flat_text(cell)
            merge = cell.find("tcPr/vMerge")
            is_merged_upwards = merge is not None and merge.get("val") != "restart"
            texts.append(AS_ABOVE if is_merged_upwards and not text.strip() else text)
            pad_row(texts, end)
        return texts
