"""Says why a memory needs a person's review, and records their answer that it still holds."""

from __future__ import annotations

from crumbs.core.doubts.marks import DUE
from crumbs.core.view import View
from crumbs.memories.authority import require_user
from crumbs.model.claim import claim_of
from crumbs.trust import consent
from crumbs.trust.verify import accept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.memories.results import WriteResult
    from crumbs.model.memory import Memory

# How urgent a mark is, from 0 to 10, by the words that it starts with.
_URGENCY = {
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
    """Returns the urgency and the text of each of the memory's marks that calls for a review."""
    found = []
    for mark in view.overlay.marked(memory).marks:
        urgency = _urgency_of(mark)
        if not urgency:
            continue
        note = ""
        if mark.startswith("reported"):
            note = view.overlay.doubts.reports(claim_of(memory))["note"]
        found.append((urgency, f"{mark}: {note}" if note else mark))
    return found


def _urgency_of(mark: str) -> int:
    for start, urgency in _URGENCY.items():
        if mark.startswith(start):
            return urgency
    return 0


def vouch(ctx: Context, ref: str, *, confirmed: bool = False) -> WriteResult:
    """Clears every doubt. Unlike `verify --accept`, it also drops a citation that is gone, and gives consent."""
    require_user(ctx, confirmed, "vouch for a memory")
    result = accept(ctx, ref, drop_gone=True)
    if DUE in result["memory"]["marks"]:
        path = result["memory"]["path"]
        consent.confirm(ctx, [path], confirmed=confirmed)
        with View(ctx) as view:
            result["memory"] = view.data(view.find(path))
    return result
