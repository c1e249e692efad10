"""A question as the things it asks for, each with its worth and the terms that would satisfy it."""

from __future__ import annotations

from crumbs.model.terms import STOP_WORDS, plain, terms, words
from crumbs.search.dates import period_in
from crumbs.search.vocabulary import WORTH, misspelt_as, synonyms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.search.corpus import Corpus

_LONGEST = 2000
_MOST_WANTS = 32
_MOST_GUESSES = 4
_SYNONYM, _MISSPELT, _JOINED = 0.6, 0.7, 0.8


class QueryTerm:
    """One term of a question. `accepted` has it and its stand-ins, each with how well it serves."""

    def __init__(self, word: str, term: str, worth: float) -> None:
        self.word, self.term, self.worth = word, term, worth
        self.accepted = {term: 1.0}
        self.rarity = 0.0

    @property
    def is_content(self) -> bool:
        return self.worth > 0.3


class Question:
    """`unmatched` are its words that occur nowhere, and `corrections` those taken for a slip, with the term."""

    def __init__(self, text: str, corpus: Corpus, now: str, *, forgive_slips: bool = True) -> None:
        if len(text) > _LONGEST:  # What is asked stands before or after what was pasted.
            text = f"{text[: _LONGEST // 2]} {text[-_LONGEST // 2 :]}"
        self.period = period_in(text, now)
        dated = dict.fromkeys(self.period.words if self.period else (), 0.3)
        asked, wants = words(text), dict[str, QueryTerm]()
        for word, found in asked:
            for term in found:
                want = wants.setdefault(term, QueryTerm(word, term, 0.0))
                want.worth = max(want.worth, dated.get(word.lower()) or WORTH.get(word.lower(), 1.0))
        corpus.look_up(wants)
        self.size = sum(want.worth for want in wants.values())
        # Of a long text, the words that can find something, rarest first.
        telling = sorted(wants.values(), key=lambda w: (not w.is_content, corpus.frequency(w.term) or 10**9))
        self.wants = [want for want in wants.values() if len(wants) <= _MOST_WANTS or want in telling[:_MOST_WANTS]]
        self.corrections: dict[str, str] = {}
        self._add_stand_ins(corpus, forgive_slips, _joined(text))
        self.weight = sum(want.worth * want.rarity for want in self.wants) or 1.0
        unknown = (word for word, found in asked if not any(map(corpus.frequency, found)))
        self.unmatched = [word for word in dict.fromkeys(unknown) if word.lower() not in WORTH | dated]
        self.phrase = " ".join(word for word in plain(text[:400]).split(" ") if WORTH.get(word, 1) > 0.2)

    def _add_stand_ins(self, corpus: Corpus, forgive_slips: bool, joined: dict[str, list[str]]) -> None:
        own = {want.term for want in self.wants}
        others = {want: dict.fromkeys(synonyms(want.term), _SYNONYM) for want in self.wants}
        unknown = [want for want in self.wants if want.is_content and not corpus.frequency(want.term)]
        for want in unknown[: _MOST_GUESSES if forgive_slips else 0]:
            others[want] = others[want] or dict.fromkeys(_guesses(want), _MISSPELT)
        for want in self.wants:
            others[want] |= dict.fromkeys(joined.get(want.word.lower(), ()), _JOINED)
        corpus.look_up(term for terms in others.values() for term in terms)
        for want, candidates in others.items():
            found = {term: fit for term, fit in candidates.items() if corpus.frequency(term) and term not in own}
            if _MISSPELT in found.values():
                guesses = sorted(term for term, fit in found.items() if fit == _MISSPELT)
                self.corrections[want.word] = meant = max(guesses, key=corpus.frequency)
                found = {meant: _MISSPELT}
            want.accepted |= found
            want.rarity = corpus.rarity(want.term)


def _joined(text: str) -> dict[str, list[str]]:
    """For each word, the terms that it makes with a neighbour: "roll back" is also "rollback"."""
    found: dict[str, list[str]] = {}
    spaced = plain(text[:200]).split()
    for n in range(1, len(spaced)):
        first, second = spaced[n - 1 : n + 1]
        if len(first) > 2 and len(second) > 1 and first not in STOP_WORDS:
            for word in (first, second):
                found.setdefault(word, []).extend(terms(first + second)[-1:])
    return found


def _guesses(want: QueryTerm) -> list[str]:
    """A slip in a word's ending keeps it from being stemmed, so swaps in the whole word are tried too."""
    word = want.word.lower()
    if not word.isalpha() or not 6 <= len(word) <= 24:
        return misspelt_as(want.term)
    swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 6, len(word) - 1) if n)
    cuts = (want.term[:-n] for n in (2, 3) if len(want.term) - n >= 6)
    return [*misspelt_as(want.term), *terms(" ".join(swaps)), *cuts]
