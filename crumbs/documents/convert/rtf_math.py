"""Reads an equation in RTF, which spells Office's markup as groups: `{\\mf ...}` for the element `f`."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from crumbs.documents.convert import omml
from crumbs.documents.convert.limits import MOST_NODES, too_large
from crumbs.documents.convert.package import outermost
from crumbs.documents.convert.rtf_tokens import Control, joined

_UNNAMED = "group"


def read(tokens: Iterator[Control | str]) -> str:
    """Takes the tokens up to the end of the group that `\\mmath` started, and returns the equation's text."""
    root = Element("math")
    open_groups = [root]
    for count, token in enumerate(tokens):
        group = open_groups[-1]
        if count > MOST_NODES:
            raise too_large("an equation of it holds too much markup")
        if isinstance(token, str):
            _add_text(group, token)
        elif token.word == "{":
            open_groups.append(SubElement(group, _UNNAMED))
        elif token.word == "}":
            _close(open_groups.pop())
            if not open_groups:
                break
        elif token.word == "deleted" and token.number and group.tag in ("r", _UNNAMED):
            group.tag = "del"
        elif token.word.startswith("m") and group.tag == _UNNAMED:
            group.tag = token.word[1:]
    return joined([omml.text_of(equation) for equation in outermost(root, *omml.TAGS)])


def _add_text(group: Element, text: str) -> None:
    run = SubElement(group, "r")
    SubElement(run, "t").text = text


def _close(group: Element) -> None:
    """Gives a group the shape that the same element has in XML."""
    if group.tag == "r":
        text = joined(["".join(part.itertext()) for part in group if part.tag != "del"])
        group.clear()
        SubElement(group, "t").text = text
    elif group.tag.endswith("Pr"):
        for setting in group:
            setting.set("val", "".join(setting.itertext()).strip())
    else:  # A group that only sets a font stands for what it holds.
        children: list[Element] = []
        for child in group:
            children += list(child) if child.tag == _UNNAMED else [child]
        group[:] = children
