"""Offers to close the open goals that a conversation reports as done.

The offer is a session record that waits in the inbox and `solves` the goal, as `session --done` would save it.
"""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.core.view import View
from crumbs.distill.candidate import LONGEST_QUOTE, Candidate, comparable, holds_secret, is_from, quote_in
from crumbs.distill.capture import Tally
from crumbs.distill.passages import AGENT
from crumbs.distill.promises import is_promise
from crumbs.distill.statements import Statement
from crumbs.distill.work import work_in
from crumbs.memories.saving import write_result
from crumbs.model.edge import linking, statement
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.records.parts import is_open
from crumbs.store.change import Change
from crumbs.store.layout import Store

_CONFIDENCE = 0.7


def offer_closing(
    ctx: Context, store: Store, said: Sequence[Statement], after: int, conversation: str, tally: Tally
) -> None:
    """Looks for evidence after the offset. A promise that still waits in the inbox is archived, being no goal yet."""
    settled = []
    for goal in _goals(ctx):
        if evidence := _evidence_for(goal, said, after, conversation):
            settled.append((goal, evidence))
    if not settled:
        return
    with Change(ctx, store, "distill") as change:
        for listed, evidence in settled:
            # The store may have changed while it was not locked.
            for goal in change.catalog.with_id(listed.id):
                if goal.status == "pending":
                    change.update(goal, status="deleted", updated=change.now)
                    tally.results = [result for result in tally.results if result["memory"]["id"] != goal.id]
                    tally.dropped.append("a promise that later work has kept")
                elif goal.status == "active" and (offer := _offer(change, goal, evidence, conversation)):
                    tally.results.append({**write_result("pending", change, offer), "conflict": None})


def _goals(ctx: Context) -> list[Memory]:
    """Returns the project's open goals, and the promises that wait in its inbox."""
    goals = []
    with View(ctx, "project") as view:
        for catalog in view.catalogs:
            active = catalog.newest("goal", view.now, -1)
            goals += [goal for goal in active if is_open(goal, view.overlay.solvers(goal), view.now)]
            goals += filter(is_promise, catalog.with_status("pending", view.now))
    return goals


def _evidence_for(goal: Memory, said: Sequence[Statement], after: int, conversation: str) -> Statement | None:
    """Returns the last commit, or sentence of a closing reply, that came after the goal and shows it done."""
    work = work_in(goal.body.partition("\n")[0]) or work_in(goal.title)
    if not work:
        return None
    if goal.status == "pending" and len(work.words) == 1:
        return None  # The user is not asked before a waiting promise is archived, and one word proves too little.
    promise = comparable(quote_in(goal.source)) if is_from(goal.source, conversation) else ""
    for candidate in reversed(said):
        if candidate.end <= after or candidate.time < goal.created:
            break
        if promise and comparable(candidate.text) == promise:
            break
        is_report = candidate.speaker == AGENT and not candidate.is_in_passing
        if is_report and len(candidate.text) <= LONGEST_QUOTE and candidate.shows_done(work):
            return None if holds_secret(candidate.text) else candidate
    return None


def _offer(change: Change, goal: Memory, evidence: Statement, conversation: str) -> Memory | None:
    """Adds the offer, unless one waits for this goal, or the user has rejected one with the same evidence."""
    id = derived_id(f"close {goal.id} {comparable(evidence.text)}")
    waiting = change.catalog.with_status("pending", change.now)
    links = [statement(record) for proposal in waiting for record in proposal.relations]
    if ("solves", goal.id) in links or change.catalog.with_id(id):
        return None
    text = f"Committed {evidence.text}" if evidence.is_commit else evidence.text
    quoted = Candidate("session", text, evidence.text, AGENT, _CONFIDENCE)
    offer = Memory(
        id=id,
        type="session",
        title=f"Done: {goal.title}",
        body=text,
        relations=tuple(linking("solves", [goal], "agent")),
        status="pending",
        authority="agent",
        confidence=_CONFIDENCE,
        source=quoted.source(conversation),
        created=evidence.time,
    )
    return change.add(offer)
