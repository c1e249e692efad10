"""The postings of several stores, seen as one collection."""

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

_K1, _B = 0.9, 0.5
# Rarity among a handful of memories says little, so a small store counts as if it had this many.
_FEWEST = 40


class Candidate:
    """`strengths` has each asked term that the memory holds, with its BM25 factor: about 1, more if stressed."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.strengths: dict[str, float] = {}
        self.length = 1.0  # As a multiple of the average.


class Corpus:
    def __init__(self, catalogs: Sequence[Catalog]) -> None:
        self._catalogs = catalogs
        sizes = [catalog.size() for catalog in catalogs]
        self.documents = sum(documents for documents, _ in sizes)
        self._average_length = max(8.0, sum(length for _, length in sizes) / max(1, self.documents))
        self._postings: list[dict[str, memoryview]] = [{} for _ in catalogs]
        self._frequency: dict[str, int] = {}

    def look_up(self, terms: Iterable[str]) -> None:
        new = [term for term in dict.fromkeys(terms) if term not in self._frequency]
        self._frequency |= dict.fromkeys(new, 0)
        for catalog, postings in zip(self._catalogs, self._postings, strict=True):
            for term, entries in catalog.postings(new).items():
                postings[term] = entries
                self._frequency[term] += len(entries)

    def frequency(self, term: str) -> int:
        """In how many memories a term that was looked up occurs."""
        return self._frequency[term]

    def rarity(self, term: str) -> float:
        return rarity(max(1, self._frequency[term]), max(_FEWEST, self.documents))

    def scores(self, gains: dict[str, float]) -> list[dict[int, float]]:
        """For each store, the BM25 score of its memories for these terms, by their numbers."""
        return [self._scores(postings, gains) for postings in self._postings]

    def candidates(
        self, gains: dict[str, float], keep: Callable[[Memory], bool], limit: int, period: Period | None = None
    ) -> list[Candidate]:
        """From each store, the memories that `keep` accepts with the best BM25 score for these terms."""
        found: list[Candidate] = []
        for catalog, postings in zip(self._catalogs, self._postings, strict=True):
            scores = self._scores(postings, gains)
            if period:
                first, last = stamp(period.first * DAY), stamp((period.last + 4) * DAY)
                bonus = max(gains.values(), default=1.0) * period.nearness(first)
                scores |= {doc: scores.get(doc, 0.0) + bonus for doc in catalog.created_between(first, last, 2000)}
            chosen = _first_kept(catalog, sorted(sorted(scores), key=scores.__getitem__, reverse=True), keep, limit)
            for term in gains:
                for entry in [entry for entry in postings.get(term, ()) if entry >> 23 in chosen]:
                    self._note(chosen[entry >> 23], term, entry & 0xFF, entry >> 8 & 0x7FFF)
            found += chosen.values()
        return found

    def candidate(self, memory: Memory, gains: dict[str, float]) -> Candidate:
        """For a memory that was found some other way."""
        candidate, weights = Candidate(memory), weighted_terms(memory)
        for term in gains.keys() & weights.keys():
            self._note(candidate, term, weights[term], sum(weights.values()))
        return candidate

    def _note(self, candidate: Candidate, term: str, count: int, length: int) -> None:
        candidate.length = length / self._average_length
        candidate.strengths[term] = (_K1 + 1) * count / (count + _K1 * (1 - _B + _B * candidate.length))

    def _scores(self, postings: dict[str, memoryview], gains: dict[str, float]) -> dict[int, float]:
        """The same formula as for `strengths`, spelled out because this loop sees every posting."""
        scores: dict[int, float] = {}
        so_far = scores.get
        fixed, per_term = _K1 * (1 - _B), _K1 * _B / self._average_length
        for term, gain in gains.items():
            gain *= _K1 + 1
            for entry in postings.get(term, ()):
                doc, count = entry >> 23, entry & 0xFF
                scores[doc] = so_far(doc, 0.0) + gain * count / (count + fixed + per_term * (entry >> 8 & 0x7FFF))
        return scores


def rarity(frequency: int, among: int) -> float:
    return log(1 + (among - frequency + 0.5) / (frequency + 0.5))


def _first_kept(catalog: Catalog, docs: list[int], keep: Callable[[Memory], bool], limit: int) -> dict[int, Candidate]:
    kept: list[tuple[int, Memory]] = []
    start, step = 0, limit
    while start < len(docs) and len(kept) < limit:
        memories = catalog.numbered(chunk := docs[start : start + step])
        kept += [(doc, memories[doc]) for doc in chunk if doc in memories and keep(memories[doc])]
        start, step = start + step, min(2 * step, 900)
    return {doc: Candidate(memory) for doc, memory in kept[:limit]}
