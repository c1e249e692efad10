"""Ranks memories against a question: the index offers candidates, and a closer look orders them."""

from __future__ import annotations

from crumbs.model import times
from crumbs.model.terms import plain, terms
from crumbs.search.corpus import Corpus, rarity
from crumbs.search.question import Question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypedDict

    from crumbs.model.memory import Memory
    from crumbs.search.corpus import Candidate
    from crumbs.search.question import QueryTerm
    from crumbs.store.catalog import Catalog

    class Explanation(TypedDict):
        matched: list[str]  # The words of the question that the memory has.
        signals: dict[str, float]  # What each signal added to the score.


# What each signal adds to a score. Each signal is about 1 at its best.
WEIGHTS = {
    "rare words": 1.0,  # BM25.
    "share of the question": 1.25,
    "share of the title": 0.25,
    "opening words": 0.75,  # A memory starts with what it is about.
    "wording": 1.9,  # Runs of four characters in common, which also see phrases and word parts.
    "parts of words": 0.8,
    "date": 1.45,
    "saved with a match": 0.4,
    "meaning": 3.0,  # Only with an embeddings endpoint.
    "reported use": 0.5,  # Below nothing for a memory that was reported wrong or stale.
    "outdated": -0.5,  # It names files that have been deleted or moved.
    "recent": 0.02,  # These two only settle near ties.
    "from the user": 0.02,
}
_CANDIDATES, _HURRIED_CANDIDATES, _NEAREST = 50, 25, 20
_WEAKEST = 0.3  # Of the best score.


class Hit:
    """`fits` has each want that the memory satisfies, with how well; `signals` are those of WEIGHTS."""

    def __init__(self, candidate: Candidate, question: Question) -> None:
        memory = self.memory = candidate.memory
        self.terms = set(candidate.strengths)
        self.text = plain(f"{memory.title * memory.has_own_title} {' '.join(memory.keywords)} {memory.body[:3000]}")
        self.fits: dict[QueryTerm, float] = {}
        self.signals: dict[str, float] = {}
        # A long text holds many words by chance.
        self.density = min(1.0, 2 / candidate.length) ** 0.3
        for want in question.wants:
            if found := [fit for term, fit in want.accepted.items() if term in candidate.strengths]:
                self.fits[want] = max(found)

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.signals.items())

    @property
    def content(self) -> list[QueryTerm]:
        return [want for want in self.fits if want.is_content]

    def explanation(self) -> Explanation:
        """The question's words that matched, and what each signal added to the score."""
        added = {name: round(weight * self.signals.get(name, 0.0), 3) for name, weight in WEIGHTS.items()}
        words = list(dict.fromkeys(want.word for want in self.fits))
        return {"matched": words, "signals": {name: value for name, value in added.items() if value}}


class Ranking:
    def __init__(self, question: Question, hits: list[Hit]) -> None:
        self.question, self.hits = question, hits


def rank(
    text: str,
    catalogs: Sequence[Catalog],
    keep: Callable[[Memory], bool],
    limit: int,
    now: str,
    *,
    is_hurried: bool = False,
    nearness: Sequence[tuple[Memory, float]] = (),
    standing: Callable[[Memory], dict[str, float]] | None = None,
) -> Ranking:
    """The best `limit` matches that are worth showing. A hurried ranking looks at fewer and guesses no slips.

    `standing` gives the signals that do not depend on the question.
    """
    corpus = Corpus(catalogs)
    question = Question(text, corpus, now, forgive_slips=not is_hurried)
    gains = {
        term: want.worth * fit * min(want.rarity, corpus.rarity(term))
        for want in question.wants
        for term, fit in want.accepted.items()
    }
    candidates = corpus.candidates(
        gains, keep, max(limit, _HURRIED_CANDIDATES if is_hurried else _CANDIDATES), question.period
    )
    offered = {candidate.memory.path for candidate in candidates}
    nearest = sorted(nearness, key=lambda pair: (-pair[1], pair[0].id))[:_NEAREST]
    candidates += [corpus.candidate(memory, gains) for memory, _ in nearest if memory.path not in offered]
    hits = [_weigh(candidate, question, gains, now) for candidate in candidates]
    meaning = {memory.path: max(0.0, deviations) / 4 for memory, deviations in nearness}
    for hit in hits if meaning else ():
        hit.signals["meaning"] = meaning.get(hit.memory.path, 0.0)
    _compare_wording(hits, question)
    _credit_companions(hits)
    hits = sorted((hit for hit in hits if _is_relevant(hit, question)), key=_best_first)
    hits = [hit for hit in hits if hit.score >= _WEAKEST * hits[0].score]
    if standing:  # It orders the matches, and hides none.
        for hit in hits:
            hit.signals |= standing(hit.memory)
        hits.sort(key=lambda hit: -hit.score)
    if meaning:  # It never lifts a memory above one that has every word of the question.
        asked = [want for want in question.wants if want.is_content]
        hits.sort(key=lambda hit: not all(hit.fits.get(want) == 1 for want in asked))
    return Ranking(question, hits[:limit])


