"""Converts Rich Text Format."""

from __future__ import annotations

import re

from crumbs.base.text import one_line
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.rtf_tokens import tokens
from crumbs.documents.convert.writer import StyleRole, Writer, field_link, style_role, superscript

# These control words start a group whose text is dropped.
_SKIPPED_GROUPS = {
    "fonttbl", "colortbl", "pict", "objdata", "info", "listtable", "revtbl", "nonesttables", "xe", "tc", "sp",
    "header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf",
}  # fmt: skip
# These start a group whose text is collected apart from the paragraph's. The last two hold a list item's marker.
_SEPARATE_GROUPS = ("stylesheet", "field", "fldinst", "footnote", "listtext", "pntext")
# These set a paragraph's style, outline level, list level and left indent, and whether it is in a table.
_PARAGRAPH_PROPERTIES = ("s", "outlinelevel", "ilvl", "li", "intbl")
_BREAKS = ("par", "sect", "page", "nestcell", "cell", "row")
_TYPED_LIST_MARKER = re.compile(r"\s*([•–·◦-]|\d{1,4}[.)])\t")
_INDENT_PER_LEVEL = 360
_BODY_TEXT_LEVEL = 9  # The outline levels below it are those of headings, counted from 0.


class _Group:
    """The state between a pair of braces."""

    def __init__(self, pieces: list[str] | None, properties: dict[str, int]) -> None:
        self.pieces = pieces  # Its text is added to this list, or dropped if this is None.
        self.properties = properties  # The paragraph's properties, by their control word.
        self.kind = ""  # This is one of `_SEPARATE_GROUPS`, or `style` for an entry of the stylesheet.
        self.field_instruction = ""
        self.is_outside_body = False  # True within any separate group but a field. No paragraph ends there.
        self.is_hidden = False
        self.is_superscript = False

    def inner_group(self) -> _Group:
        inner = _Group(self.pieces, dict(self.properties))
        inner.is_outside_body = self.is_outside_body
        inner.is_hidden = self.is_hidden
        if self.kind == "stylesheet":
            inner.kind = "style"
            inner.pieces = []
        return inner


def convert(data: bytes, out: Writer) -> None:
    document = _DocumentWriter(out)
    is_optional = False  # A reader that does not know the word after `\*` is to skip its group.
    for token in tokens(data):
        if isinstance(token, str):
            document.add_text(token)
            is_optional = False
        else:
            document.follow(token.word, token.number, is_optional)
            is_optional = token.word == "*"
    document.finish()


