"""The only sweep that removes files: memories that were retired long ago, and old journal records."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.core.view import CURRENT, View
from crumbs.history.decay import file_time
from crumbs.memories.authority import require_oversight
from crumbs.model import times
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
) -> dict[str, Any]:
    """`kept` are old enough and still of use, each with its `reason`. `rejected` gives up those that bar a repeat."""
    require_oversight(ctx, "prune")
    ctx, before = as_one_change(ctx), times.parse_since(older_than, ctx.clock())
    going: list[Memory] = []
    kept: list[dict[str, Any]] = []
    records, is_synced = 0, False
    with View(ctx) as view:
        now, needed = view.now, _related(view.catalogs, view.now)
        catalogs = [catalog for catalog in view.catalogs if catalog.store.scope == scope] if scope else view.own
        plans = {catalog.store: _retired(catalog, before, now) for catalog in catalogs}
    for store, retired in plans.items():
        reasons = {memory.file: _why_kept(memory, needed, rejected) for memory in retired}
        kept += [memory.data(now) | {"reason": reasons[memory.file]} for memory in retired if reasons[memory.file]]
        its = [memory for memory in retired if not reasons[memory.file]]
        old = past.older_than(store, before, now)
        if apply and (its or old):
            with Change(ctx, store, "prune") as change:
                its = [memory for memory in _retired(change.catalog, before, now) if reasons.get(memory.file) == ""]
                for memory in its:
                    change.erase(memory)
                past.drop(old)
        going += its
        records += len(old)
        is_synced |= bool(its) and os.path.exists(store.path(LEDGER_FILE))
    return {
        "outcome": "unchanged" if not (going or records) else "pruned" if apply else "planned",
        "before": before,
        "memories": [memory.data(now) for memory in going],
        "kept": kept,
        "records": records,
        "synced": is_synced,
        "change_id": ctx.change_id if apply and going else None,
    }


def _retired(catalog: Catalog, before: str, now: str) -> list[Memory]:
    """A file that was retired by hand does not say when, so its own time counts."""

    def since(memory: Memory) -> str:
        if memory.status in CURRENT:
            return max(memory.expires, memory.updated, memory.created)
        return memory.updated or file_time(memory, now)

    return [m for m in catalog.everything() if m.status_at(now) not in CURRENT and since(m) <= before]


def _related(catalogs: Sequence[Catalog], now: str) -> dict[str, str]:
    """For each id that a current memory has a relation to, that memory's."""
    linking = (memory for catalog in catalogs for memory in catalog.linking() if memory.status_at(now) in CURRENT)
    return {relation.get("to", ""): memory.id for memory in linking for relation in memory.relations}


def _why_kept(memory: Memory, needed: dict[str, str], rejected: bool) -> str:
    """Import has a ledger of its own. Distillation and sync know only what the archive tells them."""
    if memory.id in needed:
        return f"{needed[memory.id]} has a relation to it"
    could_return = (memory.authority != "user" or memory.source) and not memory.imported
    if memory.status == "deleted" and could_return and not rejected:
        return "it keeps the same text from being proposed again"
    return ""
