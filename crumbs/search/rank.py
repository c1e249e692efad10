"""Ranks memories against a question. The index finds candidates, and a weighted sum of signals orders them."""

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
    "rare words": 1.5,  # The BM25 score.
    "share of the question": 1.0,
    "opening words": 0.6,  # A memory starts with what it is about.
    "wording": 1.5,  # Runs of four characters in common, which also catch phrases and parts of words.
    "wording of the headline": 1.0,
    "date": 1.45,
    "meaning": 3.0,  # This needs an embeddings endpoint.
    "reported use": 0.5,  # The signal is negative for a memory that was reported wrong or stale.
    "outdated": -0.5,  # The memory names files that have been deleted or moved.
    "recent": 0.02,  # These last two only settle near ties.
    "from the user": 0.02,
}
HITS_JUDGED = 5  # Whether a question has a real answer is judged by this many of the best hits.
_CANDIDATES = 50  # From each store.
_HURRIED_CANDIDATES = 12
_CANDIDATES_BY_MEANING = 20
_WEAKEST_SHARE = 0.3  # A hit with less than this share of the best score is dropped.
_LONGEST_COMPARED = 3000  # In characters of a memory's body.
_OPENING_LENGTH = 200  # This much of a body stands in for a missing description.
_OPENING_SHARES = (0.65, 0.35)  # For the first and the second term of a title.
_RUN_LENGTH = 4
_STANDS_OUT = 0.6  # The signal of meaning at which a memory needs no word of the question.


class Meaning:
    """How near a memory is to a question in meaning."""

    def __init__(self, memory: Memory, deviations: float, *, is_close: bool) -> None:
        self.memory = memory
        self.deviations = deviations  # In standard deviations above the mean of all memories.
        self.is_close = is_close  # Some memory is the nearest even to a question that has nothing to do with any.


class Hit:
    """A memory that matches a question, and how well it does."""

    def __init__(self, candidate: Candidate, question: Question) -> None:
        memory = candidate.memory
        self.memory = memory
        self.terms = set(candidate.strengths)  # The asked terms and stand-ins that it has.
        title = memory.title if memory.has_own_title else ""
        self.text = plain(f"{title} {' '.join(memory.keywords)} {memory.body[:_LONGEST_COMPARED]}")
        self.headline = plain(f"{memory.title} {memory.description or memory.body[:_OPENING_LENGTH]}")
        self.signals: dict[str, float] = {}  # By their names in WEIGHTS.
        self.is_close_in_meaning = False
        # A long text holds many words by chance, so this is below 1 for one of more than twice the average length.
        self.density: float = min(1.0, 2 / candidate.length) ** 0.3
        # Each term of the question that it has, with 1 for the term itself and less for a stand-in.
        self.fits: dict[QueryTerm, float] = {}
        for query in question.terms:
            fits = [fit for term, fit in query.accepted.items() if term in candidate.strengths]
            if fits:
                self.fits[query] = max(fits)

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.signals.items())

    @property
    def is_from_the_period(self) -> bool:
        """True if it was saved at about the time that the question names."""
        return self.signals["date"] >= 0.5

    @property
    def content_terms(self) -> list[QueryTerm]:
        """The question's content terms that it has."""
        return [query for query in self.fits if query.is_content]

    def explanation(self) -> Explanation:
        added = {name: round(weight * self.signals.get(name, 0.0), 3) for name, weight in WEIGHTS.items()}
        words = list(dict.fromkeys(query.word for query in self.fits))
        return {"matched": words, "signals": {name: value for name, value in added.items() if value}}


class Ranking:
    def __init__(self, question: Question, hits: list[Hit]) -> None:
        self.question = question
        self.hits = hits  # The best comes first.


def rank(
    text: str,
    catalogs: Sequence[Catalog],
    keep: Callable[[Memory], bool],
    limit: int,
    now: str,
    *,
    is_hurried: bool = False,
    nearness: Sequence[Meaning] = (),
    standing: Callable[[Memory], dict[str, float]] | None = None,
) -> Ranking:
    """Returns the best `limit` matches that are worth showing, among the memories that `keep` accepts.

    A hurried ranking looks at fewer candidates and corrects no typos.
    `nearness` says how near each memory is in meaning.
    `standing` returns a memory's signals that do not depend on the question.
    """
    corpus = Corpus(catalogs)
    question = Question(text, corpus, now, correct_typos=not is_hurried)
    gains = _gains(question, corpus)
    per_store = max(limit, _HURRIED_CANDIDATES if is_hurried else _CANDIDATES)
    candidates = corpus.candidates(gains, keep, per_store, question.period)
    for memory in _nearest_others(nearness, candidates):
        candidates.append(corpus.candidate(memory, gains))

    hits = [_hit_for(candidate, question, gains, now) for candidate in candidates]
    if nearness:
        _add_meaning(hits, nearness)
    _add_wording(hits, question)
    _add_wording_of_headline(hits, question)
    hits = _worth_showing(hits, question)

    if standing:  # These signals come last, so that they order the matches but hide none.
        _add_standing(hits, standing, len(hits) if nearness else limit)
    if nearness:  # Meaning never lifts a memory above one that has every word of the question.
        hits.sort(key=lambda hit: not _has_every_word(hit, question))
    return Ranking(question, hits[:limit])


def _gains(question: Question, corpus: Corpus) -> dict[str, float]:
    """Returns what each accepted term adds to a score. A stand-in never counts as rarer than the asked term."""
    gains = {}
    for query in question.terms:
        for term, fit in query.accepted.items():
            gains[term] = query.worth * fit * min(query.rarity, corpus.rarity(term))
    return gains


