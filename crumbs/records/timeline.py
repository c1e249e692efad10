"""Lists the project's work by date."""

from __future__ import annotations

from typing import NamedTuple

from crumbs.base.context import Context
from crumbs.base.errors import UsageError, check_positive
from crumbs.core.stores import project_only
from crumbs.core.view import View
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.records.parts import parts_data, parts_of, state_of
from crumbs.records.results import Timeline, TimelineEntry
from crumbs.records.session import MOST_AHEAD
from crumbs.tasks.reading import list_tasks
from crumbs.tasks.results import TaskData

KINDS = ("session", "decision", "lesson", "problem", "goal", "task")
_LOGGED_EVENTS = ("done", "cancelled", "reopened")
_END_OF_TIME = "~"  # It sorts after every instant.


class _Dated(NamedTuple):
    """A memory is made into an entry only if it is within the limit, since that can take a look at the code."""

    time: str
    id: str
    item: Memory | TimelineEntry


def timeline(
    ctx: Context, *, since: str | None = None, until: str | None = None, type: str | None = None, limit: int = 50
) -> Timeline:
    """Returns the newest entries first. A part stands under its session, unless `type` asks for such parts alone."""
    if type not in (None, *KINDS):
        raise UsageError(f"The timeline has no type {type!r}; use one of {', '.join(KINDS)}.")
    check_positive("limit", limit)
    first = times.parse_since(since, ctx.clock()) if since else ""
    last = _parse_until(until, ctx.clock()) if until else _END_OF_TIME
    if first > last:
        raise UsageError("The timeline would end before it starts; swap the two times.")
    project_only(ctx)
    with View(ctx) as view:
        found = [_Dated(memory.created, memory.id, memory) for memory in _memories(view, type)]
        if type in (None, "task"):
            for task in list_tasks(ctx, all=True, timeline=True)["tasks"]:
                found += [_Dated(entry["time"] or "", entry["id"], entry) for entry in _task_entries(task)]
        found = [dated for dated in found if first <= dated.time <= last]
        # Sorting and then reversing puts the later of a task's two events in one second first.
        found.sort(key=lambda dated: (dated.time, dated.id))
        found.reverse()
        entries = []
        for dated in found[:limit]:
            entries.append(_memory_entry(view, dated.item) if isinstance(dated.item, Memory) else dated.item)
    return {"entries": entries, "total": len(found)}


def _parse_until(until: str, now: float) -> str:
    """A day is included whole."""
    is_day = until.strip().lower() in ("today", "yesterday", "tomorrow") or times.parse_instant(until)
    return times.parse_expiry(until, now) if is_day else times.parse_since(until, now)


def _memories(view: View, type: str | None) -> list[Memory]:
    """What was done or replaced is history too. What was forgotten, or only proposed, is not."""
    kept = []
    for catalog in view.catalogs:
        if catalog.store.scope not in ("project", "team"):
            continue
        for memory in catalog.everything():
            if memory.type in KINDS and memory.status not in ("deleted", "pending") and view.overlay.admits(memory):
                kept.append(memory)
    if type:
        return [memory for memory in kept if memory.type == type]
    under_a_session = _ids_of_parts(kept)
    return [memory for memory in kept if memory.id not in under_a_session]


def _ids_of_parts(memories: list[Memory]) -> set[str]:
    """Returns the memories that one of these sessions saved. An older one that it only named keeps its own date."""
    by_id = {memory.id: [memory] for memory in memories}
    ids = set()
    for session in memories:
        if session.type != "session":
            continue
        for role, part in parts_of(session, lambda id: by_id.get(id, [])):
            if role not in ("solved", "done") and not _is_older(part, session):
                ids.add(part.id)
    return ids


def _is_older(part: Memory, session: Memory) -> bool:
    if not part.created or not session.created:
        return False
    return times.seconds(part.created) + MOST_AHEAD < times.seconds(session.created)


def _memory_entry(view: View, memory: Memory) -> TimelineEntry:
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


def _task_entries(task: TaskData) -> list[TimelineEntry]:
    """The events come from the task's own log, so a task that was reopened shows every close."""
    logged = [entry for entry in task.pop("timeline") if entry["kind"] in _LOGGED_EVENTS]
    events = [(task["started"], "started")]
    events += [(entry["time"], entry["kind"]) for entry in logged]
    is_close_logged = any(entry["kind"] == task["state"] for entry in logged)
    if task["state"] in _LOGGED_EVENTS and not is_close_logged:  # It was closed by hand.
        events.append((task["closed"], task["state"]))
    entries = [_task_entry(task, task["created"], "created")]
    return entries + [_task_entry(task, time, event) for time, event in events if time]


def _task_entry(task: TaskData, time: str | None, event: str) -> TimelineEntry:
    return {
        "time": time,
        "type": "task",
        "event": event,
        "id": task["id"],
        "title": task["title"],
        "state": task["state"],
        "memory": None,
        "task": task,
        "parts": [],
    }
