"""Finds the memories that say nearly what a new one says. They are reported, never merged."""

from __future__ import annotations

from crumbs.model.terms import terms
from crumbs.search.corpus import Corpus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog

_TELLING_TERMS = 12


def similar(memory: Memory, catalogs: Sequence[Catalog], now: str, limit: int = 3) -> list[Memory]:
    """Active memories with the same title, or with most of the shorter text's terms in common."""
    ours = set(terms(f"{memory.title} {memory.body[:4000]}"))
    corpus = Corpus(catalogs)
    corpus.look_up(ours)
    telling = sorted(filter(corpus.frequency, ours), key=lambda term: (corpus.frequency(term), term))

    def is_other(other: Memory) -> bool:
        return other.status_at(now) == "active" and other.id not in (memory.id, *memory.supersedes)

    scored = []
    gains = {term: corpus.rarity(term) for term in telling[:_TELLING_TERMS]}
    for other in (candidate.memory for candidate in corpus.candidates(gains, is_other, 10)):
        theirs = set(terms(f"{other.title} {other.body[:4000]}"))
        shared = len(ours & theirs)
        overlap = shared / len(ours | theirs)
        is_contained = shared >= max(2, 0.75 * min(len(ours), len(theirs))) and overlap >= 0.2
        if overlap >= 0.5 or is_contained or other.title.casefold() == memory.title.casefold():
            scored.append((-overlap, other.id, other))
    return [other for *_, other in sorted(scored, key=lambda row: row[:2])[:limit]]
