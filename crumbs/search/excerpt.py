"""Picks the part of a memory that answers a question."""

from __future__ import annotations

from crumbs.base.text import one_line, shorten
from crumbs.model.terms import terms

_EXCERPT_LENGTH = 300
_PIECE_LENGTH = _EXCERPT_LENGTH - 20
_MOST_PIECES = 20


def excerpt(text: str, wanted: set[str]) -> str:
    """Returns a short text whole, and of a long one the sentence with the most wanted terms and what follows."""
    if len(text) <= _EXCERPT_LENGTH:
        return one_line(text)
    pieces = []
    for sentence in _sentences(text):
        pieces += _short_pieces(one_line(sentence))
    counts = [len(wanted.intersection(terms(piece))) for piece in pieces]
    best = counts.index(max(counts))
    shown = shorten(" ".join(pieces[best : best + _MOST_PIECES]), _EXCERPT_LENGTH)
    return f"… {shown}" if best > 0 else shown


def passage(text: str, about: str, limit: int) -> str:
    """Returns whole sentences, within `limit` characters, starting at the one that has the most words of `about`.

    It is empty if no sentence that fits has any. A sentence is never cut, since half of it can mean its opposite.
    """
    wanted = set(terms(about))
    best: list[str] = []
    most_found = 0
    for paragraph in _paragraphs(text):
        sentences = _sentences(paragraph)
        for position, sentence in enumerate(sentences):
            found = len(wanted.intersection(terms(sentence)))
            if found > most_found and len(sentence) <= limit:
                best = sentences[position:]
                most_found = found
    while len(" ".join(best)) > limit:
        best.pop()
    return " ".join(best)


def spelling(term: str, texts: list[str]) -> str:
    """Returns a word of these texts that has this term. Shown to a user, the bare stem would look like a typo."""
    for text in texts:
        for word in text.split():
            if word[:3] == term[:3] and term in terms(word):
                return word
    return ""


def _paragraphs(text: str) -> list[str]:
    """Returns each paragraph and bullet on one line, without headings and the marks around code."""
    spaced = text.replace("\n- ", "\n\n").replace("\n* ", "\n\n").replace("\n|", "\n\n|")
    found = []
    for block in spaced.split("\n\n"):
        lines = [line for line in block.split("\n") if not line.startswith(("#", "```"))]
        paragraph = one_line(" ".join(lines))
        if not paragraph.startswith("|"):  # A table's row means little without its header.
            found.append(paragraph)
    return found


def _sentences(text: str) -> list[str]:
    return text.replace(". ", ".\n").replace("。", "。\n").split("\n")


def _short_pieces(line: str) -> list[str]:
    """Cuts a line into pieces that each fit in an excerpt, at a space where possible."""
    pieces = []
    start = 0
    while start < len(line):
        end = start + _PIECE_LENGTH
        if end < len(line):
            space = line.rfind(" ", start + 1, end)
            if space > 0:
                end = space
        pieces.append(line[start:end].strip())
        start = end
    return pieces
