"""Where session records are, their parts, and what has become of each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crumbs.core.view import View
from crumbs.model.memory import Memory
from crumbs.records.wording import role_of


def parts_of(session: Memory, with_id: Callable[[str], list[Memory]]) -> list[tuple[str, Memory]]:
    """Each with its role, in the record's order."""
    linked = (
        (role_of(relation.get("predicate", ""), part), part)
        for relation in session.relations
        for part in with_id(relation.get("to", ""))[:1]
    )
    return [(role, part) for role, part in linked if role]


def state_of(view: View, memory: Memory) -> str | None:
    """`open`, `solved`, `done` or `lapsed` for what can be closed; otherwise any status but active."""
    status = memory.status_at(view.now)
    if memory.type in ("problem", "goal") and status in ("active", "archived"):
        if view.overlay.solvers(memory):
            return "solved" if memory.type == "problem" else "done"
        return "open" if status == "active" else "lapsed" if memory.is_expired(view.now) else status
    return None if status == "active" else status


def parts_data(view: View, session: Memory) -> list[dict[str, Any]]:
    found = parts_of(session, lambda id: [memory for catalog in view.catalogs for memory in catalog.with_id(id)])
    return [{"role": role, "state": state_of(view, part), "memory": view.data(part)} for role, part in found]
