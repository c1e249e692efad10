"""Converts a web page, without its scripts, menus and hidden parts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from crumbs.base.text import decode, one_line, unix_lines
from crumbs.documents.convert import css, marks, mathml
from crumbs.documents.convert.html_tree import BLOCKS, HEADINGS, Node, parse
from crumbs.documents.convert.limits import check_columns, whole_number
from crumbs.documents.convert.merges import RowSpans
from crumbs.documents.convert.writer import Writer, link, pad_row, picture

_HIDDEN_TAGS = {"script", "style", "title", "template", "noscript", "nav", "svg", "iframe", "select", "annotation"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_TAGS_WITH_MARKUP = ("a", "code", "sup", "math")  # These inline elements are more than the text in them.
_EMBEDDING_TAGS = ("iframe", "object", "embed", "video", "audio", "canvas")
_MATH_ATTRIBUTES = ("alttext", "open", "close", "separators", "linethickness", "notation")
_CODE_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]{1,20})")
_DECLARED_ENCODING = re.compile(
    rb"""(?:<meta[^>]{0,200}charset|<\?xml[^>]{0,40}encoding)\s*=\s*["']?([\w-]{1,30})""", re.IGNORECASE
)
_ENCODING_WITHIN = 4096
_WIDEST_CELL = 50


def to_markdown(text: str) -> str:
    out = Writer()
    write(text, out)
    return out.text()


def convert(data: bytes, out: Writer) -> None:
    write(decode_page(data), out)


def write(text: str, out: Writer, *, keep_relative_links: bool = True, struck_selectors: Iterable[str] = ()) -> None:
    """`struck_selectors` are those of the style sheets that the page links to."""
    root = parse(unix_lines(text))
    if not out.title:
        titles = root.nearest("title", "svg")  # Naming `svg` keeps a picture's title from being found.
        if titles:
            out.title = one_line(_raw_text(titles[0]))
    selectors = set(struck_selectors)
    for sheet in root.nearest("style"):
        selectors |= css.struck_selectors(_raw_text(sheet))
    page = _PageWriter(out, keep_relative_links, selectors)
    page.write_children(root)
    page.end_line()


def decode_page(data: bytes) -> str:
    """Returns a page's text. The encoding that it declares is used only if it is not valid UTF-8."""
    if _is_utf8(data):
        return decode(data)
    declared = _DECLARED_ENCODING.search(data[:_ENCODING_WITHIN])
    encoding = declared[1].decode().lower() if declared else "utf-8"
    if encoding.startswith("utf") or encoding in ("iso-8859-1", "latin1", "us-ascii"):
        return decode(data)
    if encoding == "gb2312":
        encoding = "gb18030"  # This is its superset.
    try:
        return data.decode(encoding, "replace")
    except (LookupError, ValueError):
        return decode(data)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