def _best_first(hit: Hit) -> tuple[float, str, str]:
    return -hit.score, hit.memory.title, hit.memory.id


def _weigh(candidate: Candidate, question: Question, gains: dict[str, float], now: str) -> Hit:
    hit, memory, strengths = Hit(candidate, question), candidate.memory, candidate.strengths
    title = terms(memory.title)
    in_title = {term for want in hit.fits for term in want.accepted if want.is_content}.intersection(title)
    rare = sum(max(gains[term] * strengths.get(term, 0.0) for term in want.accepted) for want in hit.fits)
    parts = sum(
        want.worth * want.rarity * _part_found(want, hit.text) for want in question.wants if want not in hit.fits
    )
    days_old = (
        times.seconds(now) - times.seconds(memory.updated or memory.created or "1970-01-01T00:00:00Z")
    ) / times.DAY
    hit.signals = {
        "rare words": rare / question.weight,
        "share of the question": hit.density * sum(w.worth * fit for w, fit in hit.fits.items()) / (question.size or 1),
        "share of the title": len(in_title) / max(3, len(set(title))),
        "opening words": sum(share for share, term in zip((0.65, 0.35), title, strict=False) if term in in_title),
        "parts of words": hit.density * parts / question.weight,
        "date": question.period.nearness(memory.created) if question.period else 0.0,
        "recent": 30 / (30 + max(0.0, days_old)),
        "from the user": float(memory.authority == "user"),
    }
    return hit


def _part_found(want: QueryTerm, text: str) -> float:
    """How much of a word is in a text that lacks the word itself, as "auth" is in "authorise"."""
    if len(want.word) < 4 or want.term[:3] not in text:
        return 0.0
    runs = _runs(f" {want.word.lower()} ")
    share = sum(run in text for run in runs) / len(runs)
    return share if share >= 0.3 else 0.0


def _compare_wording(hits: list[Hit], question: Question) -> None:
    """A run that few of the candidates have counts for more."""
    holders = [found for run in _runs(question.phrase) if (found := [hit for hit in hits if run in hit.text])]
    values = [rarity(len(found), max(len(hits), 10)) for found in holders]
    total = sum(values)
    for found, value in zip(holders, values, strict=True):
        for hit in found:
            hit.signals["wording"] = hit.signals.get("wording", 0.0) + hit.density * value / total


def _credit_companions(hits: list[Hit]) -> None:
    """Memories of one sitting share a subject, though not always its words. An import is not a sitting."""
    leaders = sorted(hits, key=lambda hit: (-hit.signals["rare words"], hit.memory.id))[:10]
    if len({hit.memory.created[:13] for hit in hits}) < 4:
        return
    for hit in hits:
        hour = hit.memory.created[:13]
        companion = next((other for other in leaders if other is not hit and other.memory.created[:13] == hour), None)
        if hour and companion:
            hit.signals["saved with a match"] = companion.signals["rare words"]


def _is_relevant(hit: Hit, question: Question) -> bool:
    """One word in common with a long question is chance, unless the memory is about that word."""
    asked = sum(want.is_content for want in question.wants)
    if hit.signals.get("meaning", 0.0) >= 0.6:
        return True
    if hit.signals["date"] >= 0.5 or not asked:
        return bool(hit.fits) or hit.signals["date"] > 0
    if len(hit.content) != 1:
        return len(hit.content) > 1
    want = hit.content[0]
    if hit.fits[want] < 1:
        return asked <= 2
    return asked <= 3 or hit.signals["opening words"] > 0 or want.term in terms(" ".join(hit.memory.keywords))


def _runs(text: str) -> list[str]:
    return list(dict.fromkeys(text[n : n + 4] for n in range(len(text) - 3)))
