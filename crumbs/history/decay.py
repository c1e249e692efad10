"""Archiving what has lapsed, and saying what will."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from crumbs.base.context import Context
from crumbs.core.doubts.use import last_used
from crumbs.core.view import View
from crumbs.memories.authority import require_oversight
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change

_CONFIDENCE, _DAYS = 0.3, 30
_MOST_NEXT = 5


class Lapse(NamedTuple):
    """`cause` is "expiry" or "disuse"."""

    time: str
    cause: str
    memory: Memory

    def data(self, now: str) -> dict[str, Any]:
        reason = f"expire{'d' if self.time < now else 's'} at {self.time}"
        if self.cause == "disuse":
            touched = times.stamp(times.seconds(self.time) - _DAYS * times.DAY)
            reason = f"confidence {self.memory.confidence:g}, and untouched since {touched[:10]}"
        return self.memory.data(now) | {"lapses": self.time, "cause": self.cause, "reason": reason}


def decay(ctx: Context, *, apply: bool = False, scope: str | None = None) -> dict[str, Any]:
    """`memories` have lapsed, and `next` are the first to follow. A team store is swept only when it is named."""
    if apply:
        require_oversight(ctx, "decay --apply")
    ctx = as_one_change(ctx)
    with View(ctx, scope) as view:
        found = {catalog.store: list(_lapses(catalog, view.now)) for catalog in (view.catalogs if scope else view.own)}
    due = {store: [lapse for lapse in lapses if lapse.time < view.now] for store, lapses in found.items()}
    for store in (store for store in due if apply and due[store]):
        with Change(ctx, store, "decay") as change:
            lapses = _lapses(change.catalog, change.now)
            due[store] = [_archive(change, lapse) for lapse in lapses if lapse.time < change.now]
    memories = [lapse.data(view.now) for lapses in due.values() for lapse in lapses]
    return {
        "outcome": "unchanged" if not memories else "archived" if apply else "planned",
        "memories": memories,
        "next": _next((lapse for lapses in found.values() for lapse in lapses), view.now),
        "change_id": ctx.change_id if apply and memories else None,
    }


def outlook(view: View) -> dict[str, Any]:
    """How many memories are `due` for decay, and which lapse `next`."""
    lapses = [lapse for catalog in view.own for lapse in _lapses(catalog, view.now)]
    return {"due": sum(lapse.time < view.now for lapse in lapses), "next": _next(lapses, view.now)}


def _next(lapses: Iterable[Lapse], now: str) -> list[dict[str, Any]]:
    coming = sorted((one for one in lapses if one.time >= now), key=lambda one: (one.time, one.memory.id))
    return [lapse.data(now) for lapse in coming[:_MOST_NEXT]]


def _lapses(catalog: Catalog, now: str) -> Iterator[Lapse]:
    for memory in catalog.astray(now):
        if memory.status != memory.status_at(now):
            yield Lapse(memory.expires, "expiry", memory)
    used = last_used(catalog.store)
    for memory in catalog.with_status("active", now):
        ends = [(memory.expires, "expiry")] if memory.expires else []
        if memory.confidence is not None and memory.confidence < _CONFIDENCE and not memory.pinned:
            written = memory.updated or memory.created or file_time(memory, now)
            touched = max(written, memory.created, memory.verified, used.get(memory.id, ""))
            ends.append((times.stamp(times.seconds(touched) + _DAYS * times.DAY), "disuse"))
        if ends:
            yield Lapse(*min(ends), memory)


def file_time(memory: Memory, now: str) -> str:
    """Stands in for the dates of a file that states none."""
    try:
        return times.stamp(os.path.getmtime(memory.path))
    except OSError:
        return now


def _archive(change: Change, lapse: Lapse) -> Lapse:
    """An expired one only moves, so that a later expiry, written by hand, still brings it back."""
    fields: dict[str, Any] = {"status": "archived", "updated": change.now} if lapse.cause == "disuse" else {}
    return lapse._replace(memory=change.update(lapse.memory, **fields))
