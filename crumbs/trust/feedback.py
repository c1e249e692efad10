"""Reporting that a memory helped, or that it is wrong. It moves rank and queues a review, and changes no file."""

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
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.core.doubts.ledger import LedgerEntry
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store


def feedback(ctx: Context, ref: str, verdict: str, *, note: str = "") -> dict[str, Any]:
    """Use never clears a doubt: only a new text or `verify --accept` does."""
    if (verdict := verdict.strip().lower()) not in use.VERDICTS:
        raise UsageError(f"Feedback is used, wrong or stale, not {shorten(verdict, 40)!r}.")
    with View(ctx) as view:
        memory = view.find(ref, ("active",))
        store, now = view.store_of(memory), view.now
    if memory.status_at(now) != "active":
        raise CrumbsError(f"{memory.id} is {memory.status_at(now)}, so nobody is given it; there is nothing to report.")
    if verdict == "used":
        entry = report(ctx, store, memory, lambda entry: {"used": entry["used"] + 1, "last_used": now})
    else:
        entry = report(ctx, store, memory, lambda entry: doubting(verdict, note, now))
    with View(ctx, trust_cache=True) as view:
        return {"outcome": "recorded", "verdict": verdict, "memory": view.data(memory), "use": described(entry)}


def reported_use(ctx: Context) -> dict[str, Any]:
    """The active memories of which anything was reported: the doubted ones, then the most used."""
    with View(ctx) as view:
        reported = (m for c in view.catalogs for id in use.use_of(c.store).entries for m in c.with_id(id))
        rows = [(m, view.overlay.doubts.reports(claim_of(m))) for m in reported if view.is_current(m)]
        rows.sort(key=lambda row: (not row[1]["doubt"], -row[1]["used"], row[0].id))
        return {"memories": [view.data(m) | {"use": described(e)} for m, e in rows if e["used"] or e["doubt"]]}


def report(ctx: Context, store: Store, memory: Memory, change: Callable[[LedgerEntry], LedgerEntry]) -> LedgerEntry:
    claim, ledger = claim_of(memory), use.use_of(store)

    def changed(entry: LedgerEntry) -> LedgerEntry:
        entry = use.current(entry, claim)
        return entry | change(entry)

    ledger.update({memory.id: changed}, ctx.settings["store.lock_wait"])
    return ledger[memory.id]


def doubting(doubt: str, note: str, now: str) -> LedgerEntry:
    return {"doubt": doubt, "note": shorten(one_line(redact(without_surrogates(note))[0]), 300), "doubted": now}


def described(entry: LedgerEntry) -> dict[str, Any]:
    return {"used": entry["used"]} | {key: entry[key] or None for key in ("last_used", "doubt", "note", "doubted")}
