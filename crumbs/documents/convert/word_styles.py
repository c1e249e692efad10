"""Reads a Word document's styles and the definitions of its lists."""

from __future__ import annotations

import re
from typing import TypedDict
from xml.etree.ElementTree import Element

from crumbs.documents.convert import marks
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.package import Package, attribute
from crumbs.documents.convert.writer import StyleRole, style_role

BODY_TEXT_LEVEL = 9  # The outline levels below it are those of headings, counted from 0.
# Word makes each of these styles a list of its own, so only the name says that it is nested.
_NESTED_LIST_STYLE = re.compile(r"List (?:Bullet|Number) ([2-5])")
_DEEPEST_LIST_LEVEL = 8
_MOST_STYLE_ANCESTORS = 10


class Format(TypedDict, total=False):
    """What a paragraph or a style sets. The rest is inherited."""

    role: StyleRole
    outline_level: int
    list_id: str
    list_level: int
    depth_by_style_name: int
    is_drop_cap: bool


def is_on(switch: Element | None) -> bool:
    """True if an element such as `strike` is present, and does not say that it is off."""
    return switch is not None and switch.get("val") not in ("0", "false", "off")


def own_look(owner: Element) -> Look:
    """Returns what a run or a style sets itself."""
    look: Look = {}
    properties = owner.find("rPr")
    for found in () if properties is None else properties:
        if found.tag == "strike":
            look["is_struck"] = is_on(found)
        elif found.tag == "dstrike":
            look["is_struck_twice"] = is_on(found)
        elif found.tag == "vanish":
            look["is_hidden"] = is_on(found)
        elif found.tag == "vertAlign":
            look["is_raised"] = found.get("val") == "superscript"
        elif found.tag == "rFonts" and "ascii" in found.attrib:
            look["font"] = found.attrib["ascii"]
    return look


def own_format(owner: Element) -> Format:
    """Returns what a paragraph or a style sets itself."""
    format: Format = {}
    for found in owner.findall("pPr/outlineLvl"):
        format["outline_level"] = whole_number(found.get("val"), default=BODY_TEXT_LEVEL)
    for found in owner.findall("pPr/framePr"):
        format["is_drop_cap"] = found.get("dropCap") in ("drop", "margin")
    for found in owner.findall("pPr/numPr/*"):
        if found.tag == "numId":
            format["list_id"] = found.get("val", "")
        elif found.tag == "ilvl":
            format["list_level"] = whole_number(found.get("val"), most=_DEEPEST_LIST_LEVEL)
    return format


class Styles:
    def __init__(self, package: Package, part: str) -> None:
        self._styles = {style.get("styleId", ""): style for style in package.elements_if_present(part, "style")}
        self._formats: dict[str, Format] = {}
        self._looks: dict[str, Look] = {}

    def look_of(self, id: str, ancestors: int = 0) -> Look:
        """Returns how a paragraph style or a character style makes text look."""
        if id not in self._styles or ancestors >= _MOST_STYLE_ANCESTORS:
            return {}
        if id not in self._looks:
            style = self._styles[id]
            self._looks[id] = self.look_of(attribute(style, "basedOn"), ancestors + 1) | own_look(style)
        return self._looks[id]

    def format_of(self, id: str, ancestors: int = 0) -> Format:
        """Returns what a style sets, together with what it inherits from the style that it is based on."""
        if id in self._formats:
            return self._formats[id]
        if id not in self._styles or ancestors >= _MOST_STYLE_ANCESTORS:
            return {}
        style = self._styles[id]
        format = self.format_of(attribute(style, "basedOn"), ancestors + 1) | own_format(style)
        name = attribute(style, "name")
        role = style_role(name)
        if role:
            format["role"] = role
        nested = _NESTED_LIST_STYLE.fullmatch(name)
        if nested:
            format["depth_by_style_name"] = int(nested[1]) - 1
        self._formats[id] = format
        return format


class Numbering:
    """Works out the numbers of list items, which the file does not spell out.

    Lists that have the same definition share their count, unless one says that it starts again.
    """

    def __init__(self, package: Package, part: str) -> None:
        self._definition_of_list: dict[str, str] = {}
        # Each of these holds a number for each level. The first two are by definition, and the last is by list.
        self._first_numbers: dict[str, dict[int, int]] = {}
        self._last_numbers: dict[str, dict[int, int]] = {}
        self._pending_restarts: dict[str, dict[int, int]] = {}
        # These hold the box of each level, or an empty string if its bullet is none.
        self._boxes_of_definition: dict[str, dict[int, str]] = {}
        self._boxes_of_list: dict[str, dict[int, str]] = {}
        for element in package.elements_if_present(part, "abstractNum", "num"):
            if element.tag == "abstractNum":
                self._read_definition(element)
            else:
                self._read_list(element)

    def _read_definition(self, definition: Element) -> None:
        first_numbers = {}
        for level in definition.findall("lvl"):
            if attribute(level, "numFmt") not in ("bullet", "none"):
                first_numbers[_level_number(level)] = whole_number(attribute(level, "start"), default=1)
        self._first_numbers[definition.get("abstractNumId", "")] = first_numbers
        self._boxes_of_definition[definition.get("abstractNumId", "")] = _boxes(definition)

    def _read_list(self, element: Element) -> None:
        restarts = {}
        for level in element.findall("lvlOverride"):
            start = attribute(level, "startOverride")
            if start:
                restarts[_level_number(level)] = whole_number(start, default=1)
        list_id = element.get("numId", "")
        self._definition_of_list[list_id] = attribute(element, "abstractNumId")
        self._pending_restarts[list_id] = restarts
        self._boxes_of_list[list_id] = _boxes(element)

    def box(self, list_id: str, level: int) -> str:
        """Returns the box that a list has for a bullet, or an empty string."""
        inherited = self._boxes_of_definition.get(self._definition_of_list.get(list_id, ""), {})
        return self._boxes_of_list.get(list_id, {}).get(level, inherited.get(level, ""))

    def next_number(self, list_id: str, level: int) -> int | None:
        """Returns the number of a list's next item, or None if it has a bullet."""
        definition = self._definition_of_list.get(list_id, "")
        # An item ends the lists that are nested below its level.
        before = self._last_numbers.get(definition, {})
        last_numbers = {other: number for other, number in before.items() if other <= level}
        self._last_numbers[definition] = last_numbers

        first_number = self._first_numbers.get(definition, {}).get(level)
        if first_number is None:
            return None
        restarts = self._pending_restarts.get(list_id, {})
        if level in restarts:
            last_numbers[level] = restarts.pop(level)
        elif level in last_numbers:
            last_numbers[level] += 1
        else:
            last_numbers[level] = first_number
        return last_numbers[level]


def _boxes(owner: Element) -> dict[int, str]:
    boxes = {}
    for level in owner.iter("lvl"):
        boxes[_level_number(level)] = marks.bullet_box(attribute(level, "lvlText"), own_look(level).get("font", ""))
    return boxes


def _level_number(level: Element) -> int:
    return whole_number(level.get("ilvl"), most=_DEEPEST_LIST_LEVEL + 1)
