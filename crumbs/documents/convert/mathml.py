"""Reads an equation in MathML, which web pages, EPUB and OpenDocument share."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert import equations, marks

_SKIPPED_TAGS = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_TOKEN_TAGS = ("mi", "mn", "mo", "ms")


def text_of(equation: Element) -> str:
    text = _part(equation) or equation.get("alttext", "")
    return marks.set_apart(text)


def _part(element: Element) -> str:
    tag = element.tag
    if tag in _SKIPPED_TAGS:
        return ""
    if tag in _TOKEN_TAGS:
        text = equations.symbols("".join(element.itertext()).strip())
        is_word = tag == "mi" and len(text) > 1 and text.isalpha()
        return equations.word(text) if is_word else text
    if tag == "mtext":
        return "".join(element.itertext())
    if tag == "mspace":
        return " "
    if tag == "mtable":
        return _table(element)

    parts = [_part(child) for child in element]
    first, second, third = [*parts, "", "", ""][:3]
    match tag:
        case "mfrac" if element.get("linethickness") in ("0", "0px", "0pt", "0em"):
            return equations.stacked(parts)
        case "mfrac":
            return equations.fraction(first, second)
        case "msub":
            return equations.scripts(first, below=second)
        case "msup":
            return equations.scripts(first, above=second)
        case "munder":
            return equations.accented(first, second) or equations.scripts(first, below=second)
        case "mover":
            return equations.accented(first, second) or equations.scripts(first, above=second)
        case "msubsup" | "munderover":
            return equations.scripts(first, second, third)
        case "mmultiscripts":
            return _with_many_scripts(element, parts)
        case "msqrt":
            return equations.root(equations.row(parts))
        case "mroot":
            return equations.root(first, second)
        case "mfenced":
            separator = element.get("separators", ",")[:1]
            return equations.fenced(element.get("open", "("), parts, separator, element.get("close", ")"))
        case "mstack" | "mlongdiv" | "msgroup":  # These are the lines of a calculation on paper.
            return equations.stacked(part for part in parts if part)
        case "menclose" if "strike" in element.get("notation", ""):
            return marks.struck(equations.row(parts))
        case "mrow" if len(parts) == 3 and first + third in ("()", "[]"):
            return equations.fenced(first, [second], "", third)
    return equations.row(parts)


def _table(table: Element) -> str:
    """A table of one column, or of aligned equations, only puts lines below each other."""
    rows = []
    for row in table:
        rows.append([_part(cell) for cell in row])
    if all(len(row) == 1 or any(cell.startswith("=") or cell.endswith("=") for cell in row) for row in rows):
        return equations.stacked("".join(row) for row in rows)
    return equations.matrix(rows)


def _with_many_scripts(element: Element, parts: list[str]) -> str:
    """After the base come pairs of an index and an exponent. Those after `mprescripts` stand in front of it."""
    tags = [child.tag for child in element]
    divider = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    after = parts[1:divider]
    before = parts[divider + 1 :]
    in_front = equations.scripts("", " ".join(before[0::2]), " ".join(before[1::2]))
    base = equations.scripts("".join(parts[:1]), " ".join(after[0::2]), " ".join(after[1::2]))
    return equations.row([in_front, base])
