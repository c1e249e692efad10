"""Removes memories that were retired long ago, and old journal records. No other sweep removes memories."""

from __future__ import annotations

import os
from collections.abc import Sequence

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.text import decode
from crumbs.core.view import CURRENT, View
from crumbs.history.decay import file_time
from crumbs.history.results import PruneResult
from crumbs.memories.authority import require_oversight
from crumbs.model import codec, times
from crumbs.model.memory import Memory
from crumbs.store import past
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.sync.ledger import LEDGER_FILE

DEFAULT_AGE = "90d"


def prune(
    ctx: Context,
    *,
    older_than: str = DEFAULT_AGE,
    rejected: bool = False,
    scope: str | None = None,
    apply: bool = False,
) -> PruneResult:
    """Lists what is old enough to go, and removes it with `apply`.

    With `rejected`, that includes the memories which keep their text from being proposed again.
    """
    require_oversight(ctx, "prune")
    ctx = as_one_change(ctx)
    before = times.parse_since(older_than, ctx.clock())
    with View(ctx) as view:
        now = view.now
        referrers = _referrers(view.catalogs, now)
        catalogs = view.own
        if scope:
            catalogs = [catalog for catalog in view.catalogs if catalog.store.scope == scope]
        retired_by_store = {catalog.store: _retired_before(catalog, before, now) for catalog in catalogs}
    result: PruneResult = {
        "outcome": "unchanged",
        "before": before,
        "memories": [],
        "kept": [],
        "records": 0,
        "synced": False,
        "change_id": None,
    }
    for store, retired in retired_by_store.items():
        removable = []
        for memory in retired:
            if reason := _reason_to_keep(memory, referrers, rejected):
                result["kept"].append({**memory.data(now), "reason": reason})
            else:
                removable.append(memory)
        old_records = past.older_than(store, before, now)
        if apply and (removable or old_records):
            with Change(ctx, store, "prune") as change:
                removable = _erase_if_still_retired(change, removable, before, now)
                past.drop(old_records)
        result["memories"] += [memory.data(now) for memory in removable]
        result["records"] += len(old_records)
        if removable and os.path.exists(store.path(LEDGER_FILE)):
            result["synced"] = True
    if result["memories"] or result["records"]:
        result["outcome"] = "pruned" if apply else "planned"
    if apply and result["memories"]:
        result["change_id"] = ctx.change_id
    return result


def _erase_if_still_retired(change: Change, planned: Sequence[Memory], before: str, now: str) -> list[Memory]:
    planned_files = {memory.file for memory in planned}
    memories = [memory for memory in _retired_before(change.catalog, before, now) if memory.file in planned_files]
    for memory in memories:
        change.erase(memory)
    return memories


def _retired_before(catalog: Catalog, before: str, now: str) -> list[Memory]:
    retired = [memory for memory in catalog.everything() if memory.status_at(now) not in CURRENT]
    return [memory for memory in retired if _retired_at(memory, now) <= before]


def _retired_at(memory: Memory, now: str) -> str:
    has_only_expired = memory.status in CURRENT
    if has_only_expired:
        return max(memory.expires, memory.updated, memory.created)
    if _was_moved_by_hand(memory):
        return max(memory.updated, _time_moved(memory, now))
    return memory.updated or file_time(memory, now)


def _was_moved_by_hand(memory: Memory) -> bool:
    """True if only its folder says that it is retired. Its dates then say nothing of when that happened."""
    as_if_not_moved, _ = codec.parse(decode(files.read(memory.path) or b""), f"memory/{memory.name}")
    return as_if_not_moved.status in CURRENT


def _time_moved(memory: Memory, now: str) -> str:
    """A move sets the time of a file's last status change, and not that of its last write."""
    try:
        return max(times.stamp(os.path.getctime(memory.path)), file_time(memory, now))
    except OSError:
        return now


def _referrers(catalogs: Sequence[Catalog], now: str) -> dict[str, str]:
    """Maps each id that a current memory has a relation to, to the id of that memory."""
    referrers = {}
    for catalog in catalogs:
        for memory in catalog.linking():
            if memory.status_at(now) in CURRENT:
                for relation in memory.relations:
                    referrers[relation.get("to", "")] = memory.id
    return referrers


def _reason_to_keep(memory: Memory, referrers: dict[str, str], rejected: bool) -> str:
    if memory.id in referrers:
        return f"{referrers[memory.id]} has a relation to it"
    # Distillation and sync know only from the archive what was rejected. Import has a ledger of its own.
    could_return = (memory.authority != "user" or memory.source) and not memory.imported
    if memory.status == "deleted" and could_return and not rejected:
        return "it keeps the same text from being proposed again"
    return ""
