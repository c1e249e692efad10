"""Reads HTML, however sloppy, into a tree. `html.parser` takes quadratic time on some input and raises on other."""

from __future__ import annotations

import re
from html import unescape
from itertools import takewhile

from crumbs.documents.convert.limits import DEEPEST, MOST_NODES, too_large

# Each branch matches to the end of the text rather than fail, so nothing is scanned twice.
_MARKUP = re.compile(
    r"""<(?:!--(?:-?>|.*?(?:-->|\Z))|!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|[!?][^>]*>?"""
    r"""|(?P<end>/?)(?P<tag>[a-zA-Z][^\s/>]*)(?P<rest>(?:[^>=]+|=\s*"[^"]*"?|=\s*'[^']*'?|=)*+)>?)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S*)))?""")
_HUGE_REFERENCE = re.compile(r"&#\d{10,};?")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
_RAW = {tag: re.compile(rf"</{tag}\b[^>]*>?|\Z", re.IGNORECASE) for tag in ("script", "style", "title", "textarea")}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "nav", "ol", "p"),
    *("pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul", *HEADINGS),
}
# For a start tag: the open elements that it ends, and those beyond which it does not look.
_ENDS = {
    "li": ({"li"}, {"ul", "ol", "table"}),
    "a": ({"a"}, BLOCKS),
    "tr": ({"tr", "td", "th", "caption"}, {"table"}),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"tr", "table"})),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
}
_ENDS_PARAGRAPH = ({"p", *HEADINGS}, BLOCKS)


class Node:
    """`has_blocks` says whether a paragraph, heading, list or table lies anywhere below it."""

    __slots__ = ("_attributes", "children", "has_blocks", "tag")

    def __init__(self, tag: str, attributes: str = "") -> None:
        self.tag, self._attributes = tag, attributes
        self.children: list[Node | str] = []
        self.has_blocks = False

    def get(self, name: str) -> str | None:
        for key, *values in _ATTRIBUTE.findall(self._attributes) if name in self._attributes.lower() else ():
            if key.lower() == name:
                return _plain("".join(values))
        return None

    def below(self, *tags: str) -> list[Node]:
        """The nearest descendants with one of these tags."""
        nodes = (child for child in self.children if isinstance(child, Node))
        return [found for node in nodes for found in ([node] if node.tag in tags else node.below(*tags))]


def parse(text: str) -> Node:
    stack, at, nodes = [Node("html")], 0, 0
    while match := _MARKUP.search(text, at):
        if before := _plain(text[at : match.start()]) + (match["data"] or ""):
            stack[-1].children.append(before)
        at, tag = match.end(), (match["tag"] or "").lower()
        if (nodes := nodes + 1) > 2 * MOST_NODES:
            raise too_large(f"it has more than {2 * MOST_NODES:,} tags")
        if match["end"]:
            _close(stack, set(HEADINGS) if tag in HEADINGS else {tag}, {"table"}, nearest=True)
        elif tag and tag not in ("html", "head", "body"):
            if tag in _ENDS:
                _close(stack, *_ENDS[tag])
            if tag in BLOCKS:
                _close(stack, *_ENDS_PARAGRAPH, nearest=True)
                for above in takewhile(lambda above: not above.has_blocks, reversed(stack)):
                    above.has_blocks |= tag != "div"
            stack[-1].children.append(node := Node(tag, match["rest"]))
            if tag in _VOID or (match["rest"].endswith("/") and match["rest"][-2:-1] in " \"'"):
                continue
            if tag in _RAW and (end := _RAW[tag].search(text, at)):
                node.children.append(_plain(text[at : end.start()]))
                at = end.end()
            elif len(stack) < DEEPEST:  # What lies deeper joins its ancestor.
                stack.append(node)
    stack[-1].children.append(_plain(text[at:]))
    return stack[0]


def _close(stack: list[Node], tags: set[str], bounds: set[str], *, nearest: bool = False) -> None:
    for depth in range(len(stack) - 1, 0, -1):
        tag = stack[depth].tag
        if tag in tags:
            del stack[depth:]
        if tag in bounds if tag not in tags else nearest:
            return


def _plain(text: str) -> str:
    return unescape(_HUGE_REFERENCE.sub("\ufffd", text)) if "&" in text else text
