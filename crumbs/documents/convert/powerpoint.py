"""Converts a PowerPoint file (.pptx) to a section for each slide, in the order shown, with its speaker notes."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import Writer, link, picture, superscript

_TITLE_PLACEHOLDERS = ("title", "ctrTitle")  # The second is the title of a title slide.
# These hold the slide's number, the date, the footer, the header, and the slide's picture on a page of notes.
_SKIPPED_PLACEHOLDERS = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_DEEPEST_LEVEL = 8


def convert(package: Package, main_part: str, out: Writer) -> None:
    parts = Relations(package, main_part).parts
    ids = [slide.get("r:id", "") for slide in package.elements(main_part, "sldId")]
    slide_parts = [parts[id] for id in ids if id in parts]
    for number, part in enumerate(slide_parts, 1):
        _write_slide(package, part, number, out)


def _write_slide(package: Package, part: str, number: int, out: Writer) -> None:
    relations = Relations(package, part)
    shapes = _shapes(package, part)
    titles = [shape for shape in shapes if _placeholder(shape) in _TITLE_PLACEHOLDERS]
    title = " ".join(_flat_text(shape, links={}) for shape in titles).strip()
    if number == 1 and any(_placeholder(shape) == "ctrTitle" for shape in titles):
        out.title = title
    out.slide(number, title)
    for shape in shapes:
        if _placeholder(shape) not in _TITLE_PLACEHOLDERS:
            _write_shape(shape, package, relations, out)

    notes_part = relations.part_of_kind("notesSlide")
    if package.has(notes_part):
        links = Relations(package, notes_part).links
        notes = [_flat_text(shape, links) for shape in _shapes(package, notes_part)]
        out.speaker_notes(" ".join(notes).strip())


def _shapes(package: Package, part: str) -> list[Element]:
    shapes: list[Element] = []
    for tree in package.elements(part, "spTree"):
        shapes += outermost(tree, "sp", "graphicFrame", "pic")
    return [shape for shape in shapes if _placeholder(shape) not in _SKIPPED_PLACEHOLDERS]


def _placeholder(shape: Element) -> str:
    """Returns the type of the placeholder that a shape fills, or an empty string."""
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _write_shape(shape: Element, package: Package, relations: Relations, out: Writer) -> None:
    if shape.tag == "pic":
        out.paragraph(picture(attribute(shape, "*/cNvPr", "descr")))
    for table in shape.iter("tbl"):
        out.table(_cells(row, relations.links) for row in table.findall("tr"))
    for diagram in shape.iter("relIds"):  # SmartArt keeps its words in a part of their own.
        part = relations.parts.get(diagram.get("r:dm", ""), "")
        for point in package.elements_if_present(part, "pt"):
            out.item(0, _flat_text(point, links={}))
    _write_paragraphs(shape, relations.links, out)


def _cells(row: Element, links: dict[str, str]) -> list[str]:
    return [_flat_text(cell, links) for cell in row.findall("tc")]


def _write_paragraphs(shape: Element, links: dict[str, str], out: Writer) -> None:
    has_bullets_by_default = _placeholder(shape) in ("body", "obj")
    last_numbers: dict[int, int] = {}  # By depth, for the numbered lists that are still open.
    for paragraph in shape.findall("txBody/p"):
        text = _paragraph_text(paragraph, links)
        depth = whole_number(attribute(paragraph, "pPr", "lvl"), most=_DEEPEST_LEVEL)
        properties = {found.tag: found for found in paragraph.findall("pPr/*")}
        previous_number = last_numbers.get(depth)
        last_numbers = {level: number for level, number in last_numbers.items() if level < depth}
        if "buAutoNum" in properties:
            first_number = whole_number(properties["buAutoNum"].get("startAt"), default=1)
            last_numbers[depth] = first_number if previous_number is None else previous_number + 1
            out.item(depth, text, last_numbers[depth])
        elif "buChar" in properties or (has_bullets_by_default and "buNone" not in properties):
            out.item(depth, text)
        else:
            out.paragraph(text)


def _flat_text(element: Element, links: dict[str, str]) -> str:
    """Returns the text of all the paragraphs in an element, joined by spaces."""
    return " ".join(_paragraph_text(paragraph, links) for paragraph in outermost(element, "p"))


def _paragraph_text(paragraph: Element, links: dict[str, str]) -> str:
    return "".join(_run_text(run, links) for run in paragraph)


def _run_text(run: Element, links: dict[str, str]) -> str:
    if run.tag == "br":
        return "\n"
    text = run.findtext("t", "")
    if whole_number(attribute(run, "rPr", "baseline")) > 0:
        text = superscript(text)
    link_id = attribute(run, "rPr/hlinkClick", "r:id")
    return link(text, links.get(link_id, ""))
