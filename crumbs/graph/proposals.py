"""Edges that wait in the inbox. A proposal's file names its ends by id, so it keeps no text of theirs."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.core.view import View, reload
from crumbs.graph.edges import Edge, edge_of
from crumbs.graph.writing import check_ends, ends_of, write_edge
from crumbs.memories.remember import outcome
from crumbs.model.edge import PROPOSAL, predicate_named, proposed_edge, statement
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.store.change import Change


def proposal_id(source: str, record: dict[str, str]) -> str:
    """The same for the same edge on every machine, which is how a rejected one is known again."""
    return derived_id(" ".join(["relate", *Edge(source, *statement(record)).key]))


def propose_edge(change: Change, source: Memory, record: dict[str, str], origin: str = "") -> Memory:
    """The proposal, which is the earlier one if this edge has been proposed before, whatever became of that."""
    id = proposal_id(source.id, record)
    if earlier := change.catalog.with_id(id):
        return earlier[0]
    claimed = f"{source.id} {record['predicate']} {record.get('to') or record['entity']}"
    about = {"id": id, "status": "pending", "authority": "agent", "source": origin}
    relations = ({"from": source.id} | record | {"authority": "agent"},)
    body = f"{PROPOSAL}{claimed}\n\nAccepting this adds the record under `relations`; to correct it, edit that."
    return change.add(Memory(body=body, relations=relations, **about))


def described(view: View, proposal: Memory) -> dict[str, Any]:
    """Its `edge`, and the two `nodes` unless one is gone."""
    record = proposed_edge(proposal) or {}
    source, target = _with_id(view, record["from"]), _with_id(view, record.get("to", ""))
    nodes = ends_of(source, record, target, view.now) if source and (target or not record.get("to")) else []
    return {"edge": edge_of(proposal, record).data(), "nodes": nodes}


def listed(view: View, proposal: Memory) -> dict[str, Any]:
    """As the inbox shows it, under a title that names its ends as they are now."""
    data: dict[str, Any] = proposal.data(view.now) | described(view, proposal) | {"awaiting": []}
    if data["nodes"]:
        (source, target), predicate = data["nodes"], data["edge"]["predicate"]
        data["title"] = data["body"] = f'{PROPOSAL}"{source["title"]}" {predicate} "{target["title"]}"'
        old = _with_id(view, target["id"]) if predicate == "supersedes" else None
        if old and old.root == proposal.root and old.status == "active":
            data["awaiting"] = [old.data(view.now)]
    return data


def accept_edge(ctx: Context, proposal: Memory) -> dict[str, Any]:
    """The edge goes into its source's file, as the user's, and the proposal is removed. So is one that lost an end."""
    proposed = proposed_edge(proposal) or {}
    record = {key: value for key, value in proposed.items() if key not in ("from", "confidence")}
    record |= {"predicate": predicate_named(proposed.get("predicate", "")), "authority": "user"}
    if statement(record)[1] in ("", proposed["from"]):
        raise CrumbsError(f"{proposal.id} does not name two ends; mend it with `crumbs inbox edit {proposal.id}`.")
    with View(ctx) as view:
        store, target = view.store_of(proposal), _with_id(view, record.get("to", ""))
    if record.get("to") and target is None and store.scope == "global":
        raise CrumbsError(f"{record['to']} is in no store here; accept {proposal.id} in its project, or reject it.")
    with Change(ctx, store, "accept") as change:
        change.erase(proposal := reload(change.catalog, proposal))
        source = next((m for m in change.catalog.with_id(proposed["from"]) if _is_live(m, change.now)), None)
        if source is None or (record.get("to") and (target is None or target.status == "deleted")):
            return outcome("unchanged", change, proposal) | {"edge": edge_of(proposal, proposed).data(), "nodes": []}
        check_ends(source, target, change.now)
        return write_edge(change, source, record, target) | {"outcome": "accepted"}


def _with_id(view: View, id: str) -> Memory | None:
    found = [memory for catalog in view.catalogs for memory in catalog.with_id(id)] if id else []
    return min(found, key=lambda memory: not _is_live(memory, view.now), default=None)


def _is_live(memory: Memory, now: str) -> bool:
    return memory.status_at(now) in ("active", "pending")
