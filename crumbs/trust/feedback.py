"""Records that a memory helped, or is wrong. That moves its rank and queues a review, and never changes its file."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten, without_surrogates
from crumbs.core.doubts import use
from crumbs.core.view import View
from crumbs.model.claim import claim_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypedDict

    from crumbs.base.context import Context
    from crumbs.core.doubts.use import Doubt, FeedbackVerdict, UseEntry
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store
    from crumbs.trust.results import FeedbackResult, ReportedMemory, ReportedUse, UseData

    class DoubtFields(TypedDict):
        doubt: Doubt
        note: str
        doubted: str


_LONGEST_NOTE = 300


def feedback(ctx: Context, ref: str, verdict: str, *, note: str = "") -> FeedbackResult:
    """Records a verdict on a memory. A use never clears a doubt; only a new text or `verify --accept` does."""
    said = _verdict_named(verdict)
    with View(ctx) as view:
        memory = view.find(ref, ("active",))
        store = view.store_of(memory)
    now = view.now
    status = memory.status_at(now)
    if status != "active":
        raise CrumbsError(f"{memory.id} is {status}, so nobody is given it; there is nothing to report.")

    def change(entry: UseEntry) -> UseEntry:
        if said == "used":
            return entry | {"used": entry["used"] + 1, "last_used": now}
        return {**entry, **doubt_fields(said, note, now)}

    entry = report(ctx, store, memory, change)
    # A new view gives the memory the mark that it has just gained.
    with View(ctx, trust_cache=True) as view:
        return {"outcome": "recorded", "verdict": said, "memory": view.data(memory), "use": _use_data(entry)}


def _verdict_named(text: str) -> FeedbackVerdict:
    word = text.strip().lower()
    for verdict in use.VERDICTS:
        if verdict == word:
            return verdict
    raise UsageError(f"Feedback is used, wrong or stale, not {shorten(word, 40)!r}.")


def reported_use(ctx: Context) -> ReportedUse:
    """Lists the active memories of which anything was reported: first the doubted ones, then the most used."""
    reported: list[ReportedMemory] = []
    with View(ctx) as view:
        for memory in _active_with_entry(view):
            entry: UseEntry = view.overlay.doubts.reports(claim_of(memory))
            if entry["used"] or entry["doubt"]:
                reported.append({**view.data(memory), "use": _use_data(entry)})
    reported.sort(key=lambda memory: (not memory["use"]["doubt"], -memory["use"]["used"], memory["id"]))
    return {"memories": reported}


def _active_with_entry(view: View) -> list[Memory]:
    memories = []
    for catalog in view.catalogs:
        for id in use.use_of(catalog.store).entries:
            memories += catalog.with_id(id)
    return [memory for memory in memories if view.is_current(memory)]


def report(ctx: Context, store: Store, memory: Memory, change: Callable[[UseEntry], UseEntry]) -> UseEntry:
    """Changes a memory's entry in the ledger of use, and returns the new entry."""
    claim = claim_of(memory)
    ledger = use.use_of(store)
    ledger.update({memory.id: lambda entry: change(use.current(entry, claim))}, ctx.settings["store.lock_wait"])
    return ledger[memory.id]


def doubt_fields(doubt: Doubt, note: str, now: str) -> DoubtFields:
    """Returns the part of a ledger entry that records a doubt. Three empty strings clear it."""
    note, _ = redact(without_surrogates(note))
    return {"doubt": doubt, "note": shorten(one_line(note), _LONGEST_NOTE), "doubted": now}


def _use_data(entry: UseEntry) -> UseData:
    return {
        "used": entry["used"],
        "last_used": entry["last_used"] or None,
        "doubt": entry["doubt"] or None,
        "note": entry["note"] or None,
        "doubted": entry["doubted"] or None,
    }
