"""Reads the panels about memories that wait for the user to check or decide something."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crumbs.base.context import Context
from crumbs.graph.results import ProposedEdge
from crumbs.history.decay import decay
from crumbs.history.results import LapsingMemory
from crumbs.model.claim import citation_text
from crumbs.review.conflicts import conflicts
from crumbs.review.inbox import inbox
from crumbs.review.results import ConflictData, ProposalData
from crumbs.trust import consent
from crumbs.trust.feedback import reported_use
from crumbs.trust.results import ReportedMemory
from crumbs.trust.verify import verify
from crumbs.web.survey.results import ConflictRow, LapsingPanel, LapsingRow, Listing, MemoryRow, StalePanel
from crumbs.web.survey.rows import FEW_ROWS, listing, memory_row, newest_first

if TYPE_CHECKING:
    from crumbs.trust.verify_wording import CitingMemory

_STALE_STATES = {"changed": "changed", "gone": "is gone"}
_DOUBTS = {"wrong": "Reported wrong", "stale": "Reported stale", "failed": "Its check failed"}
_MOST_OLD_SIDES = 3


def read_stale(ctx: Context) -> StalePanel:
    result = verify(ctx, with_symbols=False)
    return {
        **listing(result["stale"], _stale_row),
        "citations": len(result["citations"]),
        "recheck": listing(result["recheck"], memory_row),
        "outdated": len(result["outdated"]),
    }


def _stale_row(memory: CitingMemory) -> MemoryRow:
    changes = []
    for citation in memory["citations"]:
        if citation["state"] in _STALE_STATES:
            changes.append(f"{citation_text(citation)} {_STALE_STATES[citation['state']]}")
    return memory_row(memory, "; ".join(changes))


def read_doubted(ctx: Context) -> Listing[MemoryRow]:
    doubted = [memory for memory in reported_use(ctx)["memories"] if memory["use"]["doubt"]]
    return listing(doubted, _doubted_row)


def _doubted_row(memory: ReportedMemory) -> MemoryRow:
    use = memory["use"]
    parts = [_DOUBTS.get(use["doubt"] or ""), use["note"]]
    return memory_row(memory, ": ".join(part for part in parts if part))


def read_conflicts(ctx: Context) -> Listing[ConflictRow]:
    return listing(conflicts(ctx)["conflicts"], _conflict_row, FEW_ROWS)


def _conflict_row(conflict: ConflictData) -> ConflictRow:
    against = listing(conflict["old"], memory_row, _MOST_OLD_SIDES)
    return {**memory_row(conflict["new"], conflict["reason"]), "against": against}


def read_inbox(ctx: Context) -> Listing[MemoryRow]:
    return listing(newest_first(inbox(ctx)["memories"]), _proposal_row)


def _proposal_row(proposal: ProposalData | ProposedEdge) -> MemoryRow:
    if proposal["forgets"] or not proposal["awaiting"]:
        return memory_row(proposal)
    titles = ", ".join(f"“{old['title']}”" for old in proposal["awaiting"])
    return memory_row(proposal, f"Would replace {titles}")


def read_consent(ctx: Context) -> Listing[MemoryRow]:
    due = consent.due(ctx)
    panel = listing(due["memories"], memory_row)
    panel["total"] = due["total"]  # `due` may itself list only some of them.
    return panel


def read_lapsing(ctx: Context) -> LapsingPanel:
    plan = decay(ctx)
    return {**listing(plan["memories"], _lapsing_row), "next": [_lapsing_row(memory) for memory in plan["next"]]}


def _lapsing_row(memory: LapsingMemory) -> LapsingRow:
    note = memory["reason"].capitalize() if memory["cause"] == "disuse" else ""
    return {**memory_row(memory, note), "lapses": memory["lapses"], "cause": memory["cause"]}
