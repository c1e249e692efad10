"""Reads the text of Office's drawings (DrawingML): slides, shapes and SmartArt."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert import marks, omml
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.omissions import Omissions
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import link, picture

Outline = list[tuple[int, str]]  # The depth and the text of each item.


def flat_text(element: Element, links: dict[str, str]) -> str:
    """Returns the text of all the paragraphs in an element, joined by spaces."""
    return " ".join(paragraph_text(paragraph, links, {}) for paragraph in outermost(element, "p"))


def paragraph_text(paragraph: Element, links: dict[str, str], inherited: Look) -> str:
    pieces = []
    for run in outermost(paragraph, "r", "fld", "br", *omml.TAGS):
        if run.tag == "br":
            pieces.append("\n")
        elif run.tag in omml.TAGS:
            pieces.append(omml.text_of(run))
        else:
            pieces.append(_run_text(run, links, inherited))
    return "".join(pieces)


def look_of(properties: Element | None) -> Look:
    look: Look = {}
    if properties is None:
        return look
    if "strike" in properties.attrib:
        look["is_struck"] = properties.get("strike") != "noStrike"
    if "baseline" in properties.attrib:
        look["is_raised"] = whole_number(properties.get("baseline")) > 0
    font = attribute(properties, "latin", "typeface")
    if font:
        look["font"] = font
    return look


def _run_text(run: Element, links: dict[str, str], inherited: Look) -> str:
    text = marks.with_symbols(run.findtext("t", ""), attribute(run, "rPr/sym", "typeface"))
    text = marks.shown(text, inherited | look_of(run.find("rPr")))
    link_id = attribute(run, "rPr/hlinkClick", "r:id")
    return link(text, links.get(link_id, ""))


def description(graphic: Element, omissions: Omissions) -> str:
    """Returns what stands for a picture, a chart or an embedded object, and counts what is thereby left out."""
    properties = next(outermost(graphic, "docPr", "cNvPr"), None)
    text = "" if properties is None else properties.get("descr", "")
    contents = [found.tag for found in outermost(graphic, "chart", "oleObj", "contentPart", "videoFile", "audioFile")]
    if "chart" in contents:
        omissions.add("chart")
    elif contents:
        omissions.add("embedded object")
    elif not text.strip() and graphic.find(".//blip") is not None:
        omissions.add("picture without a description")
    return picture(text)


def smart_art(reference: Element, package: Package, relations: Relations) -> Outline:
    """Returns the words of a diagram, which are in a part of their own, as its text pane shows them."""
    part = relations.parts.get(reference.get("r:dm", ""), "")
    texts: dict[str, str] = {}
    children: dict[str, list[tuple[int, str]]] = {}  # The place and the id of each, by their parent's id.
    for element in package.elements_if_present(part, "pt", "cxn"):
        if element.tag == "pt":
            texts[element.get("modelId", str(len(texts)))] = flat_text(element, links={}).strip()
        elif element.get("type", "parOf") == "parOf":
            child = (whole_number(element.get("srcOrd")), element.get("destId", ""))
            children.setdefault(element.get("srcId", ""), []).append(child)

    outline: Outline = []
    with_parent = {id for siblings in children.values() for _, id in siblings}
    tops_first = sorted(texts, key=lambda id: id in with_parent)
    waiting = [(0, id) for id in reversed(tops_first)]
    while waiting:
        depth, id = waiting.pop()
        text = texts.pop(id, "")
        if text:
            outline.append((depth, text))
            depth += 1
        waiting += [(depth, child) for _, child in sorted(children.pop(id, []), reverse=True)]
    return outline
