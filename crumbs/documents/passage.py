"""Picks the part of a document's page that answers a question."""

from __future__ import annotations

from crumbs.model.sections import is_table_rule, sections
from crumbs.model.terms import terms
from crumbs.search.excerpt import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.sections import Section

_MOST_CHARACTERS = 900
_MOST_LINES_BEFORE = 2


class Passage:
    def __init__(self, heading: str, text: str) -> None:
        self.heading = heading
        self.text = text


def best_passage(page: str, wanted: set[str]) -> Passage:
    """Returns the section with the most of the wanted terms. A long one is cut to the lines around its best line."""
    found = sections(page)
    if not found:
        return Passage("", "")
    scores = [_score(section, wanted) for section in found]
    position = scores.index(max(scores))
    best = found[position]

    # A heading with only other headings below it says too little, so the sections after it are added.
    lines = list(best.lines)
    for following in found[position + 1 :]:
        if any(line.strip() and not line.startswith("#") for line in lines):
            break
        lines += following.lines

    whole = "\n".join(lines).strip("\n")
    if len(whole) <= _MOST_CHARACTERS:
        return Passage(best.heading, whole)
    if best.level:
        heading_line = lines[0][:_MOST_CHARACTERS]
        shortened = [heading_line, *_around_best_line(lines[1:], wanted)]
    else:
        shortened = _around_best_line(lines, wanted)
    return Passage(best.heading, "\n".join(shortened))


def _score(section: Section, wanted: set[str]) -> tuple[int, int]:
    """Counts the wanted terms in the section, and then, to break a tie, those in its heading."""
    in_text = wanted.intersection(terms(section.text))
    in_heading = wanted.intersection(terms(section.heading))
    return len(in_text), len(in_heading)


def _around_best_line(lines: list[str], wanted: set[str]) -> list[str]:
    """Returns the best line with as many of its neighbours as fit. An ellipsis marks what is left out."""
    if not lines:
        return []
    best = _best_line(lines, wanted)
    length = len(lines[best])
    if length > _MOST_CHARACTERS:
        return [excerpt(lines[best], wanted)]

    start = best
    earliest = max(0, best - _MOST_LINES_BEFORE)
    while start > earliest and length + len(lines[start - 1]) < _MOST_CHARACTERS // 2:
        start -= 1
        length += len(lines[start]) + 1
    end = best + 1
    while end < len(lines) and length + len(lines[end]) < _MOST_CHARACTERS:
        length += len(lines[end]) + 1
        end += 1

    shown = _table_header_above(lines, start)
    if not shown and _has_text(lines[:start]):
        shown.append("…")
    shown += lines[start:end]
    if _has_text(lines[end:]):
        shown.append("…")
    return shown


def _best_line(lines: list[str], wanted: set[str]) -> int:
    """Returns the index of the line with the most wanted terms. A term that few lines have counts for more."""
    terms_by_line = [wanted.intersection(terms(line)) for line in lines]
    weights = {}
    for term in wanted:
        lines_with_term = sum(term in found for found in terms_by_line)
        weights[term] = 1 + 1 / max(1, lines_with_term)
    scores = []
    for found in terms_by_line:
        scores.append(sum(weights[term] for term in found))
    return scores.index(max(scores))


def _table_header_above(lines: list[str], start: int) -> list[str]:
    """Returns the header of the table that the line at `start` is in, or nothing if no header lies above that line."""
    top = start
    while top > 0 and lines[top].startswith("|") and lines[top - 1].startswith("|"):
        top -= 1
    if top == start or not is_table_rule(lines[top + 1]) or len(lines[top]) >= _MOST_CHARACTERS:
        return []
    first_row = top + 2
    header = lines[top : min(start, first_row)]
    if start > first_row:
        header.append("| … |")
    return header


def _has_text(lines: list[str]) -> bool:
    return any(line.strip() for line in lines)
