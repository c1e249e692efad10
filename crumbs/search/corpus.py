"""The postings of several stores, seen as one collection."""

from __future__ import annotations

from math import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog

_K1, _B = 0.9, 0.5


class Corpus:
    def __init__(self, catalogs: Sequence[Catalog]) -> None:
        self._catalogs = catalogs
        sizes = [catalog.size() for catalog in catalogs]
        self.documents = sum(documents for documents, _ in sizes)
        self.average_length = max(1.0, sum(length for _, length in sizes) / max(1, self.documents))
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
        frequency = self._frequency[term]
        return log(1 + (self.documents - frequency + 0.5) / (frequency + 0.5))

    def best(self, weights: dict[str, float], keep: Callable[[Memory], bool], limit: int) -> list[tuple[float, Memory]]:
        """The memories with the highest BM25 score for the weighted terms, among those that `keep` accepts."""
        found: list[tuple[float, Memory]] = []
        for catalog, postings in zip(self._catalogs, self._postings, strict=True):
            scores = self._scores(postings, weights)
            ranked = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
            kept: list[tuple[float, Memory]] = []
            start, step = 0, limit
            while start < len(ranked) and len(kept) < limit:
                docs = ranked[start : start + step]
                memories = catalog.numbered(docs)
                kept += [(scores[doc], memories[doc]) for doc in docs if doc in memories and keep(memories[doc])]
                start, step = start + step, min(2 * step, 900)
            found += kept[:limit]
        return sorted(found, key=lambda pair: -pair[0])[:limit]

    def _scores(self, postings: dict[str, memoryview], weights: dict[str, float]) -> dict[int, float]:
        scores: dict[int, float] = {}
        so_far = scores.get
        fixed, per_term = _K1 * (1 - _B), _K1 * _B / self.average_length
        for term, weight in weights.items():
            gain = weight * self.rarity(term) * (_K1 + 1)
            for entry in postings.get(term, ()):
                doc, count = entry >> 23, entry & 0xFF
                scores[doc] = so_far(doc, 0.0) + gain * count / (count + fixed + per_term * (entry >> 8 & 0x7FFF))
        return scores
