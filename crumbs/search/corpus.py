"""Searches the indexes of several stores as one collection, and scores memories by BM25.

A term's gain is what it adds to a score. It combines the term's rarity with its importance in the question.
"""

from __future__ import annotations

from math import log

from crumbs.model.terms import weighted_terms
from crumbs.model.times import DAY, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from crumbs.model.memory import Memory
    from crumbs.search.dates import Period
    from crumbs.store.catalog import Catalog

    # A store's entries for each term. See `store.rows.posting` for the bits of an entry.
    Postings = dict[str, memoryview]

_K1 = 0.9  # BM25's parameter for how much a repeated term counts.
_B = 0.5  # BM25's parameter for how much a long text is discounted.
# Rarity among a handful of memories says little, so a small store counts as if it had this many.
_FEWEST_DOCUMENTS = 40
_LEAST_AVERAGE_LENGTH = 8.0
_DAYS_AFTER_PERIOD = 4  # Things are often noted a few days after they happen.
_MOST_FROM_PERIOD = 2000
_MOST_LOADED_AT_ONCE = 900


class Candidate:
    """A memory that may match a question."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        # The BM25 factor of each asked term that it has. That is about 1, and more if the memory stresses the term.
        self.strengths: dict[str, float] = {}
        self.length = 1.0  # As a multiple of the average length.


class Corpus:
    def __init__(self, catalogs: Sequence[Catalog]) -> None:
        self._catalogs = catalogs
        sizes = [catalog.size() for catalog in catalogs]
        self.documents = sum(documents for documents, _ in sizes)
        total_length = sum(length for _, length in sizes)
        self._average_length = max(_LEAST_AVERAGE_LENGTH, total_length / max(1, self.documents))
        self._postings: list[Postings] = [{} for _ in catalogs]
        self._frequency: dict[str, int] = {}

    def look_up(self, terms: Iterable[str]) -> None:
        """Loads these terms from every store. The other methods know only the terms that were looked up."""
        new = [term for term in dict.fromkeys(terms) if term not in self._frequency]
        self._frequency |= dict.fromkeys(new, 0)
        for catalog, postings in zip(self._catalogs, self._postings, strict=True):
            for term, entries in catalog.postings(new).items():
                postings[term] = entries
                self._frequency[term] += len(entries)

    def frequency(self, term: str) -> int:
        """Returns how many memories have the term."""
        return self._frequency[term]

    def rarity(self, term: str) -> float:
        return rarity(max(1, self._frequency[term]), max(_FEWEST_DOCUMENTS, self.documents))

    def scores(self, gains: dict[str, float]) -> list[dict[int, float]]:
        """Returns, for each store, the BM25 score of each memory that has any of these terms, by its number."""
        return [self._scores(postings, gains) for postings in self._postings]

    def candidates(
        self, gains: dict[str, float], keep: Callable[[Memory], bool], limit: int, period: Period | None = None
    ) -> list[Candidate]:
        """Returns, from each store, the `limit` memories with the best BM25 score among those that `keep` accepts."""
        found: list[Candidate] = []
        for catalog, postings in zip(self._catalogs, self._postings, strict=True):
            scores = self._scores(postings, gains)
            if period:
                _favour_period(scores, catalog, period, max(gains.values(), default=1.0))
            docs = sorted(scores)  # Their numbers settle ties.
            docs.sort(key=scores.__getitem__, reverse=True)
            chosen = _first_kept(catalog, docs, keep, limit)
            for term in gains:
                for entry in postings.get(term, ()):
                    if entry >> 23 in chosen:
                        self._note_term(chosen[entry >> 23], term, count=entry & 0xFF, length=entry >> 8 & 0x7FFF)
            found += chosen.values()
        return found

    def candidate(self, memory: Memory, gains: dict[str, float]) -> Candidate:
        """Makes a candidate of a memory that was found some other way than through the index."""
        candidate = Candidate(memory)
        weights = weighted_terms(memory)
        for term in gains.keys() & weights.keys():
            self._note_term(candidate, term, weights[term], sum(weights.values()))
        return candidate

    def _note_term(self, candidate: Candidate, term: str, count: int, length: int) -> None:
        candidate.length = length / self._average_length
        candidate.strengths[term] = (_K1 + 1) * count / (count + _K1 * (1 - _B + _B * candidate.length))

    def _scores(self, postings: Postings, gains: dict[str, float]) -> dict[int, float]:
        """This is the formula of `_note_term`, written out without calls because the loop sees every posting."""
        scores: dict[int, float] = {}
        score_so_far = scores.get
        fixed = _K1 * (1 - _B)
        per_term = _K1 * _B / self._average_length
        for term, gain in gains.items():
            gain *= _K1 + 1
            for entry in postings.get(term, ()):
                doc = entry >> 23
                length = entry >> 8 & 0x7FFF
                count = entry & 0xFF
                scores[doc] = score_so_far(doc, 0.0) + gain * count / (count + fixed + per_term * length)
        return scores


def rarity(frequency: int, among: int) -> float:
    """Returns BM25's inverse document frequency."""
    return log(1 + (among - frequency + 0.5) / (frequency + 0.5))


def _favour_period(scores: dict[int, float], catalog: Catalog, period: Period, best_gain: float) -> None:
    """Raises the score of each memory from that period, by up to what the best term would add."""
    first = stamp(period.first * DAY)
    last = stamp((period.last + _DAYS_AFTER_PERIOD) * DAY)
    bonus = best_gain * period.nearness(first)
    for doc in catalog.created_between(first, last, _MOST_FROM_PERIOD):
        scores[doc] = scores.get(doc, 0.0) + bonus


def _first_kept(catalog: Catalog, docs: list[int], keep: Callable[[Memory], bool], limit: int) -> dict[int, Candidate]:
    """Loads memories in growing chunks until `keep` has accepted `limit` of them."""
    kept: list[tuple[int, Memory]] = []
    start = 0
    chunk_size = limit
    while start < len(docs) and len(kept) < limit:
        chunk = docs[start : start + chunk_size]
        memories = catalog.numbered(chunk)
        for doc in chunk:
            if doc in memories and keep(memories[doc]):
                kept.append((doc, memories[doc]))
        start += chunk_size
        chunk_size = min(2 * chunk_size, _MOST_LOADED_AT_ONCE)
    return {doc: Candidate(memory) for doc, memory in kept[:limit]}
