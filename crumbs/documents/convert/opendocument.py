"""OpenDocument texts, spreadsheets and presentations (.odt, .ods, .odp)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, repeat
from xml.etree.ElementTree import Element

from crumbs.documents.convert import cells
from crumbs.documents.convert.limits import MOST_CELLS, check_columns, encrypted, too_large, whole_number
from crumbs.documents.convert.package import Package, attribute, outermost
from crumbs.documents.convert.writer import Writer, link, picture, raised, style_role

_CONTENT = "content.xml"
_UNSEEN = ("annotation", "tracked-changes", "table-of-content", "notes", "ruby-text", "title", "binary-data")
_BLOCKS = ("h", "p", "list", "table", "frame", *_UNSEEN)
_FURNITURE = ("title", "page-number", "footer", "header", "date-time")
_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d{1,2})M(\d{1,2})")
_SPACES = str.maketrans("\n\t\r", "   ")
_MOST_ANCESTORS = 10


def convert(package: Package, out: Writer) -> None:
    if any(True for _ in package.optional("META-INF/manifest.xml", "encryption-data")):
        raise encrypted()
    kind, body = package.read("mimetype") if package.has("mimetype") else b"", _Body(out)
    if b"spreadsheet" in kind:
        found = package.elements(_CONTENT, "table-row", starts=["table"])
        for is_row, group in groupby(found, lambda element: element.tag == "table-row"):
            if is_row:
                out.table(body.rows(group), may_have_caption=True)
            else:
                out.section([sheet.get("name", "") for sheet in group][-1])
    else:
        for style in package.optional("styles.xml", "style", "list-style"):
            body.learn(style)
        if b"presentation" in kind or b"graphics" in kind:
            body.slides(package.elements(_CONTENT, "style", "list-style", "page"))
        else:
            body.blocks(package.elements(_CONTENT, "style", "list-style", *_BLOCKS))
    for number, note in enumerate(body.notes, 1):
        out.paragraph(f"[^{number}]: {note}")


class _Body:
    def __init__(self, out: Writer) -> None:
        self._out = out
        self.notes: list[str] = []
        self._styles: dict[str, tuple[str, str]] = {}  # The role and the parent of each.
        self._firsts: dict[str, dict[int, int]] = {}  # For a list style: the first number of each numbered depth.
        self._raised: set[str] = set()
        self._next_number = 1

    def learn(self, style: Element) -> None:
        name = style.get("name", "")
        if style.tag == "list-style":
            levels = style.findall("list-level-style-number")
            self._firsts[name] = {
                whole_number(level.get("level"), 1) - 1: whole_number(level.get("start-value"), 1)
                for level in levels
                if level.get("num-format")
            }
        elif style.get("family") == "paragraph":
            self._styles[name] = style_role(name.replace("_20_", " ")), style.get("parent-style-name", "")
        elif re.match("super|[1-9]", attribute(style, "text-properties", "text-position")):
            self._raised.add(name)

    def slides(self, found: Iterable[Element]) -> None:
        number = 0
        for page in found:
            if page.tag != "page":
                self.learn(page)
                continue
            title = " ".join(self._flat(frame) for frame in page.findall("frame") if frame.get("class") == "title")
            self._out.slide(number := number + 1, title)
            self.blocks(outermost(page, *_BLOCKS))
            said = " ".join(self._flat(f) for f in page.findall("notes/frame") if f.get("class") not in _FURNITURE)
            self._out.quotation(said.strip() and f"Notes: {said}")

    def blocks(self, found: Iterable[Element]) -> None:
        for is_code, group in groupby(found, lambda block: self._role(block) == "code"):
            if is_code:
                self._out.code("\n".join(map(self._text, group)))
            else:
                for block in group:
                    self._block(block)

    def rows(self, rows: Iterable[Element]) -> Iterator[list[str]]:
        """A sheet's empty rest is one row or cell, repeated up to a million times."""
        for row in rows:
            values: list[str] = []
            column = 0
            for cell in row:
                times = whole_number(cell.get("number-columns-repeated"), 1)
                if value := self._value(cell):
                    check_columns(column + times)
                    values += [""] * (column - len(values)) + [value] * times
                column += times
            times = whole_number(row.get("number-rows-repeated"), 1) * bool(values)
            if times * (len(values) + 50) > MOST_CELLS:
                raise too_large("its tables have too many cells")
            yield from repeat(values, times)

    def _block(self, block: Element) -> None:
        out, role = self._out, self._role(block)
        if block.tag in ("style", "list-style"):
            self.learn(block)
        elif block.tag == "h" or role == "title" or role.isdigit():
            out.heading(whole_number(block.get("outline-level") or role, 1), text := self._text(block))
            out.title = out.title or text * (role == "title")
        elif block.tag == "p":
            (out.quotation if role == "quote" else out.paragraph)(self._text(block))
        elif block.tag == "list":
            self._list(block, 0, "")
        elif block.tag == "table":
            out.table(self.rows(outermost(block, "table-row")))
        elif block.tag == "frame" and block.get("class") not in _FURNITURE:
            self.blocks(outermost(block, *_BLOCKS))
            out.paragraph(picture(block.findtext("desc", "")))

    def _list(self, items: Element, depth: int, style: str) -> None:
        style = items.get("style-name", style)
        number = self._firsts.get(style, {}).get(depth)
        if (
            number is not None
            and not depth
            and (items.get("continue-list") or items.get("continue-numbering") == "true")
        ):
            number = self._next_number
        for item in items:
            number = None if number is None else whole_number(item.get("start-value"), number)
            for position, block in enumerate(outermost(item, *_BLOCKS)):
                if block.tag == "list":
                    self._list(block, depth + 1, style)
                elif block.tag == "p" and not position and item.tag == "list-item":
                    self._out.item(depth, self._text(block), number)
                    number = None if number is None else number + 1
                else:
                    self._block(block)
        if number is not None and not depth:
            self._next_number = number

    def _role(self, block: Element) -> str:
        role, name = "", block.get("style-name", "") if block.tag == "p" else ""
        for _ in range(_MOST_ANCESTORS):
            if not role and name:
                role, name = self._styles.get(name, ("", ""))
        return role

    def _value(self, cell: Element) -> str:
        if day := cell.get("date-value"):
            return cells.moment(day)
        if time := _DURATION.match(cell.get("time-value", "")):
            return time[1] + cells.clock(int(time[2]) * 3600 + int(time[3]) * 60 + int(time[4]))
        return self._flat(cell) or cell.get("value", "")

    def _flat(self, element: Element) -> str:
        found = outermost(element, "p", "h", *_UNSEEN)
        return " ".join(self._text(block) for block in found if block.tag not in _UNSEEN)

    def _text(self, element: Element) -> str:
        pieces = [(element.text or "").translate(_SPACES)]
        for child in element:
            pieces += [self._inline(child), (child.tail or "").translate(_SPACES)]
        return "".join(pieces)

    def _inline(self, element: Element) -> str:
        tag = element.tag
        if tag == "s":
            return " " * whole_number(element.get("c"), 1, 40)
        if tag in ("tab", "line-break"):
            return "\t" if tag == "tab" else "\n"
        if tag == "note":
            self.notes.append(self._flat(element))
            return f"[^{len(self.notes)}]"
        text = "" if tag in _UNSEEN else self._text(element)
        if tag == "span" and element.get("style-name") in self._raised:
            return raised(text)
        if tag == "a":
            return link(text, element.get("href", ""))
        return picture(text) if tag == "desc" else f"\n{text}\n" if tag in ("p", "h") else text
