"""Converts a Word document (.docx) as it reads with its tracked changes accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypedDict
from xml.etree.ElementTree import Element

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import (
    StyleRole,
    Writer,
    field_link,
    link,
    pad_row,
    picture,
    style_role,
    superscript,
)

# These hold deleted and moved text, properties, a copy for older programs, and phonetic guides.
_SKIPPED_TAGS = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Word makes each of these styles a list of its own, so only the name says that it is nested.
_NESTED_LIST_STYLE = re.compile(r"List (?:Bullet|Number) ([2-5])")
_BODY_TEXT_LEVEL = 9  # The outline levels below it are those of headings, counted from 0.
_NO_LIST = "0"
_DEEPEST_LIST_LEVEL = 8
_WIDEST_CELL = 63
_MOST_STYLE_ANCESTORS = 10
_MOST_OPEN_FIELDS = 20


class _Format(TypedDict, total=False):
    """What a paragraph or a style sets. The rest is inherited."""

    role: StyleRole
    outline_level: int
    list_id: str
    list_level: int
    depth_by_style_name: int


@dataclass
class _OpenField:
    start: int  # The index of the first piece of its text.
    instruction: list[str] = field(default_factory=list)


def convert(package: Package, main_part: str, out: Writer) -> None:
    relations = Relations(package, main_part)
    document = _DocumentWriter(package, relations, out)
    for block in package.elements(main_part, "p", "tbl"):
        document.write_block(block)
    document.end_code()
    document.write_notes("footnote")
    document.write_notes("endnote")


class _DocumentWriter:
    def __init__(self, package: Package, relations: Relations, out: Writer) -> None:
        self._package = package
        self._relations = relations
        self._out = out
        self._links = relations.links  # Those of the part that is being read.
        self._styles = _Styles(package, relations.part_of_kind("styles"))
        self._numbering = _Numbering(package, relations.part_of_kind("numbering"))
        self._note_numbers: dict[tuple[str, str], int] = {}  # By the kind and the id of each note that is referred to.
        self._code_lines: list[str] = []

    def write_block(self, block: Element) -> None:
        if block.tag == "tbl":
            self.end_code()
            self._write_table(block)
        else:
            self._write_paragraph(block)

    def end_code(self) -> None:
        """Writes the paragraphs of code that have been collected as one block."""
        self._out.code("\n".join(self._code_lines))
        self._code_lines = []

    def write_notes(self, kind: str) -> None:
        part = self._relations.part_of_kind(kind + "s")
        self._links = Relations(self._package, part).links if part else {}
        for note in self._package.elements_if_present(part, kind):
            number = self._note_numbers.pop((kind, note.get("id", "")), None)
            if number:
                self._out.paragraph(f"[^{number}]: {self._flat_text(note)}")

    def _write_paragraph(self, paragraph: Element) -> None:
        text = self._text(paragraph)
        format = self._styles.format_of(attribute(paragraph, "pPr/pStyle")) | _own_format(paragraph)
        role = format.get("role", "")
        if role == "code":
            self._code_lines.append(text)
            return
        self.end_code()
        if role == "contents":
            return
        outline_level = format.get("outline_level", _BODY_TEXT_LEVEL)
        list_id = format.get("list_id", _NO_LIST)
        if role == "title":
            self._out.title = self._out.title or text
            self._out.heading(1, text)
        elif isinstance(role, int):
            self._out.heading(role, text)
        elif outline_level < _BODY_TEXT_LEVEL:
            self._out.heading(outline_level + 1, text)
        elif list_id != _NO_LIST:
            level = format.get("list_level", 0)
            depth = level or format.get("depth_by_style_name", 0)
            self._out.item(depth, text, self._numbering.next_number(list_id, level))
        elif role == "quote":
            self._out.quotation(text)
        else:
            self._out.paragraph(text)

    def _write_table(self, table: Element) -> None:
        rows = [row for row in outermost(table, "tr") if row.find("trPr/del") is None]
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
            texts.append(self._flat_text(cell))
            pad_row(texts, end)
        return texts

    def _flat_text(self, element: Element) -> str:
        """Returns the text of all the paragraphs in an element, joined by spaces."""
        return " ".join(self._text(paragraph) for paragraph in outermost(element, "p"))

    def _text(self, parent: Element) -> str:
        """Returns the text in an element. A field that is a hyperlink becomes a link."""
        texts: list[str] = []
        open_fields: list[_OpenField] = []
        for piece in self._pieces(parent):
            if isinstance(piece, str):
                texts.append(piece)
            elif piece.get("fldCharType") == "begin" and len(open_fields) < _MOST_OPEN_FIELDS:
                open_fields.append(_OpenField(start=len(texts)))
            elif open_fields and piece.get("fldCharType") == "end":
                ended = open_fields.pop()
                field_text = "".join(texts[ended.start :])
                del texts[ended.start :]
                texts.append(field_link("".join(ended.instruction), field_text))
            elif open_fields:
                open_fields[-1].instruction.append(piece.text or "")
        return "".join(texts)

    def _pieces(self, parent: Element) -> Iterator[str | Element]:
        """Yields the pieces of text in an element, and between them the marks and instructions of fields."""
        is_superscript = attribute(parent, "rPr/vertAlign") == "superscript"
        for child in parent:
            tag = child.tag
            if tag == "t":
                text = child.text or ""
                yield superscript(text) if is_superscript else text
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag in ("fldChar", "instrText"):
                yield child
            elif tag == "hyperlink":
                yield self._hyperlink(child)
            elif tag == "fldSimple":
                yield field_link(child.get("instr", ""), self._text(child))
            elif tag in ("footnoteReference", "endnoteReference"):
                yield self._note_reference(child)
            elif tag == "docPr":
                yield picture(child.get("descr", ""))
            elif tag == "p":  # It is in a text box.
                yield f"\n{self._text(child)}\n"
            elif tag not in _SKIPPED_TAGS and not _is_hidden_run(child):
                yield from self._pieces(child)

    def _hyperlink(self, hyperlink: Element) -> str:
        target = self._links.get(hyperlink.get("r:id", ""), "")
        anchor = hyperlink.get("anchor")
        if anchor:
            target += f"#{anchor}"
        return link(self._text(hyperlink), target)

    def _note_reference(self, reference: Element) -> str:
        note = (reference.tag.removesuffix("Reference"), reference.get("id", ""))
        if note not in self._note_numbers:
            self._note_numbers[note] = len(self._note_numbers) + 1
        return f"[^{self._note_numbers[note]}]"


def _is_hidden_run(element: Element) -> bool:
    if element.tag != "r":
        return False
    vanish = element.find("rPr/vanish")
    return vanish is not None and vanish.get("val") not in ("0", "false", "off")


def _own_format(owner: Element) -> _Format:
    """Returns what a paragraph or a style sets itself."""
    format: _Format = {}
    for found in owner.findall("pPr/outlineLvl"):
        format["outline_level"] = whole_number(found.get("val"), default=_BODY_TEXT_LEVEL)
    for found in owner.findall("pPr/numPr/*"):
        if found.tag == "numId":
            format["list_id"] = found.get("val", "")
        elif found.tag == "ilvl":
            format["list_level"] = whole_number(found.get("val"), most=_DEEPEST_LIST_LEVEL)
    return format


class _Styles:
    def __init__(self, package: Package, part: str) -> None:
        self._styles = {style.get("styleId", ""): style for style in package.elements_if_present(part, "style")}
        self._formats: dict[str, _Format] = {}

    def format_of(self, id: str, ancestors: int = 0) -> _Format:
        """Returns what a style sets, together with what it inherits from the style that it is based on."""
        if id in self._formats:
            return self._formats[id]
        if id not in self._styles or ancestors >= _MOST_STYLE_ANCESTORS:
            return {}
        style = self._styles[id]
        format = self.format_of(attribute(style, "basedOn"), ancestors + 1) | _own_format(style)
        name = attribute(style, "name")
        role = style_role(name)
        if role:
            format["role"] = role
        nested = _NESTED_LIST_STYLE.fullmatch(name)
        if nested:
            format["depth_by_style_name"] = int(nested[1]) - 1
        self._formats[id] = format
        return format


class _Numbering:
    """Works out the numbers of list items, which the file does not spell out.

    Lists that have the same definition share their count, unless one says that it starts again.
    """

    def __init__(self, package: Package, part: str) -> None:
        self._definition_of_list: dict[str, str] = {}
        # Each of these holds a number for each level. The first two are by definition, and the last is by list.
        self._first_numbers: dict[str, dict[int, int]] = {}
        self._last_numbers: dict[str, dict[int, int]] = {}
        self._pending_restarts: dict[str, dict[int, int]] = {}
        for element in package.elements_if_present(part, "abstractNum", "num"):
            if element.tag == "abstractNum":
                self._read_definition(element)
            else:
                self._read_list(element)

    def _read_definition(self, definition: Element) -> None:
        first_numbers = {}
        for level in definition.findall("lvl"):
            if attribute(level, "numFmt") not in ("bullet", "none"):
                first_numbers[_level_number(level)] = whole_number(attribute(level, "start"), default=1)
        self._first_numbers[definition.get("abstractNumId", "")] = first_numbers

    def _read_list(self, element: Element) -> None:
        restarts = {}
        for level in element.findall("lvlOverride"):
            start = attribute(level, "startOverride")
            if start:
                restarts[_level_number(level)] = whole_number(start, default=1)
        list_id = element.get("numId", "")
        self._definition_of_list[list_id] = attribute(element, "abstractNumId")
        self._pending_restarts[list_id] = restarts

    def next_number(self, list_id: str, level: int) -> int | None:
        """Returns the number of a list's next item, or None if it has a bullet."""
        definition = self._definition_of_list.get(list_id, "")
        # An item ends the lists that are nested below its level.
        before = self._last_numbers.get(definition, {})
        last_numbers = {other: number for other, number in before.items() if other <= level}
        self._last_numbers[definition] = last_numbers

        first_number = self._first_numbers.get(definition, {}).get(level)
        if first_number is None:
            return None
        restarts = self._pending_restarts.get(list_id, {})
        if level in restarts:
            last_numbers[level] = restarts.pop(level)
        elif level in last_numbers:
            last_numbers[level] += 1
        else:
            last_numbers[level] = first_number
        return last_numbers[level]


def _level_number(level: Element) -> int:
    return whole_number(level.get("ilvl"), most=_DEEPEST_LIST_LEVEL + 1)
