"""Which memories are in conflict, as far as their own fields say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from crumbs.base.text import one_line
from crumbs.model.edge import COEXISTS, statement
from crumbs.model.memory import Memory, newest_first
from crumbs.model.names import derived_id
from crumbs.store.rows import name_key

CONTRADICTS, REFINES = "contradicts", "refines"
_MOST_RIVALS = 3  # For each memory, so that a crowded subject does not list every pair.
_NOTES = re.compile(r'^distilled from [^"]*?\(((?:replaces|conflicts with|may conflict with) [^"]*)\), where the ')
_NAMED = re.compile(r"(?:^|; )(?:conflicts|may conflict) with ([^\s:;]+)")


@dataclass(frozen=True)
class Conflict:
    """`new` is the one that challenges the others: the proposal, the one that contests, else the latest."""

    kind: str
    old: tuple[Memory, ...]
    new: Memory
    reason: str

    @property
    def memories(self) -> tuple[Memory, ...]:
        return (*self.old, self.new)

    @property
    def id(self) -> str:
        """It changes with the texts, so that an answer never applies to words that the user has not seen."""
        return derived_id(repr(sorted((memory.id, memory.body) for memory in self.memories)))[:6]


def related(memory: Memory, *predicates: str) -> list[str]:
    return [target for predicate, target in map(statement, memory.relations) if predicate in predicates]


def distillers_doubt(proposal: Memory) -> tuple[str, list[str]]:
    """What distillation noted in a proposal's source, and the ids that it says are in conflict."""
    match = _NOTES.match(proposal.source)
    return (match[1], _NAMED.findall(match[1])) if match else ("", [])


def on_one_subject(active: Iterable[Memory]) -> Iterator[Conflict]:
    """Pairs of one store that nobody has said may stand together."""
    subjects: dict[bytes, list[Memory]] = {}
    for memory in (memory for memory in active if memory.subject):
        subjects.setdefault(name_key(memory.subject), []).append(memory)
    for group in (newest_first(group) for group in subjects.values() if len(group) > 1):
        accepted = _accepted(group)
        for place, old in enumerate(group):
            rivals = (
                new
                for new in islice(group, place)
                if old.id not in accepted[new.id] and new.id not in accepted[old.id]
                if one_line(new.body) != one_line(old.body)
            )
            for new in islice(rivals, _MOST_RIVALS):
                yield Conflict("subject", (old,), new, f'Both are about "{new.subject}".')


def _accepted(group: Sequence[Memory]) -> dict[str, set[str]]:
    """For each memory, those that it coexists with or refines, also through others."""
    refined = {memory.id: related(memory, REFINES) for memory in group}
    accepted = {}
    for memory in group:
        found, waiting = set(), list(refined[memory.id])
        while waiting:
            if (id := waiting.pop()) not in found:
                found.add(id)
                waiting += refined.get(id, ())
        accepted[memory.id] = found | set(related(memory, COEXISTS))
    return accepted
