"""Word (.docx), as it reads with its tracked changes accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.numbering import Numbering
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import Writer, field_link, link, picture, raised, style_role

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NESTED_LIST = re.compile(r"List (?:Bullet|Number) ([2-5])")  # Word makes each a list of its own.
_MOST_ANCESTORS, _MOST_OPEN_FIELDS = 10, 20


def convert(package: Package, name: str, out: Writer) -> None:
    relations = Relations(package, name)
    body = _Body(package, relations, out)
    for block in package.elements(name, "p", "tbl"):
        body.block(block)
    body.end_code()
    for kind in ("footnote", "endnote"):
        part = relations.of_kind(kind + "s")
        body.links = Relations(package, part).links if part else {}
        for note in package.optional(part, kind):
            if number := body.notes.pop((kind + "Reference", note.get("id", "")), 0):
                out.paragraph(f"[^{number}]: {body.flat(note)}")


class _Body:
    def __init__(self, package: Package, relations: Relations, out: Writer) -> None:
        self._out, self.links = out, relations.links
        self.notes: dict[tuple[str, str], int] = {}
        self._styles = {s.get("styleId", ""): s for s in package.optional(relations.of_kind("styles"), "style")}
        self._inherited: dict[str, dict[str, str]] = {}
        self._numbering = Numbering(package, relations.of_kind("numbering"))
        self._code: list[str] = []

    def block(self, block: Element) -> None:
        if block.tag == "tbl":
            self.end_code()
            return self._table(block)
        out, text = self._out, self._text(block)
        look = self._style(attribute(block, "pPr/pStyle")) | _properties(block)
        role = look.get("role", "")
        if role == "code":
            return self._code.append(text)
        self.end_code()
        if role == "contents":
            return None
        level = whole_number(role) or whole_number(look.get("outlineLvl"), 9) + 1
        if role == "title":
            out.title = out.title or text
            out.heading(1, text)
        elif level < 10:
            out.heading(level, text)
        elif look.get("numId", "0") != "0":
            depth = whole_number(look.get("ilvl"), 0, 8)
            out.item(depth or whole_number(look.get("depth")), text, self._numbering.next(look["numId"], depth))
        elif role == "quote":
            out.quotation(text)
        else:
            out.paragraph(text)
        return None

    def end_code(self) -> None:
        self._out.code("\n".join(self._code))
        self._code = []

    def flat(self, element: Element) -> str:
        return " ".join(map(self._text, outermost(element, "p")))

    def _table(self, table: Element) -> None:
        rows = [row for row in outermost(table, "tr") if row.find("trPr/del") is None]
        cells = [cell for row in rows for cell in outermost(row, "tc")]
        if len(cells) == 1:  # A frame around text.
            for block in outermost(cells[0], "p", "tbl"):
                self.block(block)
        else:
            self._out.table(list(self._cells(row)) for row in rows)

    def _cells(self, row: Element) -> Iterator[str]:
        yield from [""] * whole_number(attribute(row, "trPr/gridBefore"), 0, 63)
        for cell in outermost(row, "tc"):
            yield self.flat(cell)
            yield from [""] * (whole_number(attribute(cell, "tcPr/gridSpan"), 1, 63) - 1)

    def _style(self, id: str, ancestors: int = 0) -> dict[str, str]:
        if id not in self._inherited and id in self._styles and ancestors < _MOST_ANCESTORS:
            style = self._styles[id]
            name = attribute(style, "name")
            named = {"role": role} if (role := style_role(name)) else {}
            if nested := _NESTED_LIST.fullmatch(name):
                named["depth"] = str(int(nested[1]) - 1)
            above = self._style(attribute(style, "basedOn"), ancestors + 1)
            self._inherited[id] = above | _properties(style) | named
        return self._inherited.get(id, {})

    def _text(self, parent: Element) -> str:
        pieces: list[str] = []
        fields: list[tuple[int, list[str]]] = []  # Those that are open: where the text starts, and the instruction.
        for piece in self._pieces(parent):
            if isinstance(piece, str):
                pieces.append(piece)
            elif piece.get("fldCharType") == "begin" and len(fields) < _MOST_OPEN_FIELDS:
                fields.append((len(pieces), []))
            elif fields and piece.get("fldCharType") == "end":
                start, instruction = fields.pop()
                pieces[start:] = [field_link("".join(instruction), "".join(pieces[start:]))]
            elif fields:
                fields[-1][1].append(piece.text or "")
        return "".join(pieces)

    def _pieces(self, parent: Element) -> Iterator[str | Element]:
        """Text, and the marks of fields."""
        is_raised = attribute(parent, "rPr/vertAlign") == "superscript"
        for child in parent:
            tag = child.tag
            if tag == "t":
                yield raised(child.text or "") if is_raised else child.text or ""
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag in ("fldChar", "instrText"):
                yield child
            elif tag == "hyperlink":
                target, anchor = self.links.get(child.get("r:id", ""), ""), child.get("anchor")
                yield link(self._text(child), f"{target}#{anchor}" if anchor else target)
            elif tag == "fldSimple":
                yield field_link(child.get("instr", ""), self._text(child))
            elif tag in ("footnoteReference", "endnoteReference"):
                yield f"[^{self.notes.setdefault((tag, child.get('id', '')), len(self.notes) + 1)}]"
            elif tag == "docPr":
                yield picture(child.get("descr", ""))
            elif tag == "p":  # In a text box.
                yield f"\n{self._text(child)}\n"
            elif tag not in _UNSEEN and not _is_hidden(child):
                yield from self._pieces(child)


def _is_hidden(run: Element) -> bool:
    vanish = run.find("rPr/vanish") if run.tag == "r" else None
    return vanish is not None and vanish.get("val") not in ("0", "false", "off")


def _properties(owner: Element) -> dict[str, str]:
    given = (*owner.findall("pPr/outlineLvl"), *owner.findall("pPr/numPr/*"))
    return {found.tag: found.get("val", "") for found in given if found.tag in ("outlineLvl", "numId", "ilvl")}
