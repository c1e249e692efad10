"""Reads an equation in Office's markup (OMML), which Word, PowerPoint, Excel and RTF share."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert import equations, marks
from crumbs.documents.convert.package import attribute

TAGS = ("oMath", "oMathPara")
_SKIPPED_TAGS = ("del", "moveFrom", "Fallback")


def text_of(equation: Element) -> str:
    if equation.tag == "oMathPara":  # Each of its equations has a line of its own.
        lines = [_row(line) for line in equation.findall("oMath")]
        return marks.set_apart(equations.stacked(lines))
    return marks.set_apart(_row(equation))


def _row(parent: Element | None) -> str:
    if parent is None:
        return ""
    return equations.row([_part(child) for child in parent])


def _part(element: Element) -> str:
    def inner(tag: str) -> str:
        return _row(element.find(tag))

    def setting(name: str, default: str = "") -> str:
        found = element.find(f"{tag}Pr/{name}")
        return default if found is None else found.get("val", "")

    tag = element.tag
    if tag in _SKIPPED_TAGS or tag.endswith("Pr"):
        return ""
    if tag == "r":
        return _run(element)
    if element.find(f"{tag}Pr/ctrlPr/del") is not None:  # The structure was deleted, but maybe not all that it held.
        return _row(element)
    match tag:
        case "f" if setting("type") == "noBar":
            return equations.stacked([inner("num"), inner("den")])
        case "f":
            return equations.fraction(inner("num"), inner("den"))
        case "sSub" | "sSup" | "sSubSup":
            return equations.scripts(inner("e"), inner("sub"), inner("sup"))
        case "sPre":
            return equations.row([equations.scripts("", inner("sub"), inner("sup")), inner("e")])
        case "limLow":
            return equations.scripts(inner("e"), below=inner("lim"))
        case "limUpp":
            return equations.scripts(inner("e"), above=inner("lim"))
        case "rad":
            return equations.root(inner("e"), inner("deg"))
        case "nary":
            return equations.large_operator(setting("chr", "∫"), inner("sub"), inner("sup"), inner("e"))
        case "func":
            return equations.function(inner("fName"), inner("e"))
        case "d":
            return equations.fenced(
                setting("begChr", "("), _rows(element), setting("sepChr", "|"), setting("endChr", ")")
            )
        case "m":
            return equations.matrix([_rows(row) for row in element.findall("mr")])
        case "eqArr":
            return equations.stacked(_rows(element)).replace("&", "")  # That sign only aligns the lines.
        case "acc" | "bar":
            base = inner("e")
            accent = setting("chr", "^" if tag == "acc" else "¯")
            return equations.accented(base, accent) or base + accent
        case "borderBox" if any(found.tag.startswith("strike") for found in element.findall("borderBoxPr/*")):
            return marks.struck(inner("e"))
        case "phant" if setting("show") in ("0", "off", "false"):
            return ""
    return _row(element)


def _rows(parent: Element) -> list[str]:
    return [_row(part) for part in parent.findall("e")]


def _run(run: Element) -> str:
    text = equations.symbols("".join(part.text or "" for part in run.iter("t")))
    is_upright = attribute(run, "rPr/sty") == "p"
    if is_upright and len(text) > 1 and text.isalpha():
        text = equations.word(text)
    for strike in run.findall("rPr/strike") + run.findall("rPr/dstrike"):
        if strike.get("val") not in ("0", "false", "off"):
            return marks.struck(text)
    return "" if run.find("del") is not None else text
