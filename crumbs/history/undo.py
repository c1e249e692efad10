"""Reverting a change, as a change of its own."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.core.stores import stores_in_view
from crumbs.history.entries import MOST_ITEMS, LoggedChange, entries
from crumbs.history.holdings import every_store
from crumbs.history.log import change_named, memory_id
from crumbs.memories.authority import is_overseen
from crumbs.store.change import Change, as_one_change
from crumbs.store.layout import IDENTITY_FILE, Store
from crumbs.store.past import Record
from crumbs.tasks import task
from crumbs.tasks.transactions import follow_undo
from crumbs.tasks.undoing import reversed_notes

_BY_RUNNERS = ("task claim", "task evidence", "task release", "task give-up")


def undo(ctx: Context, ref: str = "", *, dry_run: bool = False) -> dict[str, Any]:
    """`ref` is a change, or a memory whose last change is meant. Without it, each call goes one further back."""
    stores = stores_in_view(ctx, peers="none")
    entry = change_named(stores, ref) or _last(ctx, stores, memory_id(ctx, stores, ref) if ref else "")
    entry = change_named(every_store(ctx), entry.id) or entry  # It may have written to stores out of view.
    if reason := entry.obstacle() or _why_not_allowed(ctx, entry):
        raise _refusal(entry, reason)
    if dry_run:
        for part in entry.parts:
            _check(entry, part)
        return {"outcome": "planned", "undone": entry.data(most=MOST_ITEMS), "change": None}
    ctx = as_one_change(ctx)
    with ExitStack() as stack:  # Every store is checked before any is written.
        for part in entry.parts:
            change = stack.enter_context(Change(ctx, part.store, "undo"))
            _check(entry, part)
            _revert(entry, part, change)
    for part in entry.parts:
        if notes := reversed_notes(part.about):
            follow_undo(ctx, part.store, notes)
    if not (made := change_named([part.store for part in entry.parts], ctx.change_id)):
        raise _refusal(entry, "it left nothing to revert; name another from `crumbs log`")
    entry.undone_by = made.id
    return {"outcome": "undone", "undone": entry.data(most=MOST_ITEMS), "change": made.data(most=MOST_ITEMS)}


def _last(ctx: Context, stores: Sequence[Store], memory: str) -> LoggedChange:
    """Nobody means what a sync brought, a person not what a runner did, and an agent over MCP only its own."""
    for entry in entries(stores, memory=memory):
        is_passed = entry.is_housekeeping or entry.undone_by or "undoes" in entry.about
        is_anothers = not is_overseen(ctx) and ctx.session and entry.about["session"] not in ("", ctx.session)
        is_runners = ctx.user_present and entry.action in _BY_RUNNERS and not entry.about.get("user_present")
        if not (is_passed or (not memory and (entry.action == "sync" or is_runners or is_anothers))):
            return entry
    raise NotFound("There is no change to undo here; `crumbs log` shows what has been done.")


def _why_not_allowed(ctx: Context, entry: LoggedChange) -> str:
    if is_overseen(ctx):
        return ""
    remedy = f"ask the user to run `crumbs undo {entry.id}`"
    if entry.about["door"] != "mcp" or entry.about.get("user_present"):
        return f"it was not made by an agent through MCP; {remedy}"
    for item in entry.items():
        for memory in filter(None, item.versions()):
            if memory.authority == "user" or (item.store.scope == "global" and memory.status == "active"):
                return f"{memory.id} has the user's authority; {remedy}"
    return ""


def _check(entry: LoggedChange, part: Record) -> None:
    for file, (_, after) in part.edits.items():
        if files.read(part.store.path(file)) == after:
            continue
        id = next((id for id, its_files in part.about["memories"].items() if file in its_files), "")
        for later in entries([part.store], memory=id):
            if later.id == entry.id:
                break
            is_standing = not (later.undone_by or "undoes" in later.about or later.obstacle())
            if is_standing and any(file in its.edits for its in later.parts):
                raise _refusal(entry, f"{later.action} has changed {file} since; run `crumbs undo {later.id}` first")
        remedy = f"`crumbs log {entry.id}` shows what to change back by hand"
        if file.startswith(f"{task.FOLDER}/"):
            remedy = "hooks may have added evidence, so use `crumbs task edit`, `pause`, `reopen` or `cancel`"
        raise _refusal(entry, f"{part.store.path(file)} has changed since; {remedy}")


def _revert(entry: LoggedChange, part: Record, change: Change) -> None:
    change.notes |= {"undoes": entry.id} | reversed_notes(part.about)
    for id, its_files in part.about["memories"].items():
        was_removed = its_files and all(file in part.edits and part.edits[file][1] is None for file in its_files)
        if was_removed and (others := change.catalog.with_id(id)):
            raise _refusal(entry, f"{id} has come back since, as {others[0].path}; edit that instead")
    for file, (before, _) in part.edits.items():
        if file == IDENTITY_FILE and before is None:
            change.record_identity({})
        else:
            change.put(file, before)


def _refusal(entry: LoggedChange, reason: str) -> CrumbsError:
    return CrumbsError(f"The change {entry.id} ({entry.action}) cannot be undone: {reason}.", change_id=entry.id)
