"""Reads the text of a Word document's paragraphs, as it is with the tracked changes accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from crumbs.documents.convert import drawing, marks, omml
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.omissions import Omissions
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.word_styles import Format, Numbering, Styles, is_on, own_format, own_look
from crumbs.documents.convert.writer import field_link, link, picture

NO_LIST = "0"
# These hold deleted and moved text, properties, a copy for older programs, and phonetic guides.
_SKIPPED_TAGS = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHARACTER_CODE = re.compile("[0-9A-Fa-f]{2,4}")
_MOST_OPEN_FIELDS = 20


@dataclass
class _OpenField:
    start: int  # The index of the first piece of its text.
    instruction: list[str] = field(default_factory=list)


class TextReader:
    def __init__(self, package: Package, relations: Relations, omissions: Omissions) -> None:
        self.relations = relations  # Those of the part that is being read.
        self.numbering = Numbering(package, relations.part_of_kind("numbering"))
        self.note_numbers: dict[tuple[str, str], int] = {}  # By the kind and the id of each note that is referred to.
        self._package = package
        self._omissions = omissions
        self._styles = Styles(package, relations.part_of_kind("styles"))
        self._diagrams: drawing.Outline = []

    def format_of(self, paragraph: Element) -> Format:
        return self._styles.format_of(attribute(paragraph, "pPr/pStyle")) | own_format(paragraph)

    def paragraph_text(self, paragraph: Element) -> str:
        return self._text(paragraph, self._styles.look_of(attribute(paragraph, "pPr/pStyle")))

    def box_before(self, format: Format) -> str:
        return self.numbering.box(format.get("list_id", NO_LIST), format.get("list_level", 0))

    def take_diagrams(self) -> drawing.Outline:
        """Returns the words of the SmartArt that was met since the last call."""
        diagrams = self._diagrams
        self._diagrams = []
        return diagrams

    def flat_text(self, element: Element, separator: str = " ") -> str:
        """Returns the text of all the paragraphs in an element."""
        pieces = []
        for block in outermost(element, "p", "tr", "tc"):
            if block.tag != "p":
                if not is_deleted(block):
                    pieces.append(self.flat_text(block, separator) + separator)
                continue
            format = self.format_of(block)
            text = self.paragraph_text(block)
            if text.strip():
                pieces.append(self.box_before(format) + text)
            pieces += [f"{separator}{words};" for _, words in self.take_diagrams()]
            if not runs_on(block, format):
                pieces.append(separator)
        return "".join(pieces)

    def _text(self, parent: Element, look: Look) -> str:
        """Returns the text in an element. A field that is a hyperlink becomes a link."""
        texts: list[str] = []
        open_fields: list[_OpenField] = []
        for piece in self._pieces(parent, look):
            if isinstance(piece, str):
                texts.append(piece)
            elif piece.get("fldCharType") == "begin" and len(open_fields) < _MOST_OPEN_FIELDS:
                open_fields.append(_OpenField(start=len(texts)))
                texts.append(_form_value(piece))
            elif open_fields and piece.get("fldCharType") == "end":
                ended = open_fields.pop()
                field_text = "".join(texts[ended.start :])
                del texts[ended.start :]
                texts.append(field_link("".join(ended.instruction), field_text))
            elif open_fields:
                open_fields[-1].instruction.append(piece.text or "")
        return "".join(texts)

    def _pieces(self, parent: Element, look: Look) -> Iterator[str | Element]:
        """Yields the pieces of text in an element, and between them the marks and instructions of fields."""
        for child in parent:
            tag = child.tag
            if tag == "r":
                yield from self._run_pieces(child, look)
            elif tag == "t":
                yield marks.shown(child.text or "", look)
            elif tag in _SKIPPED_TAGS:
                continue
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag in ("fldChar", "instrText"):
                yield child
            elif tag == "sym":
                yield _symbol(child, look)
            elif tag in omml.TAGS:
                yield omml.text_of(child)
            elif tag == "sdt" and child.find("sdtPr/checkbox") is not None:
                yield marks.box(is_on(child.find("sdtPr/checkbox/checked")))
            elif tag == "hyperlink":
                yield self._hyperlink(child, look)
            elif tag == "fldSimple":
                yield field_link(child.get("instr", ""), self._text(child, look))
            elif tag in ("footnoteReference", "endnoteReference"):
                yield self._note_reference(child)
            elif tag in ("drawing", "pict", "object"):
                yield self._graphic(child)
            elif tag == "txbxContent":
                yield "\n" + self.flat_text(child, separator="\n")
            else:
                yield from self._pieces(child, look)

    def _run_pieces(self, run: Element, inherited: Look) -> Iterator[str | Element]:
        properties = run.find("rPr")
        look = inherited
        if properties is not None:
            look = inherited | self._styles.look_of(attribute(properties, "rStyle")) | own_look(run)
        if look.get("is_hidden"):
            self._omissions.add_hidden(run.findtext("t", ""))
        else:
            yield from self._pieces(run, look)

    def _graphic(self, graphic: Element) -> str:
        """Returns a graphic's description and the text in its boxes. SmartArt's words wait for `take_diagrams`."""
        if graphic.tag == "drawing":
            pieces = [drawing.description(graphic, self._omissions)]
        else:
            pieces = [self._old_description(graphic)]
        for found in outermost(graphic, "txbxContent", "txBody", "textpath", "relIds"):
            if found.tag == "txbxContent":
                pieces += ["\n", self.flat_text(found, separator="\n")]
            elif found.tag == "txBody":
                pieces.append(f"\n{drawing.flat_text(found, self.relations.links)}\n")
            elif found.tag == "textpath":  # This is WordArt.
                pieces.append(f"\n{found.get('string', '')}\n")
            else:
                self._diagrams += drawing.smart_art(found, self._package, self.relations)
        return "".join(pieces)

    def _old_description(self, graphic: Element) -> str:
        """Works like `drawing.description`, for a graphic in the markup of Word 2003."""
        text = attribute(graphic, "shape", "alt")
        if graphic.find("control") is not None:
            self._omissions.add("form control")
        elif graphic.find("OLEObject") is not None:
            self._omissions.add("embedded object")
        elif not text.strip() and graphic.find(".//imagedata") is not None:
            self._omissions.add("picture without a description")
        return picture(text)

    def _hyperlink(self, hyperlink: Element, look: Look) -> str:
        target = self.relations.links.get(hyperlink.get("r:id", ""), "")
        anchor = hyperlink.get("anchor")
        if anchor:
            target += f"#{anchor}"
        return link(self._text(hyperlink, look), target)

    def _note_reference(self, reference: Element) -> str:
        note = (reference.tag.removesuffix("Reference"), reference.get("id", ""))
        if note not in self.note_numbers:
            self.note_numbers[note] = len(self.note_numbers) + 1
        return f"[^{self.note_numbers[note]}]"


def is_deleted(row_or_cell: Element) -> bool:
    return row_or_cell.find("trPr/del") is not None or row_or_cell.find("tcPr/cellDel") is not None


def runs_on(paragraph: Element, format: Format) -> bool:
    """True if a paragraph's text is the start of the next one's: it is a drop cap, or its end was deleted or moved."""
    if format.get("is_drop_cap"):
        return True
    return any(mark.tag in ("del", "moveFrom") for mark in paragraph.findall("pPr/rPr/*"))


def _symbol(symbol: Element, look: Look) -> str:
    code = symbol.get("char", "")
    if not _CHARACTER_CODE.fullmatch(code):
        return ""
    return marks.shown(chr(int(code, 16)), look | {"font": symbol.get("font", "")})


def _form_value(field_start: Element) -> str:
    """Returns what a check box or a drop-down list of an old form shows, since no text of the field does."""
    box = field_start.find("ffData/checkBox")
    if box is not None:
        state = box.find("checked")
        return marks.box(is_on(box.find("default") if state is None else state))
    choices = field_start.findall("ffData/ddList/listEntry")
    chosen = attribute(field_start, "ffData/ddList/result") or attribute(field_start, "ffData/ddList/default") or "0"
    for place, choice in enumerate(choices):
        if str(place) == chosen:
            return choice.get("val", "")
    return ""
