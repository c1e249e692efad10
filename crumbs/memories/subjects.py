"""One store says one thing on a subject, unless the memories say how they stand to each other."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model.edge import COEXISTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.model.memory import Memory
    from crumbs.store.change import Change


def on_subject(change: Change, fields: dict[str, Any], named: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
    """The active memories on the subject that were not `named`: rivals, and those at peace with a named one."""
    fields = change.cleaned({key: fields[key] for key in ("subject", "body")})
    found = [m for m in change.catalog.with_subject(fields["subject"]) if m.status_at(change.now) == "active"]
    if any(one_line(memory.body) == one_line(fields["body"]) for memory in found):
        return [], []
    others = [memory for memory in found if memory.id not in {one.id for one in named}]
    companions = [memory for memory in others if any(_are_at_peace(memory, one) for one in named)]
    return [memory for memory in others if memory not in companions], companions


def rivals_of(change: Change, memory: Memory) -> list[Memory]:
    """For a memory that is about to take a subject."""
    found = (m for m in change.catalog.with_subject(memory.subject) if m.status_at(change.now) == "active")
    return [m for m in found if m.id not in (memory.id, *memory.supersedes) and not _are_at_peace(memory, m)]


def _are_at_peace(first: Memory, second: Memory) -> bool:
    return any(
        relation.get("to") == other.id and relation.get("predicate") in ("refines", COEXISTS)
        for one, other in ((first, second), (second, first))
        for relation in one.relations
    )
