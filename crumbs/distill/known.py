"""Finds the memories near a candidate, and tells whether it says the same as one, or is about the same thing."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from crumbs.core.view import CURRENT
from crumbs.distill.candidate import LONGEST_QUOTE, Candidate, comparable, quote_in
from crumbs.model.edge import proposed_edge
from crumbs.model.memory import Memory
from crumbs.model.negation import count_negations
from crumbs.model.overlap import Overlap
from crumbs.model.terms import terms
from crumbs.search.corpus import Corpus
from crumbs.store.catalog import Catalog

# Search ignores these, but changing one turns a sentence into its opposite.
_COMPARISON = re.compile(r"[<>!=]=?|\b(?:before|after|more|less)\b")
# With one of these the order of the words matters, as in "pnpm over npm".
_ORDERING_WORD = re.compile(r"\b(?:not|over|instead|than|to)\b")
_FILLER = frozenset(terms("always never ever now going forward use make sure user want prefer project repo avoid"))

_MOST_NEAREST = 30
# A rewording of a retired memory shares at least this many of its words, and this part of all that either has.
_FEWEST_SHARED_WORDS = 2
_LEAST_SHARED_PART = 0.7
# Two texts are on one subject if they share this many words, or this part of the shorter one's.
_SUBJECT_WORDS = 3
_SUBJECT_PART = 0.25
_SUBJECT_LENGTH = 2000  # How many characters of a memory's text tell its subject.


def best_matches(
    text: str, catalogs: Sequence[Catalog], is_wanted: Callable[[Memory], bool], most: int
) -> list[Memory]:
    """Returns the memories that have any of the text's words, best first. A rare word counts for more."""
    words = terms(text)
    corpus = Corpus(catalogs)
    corpus.look_up(words)
    rarities = {word: corpus.rarity(word) for word in words}
    matches = corpus.candidates(rarities, is_wanted, most)

    def score(strengths: dict[str, float]) -> float:
        return sum(rarities[word] * strength for word, strength in strengths.items())

    matches.sort(key=lambda match: score(match.strengths), reverse=True)
    return [match.memory for match in matches]


def nearest(candidate: Candidate, catalogs: Sequence[Catalog]) -> list[Memory]:
    """Returns the memories that are most like the candidate, whatever their status."""
    text = " ".join([candidate.title, candidate.text, *candidate.keywords])
    return best_matches(text, catalogs, _states_something, _MOST_NEAREST)


def _states_something(memory: Memory) -> bool:
    """False for a proposal that only asks to forget or to relate other memories."""
    return not memory.forgets and not proposed_edge(memory)


def says_the_same(candidate: Candidate, memory: Memory, now: str) -> bool:
    if memory.status_at(now) in CURRENT:
        return is_repeat(candidate, memory)
    return brings_back(candidate, memory)


def is_repeat(candidate: Candidate, memory: Memory) -> bool:
    """True if it repeats a current memory. Any new or changed word may add something, so none is allowed."""
    ours = _content_words(candidate.text)
    if ours and ours == _content_words(memory.body) and _agree(candidate.text, memory.body):
        return True
    return comparable(candidate.text) == comparable(memory.body)


def brings_back(candidate: Candidate, retired: Memory) -> bool:
    """True if it repeats a retired memory. Words may have been added, dropped or moved, but not changed."""
    if is_repeat(candidate, retired):
        return True
    ours = set(_content_words(candidate.text))
    theirs = set(_content_words(retired.body))
    overlap = Overlap(ours, theirs)
    has_changed_a_word = overlap.shared < overlap.smaller
    if has_changed_a_word or overlap.shared < _FEWEST_SHARED_WORDS or overlap.of_both < _LEAST_SHARED_PART:
        return False
    may_be_reversed = ours == theirs and _ORDERING_WORD.search(comparable(retired.body))
    return not may_be_reversed and _agree(candidate.text, retired.body)


def has_same_quote(candidate: Candidate, memory: Memory) -> bool:
    """True if both rest on the same sentence, however a model worded them. One quote may have more at its ends."""
    ours = comparable(candidate.quote)[:LONGEST_QUOTE]
    theirs = comparable(quote_in(memory.source))
    shorter, longer = sorted([ours, theirs], key=len)
    is_half_or_more = shorter and shorter in longer and 2 * len(shorter) >= len(longer)
    if not is_half_or_more or not _agree(ours, theirs):
        return False
    cuts_a_word = shorter.isascii() and not set(terms(shorter)) <= set(terms(longer))
    if cuts_a_word:
        return False
    # A longer quote may add something to a current memory, but it does not bring back a retired one.
    if memory.status in CURRENT:
        return set(_content_words(ours)) <= set(_content_words(theirs))
    return True


def has_same_subject(candidate: Candidate, memory: Memory) -> bool:
    """True if they may be about the same thing. It is generous, since it only chooses what a model is asked about."""
    ours = set(_content_words(f"{candidate.title} {candidate.text}"))
    theirs = set(_content_words(f"{memory.title} {memory.body[:_SUBJECT_LENGTH]}"))
    needed = min(_SUBJECT_WORDS, _SUBJECT_PART * min(len(ours), len(theirs)))
    ours.update(terms(" ".join(candidate.keywords)))
    theirs.update(terms(" ".join([*memory.keywords, *memory.tags, memory.subject])))
    return Overlap(ours, theirs).shared >= max(1, needed)


def _content_words(text: str) -> list[str]:
    """Returns the words that carry the meaning, each once and in order."""
    return list(dict.fromkeys(term for term in terms(text) if term not in _FILLER))


def _agree(one: str, other: str) -> bool:
    """True if both have as many negations, and the same comparisons."""
    one = comparable(one)
    other = comparable(other)
    if count_negations(one) != count_negations(other):
        return False
    return _COMPARISON.findall(one) == _COMPARISON.findall(other)
