"""Keeps a store to one memory on each subject, unless one memory refines the other or they are said to coexist."""

from __future__ import annotations

from crumbs.base.text import one_line
from crumbs.model.edge import COEXISTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.model.memory import Memory
    from crumbs.model.shapes import MemoryFields
    from crumbs.store.change import Change


class SameSubject:
    """Sorts the active memories that already have a new memory's subject.

    `named` are those that the new one supersedes, refines or coexists with. They are in neither list.
    """

    def __init__(self, change: Change, fields: MemoryFields, named: Sequence[Memory]) -> None:
        self.rivals: list[Memory] = []  # These prevent the save.
        self.compatible: list[Memory] = []  # These already hold together with a named one.

        new = change.clean_fields({"subject": fields["subject"], "body": fields["body"]})
        existing = _active_on(change, new["subject"])
        is_repeat = any(one_line(memory.body) == one_line(new["body"]) for memory in existing)
        if is_repeat:
            return
        named_ids = {memory.id for memory in named}
        for memory in existing:
            if memory.id in named_ids:
                continue
            if any(_can_both_hold(memory, other) for other in named):
                self.compatible.append(memory)
            else:
                self.rivals.append(memory)


def rivals_of(change: Change, memory: Memory) -> list[Memory]:
    """Returns the active memories that prevent an existing memory from taking its new subject."""
    rivals = []
    for other in _active_on(change, memory.subject):
        is_itself_or_replaced = other.id == memory.id or other.id in memory.supersedes
        if not is_itself_or_replaced and not _can_both_hold(memory, other):
            rivals.append(other)
    return rivals


def _active_on(change: Change, subject: str) -> list[Memory]:
    memories = change.catalog.with_subject(subject)
    return [memory for memory in memories if memory.status_at(change.now) == "active"]


def _can_both_hold(first: Memory, second: Memory) -> bool:
    return _refines_or_coexists(first, second) or _refines_or_coexists(second, first)


def _refines_or_coexists(memory: Memory, other: Memory) -> bool:
    predicates = [record.get("predicate") for record in memory.relations if record.get("to") == other.id]
    return "refines" in predicates or COEXISTS in predicates
