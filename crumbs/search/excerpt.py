"""The part of a memory that answers a question."""

from __future__ import annotations

from crumbs.base.text import one_line, shorten
from crumbs.model.terms import terms

_LENGTH = 300


def excerpt(text: str, wanted: set[str]) -> str:
    """A short text whole. Of a long one, the sentence with the most wanted terms and what follows it."""
    if len(text) <= _LENGTH:
        return one_line(text)
    pieces = [piece for line in text.replace(". ", ".\n").replace("。", "。\n").split("\n") for piece in _cut(line)]
    best = max(range(len(pieces)), key=lambda n: len(wanted.intersection(terms(pieces[n]))))
    return "… " * (best > 0) + shorten(" ".join(pieces[best : best + 20]), _LENGTH)


def passage(text: str, about: str, limit: int) -> str:
    """The whole sentences, within `limit` characters, from the one that has the most words of `about`.

    Empty if none has any, or that one is too long. A sentence is never cut, since half of it can mean its opposite.
    """
    wanted = set(terms(about))
    best: list[str] = []
    most_found = 0
    for paragraph in text.replace("\n- ", "\n\n").replace("\n* ", "\n\n").replace("\n|", "\n\n|").split("\n\n"):
        prose = one_line(" ".join(line for line in paragraph.split("\n") if not line.startswith(("#", "```"))))
        if prose.startswith("|"):  # A table's row means little without its header.
            continue
        sentences = prose.replace(". ", ".\n").replace("。", "。\n").split("\n")
        for place, sentence in enumerate(sentences):
            found = len(wanted.intersection(terms(sentence)))
            if found > most_found and len(sentence) <= limit:
                best = sentences[place:]
                most_found = found
    while len(" ".join(best)) > limit:
        best.pop()
    return " ".join(best)


def spelling(term: str, texts: list[str]) -> str:
    """A word of these texts that has this term, which as a bare stem would look like another slip."""
    words = (word for text in texts for word in text.split() if word[:3] == term[:3])
    return next((word for word in words if term in terms(word)), "")


def _cut(line: str) -> list[str]:
    """A line in pieces that each fit an excerpt."""
    line, pieces, start = one_line(line), [], 0
    while start < len(line):
        end = start + _LENGTH - 20
        space = line.rfind(" ", start + 1, end) if end < len(line) else -1
        pieces.append(line[start : space if space > 0 else end].strip())
        start = space if space > 0 else end
    return pieces
