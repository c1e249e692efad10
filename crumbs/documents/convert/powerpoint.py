"""PowerPoint (.pptx): a section for each slide, in the order shown, with its speaker notes."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.package import Package, Relations, attribute, outermost
from crumbs.documents.convert.writer import Writer, link, picture, raised

_TITLES, _FURNITURE = ("title", "ctrTitle"), ("sldNum", "dt", "ftr", "hdr", "sldImg")


def convert(package: Package, name: str, out: Writer) -> None:
    parts = Relations(package, name).parts
    slides = [parts[id] for slide in package.elements(name, "sldId") if (id := slide.get("r:id", "")) in parts]
    for number, part in enumerate(slides, 1):
        relations = Relations(package, part)
        shapes = _shapes(package, part)
        title = " ".join(_flat(shape, {}) for shape in shapes if _role(shape) in _TITLES).strip()
        if number == 1 and any(_role(shape) == "ctrTitle" for shape in shapes):
            out.title = title
        out.slide(number, title)
        for shape in shapes:
            if _role(shape) not in _TITLES:
                _write(shape, package, relations, out)
        if package.has(notes := relations.of_kind("notesSlide")):
            links = Relations(package, notes).links
            said = " ".join(_flat(shape, links) for shape in _shapes(package, notes)).strip()
            out.quotation(said and f"Notes: {said}")


def _shapes(package: Package, part: str) -> list[Element]:
    shapes = (s for tree in package.elements(part, "spTree") for s in outermost(tree, "sp", "graphicFrame", "pic"))
    return [shape for shape in shapes if _role(shape) not in _FURNITURE]


def _role(shape: Element) -> str:
    """The kind of placeholder that it fills, if any."""
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _write(shape: Element, package: Package, relations: Relations, out: Writer) -> None:
    links = relations.links
    if shape.tag == "pic":
        out.paragraph(picture(attribute(shape, "*/cNvPr", "descr")))
    for table in shape.iter("tbl"):
        out.table([_flat(cell, links) for cell in row.findall("tc")] for row in table.findall("tr"))
    for diagram in shape.iter("relIds"):  # SmartArt keeps its words in a part of their own.
        for point in package.optional(relations.parts.get(diagram.get("r:dm", ""), ""), "pt"):
            out.item(0, _flat(point, {}))
    counts: dict[int, int] = {}
    is_body = _role(shape) in ("body", "obj")
    for paragraph in shape.findall("txBody/p"):
        text, depth = _text(paragraph, links), whole_number(attribute(paragraph, "pPr", "lvl"), 0, 8)
        marks = {mark.tag: mark for mark in paragraph.findall("pPr/*")}
        counts = {level: n for level, n in counts.items() if level < depth + ("buAutoNum" in marks)}
        if "buAutoNum" in marks:
            counts[depth] = counts.get(depth, whole_number(marks["buAutoNum"].get("startAt"), 1) - 1) + 1
            out.item(depth, text, counts[depth])
        elif "buChar" in marks or (is_body and "buNone" not in marks):
            out.item(depth, text)
        else:
            out.paragraph(text)


def _flat(element: Element, links: dict[str, str]) -> str:
    return " ".join(_text(paragraph, links) for paragraph in outermost(element, "p"))


def _text(paragraph: Element, links: dict[str, str]) -> str:
    return "".join("\n" if run.tag == "br" else _run(run, links) for run in paragraph)


def _run(run: Element, links: dict[str, str]) -> str:
    text = run.findtext("t", "")
    text = raised(text) if whole_number(attribute(run, "rPr", "baseline")) else text
    return link(text, links.get(attribute(run, "rPr/hlinkClick", "r:id"), ""))