def _nearest_others(nearness: Sequence[Meaning], candidates: list[Candidate]) -> list[Memory]:
    """Returns those of the memories nearest in meaning that are not candidates yet."""
    found = {candidate.memory.path for candidate in candidates}
    nearest = sorted(nearness, key=lambda meaning: (-meaning.deviations, meaning.memory.id))[:_CANDIDATES_BY_MEANING]
    return [meaning.memory for meaning in nearest if meaning.memory.path not in found]


def _hit_for(candidate: Candidate, question: Question, gains: dict[str, float], now: str) -> Hit:
    """Makes a hit with the signals that do not depend on the other hits."""
    hit = Hit(candidate, question)
    memory = candidate.memory
    title = terms(memory.title)
    asked_in_title: set[str] = set()
    for query in hit.content_terms:
        asked_in_title.update(query.accepted.keys() & title)

    bm25 = sum(_best_score(query, candidate, gains) for query in hit.fits)
    matched_worth = sum(query.worth * fit for query, fit in hit.fits.items())
    opening = sum(share for share, term in zip(_OPENING_SHARES, title, strict=False) if term in asked_in_title)
    hit.signals = {
        "rare words": bm25 / question.weight,
        "share of the question": hit.density * matched_worth / (question.total_worth or 1),
        "opening words": opening,
        "date": question.period.nearness(memory.created) if question.period else 0.0,
        "recent": _recency(memory, now),
        "from the user": 1.0 if memory.authority == "user" else 0.0,
    }
    return hit


def _best_score(query: QueryTerm, candidate: Candidate, gains: dict[str, float]) -> float:
    """Of a term and its stand-ins, only the one that scores best counts."""
    return max(gains[term] * candidate.strengths.get(term, 0.0) for term in query.accepted)


def _recency(memory: Memory, now: str) -> float:
    """Returns 1 for a new memory, and a half for one that is 30 days old."""
    changed = memory.updated or memory.created or "1970-01-01T00:00:00Z"
    days_old = (times.seconds(now) - times.seconds(changed)) / times.DAY
    return 30 / (30 + max(0.0, days_old))


def _add_meaning(hits: list[Hit], nearness: Sequence[Meaning]) -> None:
    """The signal is 1 at four standard deviations."""
    by_path = {meaning.memory.path: meaning for meaning in nearness}
    for hit in hits:
        meaning = by_path.get(hit.memory.path)
        if meaning:
            hit.signals["meaning"] = max(0.0, meaning.deviations) / 4
            hit.is_close_in_meaning = meaning.is_close


def _add_wording(hits: list[Hit], question: Question) -> None:
    """Credits each hit for the runs of the question that it has. A run that few of them have counts for more."""
    holders_by_run = []
    for run in _runs(question.phrase):
        holders = [hit for hit in hits if run in hit.text]
        if holders:
            holders_by_run.append(holders)
    values = [rarity(len(holders), max(len(hits), 10)) for holders in holders_by_run]
    total = sum(values)
    for holders, value in zip(holders_by_run, values, strict=True):
        for hit in holders:
            hit.signals["wording"] = hit.signals.get("wording", 0.0) + hit.density * value / total


def _add_wording_of_headline(hits: list[Hit], question: Question) -> None:
    """A long note has many runs somewhere, and those at its top say what it is about."""
    runs = _runs(question.phrase)
    for hit in hits:
        found = [run for run in runs if run in hit.headline]
        hit.signals["wording of the headline"] = len(found) / max(1, len(runs))


def _add_standing(hits: list[Hit], standing: Callable[[Memory], dict[str, float]], limit: int) -> None:
    """Sorts the hits again. Standing takes a look at the checkout, so one that cannot reach the top goes without."""
    scores: list[float] = []
    for hit in hits:
        best_possible = hit.score + WEIGHTS["reported use"]
        if sum(score > best_possible for score in scores) >= limit:
            break
        hit.signals |= standing(hit.memory)
        scores.append(hit.score)
    hits.sort(key=lambda hit: -hit.score)


def _worth_showing(hits: list[Hit], question: Question) -> list[Hit]:
    """Returns the relevant hits that are not far below the best one, best first."""
    relevant = [hit for hit in hits if _is_relevant(hit, question)]
    if not relevant:
        return []
    relevant.sort(key=lambda hit: (-hit.score, hit.memory.title, hit.memory.id))
    weakest = _WEAKEST_SHARE * relevant[0].score
    return [hit for hit in relevant if hit.score >= weakest]


def _is_relevant(hit: Hit, question: Question) -> bool:
    asked = len(question.content_terms)
    if hit.is_close_in_meaning and hit.signals["meaning"] >= _STANDS_OUT:
        return True
    if hit.is_from_the_period or asked == 0:
        return bool(hit.fits) or hit.signals["date"] > 0
    matched = hit.content_terms
    if len(matched) != 1:
        return len(matched) > 1
    # One word in common with a long question is chance, unless the memory is about that word.
    query = matched[0]
    is_stand_in = hit.fits[query] < 1
    if is_stand_in:
        return asked <= 2
    return asked <= 3 or hit.signals["opening words"] > 0 or query.term in terms(" ".join(hit.memory.keywords))


def _has_every_word(hit: Hit, question: Question) -> bool:
    return all(hit.fits.get(query) == 1 for query in question.content_terms)


def _runs(text: str) -> list[str]:
    """Returns each different run of four characters in the text."""
    starts = range(len(text) - _RUN_LENGTH + 1)
    return list(dict.fromkeys(text[start : start + _RUN_LENGTH] for start in starts))
