"""Reads the styles of an OpenDocument file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from crumbs.documents.convert import marks
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.package import attribute
from crumbs.documents.convert.writer import StyleRole, style_role

STYLE_TAGS = ("style", "list-style")
_RAISED_POSITION = re.compile("super|[1-9]")
_MOST_STYLE_ANCESTORS = 10


@dataclass(frozen=True)
class _Style:
    role: StyleRole
    look: Look
    parent: str


class Styles:
    def __init__(self) -> None:
        self._styles: dict[tuple[str, str], _Style] = {}  # By the family and the name.
        # These two are by the list style and the depth.
        self._first_numbers: dict[tuple[str, int], int] = {}
        self._boxes: dict[tuple[str, int], str] = {}

    def add(self, style: Element) -> None:
        name = style.get("name", "")
        if style.tag == "style":
            role = style_role(name.replace("_20_", " "))
            parent = style.get("parent-style-name", "")
            self._styles[style.get("family", ""), name] = _Style(role, _own_look(style), parent)
            return
        for level in style:
            key = (name, whole_number(level.get("level"), default=1) - 1)
            self._boxes[key] = marks.bullet_box(level.get("bullet-char", ""), _font(level))
            self._first_numbers.pop(key, None)
            if level.tag == "list-level-style-number" and level.get("num-format"):
                self._first_numbers[key] = whole_number(level.get("start-value"), default=1)

    def role_of(self, block: Element) -> StyleRole:
        """Returns the role of a paragraph's style, or else of the nearest parent style that has one."""
        if block.tag == "p":
            for style in self._with_ancestors("paragraph", block.get("style-name", "")):
                if style.role:
                    return style.role
        return ""

    def look_of(self, family: str, name: str) -> Look:
        look: Look = {}
        for style in self._with_ancestors(family, name):
            look = style.look | look
        return look

    def first_number(self, list_style: str, depth: int) -> int | None:
        """Returns the number that a list starts with, or None if it has bullets."""
        return self._first_numbers.get((list_style, depth))

    def box(self, list_style: str, depth: int) -> str:
        """Returns the box that a list has for a bullet, or an empty string."""
        return self._boxes.get((list_style, depth), "")

    def _with_ancestors(self, family: str, name: str) -> Iterator[_Style]:
        for _ in range(_MOST_STYLE_ANCESTORS):
            style = self._styles.get((family, name))
            if not name or style is None:
                return
            yield style
            name = style.parent


def _own_look(style: Element) -> Look:
    look: Look = {}
    for properties in style.findall("text-properties"):
        if "text-line-through-style" in properties.attrib:
            look["is_struck"] = properties.get("text-line-through-style") != "none"
        if "text-position" in properties.attrib:
            look["is_raised"] = bool(_RAISED_POSITION.match(properties.attrib["text-position"]))
        if "display" in properties.attrib:
            look["is_hidden"] = properties.get("display") == "none"
    font = _font(style)
    if font:
        look["font"] = font
    return look


def _font(owner: Element) -> str:
    name = attribute(owner, "text-properties", "font-family") or attribute(owner, "text-properties", "font-name")
    return name.strip("'").removesuffix("1")  # A font's second declaration is named like `Wingdings1`.
