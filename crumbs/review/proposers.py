"""Finds in the journal which agent made each proposal."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.core.view import View
from crumbs.model.memory import Memory
from crumbs.store.past import records


def proposers(view: View, proposals: Sequence[Memory]) -> dict[str, str]:
    """Returns the agents by the proposals' paths. One that came by sync, or from no known agent, is left out."""
    stores = {proposal.root: view.store_of(proposal) for proposal in proposals}
    unexplained = {(proposal.root, proposal.id): proposal.path for proposal in proposals}
    earliest = min((proposal.created for proposal in proposals if proposal.created), default=view.now)
    agents = {}
    for record in records(stores.values()):
        if not unexplained or record.about["time"] < earliest:
            break
        if "undoes" in record.about or record.about["action"] in ("sync", "restore"):
            continue
        added = {file for file, (before, _) in record.edits.items() if before is None}
        for id, files in record.about["memories"].items():
            key = (record.store.root, id)
            if key in unexplained and added.issuperset(files):
                agents[unexplained.pop(key)] = record.about["agent"]
    return {path: agent for path, agent in agents.items() if agent}
