"""Archives the memories that have lapsed, and says which will lapse next."""

from __future__ import annotations

import os
from dataclasses import dataclass

from crumbs.base.context import Context
from crumbs.core.doubts.use import last_used
from crumbs.core.view import View
from crumbs.history.results import DecayOutlook, DecayResult, LapseCause, LapsingMemory
from crumbs.memories.authority import require_oversight
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.store.layout import Store

# A memory with less confidence than this lapses when nobody has touched it for that long.
_LOW_CONFIDENCE = 0.3
_DISUSE_SECONDS = 30 * times.DAY
_MOST_UPCOMING = 5


@dataclass(frozen=True)
class Lapse:
    """When and why a memory lapses."""

    time: str
    cause: LapseCause
    memory: Memory

    def is_due(self, now: str) -> bool:
        return self.time < now

    def data(self, now: str) -> LapsingMemory:
        return {**self.memory.data(now), "lapses": self.time, "cause": self.cause, "reason": self._reason(now)}

    def _reason(self, now: str) -> str:
        if self.cause == "disuse":
            touched = times.stamp(times.seconds(self.time) - _DISUSE_SECONDS)
            return f"confidence {self.memory.confidence:g}, and untouched since {touched[:10]}"
        if self.is_due(now):
            return f"expired at {self.time}"
        return f"expires at {self.time}"


def decay(ctx: Context, *, apply: bool = False, scope: str | None = None) -> DecayResult:
    """Lists the lapsed memories, and archives them with `apply`. A team store is included only when it is named."""
    if apply:
        require_oversight(ctx, "decay --apply")
    ctx = as_one_change(ctx)
    with View(ctx, scope) as view:
        catalogs = view.catalogs if scope else view.own
        by_store = {catalog.store: _lapses(catalog, view.now) for catalog in catalogs}
    every_lapse: list[Lapse] = []
    lapsed: list[Lapse] = []
    for store, lapses in by_store.items():
        every_lapse += lapses
        due = [lapse for lapse in lapses if lapse.is_due(view.now)]
        if apply and due:
            due = _archive_lapsed(ctx, store)
        lapsed += due
    result: DecayResult = {
        "outcome": "unchanged",
        "memories": [lapse.data(view.now) for lapse in lapsed],
        "next": _upcoming(every_lapse, view.now),
        "change_id": None,
    }
    if lapsed and apply:
        result["outcome"] = "archived"
        result["change_id"] = ctx.change_id
    elif lapsed:
        result["outcome"] = "planned"
    return result


def outlook(view: View) -> DecayOutlook:
    """Returns how many of the user's own memories have lapsed, and which lapse next."""
    lapses: list[Lapse] = []
    for catalog in view.own:
        lapses += _lapses(catalog, view.now)
    due = [lapse for lapse in lapses if lapse.is_due(view.now)]
    return {"due": len(due), "next": _upcoming(lapses, view.now)}


def file_time(memory: Memory, now: str) -> str:
    """Returns when the memory's file was last written, which stands in for dates that the file does not state."""
    try:
        return times.stamp(os.path.getmtime(memory.path))
    except OSError:
        return now


def _upcoming(lapses: list[Lapse], now: str) -> list[LapsingMemory]:
    upcoming = [lapse for lapse in lapses if not lapse.is_due(now)]
    upcoming.sort(key=lambda lapse: (lapse.time, lapse.memory.id))
    return [lapse.data(now) for lapse in upcoming[:_MOST_UPCOMING]]


def _lapses(catalog: Catalog, now: str) -> list[Lapse]:
    """Returns a lapse for each expired memory that is not in the archive yet, and each active one that will lapse."""
    lapses = []
    for memory in catalog.misplaced(now):
        if memory.status != memory.status_at(now):
            lapses.append(Lapse(memory.expires, "expiry", memory))
    used = last_used(catalog.store)
    for memory in catalog.with_status("active", now):
        if lapse := _first_lapse(memory, used.get(memory.id, ""), now):
            lapses.append(lapse)
    return lapses


def _first_lapse(memory: Memory, last_use: str, now: str) -> Lapse | None:
    is_doubtful = memory.confidence is not None and memory.confidence < _LOW_CONFIDENCE
    if is_doubtful and not memory.pinned:
        written = memory.updated or memory.created or file_time(memory, now)
        touched = max(written, memory.created, memory.verified, last_use)
        time = times.stamp(times.seconds(touched) + _DISUSE_SECONDS)
        if not memory.expires or time <= memory.expires:
            return Lapse(time, "disuse", memory)
    if memory.expires:
        return Lapse(memory.expires, "expiry", memory)
    return None


def _archive_lapsed(ctx: Context, store: Store) -> list[Lapse]:
    archived = []
    with Change(ctx, store, "decay") as change:
        for lapse in _lapses(change.catalog, change.now):
            if not lapse.is_due(change.now):
                continue
            if lapse.cause == "disuse":
                memory = change.update(lapse.memory, status="archived", updated=change.now)
            else:
                # An expired memory is only moved, so that a later expiry, written by hand, still brings it back.
                memory = change.update(lapse.memory)
            archived.append(Lapse(lapse.time, lapse.cause, memory))
    return archived
