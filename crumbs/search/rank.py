"""Ranks memories against a question."""

from __future__ import annotations

from crumbs.model.terms import words
from crumbs.search.corpus import Corpus
from crumbs.search.excerpt import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


class Hit:
    def __init__(self, memory: Memory, score: float, matched: set[str]) -> None:
        self.memory, self.score, self.matched = memory, score, matched

    def excerpt(self) -> str:
        return excerpt(self.memory.body or self.memory.description, self.matched)


class Ranking:
    """The best matches, and the question's words that occur nowhere."""

    def __init__(self, hits: list[Hit], unmatched: list[str]) -> None:
        self.hits, self.unmatched = hits, unmatched


def rank(query: str, catalogs: Sequence[Catalog], keep: Callable[[Memory], bool], limit: int, now: str) -> Ranking:
    asked = words(query)
    corpus = Corpus(catalogs)
    corpus.look_up(term for _, terms in asked for term in terms)
    unmatched = [word for word, terms in asked if not any(map(corpus.frequency, terms))]
    weights = {term: 1.0 for _, terms in asked for term in terms}
    hits = [Hit(memory, score, set(weights)) for score, memory in corpus.best(weights, keep, limit)]
    return Ranking(hits, list(dict.fromkeys(unmatched)))
