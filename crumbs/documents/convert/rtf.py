"""Converts Rich Text Format."""

from __future__ import annotations

import re

from crumbs.base.text import one_line
from crumbs.documents.convert import marks, rtf_math
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.omissions import Kind
from crumbs.documents.convert.rtf_tokens import joined, tokens
from crumbs.documents.convert.writer import AS_ABOVE, StyleRole, Writer, field_link, style_role

# These control words start a group whose text is dropped.
_SKIPPED_GROUPS = {
    "colortbl", "objdata", "info", "listtable", "revtbl", "nonesttables", "nonshppict", "xe", "tc", "sp", "mmathPr"
}  # fmt: skip
# So do these, and the user is told.
_OMITTED_GROUPS: dict[str, Kind] = {"pict": "picture", "annotation": "comment", "object": "embedded object"}
_MARGINS = ("header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf")
_LIST_MARKERS = ("listtext", "pntext")
# These start a group whose text is collected apart from the paragraph's.
_SEPARATE_GROUPS = {"stylesheet", "fonttbl", "field", "fldinst", "footnote", *_LIST_MARKERS, *_MARGINS}
# These are read although they are marked as optional. They may hold a text box, a picture and a check box.
_READ_OPTIONAL_GROUPS = ("shpinst", "shppict", "formfield")
# These set a paragraph's style, outline level, list level and left indent, and whether it is in a table or a drop cap.
_PARAGRAPH_PROPERTIES = ("s", "outlinelevel", "ilvl", "li", "intbl", "dropcapli")
_LOOK_WORDS = {"plain", "f", "v", "strike", "striked", "super", "sub", "nosupersub"}
_CHANGE_WORDS = ("deleted", "mvf", "revised", "mvt")  # The first two mark text that was deleted or moved away.
_CELL_WORDS = ("trowd", "clvmrg", "cellx")
_FORM_WORDS = ("fftype", "ffres", "ffdefres")  # A form field's type, its state, and its default state.
_CHECK_BOX = 1
_DEFAULT_STATE = 25
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{2,3})\s+\\f\s*"([^"]*)"')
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
        self.is_in_font_table = False
        self.is_deleted = False
        self.look: Look = {}

    def inner_group(self) -> _Group:
        inner = _Group(self.pieces, dict(self.properties))
        inner.is_outside_body = self.is_outside_body
        inner.is_deleted = self.is_deleted
        inner.is_in_font_table = self.is_in_font_table
        inner.look = self.look.copy()
        if self.kind == "stylesheet":
            inner.kind = "style"
            inner.pieces = []
        return inner


