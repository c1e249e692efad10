"""Finds the memories that another probably reverses. It errs towards silence, and what it finds is only reported."""

from __future__ import annotations

from crumbs.model.edge import COEXISTS, statement
from crumbs.model.terms import terms
from crumbs.search.corpus import Corpus
from crumbs.search.stance import Stance, first_sentence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog

_CHOICES = ("rule", "decision", "preference")
# What is saved with no type is a fact. Two facts can have one frame and both be true, so they need a plainer sign.
_TYPES = (*_CHOICES, "fact")
_CANDIDATES = 20
_MOST_REVERSED = 3
_MOST_COMPARED = 10  # For each key, a memory is compared with this many of the latest before it.
_MOST_IN_A_FRAME = 3  # More memories than this with one frame are a list, and no change of mind.


class _Reading:
    """A memory with the stance of its first sentence."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.stance = Stance(first_sentence(memory.body))


def reversed_by(memory: Memory, catalog: Catalog, now: str) -> list[Memory]:
    """Returns the active memories of its store that a new memory probably reverses."""
    if memory.type not in _TYPES:
        return []
    new = _Reading(memory)
    if not (new.stance.chosen or new.stance.rejected):
        return []
    its_terms = terms(first_sentence(memory.body))
    corpus = Corpus([catalog])
    corpus.look_up(its_terms)
    gains = {term: corpus.rarity(term) for term in its_terms}

    def is_other(other: Memory) -> bool:
        return other.status_at(now) == "active" and other.type in _TYPES and other.id != memory.id

    others = [_Reading(candidate.memory) for candidate in corpus.candidates(gains, is_other, _CANDIDATES)]
    in_frame = 1 + sum(other.stance.topic == new.stance.topic for other in others)
    found = [other.memory for other in others if _are_at_odds(other, new, in_frame)]
    return found[:_MOST_REVERSED]


def reversals_among(oldest_first: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
    """Yields each older memory with a newer one that probably reverses it. Only those that share a key are compared."""
    readings = [_Reading(memory) for memory in oldest_first if memory.type in _TYPES]
    in_frame: dict[tuple[str, ...], int] = {}
    for reading in readings:
        in_frame[reading.stance.topic] = in_frame.get(reading.stance.topic, 0) + 1
    earlier: dict[object, list[_Reading]] = {}
    for new in readings:
        has, seeks = _keys(new.stance)
        candidates: list[_Reading] = []
        for key in seeks:
            candidates += earlier.get(key, [])[-_MOST_COMPARED:]
        found = [old for old in dict.fromkeys(candidates) if _are_at_odds(old, new, in_frame[new.stance.topic])]
        for old in found[-_MOST_REVERSED:]:
            yield old.memory, new.memory
        for key in has:
            earlier.setdefault(key, []).append(new)


def _keys(stance: Stance) -> tuple[list[object], list[object]]:
    """Returns the keys under which a stance is filed, and those under which its opposites are."""
    has: list[object] = [("chooses all", stance.chosen)] if stance.chosen else []
    seeks: list[object] = [("rejects all", stance.chosen)] if stance.chosen else []
    has += [("chooses", term) for term in stance.chosen]
    seeks += [("rejects", term) for term in stance.chosen]
    if stance.rejected:
        has += [("rejects all", stance.rejected), ("rejects", stance.rejected[-1])]
        seeks += [("chooses all", stance.rejected), ("chooses", stance.rejected[-1])]
    if stance.topic:
        has.append(("is about", stance.topic))
        seeks.append(("is about", stance.topic))
    return has, seeks


def _are_at_odds(old: _Reading, new: _Reading, in_frame: int) -> bool:
    """`in_frame` is how many memories have the new one's topic."""
    one = old.stance
    other = new.stance
    has_sign = _rejects(one, other) or _rejects(other, one)
    if not has_sign and _has_other_value(one, other):
        are_choices = old.memory.type in _CHOICES and new.memory.type in _CHOICES
        is_same_frame = are_choices and in_frame <= _MOST_IN_A_FRAME and _is_same_frame(one, other)
        has_sign = is_same_frame or _tells_of_new_value(one, other) or _tells_of_new_value(other, one)
    return has_sign and not _may_stand_together(old.memory, new.memory)


def _rejects(one: Stance, other: Stance) -> bool:
    """True if the one rejects what the other chooses."""
    if not one.rejected or not other.chosen:
        return False
    if one.rejected == other.chosen:
        is_aside = one.chosen and len(one.rejected) == 1 and not (one.is_a_choice or other.is_a_choice)
        return not is_aside  # As in "It was deferred, not fixed".
    if not set(one.rejected) <= set(other.chosen):
        return False
    # The other says more than what is rejected. That rest must be the topic of both, or the one must name no topic.
    rest = set(other.chosen) - set(one.rejected)
    is_its_value = other.value == one.rejected
    if not one.chosen:
        return one.tells_of_change and is_its_value
    if set(one.chosen) <= set(other.chosen):
        return False
    if rest and rest <= set(one.chosen):
        return True
    return is_its_value and one.chosen == one.value


def _has_other_value(one: Stance, other: Stance) -> bool:
    is_same_topic = bool(one.topic) and one.topic == other.topic
    return is_same_topic and set(one.value).isdisjoint(other.value)


def _is_same_frame(one: Stance, other: Stance) -> bool:
    """After "in" or "is", two ordinary words are seldom rivals: a branch is both "main" and "protected"."""
    if one.link != other.link:
        return False
    if one.link in ("use", "with"):
        return (one.kind == "number") == (other.kind == "number")
    return one.kind == other.kind != "word"


def _tells_of_new_value(one: Stance, other: Stance) -> bool:
    if not one.tells_of_change or (one.rejected and set(one.rejected).isdisjoint(other.value)):
        return False
    if one.kind == other.kind != "word" or one.link == other.link:
        return True
    return other.link in ("use", "with", "on") and "number" not in (one.kind, other.kind)


def _may_stand_together(old: Memory, new: Memory) -> bool:
    """True if someone has said so, or if each holds in another place."""
    for one, other in ((old, new), (new, old)):
        said = {statement(relation) for relation in one.relations}
        if (COEXISTS, other.id) in said or ("refines", other.id) in said or other.id in one.supersedes:
            return True
    has_other_paths = bool(old.paths and new.paths) and set(old.paths).isdisjoint(new.paths)
    return has_other_paths or old.applies_to != new.applies_to or old.role != new.role