class _DocumentWriter:
    def __init__(self, out: Writer) -> None:
        self._out = out
        self._line: list[str] = []  # The pieces of the current paragraph or cell.
        self._list_marker = ""
        self._groups = [_Group(self._line, {})]
        self._style_roles: dict[int, StyleRole] = {}
        self._notes: list[str] = []
        self._code_lines: list[str] = []
        self._cells: list[str] = []
        self._rows: list[list[str]] = []

    def add_text(self, text: str) -> None:
        group = self._groups[-1]
        if group.pieces is not None and not group.is_hidden:
            group.pieces.append(superscript(text) if group.is_superscript else text)

    def follow(self, word: str, number: int, is_optional: bool) -> None:
        """Acts on a control word or a brace."""
        group = self._groups[-1]
        if word == "{":
            self._groups.append(group.inner_group())
        elif word == "}":
            self._close(self._groups.pop())
        elif group.pieces is None:
            return
        elif word in _SEPARATE_GROUPS:
            group.kind = word
            group.pieces = []
            if word != "field":
                group.is_outside_body = True
        elif word in _SKIPPED_GROUPS or (is_optional and word != "shpinst"):  # A shape may hold a text box.
            group.pieces = None
        elif word in _PARAGRAPH_PROPERTIES:
            group.properties[word] = number
        elif word == "pard":
            group.properties = {}
        elif word in ("v", "deleted"):
            group.is_hidden = number != 0
        elif word in ("super", "nosupersub"):
            group.is_superscript = word == "super"
        elif word == "plain":
            group.is_hidden = False
            group.is_superscript = False
        elif word in _BREAKS:
            self._break(word, group)

    def finish(self) -> None:
        self._end_paragraph({})
        for number, note in enumerate(self._notes, 1):
            self._out.paragraph(f"[^{number}]: {one_line(note)}")

    def _close(self, group: _Group) -> None:
        """Puts the text of a separate group where it belongs."""
        if not group.kind or group.pieces is None:
            return
        text = _join(group.pieces)
        if group.kind == "style":
            name = text.partition(";")[0]
            self._style_roles[group.properties.get("s", 0)] = style_role(name)
        elif group.kind == "fldinst":
            self._groups[-1].field_instruction = text
        elif group.kind == "field":
            self.add_text(field_link(group.field_instruction, text))
        elif group.kind == "footnote":
            self._notes.append(text)
            self.add_text(f"[^{len(self._notes)}]")
        elif group.kind in ("listtext", "pntext"):
            self._list_marker = text.strip() or "•"

    def _break(self, word: str, group: _Group) -> None:
        """Ends a paragraph, a cell or a row. Within a cell or a note, the text goes on after a space."""
        is_within_cell = word == "nestcell" or (word == "par" and group.properties.get("intbl"))
        if group.is_outside_body or is_within_cell:
            self.add_text(" ")
            return
        for outer in self._groups[1:]:  # A field that spans paragraphs hands over the text that it has so far.
            if outer.kind == "field" and outer.pieces:
                self._line.extend(outer.pieces)
                outer.pieces.clear()
        if word == "cell":
            self._cells.append(self._take_line())
        elif word == "row":
            self._rows.append(self._cells)
            self._cells = []
        else:
            self._end_paragraph(group.properties)

    def _take_line(self) -> str:
        text = _join(self._line)
        self._line.clear()  # The groups hold this very list, so it is emptied and not replaced.
        self._list_marker = ""
        return text

    def _end_paragraph(self, properties: dict[str, int]) -> None:
        marker = self._list_marker
        text = self._take_line()
        role = self._style_roles.get(properties.get("s", 0), "")
        if role != "code" or self._rows:
            self._end_code()
        self._end_table()

        outline_level = properties.get("outlinelevel", _BODY_TEXT_LEVEL)
        typed_marker = _TYPED_LIST_MARKER.match(text)
        if role == "code":
            self._code_lines.append(text)
        elif role == "title":
            self._out.title = self._out.title or text
            self._out.heading(1, text)
        elif isinstance(role, int):
            self._out.heading(role, text)
        elif outline_level < _BODY_TEXT_LEVEL:
            self._out.heading(outline_level + 1, text)
        elif typed_marker:
            self._write_item(typed_marker[1], text[typed_marker.end() :], properties)
        elif marker:
            self._write_item(marker, text, properties)
        elif role == "quote":
            self._out.quotation(text)
        elif role != "contents":
            self._out.paragraph(text)

    def _write_item(self, marker: str, text: str, properties: dict[str, int]) -> None:
        depth_by_indent = properties.get("li", 0) // _INDENT_PER_LEVEL - 1
        depth = max(0, properties.get("ilvl", depth_by_indent))
        number = whole_number(marker.rstrip(".)")) or None
        self._out.item(depth, text, number)

    def _end_code(self) -> None:
        if self._code_lines:
            self._out.code("\n".join(self._code_lines))
            self._code_lines = []

    def _end_table(self) -> None:
        if self._rows or self._cells:
            self._out.table([*self._rows, self._cells])
            self._rows = []
            self._cells = []


def _join(pieces: list[str]) -> str:
    """Joins the pieces of a text. A character beyond 16 bits comes as two halves, which are united here."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
