"""Web pages, without their scripts, menus and hidden parts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from crumbs.base.text import decode, one_line, unix_lines
from crumbs.documents.convert.limits import check_columns, whole_number
from crumbs.documents.convert.soup import BLOCKS, HEADINGS, Node, parse
from crumbs.documents.convert.writer import Writer, link, picture, raised

_UNSEEN = {"script", "style", "title", "template", "noscript", "nav", "svg", "iframe", "select", "annotation"}
_DECLARED = re.compile(rb"""(?:<meta[^>]{0,200}charset|<\?xml[^>]{0,40}encoding)\s*=\s*["']?([\w-]{1,30})""", re.I)
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]{1,20})")
_MARKED = ("a", "code", "sup")
_WIDEST_SPAN = 50


def to_markdown(text: str) -> str:
    write(text, out := Writer())
    return out.text()


def convert(data: bytes, out: Writer) -> None:
    write(page_text(data), out)


def write(text: str, out: Writer, *, inner_links: bool = True) -> None:
    """Without `inner_links`, only a link with a scheme is kept."""
    root = parse(unix_lines(text))
    out.title = out.title or next((one_line(_source(title)) for title in root.below("title", "svg")[:1]), "")
    page = _Page(out, inner_links)
    page.blocks(root)
    page.flush()


def page_text(data: bytes) -> str:
    """What is valid UTF-8 is that, whatever the page declares."""
    try:
        data.decode()
    except UnicodeDecodeError:
        declared = _DECLARED.search(data[:4096])
        name = declared[1].decode().lower() if declared else "utf-8"
        if not name.startswith("utf") and name not in ("iso-8859-1", "latin1", "us-ascii"):
            try:
                return data.decode("gb18030" if name == "gb2312" else name, "replace")
            except (LookupError, ValueError):
                pass
    return decode(data)


class _Page:
    def __init__(self, out: Writer, inner_links: bool) -> None:
        self._out, self._inner_links = out, inner_links
        self._line: list[str] = []
        self._numbers: list[int | None] = []  # For each open list: its next number.
        self._is_item = False

    def blocks(self, parent: Node) -> None:
        for node in parent.children:
            if isinstance(node, str):
                self._line.append(node.replace("\n", " "))
            elif _is_unseen(node):
                continue
            elif node.tag in BLOCKS:
                self._block(node)
            elif node.children and (node.tag not in _MARKED or node.has_blocks):
                self.blocks(node)
            else:
                self._line.append(self._inline(node))

    def flush(self) -> None:
        text, self._line = "".join(self._line), []
        if not (self._is_item and self._numbers):
            self._out.paragraph(text)
        elif text.strip():
            number, self._is_item = self._numbers[-1], False
            self._out.item(len(self._numbers) - 1, text, number)
            self._numbers[-1] = None if number is None else number + 1

    def _block(self, node: Node) -> None:
        if self._is_item and node.tag in ("p", "div"):  # An item's paragraphs share its line.
            self._line.append(" ")
            return self.blocks(node)
        self.flush()
        if node.tag in HEADINGS:
            self._out.heading(int(node.tag[1]), self._inline(node).strip().rstrip("¶"))
        elif node.tag == "pre":
            named = _LANGUAGE.search(" ".join(n.get("class") or "" for n in (node, *node.below("code"))))
            self._out.code(_source(node), named[1] if named else "")
        elif node.tag == "table" and not node.below("table", "pre", *HEADINGS[:3]) and node.below("td", "th")[1:]:
            self._out.paragraph(" ".join(map(self._inline, node.below("caption"))))
            self._out.table(self._rows(node))
        else:
            is_list, is_quote = node.tag in ("ul", "ol"), node.tag == "blockquote"
            self._numbers += [whole_number(node.get("start"), 1) if node.tag == "ol" else None] * is_list
            self._is_item |= node.tag == "li"
            self._out.quoted += is_quote
            self.blocks(node)
            self.flush()
            self._is_item &= node.tag != "li"
            self._out.quoted -= is_quote
            del self._numbers[len(self._numbers) - is_list :]
        return None

    def _rows(self, table: Node) -> Iterator[list[str]]:
        taken: dict[int, int] = {}  # For a column: the last row that a cell above reaches down to.
        for number, row in enumerate(row for row in table.below("tr") or [table] if not _is_unseen(row)):
            cells: list[str] = []
            for cell in row.below("td", "th"):
                while taken.get(len(cells), -1) >= number:
                    cells.append("")
                check_columns(len(cells))
                width = whole_number(cell.get("colspan"), 1, _WIDEST_SPAN) or 1
                last = number + whole_number(cell.get("rowspan"), 1) - 1
                taken |= dict.fromkeys(range(len(cells), len(cells) + width), last)
                cells += [self._inline(cell), *[""] * (width - 1)]
            yield cells

    def _inline(self, node: Node | str) -> str:
        if isinstance(node, str):
            return node.replace("\n", " ")
        if _is_unseen(node):
            return ""
        if node.tag == "img":
            return picture(node.get("alt") or "")
        if node.tag == "input" and node.get("type") == "checkbox":
            return "[ ] " if node.get("checked") is None else "[x] "
        text = "".join(map(self._inline, node.children))
        if node.tag == "a":
            target = node.get("href") or ""
            return link(text, target) if self._inner_links or ":" in target else text
        if node.tag == "sup":
            return raised(text)
        if node.tag == "code" and text.strip() and "`" not in text:
            return f"`{text}`"
        return "\n" if node.tag == "br" else f" {text} " if node.tag in BLOCKS else text


def _is_unseen(node: Node) -> bool:
    if node.tag in _UNSEEN or node.get("role") == "navigation":
        return True
    return node.get("hidden") not in (None, "until-found") or bool(_HIDDEN.search(node.get("style") or ""))


def _source(node: Node | str) -> str:
    """The text with its white space as written."""
    if isinstance(node, str):
        return node
    return "\n" if node.tag == "br" else "" if node.tag == "svg" else "".join(map(_source, node.children))
