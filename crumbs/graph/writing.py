"""Putting an edge into its source's file, for `relate` and for an accepted proposal alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.core.view import CURRENT, View, reload
from crumbs.graph.edges import edge_of, records_of
from crumbs.graph.network import entity_node, memory_node
from crumbs.memories.remember import is_contested, outcome
from crumbs.memories.revise import replace
from crumbs.model.edge import SYMMETRIC, proposed_edge, repointed, statement
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change


def write_edge(change: Change, source: Memory, record: dict[str, str], target: Memory | None) -> dict[str, Any]:
    """`target` is None for an entity. Saying an edge again may add to it, but an agent never changes the user's."""
    if target and record["predicate"] == "supersedes":
        if is_contested(target, change.store):
            contesting = write_edge(change, source, record | {"predicate": "contradicts"}, target)
            return contesting | {"contested": [target.data(change.now)]}
        if (target := reload(change.catalog, target)).status != "superseded" or target.id not in source.supersedes:
            source, retired = replace(change, target, source, relations=_with(source.relations, record))
            return result("related", change, source, record, retired[0], superseded=retired)
    if (held := holder(source, record, target)) is None:
        source = change.update(source, relations=_with(source.relations, record))
        return result("related", change, source, record, target)
    memory, old = held
    if memory is not source:
        source, target = memory, source
    kept = {key: value for key, value in old.items() if key != "provenance"}
    if edge_of(memory, old).is_inferred and record.get("authority") == "user":
        kept.pop("confidence", None)
    new = kept | {key: value for key, value in record.items() if key not in ("to", "entity")}
    is_outranked = edge_of(memory, new).is_inferred and not edge_of(memory, old).is_inferred
    if is_outranked or edge_of(memory, new) == edge_of(memory, old):
        return result("unchanged", change, source, old, target)
    source = change.update(reload(change.catalog, source), relations=_with(source.relations, new))
    return result("updated", change, source, new, target)


def repoint(ctx: Context, successors: Mapping[str, str], action: str) -> None:
    """In the user's own stores, the edges and proposed edges of these ids pass to their successors, or go if none."""

    def pointing(catalog: Catalog, now: str) -> list[Memory]:
        current = (m for m in catalog.linking() if m.status_at(now) in CURRENT)
        return [m for m in current if any(r.get(end) in successors for r in m.relations for end in ("from", "to"))]

    with View(ctx) as view:
        stores = [catalog.store for catalog in view.own if pointing(catalog, view.now)]
    for store in stores:
        with Change(ctx, store, action) as change:
            for memory in pointing(change.catalog, change.now):
                if (records := repointed(memory.relations, successors)) or not proposed_edge(memory):
                    change.update(memory, relations=records)
                else:
                    change.erase(memory)


def holder(source: Memory, record: dict[str, str], target: Memory | None) -> tuple[Memory, dict[str, str]] | None:
    """The memory and the record that state this edge already. A symmetric one may be stated at either end."""
    places = [(source, statement(record))]
    if target and target.root == source.root and record["predicate"] in SYMMETRIC:
        places.append((target, (record["predicate"], source.id)))
    return next(((m, old) for m, wanted in places for old in records_of(m) if statement(old) == wanted), None)


def check_ends(source: Memory, target: Memory | None, now: str) -> None:
    for memory in (source, target):
        if memory and memory.status_at(now) == "pending":
            raise CrumbsError(f"{memory.id} waits in the inbox; run `crumbs inbox accept {memory.id}` first.")
        if memory and memory.status_at(now) != "active" and (memory is source or memory.status == "deleted"):
            raise CrumbsError(f"{memory.id} is {memory.status_at(now)}; run `crumbs restore {memory.id}` first.")


def result(
    name: str, change: Change, source: Memory, record: dict[str, str], target: Memory | None, **lists: Sequence[Memory]
) -> dict[str, Any]:
    """A write's result, with the `edge` and its two `nodes`."""
    ends = ends_of(source, record, target, change.now)
    return outcome(name, change, source, **lists) | {"edge": edge_of(source, record).data(), "nodes": ends}


def ends_of(source: Memory, record: dict[str, str], target: Memory | None, now: str) -> list[dict[str, Any]]:
    id = statement(record)[1]
    return [memory_node(source, now), memory_node(target, now) if target else entity_node(id, record.get("entity", id))]


def _with(records: Sequence[dict[str, str]], record: dict[str, str]) -> tuple[dict[str, str], ...]:
    if statement(record) not in map(statement, records):
        return (*records, record)
    return tuple(record if statement(old) == statement(record) else old for old in records)