def convert(data: bytes, out: Writer) -> None:
    document = _DocumentWriter(out)
    is_optional = False  # A reader that does not know the word after `\*` is to skip its group.
    remaining = tokens(data)
    for token in remaining:
        if isinstance(token, str):
            document.add_text(token)
            is_optional = False
        elif token.word == "mmath" and document.is_in_inner_group():
            document.add_text(rtf_math.read(remaining))
            document.follow("}", 1, is_optional=False)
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
        self._font_names: dict[int, str] = {}
        self._named_font = 0  # The font whose entry in the table of fonts is being read.
        self._form_field: dict[str, int] = {}
        self._defined_cells = 0  # How many cells the definition of the current row has so far.
        self._merged_upwards: set[int] = set()  # The places of those that are merged with the cell above.

    def is_in_inner_group(self) -> bool:
        return len(self._groups) > 2

    def add_text(self, text: str) -> None:
        group = self._groups[-1]
        if group.pieces is None or group.is_deleted:
            return
        if group.is_in_font_table:
            self._font_names.setdefault(self._named_font, text.partition(";")[0].strip())
        elif not group.look.get("is_hidden"):
            group.pieces.append(marks.shown(text, group.look))
        elif not group.is_outside_body:
            self._out.omissions.add_hidden(text)

    def _add_read_text(self, text: str) -> None:
        """Adds text that has its marks already."""
        group = self._groups[-1]
        if group.pieces is not None and not group.is_deleted and not group.look.get("is_hidden"):
            group.pieces.append(text)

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
            group.is_in_font_table = word == "fonttbl"
            if word != "field":
                group.is_outside_body = True
                group.look = {}
        elif word in _OMITTED_GROUPS:
            self._out.omissions.add(_OMITTED_GROUPS[word])
            if word != "object":  # An object may have a result in text.
                group.pieces = None
        elif word in _SKIPPED_GROUPS or (is_optional and word not in _READ_OPTIONAL_GROUPS):
            group.pieces = None
        elif word in _PARAGRAPH_PROPERTIES:
            group.properties[word] = number
        elif word == "pard":
            group.properties = {}
        elif word in _LOOK_WORDS:
            self._set_look(word, number, group)
        elif word in _CHANGE_WORDS:
            self._out.omissions.has_tracked_changes |= number != 0
            if word in _CHANGE_WORDS[:2]:
                group.is_deleted = number != 0
        elif word in _CELL_WORDS:
            self._define_cell(word)
        elif word in _FORM_WORDS:
            self._form_field[word] = number
        elif word in _BREAKS:
            self._break(word, group)

    def _set_look(self, word: str, number: int, group: _Group) -> None:
        if word == "plain":
            group.look = {}
            group.is_deleted = False
        elif word == "f" and group.is_in_font_table:
            self._named_font = number
        elif word == "f":
            group.look["font"] = self._font_names.get(number, "")
        elif word == "v":
            group.look["is_hidden"] = number != 0
        elif word == "strike":
            group.look["is_struck"] = number != 0
        elif word == "striked":
            group.look["is_struck_twice"] = number != 0
        else:
            group.look["is_raised"] = word == "super"

    def _define_cell(self, word: str) -> None:
        if word == "trowd":
            self._defined_cells = 0
            self._merged_upwards = set()
        elif word == "clvmrg":
            self._merged_upwards.add(self._defined_cells)
        else:
            self._defined_cells += 1

    def finish(self) -> None:
        self._end_paragraph({})
        for number, note in enumerate(self._notes, 1):
            self._out.paragraph(f"[^{number}]: {one_line(note)}")

    def _close(self, group: _Group) -> None:
        """Puts the text of a separate group where it belongs."""
        if not group.kind or group.pieces is None:
            return
        text = joined(group.pieces)
        if group.kind == "style":
            name = marks.finished(text).partition(";")[0]
            self._style_roles[group.properties.get("s", 0)] = style_role(name)
        elif group.kind == "fldinst":
            self._groups[-1].field_instruction = text
        elif group.kind == "field":
            self._add_read_text(self._field_text(group.field_instruction, text))
        elif group.kind == "footnote":
            self._notes.append(text)
            self._add_read_text(f"[^{len(self._notes)}]")
        elif group.kind in _LIST_MARKERS:
            self._list_marker = marks.finished(text).strip() or "•"
            is_box = self._list_marker in ("[x]", "[ ]")
            self._add_read_text(f" {self._list_marker} " if is_box else marks.bullet_box(self._list_marker))
        elif group.kind in _MARGINS:
            self._out.omissions.add_header_or_footer(text)

    def _field_text(self, instruction: str, result: str) -> str:
        form_field = self._form_field
        self._form_field = {}
        if form_field.get("fftype") == _CHECK_BOX:
            state = form_field.get("ffres", _DEFAULT_STATE)
            if state == _DEFAULT_STATE:
                state = form_field.get("ffdefres", 0)
            return marks.box(state == 1)
        symbol = _SYMBOL_FIELD.match(instruction)
        if symbol:
            return marks.shown(chr(int(symbol[1])), {"font": symbol[2]})
        return field_link(instruction, result)

    def _break(self, word: str, group: _Group) -> None:
        """Ends a paragraph, a cell or a row. Within a cell or a note, the text goes on after a space."""
        if word == "par" and (group.is_deleted or group.properties.get("dropcapli")):
            return  # The text runs on into the next paragraph.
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
            for place in self._merged_upwards:
                if place < len(self._cells) and not self._cells[place].strip():
                    self._cells[place] = AS_ABOVE
            self._rows.append(self._cells)
            self._cells = []
        else:
            self._end_paragraph(group.properties)

    def _take_line(self) -> str:
        text = joined(self._line)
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
