"""Finds the memories that say nearly what a new one says. They are reported, never merged."""

from __future__ import annotations

from crumbs.model.overlap import Overlap
from crumbs.model.terms import terms
from crumbs.search.corpus import Corpus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog

_RAREST_TERMS = 12  # Candidates are found by this many of the new memory's terms.
_CANDIDATES = 10
_LONGEST_COMPARED = 4000


def similar(memory: Memory, catalogs: Sequence[Catalog], now: str, limit: int = 3) -> list[Memory]:
    """Returns the active memories with the same title, or with most of the shorter text's terms in common."""
    ours = _terms_of(memory)
    corpus = Corpus(catalogs)
    corpus.look_up(ours)
    known = [term for term in ours if corpus.frequency(term)]
    known.sort(key=lambda term: (corpus.frequency(term), term))
    gains = {term: corpus.rarity(term) for term in known[:_RAREST_TERMS]}

    def is_other(other: Memory) -> bool:
        return other.status_at(now) == "active" and other.id not in (memory.id, *memory.supersedes)

    shares: dict[Memory, float] = {}
    for candidate in corpus.candidates(gains, is_other, _CANDIDATES):
        other = candidate.memory
        overlap = Overlap(ours, _terms_of(other))
        is_contained = overlap.shared >= 2 and overlap.of_smaller >= 0.75 and overlap.of_both >= 0.2
        if overlap.of_both >= 0.5 or is_contained or other.title.casefold() == memory.title.casefold():
            shares[other] = overlap.of_both
    return sorted(shares, key=lambda other: (-shares[other], other.id))[:limit]


def _terms_of(memory: Memory) -> set[str]:
    return set(terms(f"{memory.title} {memory.body[:_LONGEST_COMPARED]}"))
