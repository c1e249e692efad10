"""Whether a candidate says again what a memory says, or is about the same thing."""

from __future__ import annotations

import re

from crumbs.distill.candidate import Candidate, comparable, quote_in
from crumbs.model.memory import Memory
from crumbs.model.terms import terms

_NEGATION = re.compile(r"\b(?:no|not|never|without|cannot|dont|avoid|stop)\b|n't\b|[不没别勿]")
# Words that search ignores, and that turn a sentence round.
_DECISIVE = re.compile(r"[<>!=]=?|\b(?:before|after|more|less)\b")
_FILLER = frozenset(terms("always never ever now going forward use make sure user want prefer project repo avoid"))


def is_repeat(candidate: Candidate, memory: Memory) -> bool:
    """For a memory that is still current. Any new or changed word may be news, so none is allowed."""
    ours, theirs = _gist(candidate.text), _gist(memory.body)
    is_reworded = bool(ours) and ours == theirs and _agree(candidate.text, memory.body)
    return is_reworded or comparable(candidate.text) == comparable(memory.body)


def is_return(candidate: Candidate, retired: Memory) -> bool:
    """For one that was rejected, forgotten or replaced: also with words added, dropped or moved, but none changed."""
    ours, theirs = set(_gist(candidate.text)), set(_gist(retired.body))
    is_within = (ours <= theirs or theirs <= ours) and len(ours & theirs) >= max(2, 0.7 * len(ours | theirs))
    is_swap = ours == theirs and re.search(r"\b(?:not|over|instead|than|to)\b", comparable(retired.body))
    return is_repeat(candidate, retired) or (is_within and not is_swap and _agree(candidate.text, retired.body))


def has_same_quote(candidate: Candidate, memory: Memory) -> bool:
    """However a model words it next time, it rests on the same sentence, give or take the ends.

    More of the sentence may be news beside a current memory, but does not bring back a retired one.
    """
    ours, theirs = comparable(candidate.quote)[:400], comparable(quote_in(memory.source))
    shorter, longer = sorted([ours, theirs], key=len)
    if not (shorter and shorter in longer and 2 * len(shorter) >= len(longer) and _agree(ours, theirs)):
        return False
    is_whole_words = set(terms(shorter)) <= set(terms(longer)) or not shorter.isascii()
    return is_whole_words and (memory.status not in ("active", "pending") or set(_gist(ours)) <= set(_gist(theirs)))


def has_same_subject(candidate: Candidate, memory: Memory) -> bool:
    """Generous, since it only chooses what a model is asked about."""
    ours = set(terms(f"{candidate.title} {candidate.text}")) - _FILLER
    theirs = set(terms(f"{memory.title} {memory.body[:2000]}")) - _FILLER
    labels = " ".join([*memory.keywords, *memory.tags, memory.subject])
    shared = (ours | set(terms(" ".join(candidate.keywords)))) & (theirs | set(terms(labels)))
    return len(shared) >= max(1, min(3, min(len(ours), len(theirs)) / 4))


def _gist(text: str) -> list[str]:
    return list(dict.fromkeys(term for term in terms(text) if term not in _FILLER))


def _agree(one: str, other: str) -> bool:
    one, other = comparable(one), comparable(other)
    is_same_way = len(_NEGATION.findall(one)) == len(_NEGATION.findall(other))
    return is_same_way and _DECISIVE.findall(one) == _DECISIVE.findall(other)
