"""Links a session record to its parts, and tells what has become of each."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.core.view import View
    from crumbs.model.memory import Memory
    from crumbs.model.types import MemoryType
    from crumbs.records.results import PartData, RoleName, State

NEXT_STEP_TAG = "next-step"


class Role:
    """What a part is to its session. The `predicate` leads from the session to a memory of this `type`."""

    def __init__(self, predicate: str, type: MemoryType, label: str) -> None:
        self.predicate = predicate
        self.type = type
        self.label = label


ROLES: dict[RoleName, Role] = {
    "decision": Role("supports", "decision", "Decided"),
    "lesson": Role("supports", "lesson", "Learned"),
    "solved": Role("solves", "problem", "Solved"),
    "done": Role("solves", "goal", "Done"),
    "problem": Role("precedes", "problem", "Problem"),
    "next": Role("precedes", "goal", "Next"),
}


def is_open(memory: Memory, solvers: Sequence[Memory], now: str) -> bool:
    """True for a problem or a goal that still needs work."""
    return memory.type in ("problem", "goal") and memory.status_at(now) == "active" and not solvers


def parts_of(session: Memory, with_id: Callable[[str], list[Memory]]) -> list[tuple[RoleName, Memory]]:
    """Returns each part with its role, in the record's order."""
    parts = []
    for relation in session.relations:
        targets = with_id(relation.get("to", ""))
        if not targets:
            continue
        for name, role in ROLES.items():
            if role.predicate == relation.get("predicate") and role.type == targets[0].type:
                parts.append((name, targets[0]))
    return parts


def state_of(view: View, memory: Memory) -> State | None:
    """Returns how a problem or a goal stands. For any other memory it returns the status, or None if that is active."""
    status = memory.status_at(view.now)
    can_be_closed = memory.type in ("problem", "goal") and status in ("active", "archived")
    if can_be_closed and view.overlay.solvers(memory):
        return "solved" if memory.type == "problem" else "done"
    if status == "active":
        return "open" if can_be_closed else None
    if can_be_closed and memory.is_expired(view.now):
        return "lapsed"
    return status


def parts_data(view: View, session: Memory) -> list[PartData]:
    def with_id(id: str) -> list[Memory]:
        found = []
        for catalog in view.catalogs:
            found += catalog.with_id(id)
        return found

    parts = parts_of(session, with_id)
    return [{"role": role, "state": state_of(view, part), "memory": view.data(part)} for role, part in parts]
