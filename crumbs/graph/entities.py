"""The named things that relations point at: listing them, and renaming one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from crumbs.base.context import Context
from crumbs.core.view import View
from crumbs.graph.edges import edge_of
from crumbs.graph.queries import network_of, no_such_entity
from crumbs.graph.relate import entity_name
from crumbs.graph.spellings import alike
from crumbs.model.edge import ENTITY, entity_id, statement
from crumbs.model.memory import SCOPES, Memory
from crumbs.store.change import Change, as_one_change


def entities(ctx: Context, *, similar: bool = False) -> dict[str, Any]:
    """The most mentioned first. With `similar`, only those that may be one thing, and their `groups` of ids."""
    with View(ctx) as view:
        network = network_of(view)
    mentions: dict[str, dict[str, None]] = {id: {} for id in network.entities}
    for edge in (edge for edge in network.edges if edge.target in mentions):
        mentions[edge.target][edge.source] = None

    def in_order(ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=lambda id: (-len(mentions[id]), id))

    groups = list(map(in_order, alike(network.entities))) if similar else None
    ids = in_order(mentions if groups is None else (id for group in groups for id in group))
    rows = [{"id": id, "name": network.entities[id], "mentioned_by": list(mentions[id])} for id in ids]
    return {"entities": rows, "groups": groups}


def rename_entity(ctx: Context, old: str, new: str) -> dict[str, Any]:
    """In the user's own stores and the team's. Given another entity's name, it joins the two."""
    old_id, new = entity_id(old.removeprefix(ENTITY)), entity_name(new)
    ctx = as_one_change(ctx)
    changed: list[dict[str, Any]] = []
    with View(ctx) as view:
        ours = [c for c in view.catalogs if c.store.scope in SCOPES]
        names = [(c.store, r["entity"]) for c in ours for m in c.linking() for r in m.relations if "entity" in r]
    for store in dict.fromkeys(store for store, name in names if entity_id(name) == old_id):
        with Change(ctx, store, "rename") as change:
            new = change.clean(new)
            for memory in change.catalog.linking():
                if (records := _renamed(memory, old_id, new)) != memory.relations:
                    changed.append(change.update(memory, relations=records).data(change.now))
    if old_id not in (entity_id(name) for _, name in names):
        raise no_such_entity(old, (name for _, name in names))
    entity = {"id": entity_id(new), "name": new}
    return {"outcome": "renamed" if changed else "unchanged", "entity": entity, "memories": changed}


def _renamed(memory: Memory, old_id: str, new: str) -> tuple[dict[str, str], ...]:
    """Where two records then say the same, the surer one stays."""
    ids = (old_id, entity_id(new))
    records = [record | {"entity": new} if statement(record)[1] in ids else record for record in memory.relations]
    surest = {statement(r): r for r in sorted(records, key=lambda record: edge_of(memory, record).confidence)}
    return tuple(record for record in records if record.get("entity") != new or surest[statement(record)] is record)
