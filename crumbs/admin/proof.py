"""Shows what a conversation was given, and what a command or an edit would meet."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypedDict

from crumbs.base.branches import worktrees
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.git import find_repository
from crumbs.base.text import shorten
from crumbs.core import given
from crumbs.core.action import Action
from crumbs.core.enforcing import rules_met
from crumbs.core.stores import project_root
from crumbs.core.switch import why_off
from crumbs.core.view import View
from crumbs.model.shapes import MemoryData
from crumbs.store.triggers import publish_triggers

if TYPE_CHECKING:
    from crumbs.core.given import Entry


class GivenMemory(TypedDict):
    id: str
    title: str | None  # It is null if the memory is gone, or is not seen from here.
    status: str | None  # Its status today.


class GivenEntry(TypedDict):
    time: str
    what: str
    why: str
    about: str | None
    subagent: str | None
    bytes: int
    memories: list[GivenMemory]


class SessionResult(TypedDict):
    session: str
    agent: str
    bytes: int
    entries: list[GivenEntry]


class SessionSummary(TypedDict):
    session: str
    agent: str
    time: str  # When it was last given something, or stopped.
    bytes: int
    memories: int  # How many different ones it met.
    stopped: int  # How many of its calls were held, put to the user or refused.


class CallResult(TypedDict):
    outcome: str  # The strictest `enforce` that it meets, "none", or "off" if crumbs is.
    enforced: list[MemoryData]
    triggered: list[MemoryData]  # The other memories that it brings up.


def what_was_given(ctx: Context, session: str) -> SessionResult:
    """`session` is the host's id of a conversation, the start of that, or `last` for the latest in this checkout."""
    entries = _record_of(ctx, session)
    with View(ctx) as view:
        shown = [_entry_data(view, entry) for entry in entries]
    cost = sum(entry["bytes"] for entry in entries)
    return {"session": entries[0]["session"], "agent": entries[0]["agent"], "bytes": cost, "entries": shown}


def recent_sessions(ctx: Context) -> list[SessionSummary]:
    """Sums up each conversation that is on record in any worktree of this project, the latest first."""
    checkouts = {project_root(ctx)}
    if repository := find_repository(ctx.cwd):
        checkouts.update(top.replace(os.sep, "/") for top in worktrees(repository))
    summaries: list[SessionSummary] = []
    for entries in given.records(ctx):
        if entries[0]["session"] and any(entry["checkout"] in checkouts for entry in entries):
            summaries.append(_summary(entries))
    return summaries


def _summary(entries: list[Entry]) -> SessionSummary:
    return {
        "session": entries[0]["session"],
        "agent": entries[0]["agent"],
        "time": entries[-1]["time"],
        "bytes": sum(entry["bytes"] for entry in entries),
        "memories": len({id for entry in entries for id in entry["ids"]}),
        "stopped": sum(entry["what"] in given.STOPPED for entry in entries),
    }


def _record_of(ctx: Context, session: str) -> list[Entry]:
    records = given.records(ctx)
    if session == "last":
        checkout = project_root(ctx)
        for entries in records:
            if any(entry["checkout"] == checkout for entry in entries):
                return entries
        raise NotFound("No conversation in this checkout has been given anything in the last 14 days.")
    matching = [entries for entries in records if entries[0]["session"] == session]
    matching = matching or [entries for entries in records if entries[0]["session"].startswith(session)]
    if not matching:
        raise NotFound(f"There is no record of a conversation {shorten(session, 60)!r}; they are kept for 14 days.")
    if len({entries[0]["session"] for entries in matching}) > 1:
        raise CrumbsError(f"{len(matching)} conversations have an id that starts with {session!r}; give more of it.")
    return matching[0]


def _entry_data(view: View, entry: Entry) -> GivenEntry:
    return {
        "time": entry["time"],
        "what": entry["what"],
        "why": (given.GIVEN | given.STOPPED)[entry["what"]],
        "about": entry["about"] or None,
        "subagent": entry["subagent"] or None,
        "bytes": entry["bytes"],
        "memories": [_memory_data(view, id) for id in entry["ids"]],
    }


def _memory_data(view: View, id: str) -> GivenMemory:
    memory = view.with_id(id)
    if not memory:
        return {"id": id, "title": None, "status": None}
    return {"id": id, "title": memory.title, "status": memory.status_at(view.now)}


def what_a_call_meets(ctx: Context, command: str, path: str) -> CallResult:
    """Says what running the command, or editing the file, would meet. Nothing is run or recorded."""
    if why_off(ctx):
        return {"outcome": "off", "enforced": [], "triggered": []}
    paths = [path] if path else []
    with View(ctx) as view:
        action = Action(ctx, paths, command)
        fired = []
        for catalog in view.catalogs:
            if catalog.store.scope != "peer":
                ids = [trigger.id for trigger in publish_triggers(ctx, catalog) if action.fires(trigger)]
                fired += [memory for id in ids for memory in catalog.with_id(id) if view.is_current(memory)]
        met = rules_met(ctx, paths, command)
        enforced = [memory for _, rule in met if (memory := view.with_id(rule.id))]
        enforced_ids = {memory.id for memory in enforced}
        return {
            "outcome": met[0][1].enforce if met else "none",
            "enforced": [view.data(memory) for memory in enforced],
            "triggered": [view.data(memory) for memory in fired if memory.id not in enforced_ids],
        }
