"""Matches a query against items by their words, for sources that have no search of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable

from crumbs.base.text import one_line, shorten
from crumbs.model.terms import terms
from crumbs.sources.protocol import SourceItem

_EXCERPT_CHARACTERS = 800  # This is long enough to answer a question without the rest of the text.
_MOST_SENTENCES = 100
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) |(?<=。)")


def best_matches(query: str, items: Iterable[SourceItem], limit: int) -> list[SourceItem]:
    """Returns the items with the most words of the query, best first. A word in the title counts double."""
    wanted = set(terms(query))
    scored = []
    for item in items:
        in_title = wanted.intersection(terms(item.title))
        only_in_text = wanted.intersection(terms(item.text or "")) - in_title
        score = 2 * len(in_title) + len(only_in_text)
        if score:
            scored.append((score, item))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [item for _, item in scored[:limit]]


def best_excerpt(query: str, text: str) -> str:
    """Returns a short text whole. Of a long one, it returns the part that starts with the best sentence."""
    whole = one_line(text)
    if len(whole) <= _EXCERPT_CHARACTERS:
        return whole
    wanted = set(terms(query))
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    scores = [len(wanted.intersection(terms(sentence))) for sentence in sentences]
    start = scores.index(max(scores))
    rest = one_line(" ".join(sentences[start : start + _MOST_SENTENCES]))
    excerpt = shorten(rest, _EXCERPT_CHARACTERS)
    return f"… {excerpt}" if start > 0 else excerpt
