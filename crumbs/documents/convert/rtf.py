"""Rich Text Format."""

from __future__ import annotations

import re

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.rtftokens import tokens
from crumbs.documents.convert.writer import Writer, field_link, raised, style_role

_UNSEEN = {
    *("fonttbl", "colortbl", "pict", "objdata", "info", "listtable", "revtbl", "nonesttables", "xe", "tc", "sp"),
    *(side + pages for side in ("header", "footer") for pages in ("", "l", "r", "f")),
}
# The groups whose text is collected apart from the paragraph's.
_APART = ("stylesheet", "field", "fldinst", "footnote", "listtext", "pntext")
_PARAGRAPH = ("s", "outlinelevel", "ilvl", "li", "intbl")
_TYPED_MARK = re.compile(r"\s*([•–·◦-]|\d{1,4}[.)])\t")
_INDENT = 360


class _Group:
    """`pieces` is where its text goes: nowhere if None."""

    def __init__(self, pieces: list[str] | None, look: dict[str, int], inside: str = "") -> None:
        self.pieces, self.look, self.inside = pieces, look, inside
        self.kind = self.instruction = ""
        self.is_hidden = self.is_raised = False


def convert(data: bytes, out: Writer) -> None:
    reader, is_optional = _Reader(out), False
    for word, number, text in tokens(data):
        if word:
            reader.control(word, number, is_optional)
        else:
            reader.text(text)
        is_optional = word == "*"
    reader.finish()


class _Reader:
    def __init__(self, out: Writer) -> None:
        self._out, self._mark = out, ""
        self._line: list[str] = []
        self._groups = [_Group(self._line, {})]
        self._roles: dict[int, str] = {}
        self._notes: list[str] = []
        self._code: list[str] = []
        self._cells: list[str] = []
        self._rows: list[list[str]] = []

    def text(self, text: str) -> None:
        group = self._groups[-1]
        if group.pieces is not None and not group.is_hidden:
            group.pieces.append(raised(text) if group.is_raised else text)

    def control(self, word: str, number: int, is_optional: bool) -> None:
        group = self._groups[-1]
        if word == "{":
            self._groups.append(inner := _Group(group.pieces, dict(group.look), group.inside))
            inner.is_hidden = group.is_hidden
            if group.kind == "stylesheet":
                inner.kind, inner.pieces = "style", []
        elif word == "}":
            self._close(self._groups.pop())
        elif group.pieces is None:
            return
        elif word in _APART:
            group.kind, group.pieces = word, []
            group.inside = group.inside or word * (word != "field")
        elif word in _UNSEEN or (is_optional and word != "shpinst"):
            group.pieces = None
        elif word in _PARAGRAPH:
            group.look[word] = number
        elif word == "pard":
            group.look = {}
        elif word in ("v", "deleted"):
            group.is_hidden = bool(number)
        elif word in ("super", "nosupersub"):
            group.is_raised = word == "super"
        elif word == "plain":
            group.is_hidden = group.is_raised = False
        elif word in ("par", "sect", "page", "nestcell", "cell", "row"):
            self._end(word, group)

    def finish(self) -> None:
        self._paragraph({})
        for number, note in enumerate(self._notes, 1):
            self._out.paragraph(f"[^{number}]: {' '.join(note.split())}")

    def _close(self, group: _Group) -> None:
        if not group.kind or group.pieces is None:
            return
        text = _joined(group.pieces)
        if group.kind == "style":
            self._roles[group.look.get("s", 0)] = style_role(text.partition(";")[0])
        elif group.kind == "fldinst":
            self._groups[-1].instruction = text
        elif group.kind == "field":
            self.text(field_link(group.instruction, text))
        elif group.kind == "footnote":
            self._notes.append(text)
            self.text(f"[^{len(self._notes)}]")
        elif group.kind != "stylesheet":
            self._mark = text.strip() or "•"

    def _end(self, word: str, group: _Group) -> None:
        if group.inside or word == "nestcell" or (word == "par" and group.look.get("intbl")):
            return self.text(" ")
        for field in self._groups[1:]:  # A field that spans paragraphs gives up its text as it goes.
            if field.kind == "field" and field.pieces:
                self._line += field.pieces
                field.pieces.clear()
        if word == "cell":
            self._cells.append(self._take())
        elif word == "row":
            self._rows.append(self._cells)
            self._cells = []
        else:
            self._paragraph(group.look)
        return None

    def _take(self) -> str:
        text, self._mark = _joined(self._line), ""
        self._line.clear()
        return text

    def _paragraph(self, look: dict[str, int]) -> None:
        out, mark, text = self._out, self._mark, self._take()
        role = self._roles.get(look.get("s", 0), "")
        if self._code and (role != "code" or self._rows):
            out.code("\n".join(self._code))
            self._code = []
        if self._rows or self._cells:
            out.table([*self._rows, self._cells])
            self._rows, self._cells = [], []
        if typed := _TYPED_MARK.match(text):
            mark, rest = typed[1], text[typed.end() :]
        level = whole_number(role) or look.get("outlinelevel", 9) + 1
        if role == "code":
            self._code.append(text)
        elif role == "title" or level < 10:
            out.heading(1 if role == "title" else level, text)
            out.title = out.title or text * (role == "title")
        elif mark:
            depth = look.get("ilvl", look.get("li", 0) // _INDENT - 1)
            out.item(max(0, depth), rest if typed else text, whole_number(mark.rstrip(".)")) or None)
        elif role != "contents":
            (out.quotation if role == "quote" else out.paragraph)(text)


def _joined(pieces: list[str]) -> str:
    """A character beyond 16 bits comes as two halves."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
