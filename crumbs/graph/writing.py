"""Writes an edge into its source's file, for `relate` and for an accepted proposal alike."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.core.view import CURRENT, View, reload
from crumbs.graph.edges import Record, edge_of, records_of, target_of
from crumbs.graph.network import entity_node, memory_node
from crumbs.graph.results import Node, RelateResult
from crumbs.memories.results import Outcome
from crumbs.memories.revise import replace
from crumbs.memories.saving import is_contested, write_result
from crumbs.model.edge import SYMMETRIC, proposed_edge, repointed, statement
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change


class StoredEdge(NamedTuple):
    """A record, the memory whose file has it, and the memory that it points at, which is None for an entity."""

    source: Memory
    record: Record
    target: Memory | None


def write_edge(change: Change, source: Memory, record: Record, target: Memory | None) -> RelateResult:
    """Adds an edge, or updates the one that says the same. `target` is None for an entity."""
    if target and record["predicate"] == "supersedes":
        if is_contested(target, change.store):
            result = write_edge(change, source, record | {"predicate": "contradicts"}, target)
            result["contested"] = [target.data(change.now)]
            return result
        target = reload(change.catalog, target)
        is_already_replaced = target.status == "superseded" and target.id in source.supersedes
        if not is_already_replaced:
            source, retired = replace(change, target, source, relations=_with_record(source.relations, record))
            return edge_result("related", change, source, record, retired[0], superseded=retired)

    existing = find_stored_edge(source, record, target)
    if existing:
        return _update_edge(change, existing, record)
    source = change.update(source, relations=_with_record(source.relations, record))
    return edge_result("related", change, source, record, target)


def _update_edge(change: Change, existing: StoredEdge, given: Record) -> RelateResult:
    """Adds what is given, such as evidence, to an existing edge. An agent never changes an edge of the user's."""
    source, old_record, target = existing
    old_edge = edge_of(source, old_record)

    record = {key: value for key, value in old_record.items() if key != "provenance"}
    if old_edge.is_inferred and given.get("authority") == "user":
        record.pop("confidence", None)  # The user takes the edge over, without the agent's low confidence.
    record |= {key: value for key, value in given.items() if key not in ("to", "entity")}
    new_edge = edge_of(source, record)

    would_weaken = new_edge.is_inferred and not old_edge.is_inferred
    if would_weaken or new_edge == old_edge:
        return edge_result("unchanged", change, source, old_record, target)
    source = change.update(reload(change.catalog, source), relations=_with_record(source.relations, record))
    return edge_result("updated", change, source, record, target)


def find_stored_edge(source: Memory, record: Record, target: Memory | None) -> StoredEdge | None:
    """Returns where this edge is already stored, if it is. A symmetric edge may be stored at either end."""
    for old in records_of(source):
        if statement(old) == statement(record):
            return StoredEdge(source, old, target)
    if target and target.root == source.root and record["predicate"] in SYMMETRIC:
        for old in records_of(target):
            if statement(old) == (record["predicate"], source.id):
                return StoredEdge(target, old, source)
    return None


def check_ends(source: Memory, target: Memory | None, now: str) -> None:
    """Refuses a source that is not active, and a target that is forgotten or waits in the inbox."""
    _check_end(source, now, must_be_active=True)
    if target:
        _check_end(target, now, must_be_active=False)


def _check_end(memory: Memory, now: str, *, must_be_active: bool) -> None:
    status = memory.status_at(now)
    if status == "pending":
        raise CrumbsError(f"{memory.id} waits in the inbox; run `crumbs inbox accept {memory.id}` first.")
    if status == "deleted" or (must_be_active and status != "active"):
        raise CrumbsError(f"{memory.id} is {status}; run `crumbs restore {memory.id}` first.")


def repoint(ctx: Context, successors: Mapping[str, str], action: str, *, also_in: Collection[str] = ()) -> None:
    """Points the edges and proposed edges in the user's own stores from each of these ids to its successor.

    Where the successor is the empty string, the edge is removed. `also_in` has the roots of further stores.
    """
    with View(ctx) as view:
        catalogs = [catalog for catalog in view.catalogs if catalog.store.is_own or catalog.store.root in also_in]
        stores = [catalog.store for catalog in catalogs if _with_edges_at(catalog, successors, view.now)]
    for store in stores:
        with Change(ctx, store, action) as change:
            for memory in _with_edges_at(change.catalog, successors, change.now):
                records = repointed(memory.relations, successors)
                if proposed_edge(memory) and not records:
                    change.erase(memory)
                else:
                    change.update(memory, relations=records)


def _with_edges_at(catalog: Catalog, ids: Mapping[str, str], now: str) -> list[Memory]:
    """Returns the memories and proposals that have a record with one of these ids at either end."""
    memories = []
    for memory in catalog.linking():
        names_one = any(record.get("from") in ids or record.get("to") in ids for record in memory.relations)
        if names_one and memory.status_at(now) in CURRENT:
            memories.append(memory)
    return memories


def edge_result(
    name: Outcome,
    change: Change,
    source: Memory,
    record: Record,
    target: Memory | None,
    *,
    superseded: Sequence[Memory] = (),
) -> RelateResult:
    return {
        **write_result(name, change, source, superseded=superseded),
        "edge": edge_of(source, record).data(),
        "nodes": ends_of(source, record, target, change.now),
    }


def ends_of(source: Memory, record: Record, target: Memory | None, now: str) -> list[Node]:
    if target:
        return [memory_node(source, now), memory_node(target, now)]
    id = target_of(record)
    return [memory_node(source, now), entity_node(id, record.get("entity", id))]


def _with_record(records: Sequence[Record], new: Record) -> tuple[Record, ...]:
    """Returns the records with `new` in place of any that says the same, or else at the end."""
    said = statement(new)
    if any(statement(old) == said for old in records):
        return tuple(new if statement(old) == said else old for old in records)
    return (*records, new)
