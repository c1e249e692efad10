"""Proposes the relations that a passage states between what it taught and what was known."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.core.view import CURRENT, View
from crumbs.distill.candidate import Candidate
from crumbs.distill.capture import Tally, nearest
from crumbs.distill.passages import Passage
from crumbs.distill.relations import relations_between
from crumbs.graph.proposals import listed, proposal_id, propose_edge
from crumbs.graph.writing import holder
from crumbs.llm.backends import ask
from crumbs.store.change import Change
from crumbs.store.layout import Store

_NOTES_EACH, _MOST_NOTES = 5, 24


def propose_relations(
    ctx: Context, store: Store, passage: Passage, candidates: Sequence[Candidate], conversation: str, tally: Tally
) -> None:
    """The notes are looked up from the candidates, so a run after a failed call finds those that were saved before."""
    if not candidates:
        return
    with View(ctx) as view:
        ours = [catalog for catalog in view.own if catalog.store.root == store.root]
        near = [[m for m in nearest(candidate, ours) if m.status_at(view.now) in CURRENT] for candidate in candidates]
    notes = {m.id: m for rank in range(_NOTES_EACH) for its in near for m in its[rank : rank + 1]}
    if len(notes) < 2:
        return
    found = ask(ctx, relations_between(list(notes.values())[:_MOST_NOTES], passage))[0]
    tally.dropped += found.dropped
    if not found.relations:
        return
    proposals = {}
    with Change(ctx, store, "distill") as change:
        for relation in found.relations:
            record = {"predicate": relation.predicate, "to": relation.target.id, "evidence": relation.quote}
            id = proposal_id(relation.source.id, record)
            if id in proposals or change.catalog.with_id(id) or holder(relation.source, record, relation.target):
                tally.dropped.append("a relation that is known, or was rejected")
            else:
                proposals[id] = propose_edge(change, relation.source, record, f"distilled from {conversation}")
    with View(ctx) as view:
        tally.relations += [listed(view, proposal) for proposal in proposals.values()]
