"""Converts a PowerPoint file (.pptx) to a section for each slide, in the order shown, with its speaker notes."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert import drawing, marks
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import AS_ABOVE, Writer

_TITLE_PLACEHOLDERS = ("title", "ctrTitle")  # The second is the title of a title slide.
# These hold the slide's number, the date, and the slide's picture on a page of notes.
_SKIPPED_PLACEHOLDERS = ("sldNum", "dt", "sldImg")
_MARGIN_PLACEHOLDERS = ("ftr", "hdr")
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
    for comments in relations.parts_of_kind("comments"):
        out.omissions.add("comment", package.count(comments, "cm"))
    titles = [shape for shape in shapes if _placeholder(shape) in _TITLE_PLACEHOLDERS]
    title = " ".join(drawing.flat_text(shape, links={}) for shape in titles).strip()
    if number == 1 and any(_placeholder(shape) == "ctrTitle" for shape in titles):
        out.title = title
    out.slide(number, title)
    for shape in shapes:
        if _placeholder(shape) in _MARGIN_PLACEHOLDERS:
            out.omissions.add_header_or_footer(drawing.flat_text(shape, links={}))
        elif _placeholder(shape) not in _TITLE_PLACEHOLDERS:
            _write_shape(shape, package, relations, out)

    notes_part = relations.part_of_kind("notesSlide")
    if package.has(notes_part):
        links = Relations(package, notes_part).links
        shapes = [shape for shape in _shapes(package, notes_part) if _placeholder(shape) not in _MARGIN_PLACEHOLDERS]
        notes = [drawing.flat_text(shape, links) for shape in shapes]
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
    if shape.tag != "sp":
        out.paragraph(drawing.description(shape, out.omissions))
    for table in shape.iter("tbl"):
        out.table(_cells(row, relations.links) for row in table.findall("tr"))
    for diagram in shape.iter("relIds"):
        out.outline(drawing.smart_art(diagram, package, relations))
    _write_paragraphs(shape, relations.links, out)


def _cells(row: Element, links: dict[str, str]) -> list[str]:
    cells = []
    for cell in row.findall("tc"):
        is_merged_upwards = cell.get("vMerge") in ("1", "true")
        cells.append(AS_ABOVE if is_merged_upwards else drawing.flat_text(cell, links))
    return cells


def _write_paragraphs(shape: Element, links: dict[str, str], out: Writer) -> None:
    has_bullets_by_default = _placeholder(shape) in ("body", "obj")
    last_numbers: dict[int, int] = {}  # By depth, for the numbered lists that are still open.
    for paragraph in shape.findall("txBody/p"):
        depth = whole_number(attribute(paragraph, "pPr", "lvl"), most=_DEEPEST_LEVEL)
        level_style = f"txBody/lstStyle/lvl{depth + 1}pPr"
        text = drawing.paragraph_text(paragraph, links, drawing.look_of(shape.find(f"{level_style}/defRPr")))
        properties = {found.tag: found for found in paragraph.findall("pPr/*")}
        if not properties.keys() & {"buNone", "buChar", "buAutoNum"}:
            properties = {found.tag: found for found in shape.findall(f"{level_style}/*")} | properties
        previous_number = last_numbers.get(depth)
        last_numbers = {level: number for level, number in last_numbers.items() if level < depth}
        if "buAutoNum" in properties:
            first_number = whole_number(properties["buAutoNum"].get("startAt"), default=1)
            last_numbers[depth] = first_number if previous_number is None else previous_number + 1
            out.item(depth, text, last_numbers[depth])
        elif "buChar" in properties or (has_bullets_by_default and "buNone" not in properties):
            out.item(depth, _box(properties) + text if text.strip() else "")
        else:
            out.paragraph(text)


def _box(properties: dict[str, Element]) -> str:
    if "buChar" not in properties:
        return ""
    font = properties["buFont"].get("typeface", "") if "buFont" in properties else ""
    return marks.bullet_box(properties["buChar"].get("char", ""), font)
