"""The section of a document's page that answers a question."""

from __future__ import annotations

from crumbs.model.sections import is_table_rule, sections
from crumbs.model.terms import terms
from crumbs.search.excerpt import excerpt

_LENGTH = 900


def passage(text: str, wanted: set[str]) -> tuple[str, str]:
    """Its heading, and its text. Of a long section, the lines around the best, with a table's header."""
    found = sections(text)
    if not found:
        return "", ""
    fits = [(len(wanted.intersection(terms(s.text))), len(wanted.intersection(terms(s.heading)))) for s in found]
    at = fits.index(max(fits))
    best, lines = found[at], list(found[at].lines)
    for following in found[at + 1 :]:  # A heading that only has others below it says too little.
        if any(line.strip() and line[0] != "#" for line in lines):
            break
        lines += following.lines
    whole = "\n".join(lines).strip("\n")
    if len(whole) <= _LENGTH:
        return best.heading, whole
    top = bool(best.level)
    return best.heading, "\n".join([*(line[:_LENGTH] for line in lines[:top]), *_around_best(lines[top:], wanted)])


def _around_best(lines: list[str], wanted: set[str]) -> list[str]:
    held = [wanted.intersection(terms(line)) for line in lines]
    rarity = {term: 1 / max(1, sum(term in found for found in held)) for term in wanted}
    best = max(range(len(lines)), key=lambda n: sum(1 + rarity[term] for term in held[n]), default=0)
    if not lines or len(lines[best]) > _LENGTH:
        return [excerpt(line, wanted) for line in lines[best : best + 1]]
    start, end, length = best, best + 1, len(lines[best])
    while start > max(0, best - 2) and length + len(lines[start - 1]) < _LENGTH // 2:
        start, length = start - 1, length + len(lines[start - 1]) + 1
    while end < len(lines) and length + len(lines[end]) < _LENGTH:
        end, length = end + 1, length + len(lines[end]) + 1
    first = start  # Of the table that the passage starts in.
    while first and lines[first].startswith("|") and lines[first - 1].startswith("|"):
        first -= 1
    header = []
    if first < start and is_table_rule(lines[first + 1]) and len(lines[first]) < _LENGTH:
        header = lines[first : min(start, first + 2)] + ["| … |"] * (start > first + 2)
    before = ["…"] * (not header and any(map(str.strip, lines[:start])))
    return [*before, *header, *lines[start:end], *["…"] * any(map(str.strip, lines[end:]))]
