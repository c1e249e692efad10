"""Word matching, for what has no search of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable

from crumbs.base.text import one_line, shorten
from crumbs.model.terms import terms
from crumbs.sources.protocol import SourceItem

_PASSAGE = 800


def best(query: str, items: Iterable[SourceItem], limit: int) -> list[SourceItem]:
    """Those with the most words of the query, a word in the title counting double."""
    wanted = set(terms(query))

    def score(item: SourceItem) -> int:
        in_title = wanted.intersection(terms(item.title))
        return len(in_title) + len(in_title | wanted.intersection(terms(item.text or "")))

    scored = sorted(((score(item), item) for item in items), key=lambda pair: -pair[0])
    return [item for points, item in scored if points][:limit]


def passage(query: str, text: str) -> str:
    """A short text whole, and a long one from its best sentence on. It is long enough to answer without the rest."""
    if len(whole := one_line(text)) <= _PASSAGE:
        return whole
    wanted = set(terms(query))
    sentences = [piece for piece in re.split(r"\n|(?<=[.!?]) |(?<=。)", text) if piece.strip()]
    start = max(range(len(sentences)), key=lambda n: len(wanted.intersection(terms(sentences[n]))))
    return "… " * (start > 0) + shorten(one_line(" ".join(sentences[start : start + 100])), _PASSAGE)
