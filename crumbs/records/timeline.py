"""The project's work by date."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError, check_positive
from crumbs.core.stores import project_only
from crumbs.core.view import View
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.records.parts import parts_data, parts_of, state_of
from crumbs.tasks.reading import list_tasks

KINDS = ("session", "decision", "lesson", "problem", "goal", "task")
_TASK_EVENTS = ("done", "cancelled", "reopened")


def timeline(
    ctx: Context, *, since: str | None = None, until: str | None = None, type: str | None = None, limit: int = 50
) -> dict[str, Any]:
    """Newest first. An entry is a memory or one event of a task, and `total` counts those beyond the limit too.

    A part stands under its session, unless `type` asks for such parts alone.
    """
    if type not in (None, *KINDS):
        raise UsageError(f"The timeline has no type {type!r}; use one of {', '.join(KINDS)}.")
    check_positive("limit", limit)
    first = times.parse_since(since, ctx.clock()) if since else ""
    last = _end(until, ctx.clock()) if until else "~"
    if first > last:
        raise UsageError("The timeline would end before it starts; swap the two times.")
    project_only(ctx)
    with View(ctx) as view:
        found: list[tuple[str, str, Memory | dict[str, Any]]] = [(m.created, m.id, m) for m in _memories(view, type)]
        found += (
            [(event["time"] or "", event["id"], event) for event in _task_events(ctx)] if type in (None, "task") else []
        )
        found = sorted((one for one in found if first <= one[0] <= last), key=lambda one: one[:2])[::-1]
        entries = [_entry(view, one) if isinstance(one, Memory) else one for *_, one in found[:limit]]
    return {"entries": entries, "total": len(found)}


def _end(until: str, now: float) -> str:
    """A day is included whole."""
    is_day = until.strip().lower() in ("today", "yesterday", "tomorrow") or times.parse_instant(until)
    return times.parse_expiry(until, now) if is_day else times.parse_since(until, now)


def _memories(view: View, type: str | None) -> list[Memory]:
    """What was done or replaced is history too; what was forgotten or only proposed is not."""
    ours = [m for catalog in view.catalogs if catalog.store.scope in ("project", "team") for m in catalog.everything()]
    kept = [m for m in ours if m.type in KINDS and m.status not in ("deleted", "pending") and view.overlay.admits(m)]
    if type:
        return [memory for memory in kept if memory.type == type]
    by_id = {memory.id: [memory] for memory in kept}
    under = {
        part.id
        for session in kept
        if session.type == "session"
        for role, part in parts_of(session, lambda id: by_id.get(id, []))
        if role not in ("solved", "done") and _came_with(part, session)
    }
    return [memory for memory in kept if memory.id not in under]


def _came_with(part: Memory, session: Memory) -> bool:
    """An older memory that a session only named again keeps its own date. A record's time can be a little ahead."""
    return not (part.created and session.created) or times.seconds(part.created) + 60 >= times.seconds(session.created)


def _entry(view: View, memory: Memory) -> dict[str, Any]:
    parts = parts_data(view, memory) if memory.type == "session" else []
    return {
        "time": memory.created or None,
        "type": memory.type,
        "event": "created",
        "id": memory.id,
        "title": memory.title,
        "state": state_of(view, memory),
        "memory": view.data(memory),
        "task": None,
        "parts": [part for part in parts if part["memory"]["status"] != "deleted"],
    }


def _task_events(ctx: Context) -> Iterator[dict[str, Any]]:
    """From each task's own log, so a task that was reopened shows every close."""
    for task in list_tasks(ctx, all=True, timeline=True)["tasks"]:
        logged = [(entry["time"], entry["kind"]) for entry in task.pop("timeline") if entry["kind"] in _TASK_EVENTS]
        events = [(task["created"], "created"), (task["started"], "started"), *logged]
        if task["state"] in _TASK_EVENTS and task["state"] not in (event for _, event in logged):
            events.append((task["closed"], task["state"]))  # Closed by hand.
        for time, event in events:
            if time or event == "created":
                about = {key: task[key] for key in ("id", "title", "state")}
                yield {"time": time, "type": "task", "event": event, **about, "memory": None, "task": task, "parts": []}
