"""Which memories need a person's look, and what their "it still holds" does."""

from __future__ import annotations

from crumbs.core.doubts.marks import DUE
from crumbs.core.view import View
from crumbs.memories.authority import require_user
from crumbs.model.claim import claim_of
from crumbs.trust import consent
from crumbs.trust.verify import accept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory

# By how a mark starts, from 0 to 10.
_WEIGHTS = {
    "reported wrong": 10,
    "stale": 8,
    "reported stale": 7,
    "contested": 6,
    "conflicts": 6,
    "outdated": 5,
    DUE: 5,
    "recheck": 4,
}


def reasons(view: View, memory: Memory) -> list[tuple[int, str]]:
    found = []
    for mark in view.overlay.marked(memory).marks:
        if weight := next((weight for start, weight in _WEIGHTS.items() if mark.startswith(start)), 0):
            note = view.overlay.doubts.reports(claim_of(memory))["note"] if mark.startswith("reported") else ""
            found.append((weight, f"{mark}: {note}" if note else mark))
    return found


def vouch(ctx: Context, ref: str, *, confirmed: bool = False) -> dict[str, Any]:
    """Clears every doubt: as `verify --accept` does, but a citation that is gone is dropped and consent is given."""
    require_user(ctx, confirmed, "vouch for a memory")
    result = accept(ctx, ref, drop_gone=True)
    if DUE in result["memory"]["marks"]:
        consent.confirm(ctx, [result["memory"]["path"]], confirmed=confirmed)
        with View(ctx) as view:
            result["memory"] = view.data(view.find(result["memory"]["path"]))
    return result
