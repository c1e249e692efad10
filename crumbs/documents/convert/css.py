"""Finds what a web page's style sheets strike out. Only selectors of one tag, class or both are understood."""

from __future__ import annotations

import re

from crumbs.documents.convert.html_tree import Node

_STRUCK_TAGS = ("s", "strike", "del")
_LINE_THROUGH = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,80}line-through", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE_SELECTOR = re.compile(r"\w*(?:\.[\w-]+)?")


def struck_selectors(sheet: str) -> set[str]:
    selectors = set()
    for rule in _COMMENT.sub("", sheet).replace("<!--", "").split("}"):
        head, _, declarations = rule.rpartition("{")
        if _LINE_THROUGH.search(declarations):
            names = head.rpartition("{")[2].rpartition(";")[2].split(",")
            selectors |= {name.strip() for name in names if _SIMPLE_SELECTOR.fullmatch(name.strip())}
    return selectors


def is_struck(node: Node, selectors: set[str]) -> bool:
    if node.tag in _STRUCK_TAGS or _LINE_THROUGH.search(node.get("style") or ""):
        return True
    if not selectors:
        return False
    classes = (node.get("class") or "").split()
    return node.tag in selectors or any({f".{name}", f"{node.tag}.{name}"} & selectors for name in classes)
