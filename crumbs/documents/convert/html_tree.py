"""Reads HTML, however sloppy, into a tree.

`html.parser` is not used, since it takes quadratic time on some input and raises on other input.
"""

from __future__ import annotations

import re
from html import unescape

from crumbs.documents.convert.limits import DEEPEST_NESTING, MOST_NODES, too_large

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "nav", "ol", "p",
    "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
_MOST_TAGS = 2 * MOST_NODES

# Each branch matches to the end of the text rather than fail, so nothing is scanned twice.
_MARKUP = re.compile(
    r"""<(?:
        !--(?:-?>|.*?(?:-->|\Z))                    # A comment.
      | !\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)
      | [!?][^>]*>?                                 # A doctype or a processing instruction.
      | (?P<end>/?)(?P<tag>[a-zA-Z][^\s/>]*)(?P<attributes>(?:[^>=]+|=\s*"[^"]*"?|=\s*'[^']*'?|=)*+)>?
    )""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S*)))?""")
_HUGE_CHARACTER_REFERENCE = re.compile(r"&#\d{10,};?")
# These elements hold no markup, so all up to their end tag is text.
_RAW_TEXT_ENDS = {
    tag: re.compile(rf"</{tag}\b[^>]*>?|\Z", re.IGNORECASE) for tag in ("script", "style", "title", "textarea")
}


class _ImpliedEnd:
    """A start tag ends the open elements in `ends`, but it looks no further up than an element in `within`."""

    def __init__(self, ends: set[str], within: set[str]) -> None:
        self.ends = ends
        self.within = within


_IMPLIED_ENDS = {
    "li": _ImpliedEnd({"li"}, within={"ul", "ol", "table"}),
    "a": _ImpliedEnd({"a"}, within=BLOCKS),
    "tr": _ImpliedEnd({"tr", "td", "th", "caption"}, within={"table"}),
    "td": _ImpliedEnd({"td", "th"}, within={"tr", "table"}),
    "th": _ImpliedEnd({"td", "th"}, within={"tr", "table"}),
    "dt": _ImpliedEnd({"dt", "dd"}, within={"dl", "table"}),
    "dd": _ImpliedEnd({"dt", "dd"}, within={"dl", "table"}),
}
_ENDED_BY_ANY_BLOCK = HEADINGS | {"p"}


class Node:
    __slots__ = ("_attributes", "children", "has_blocks", "tag")

    def __init__(self, tag: str, attributes: str = "") -> None:
        self.tag = tag
        self._attributes = attributes  # They are parsed only when one is asked for.
        self.children: list[Node | str] = []
        self.has_blocks = False  # True if a paragraph, heading, list or table lies anywhere below it.

    def get(self, name: str) -> str | None:
        """Returns an attribute's value, or None if it is not there."""
        if name not in self._attributes.lower():
            return None
        for key, double_quoted, single_quoted, unquoted in _ATTRIBUTE.findall(self._attributes):
            if key.lower() == name:
                return _unescape(double_quoted or single_quoted or unquoted)
        return None

    def nearest(self, *tags: str) -> list[Node]:
        """Returns the descendants that have one of these tags, without looking inside them."""
        found = []
        for child in self.children:
            if isinstance(child, str):
                continue
            if child.tag in tags:
                found.append(child)
            else:
                found += child.nearest(*tags)
        return found


def parse(text: str) -> Node:
    builder = _TreeBuilder()
    position = 0
    tags_seen = 0
    while match := _MARKUP.search(text, position):
        builder.add_text(_unescape(text[position : match.start()]) + (match["cdata"] or ""))
        position = match.end()
        tags_seen += 1
        if tags_seen > _MOST_TAGS:
            raise too_large(f"it has more than {_MOST_TAGS:,} tags")
        tag = (match["tag"] or "").lower()
        if match["end"]:
            builder.end(tag)
            continue
        if tag in ("", "html", "head", "body"):
            continue
        node = builder.add_element(tag, match["attributes"])
        if tag in _VOID or _closes_itself(match["attributes"]):
            continue
        raw_end = _RAW_TEXT_ENDS[tag].search(text, position) if tag in _RAW_TEXT_ENDS else None
        if raw_end:
            node.children.append(_unescape(text[position : raw_end.start()]))
            position = raw_end.end()
        else:
            builder.open(node)
    builder.add_text(_unescape(text[position:]))
    return builder.root


def _closes_itself(attributes: str) -> bool:
    """True if the tag ends in a slash that is not the end of an unquoted value, as it is in `<a href=docs/>`."""
    return attributes == "/" or attributes.endswith((" /", '"/', "'/"))


class _TreeBuilder:
    def __init__(self) -> None:
        self.root = Node("html")
        self._open = [self.root]

    def add_text(self, text: str) -> None:
        if text:
            self._open[-1].children.append(text)

    def add_element(self, tag: str, attributes: str) -> Node:
        """Ends the open elements that this start tag implies the end of, and adds the new element."""
        if tag in _IMPLIED_ENDS:
            self._close_all(_IMPLIED_ENDS[tag])
        if tag in BLOCKS:
            self._close_nearest(_ENDED_BY_ANY_BLOCK, within=BLOCKS)
            if tag != "div":
                self._note_block()
        node = Node(tag, attributes)
        self._open[-1].children.append(node)
        return node

    def open(self, node: Node) -> None:
        """Makes what follows a part of this element. Beyond the greatest depth, it joins an ancestor instead."""
        if len(self._open) < DEEPEST_NESTING:
            self._open.append(node)

    def end(self, tag: str) -> None:
        tags = HEADINGS if tag in HEADINGS else {tag}  # The end tag of any heading ends any other.
        self._close_nearest(tags, within={"table"})

    def _note_block(self) -> None:
        for ancestor in reversed(self._open):
            if ancestor.has_blocks:
                return
            ancestor.has_blocks = True

    def _close_nearest(self, tags: set[str], within: set[str]) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            tag = self._open[depth].tag
            if tag in tags:
                del self._open[depth:]
                return
            if tag in within:
                return

    def _close_all(self, implied: _ImpliedEnd) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            tag = self._open[depth].tag
            if tag in implied.ends:
                del self._open[depth:]
            elif tag in implied.within:
                return


def _unescape(text: str) -> str:
    if "&" not in text:
        return text
    return unescape(_HUGE_CHARACTER_REFERENCE.sub("\ufffd", text))
