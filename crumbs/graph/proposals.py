"""Handles the edges that wait in the inbox. A proposal's file names its ends by id, so it keeps none of their text."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.core.view import CURRENT, View, reload
from crumbs.graph.edges import Edge, Record, edge_of, target_of
from crumbs.graph.results import EdgeWithEnds, ProposedEdge, RelateResult
from crumbs.graph.writing import check_ends, ends_of, write_edge
from crumbs.memories.saving import write_result
from crumbs.model.edge import PROPOSAL, predicate_named, proposed_edge, statement
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.store.change import Change


def proposal_id(source: str, record: Record) -> str:
    """Returns an id that is the same for the same edge on every machine, so that a rejected edge is recognised."""
    predicate, target = statement(record)
    edge = Edge(source, predicate, target)
    return derived_id("relate " + " ".join(edge.key))


def propose_edge(change: Change, source: Memory, record: Record, origin: str = "") -> Memory:
    """Adds a proposal and returns it. If the edge was proposed before, it returns that one, even if it was rejected."""
    id = proposal_id(source.id, record)
    earlier = change.catalog.with_id(id)
    if earlier:
        return earlier[0]
    claimed = f"{source.id} {record['predicate']} {record.get('to') or record['entity']}"
    proposal = Memory(
        id=id,
        body=f"{PROPOSAL}{claimed}\n\nAccepting this adds the record under `relations`; to correct it, edit that.",
        relations=({"from": source.id, **record, "authority": "agent"},),
        status="pending",
        authority="agent",
        source=origin,
    )
    return change.add(proposal)


def edge_with_ends(view: View, proposal: Memory) -> EdgeWithEnds:
    """Returns the edge that a proposal would add, with its two nodes unless one of them is gone."""
    record = proposed_edge(proposal) or {}
    source = _with_id(view, record["from"])
    target = _with_id(view, record.get("to", ""))
    is_target_gone = record.get("to") and not target
    nodes = []
    if source and not is_target_gone:
        nodes = ends_of(source, record, target, view.now)
    return {"edge": edge_of(proposal, record).data(), "nodes": nodes}


def inbox_entry(view: View, proposal: Memory) -> ProposedEdge:
    """Returns a proposal as the inbox lists it, under a title that names its ends as they are now."""
    data: ProposedEdge = {
        **proposal.data(view.now),
        **edge_with_ends(view, proposal),
        "awaiting": [],
        "proposed_by": None,
    }
    if not data["nodes"]:
        return data
    source, target = data["nodes"]
    predicate = data["edge"]["predicate"]
    data["title"] = f'{PROPOSAL}"{source["title"]}" {predicate} "{target["title"]}"'
    data["body"] = data["title"]
    if predicate == "supersedes":
        old = _with_id(view, target["id"])
        if old and old.root == proposal.root and old.status == "active":
            data["awaiting"] = [old.data(view.now)]
    return data


def accept_edge(ctx: Context, proposal: Memory) -> RelateResult:
    """Removes the proposal, and writes its edge with the user's authority unless one of its ends is gone."""
    proposed = proposed_edge(proposal) or {}
    record = {key: value for key, value in proposed.items() if key not in ("from", "confidence")}
    record["predicate"] = predicate_named(proposed.get("predicate", ""))
    record["authority"] = "user"
    if target_of(record) in ("", proposed["from"]):
        raise CrumbsError(f"{proposal.id} does not name two ends; mend it with `crumbs inbox edit {proposal.id}`.")

    target_id = record.get("to", "")
    with View(ctx) as view:
        store = view.store_of(proposal)
        target = _with_id(view, target_id)
    if target_id and target is None and store.scope == "global":
        raise CrumbsError(f"{target_id} is in no store here; accept {proposal.id} in its project, or reject it.")

    with Change(ctx, store, "accept") as change:
        proposal = reload(change.catalog, proposal)
        change.erase(proposal)
        source = _first_current(change.catalog.with_id(proposed["from"]), change.now)
        is_target_gone = target_id and (target is None or target.status == "deleted")
        if source is None or is_target_gone:
            return {
                **write_result("unchanged", change, proposal),
                "edge": edge_of(proposal, proposed).data(),
                "nodes": [],
            }
        check_ends(source, target, change.now)
        result = write_edge(change, source, record, target)
        result["outcome"] = "accepted"
        return result


def _with_id(view: View, id: str) -> Memory | None:
    """Returns the memory with this id in the nearest store, preferring one that is not retired."""
    if not id:
        return None
    found = []
    for catalog in view.catalogs:
        found += catalog.with_id(id)
    if not found:
        return None
    return _first_current(found, view.now) or found[0]


def _first_current(memories: list[Memory], now: str) -> Memory | None:
    for memory in memories:
        if memory.status_at(now) in CURRENT:
            return memory
    return None
