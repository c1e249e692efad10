"""Chooses the proposals that a project's inbox lists."""

from __future__ import annotations

from crumbs.core.view import View
from crumbs.model.memory import Memory
from crumbs.review.disputes import CONTRADICTS, distillation_note, doubted_ids, related


def waiting_proposals(view: View) -> list[Memory]:
    """Returns those of the user's own stores, then those of a parent that are against a memory which is seen here."""
    proposals = []
    for catalog in view.own:
        proposals += catalog.with_status("pending", view.now)
    parents = [catalog for catalog in view.catalogs if catalog.store.scope == "parent"]
    for catalog in parents:
        for proposal in catalog.with_status("pending", view.now):
            challenged = [
                memory for id in _ids_against(proposal) for parent in parents for memory in parent.with_id(id)
            ]
            if any(view.is_current(memory) for memory in challenged):
                proposals.append(proposal)
    return proposals


def _ids_against(proposal: Memory) -> list[str]:
    """Returns the ids of the memories that a proposal would replace, retire or contradict."""
    ids = [*proposal.supersedes, *proposal.forgets]
    ids += related(proposal, "supersedes", CONTRADICTS)
    ids += doubted_ids(distillation_note(proposal))
    if proposal.type == "session":
        ids += related(proposal, "solves")
    return ids