class _PageWriter:
    def __init__(self, out: Writer, keep_relative_links: bool, struck_selectors: set[str]) -> None:
        self._out = out
        self._struck_selectors = struck_selectors
        self._is_struck = False  # True inside an element that strikes its text out.
        self._keep_relative_links = keep_relative_links
        self._line: list[str] = []  # The pieces of the paragraph or list item that is being collected.
        self._next_numbers: list[int | None] = []  # One for each open list. A list with bullets has None.
        self._is_in_item = False

    def write_children(self, parent: Node) -> None:
        was_struck = self._is_struck
        self._is_struck = was_struck or css.is_struck(parent, self._struck_selectors)
        for node in parent.children:
            if isinstance(node, str):
                self._line.append(self._inline_text(node))
            elif self._leaves_out(node):
                continue
            elif node.tag in BLOCKS:
                self._write_block(node)
            elif node.children and (node.tag.rpartition(":")[2] not in _TAGS_WITH_MARKUP or node.has_blocks):
                self.write_children(node)
            else:
                self._line.append(self._element_text(node))
        self._is_struck = was_struck

    def end_line(self) -> None:
        """Writes the collected text as a list item or a paragraph."""
        text = "".join(self._line)
        self._line = []
        if not self._is_in_item or not self._next_numbers:
            self._out.paragraph(text)
        elif text.strip():
            self._is_in_item = False
            number = self._next_numbers[-1]
            self._out.item(len(self._next_numbers) - 1, text, number)
            if number is not None:
                self._next_numbers[-1] = number + 1

    def _write_block(self, node: Node) -> None:
        if self._is_in_item and node.tag in ("p", "div"):  # An item's paragraphs share its line.
            self._line.append(" ")
            self.write_children(node)
            return
        self.end_line()
        if node.tag in HEADINGS:
            self._out.heading(int(node.tag[1]), self._inline_text(node).strip().rstrip("¶"))
        elif node.tag == "pre":
            self._out.code(_raw_text(node), _code_language(node))
        elif node.tag == "table" and _holds_data(node):
            captions = [self._inline_text(caption) for caption in node.nearest("caption")]
            self._out.paragraph(" ".join(captions))
            self._out.table(self._rows(node))
        elif node.tag in ("ul", "ol"):
            first_number = whole_number(node.get("start"), default=1) if node.tag == "ol" else None
            self._next_numbers.append(first_number)
            self._write_contents(node)
            self._next_numbers.pop()
        elif node.tag == "li":
            self._is_in_item = True
            self._write_contents(node)
            self._is_in_item = False
        elif node.tag == "blockquote":
            self._out.quote_depth += 1
            self._write_contents(node)
            self._out.quote_depth -= 1
        else:
            self._write_contents(node)

    def _write_contents(self, block: Node) -> None:
        self.write_children(block)
        self.end_line()

    def _rows(self, table: Node) -> Iterator[list[str]]:
        """Yields the rows. A cell that spans columns has its text in the first, and the others are empty."""
        rows = table.nearest("tr") or [table]
        visible_rows = [row for row in rows if not self._leaves_out(row)]
        spans = RowSpans()
        for row_number, row in enumerate(visible_rows):
            is_struck = css.is_struck(row, self._struck_selectors)
            cells: list[str] = []
            for cell in row.nearest("td", "th"):
                while spans.covers(row_number, len(cells)):
                    cells.append("")
                start = len(cells)
                check_columns(start)
                width = whole_number(cell.get("colspan"), default=1, most=_WIDEST_CELL) or 1
                height = whole_number(cell.get("rowspan"), default=1)
                for column in range(start, start + width):
                    spans.add(row_number, column, height)
                text = self._inline_text(cell)
                cells.append(marks.struck(text) if is_struck else text)
                pad_row(cells, start + width)
            spans.fill(row_number, cells)
            yield cells

    def _leaves_out(self, node: Node) -> bool:
        """True for an element that is not written. What a reader of the page would miss is counted."""
        omissions = self._out.omissions
        is_hidden = _is_hidden(node)
        if node.tag in _EMBEDDING_TAGS:
            omissions.add("embedded object")
        elif node.tag == "select":
            omissions.add("form control")
        elif node.tag == "svg" and node.nearest("text", "image"):  # Any other is most likely an icon.
            omissions.add("picture")
        elif is_hidden and node.tag not in _HIDDEN_TAGS and node.get("role") != "navigation":
            omissions.add_hidden(_raw_text(node))
        return is_hidden or _repeats_an_equation(node)

    def _inline_text(self, node: Node | str) -> str:
        if isinstance(node, str):
            return marks.shown(node.replace("\n", " "), {"is_struck": self._is_struck})
        return "" if self._leaves_out(node) else self._element_text(node)

    def _element_text(self, node: Node) -> str:
        if node.tag == "br":
            return "\n"
        if node.tag == "img":
            if node.get("alt") is None:  # An empty one says that the picture is only an ornament.
                self._out.omissions.add("picture without a description")
            return picture(node.get("alt") or "")
        if node.tag == "input" and (node.get("type") or "").lower() in ("checkbox", "radio"):
            return marks.box(node.get("checked") is not None)
        if node.tag.rpartition(":")[2] == "math":
            return mathml.text_of(_as_element(node))
        text = "".join(map(self._inline_text, node.children))
        if css.is_struck(node, self._struck_selectors):
            text = marks.struck(text)
        if node.tag == "a":
            target = node.get("href") or ""
            has_scheme = ":" in target
            return link(text, target) if has_scheme or self._keep_relative_links else text
        if node.tag == "sup":
            return marks.raised(text)
        if node.tag == "code" and text.strip() and "`" not in text:
            return f"`{text}`"
        if node.tag in BLOCKS:
            return f" {text} "
        return text


def _is_hidden(node: Node) -> bool:
    if node.tag in _HIDDEN_TAGS or node.get("role") == "navigation":
        return True
    if node.get("hidden") not in (None, "until-found"):
        return True
    if not _HIDDEN_STYLE.search(node.get("style") or ""):
        return False
    # Wikipedia shows a picture of an equation, and hides the equation itself.
    return "mwe-math-mathml" not in (node.get("class") or "")


def _repeats_an_equation(node: Node) -> bool:
    """True for the drawing of an equation that KaTeX and Wikipedia put beside its MathML."""
    classes = node.get("class") or ""
    return "katex-html" in classes or "mwe-math-fallback" in classes


def _as_element(node: Node) -> Element:
    """Returns a part of an equation as XML has it."""
    element = Element(node.tag.rpartition(":")[2])
    for name in _MATH_ATTRIBUTES:
        value = node.get(name)
        if value is not None:
            element.set(name, value)
    element.text = "".join(child for child in node.children if isinstance(child, str))
    element.extend([_as_element(child) for child in node.children if isinstance(child, Node)])
    return element


def _holds_data(table: Node) -> bool:
    """False for a table that only lays out the page: one with a single cell, or with tables, code or main headings."""
    if table.nearest("table", "pre", "h1", "h2", "h3"):
        return False
    return len(table.nearest("td", "th")) > 1


def _code_language(pre: Node) -> str:
    classes = [node.get("class") or "" for node in (pre, *pre.nearest("code"))]
    match = _CODE_LANGUAGE.search(" ".join(classes))
    return match[1] if match else ""


def _raw_text(node: Node | str) -> str:
    """Returns the text with its white space as it was written."""
    if isinstance(node, str):
        return node
    if node.tag == "br":
        return "\n"
    if node.tag == "svg":
        return ""
    return "".join(map(_raw_text, node.children))
