"""Lists and renames entities: the named things, other than memories, that relations point at."""

from __future__ import annotations

from collections.abc import Iterable

from crumbs.base.context import Context
from crumbs.core.view import View
from crumbs.graph.edges import Record, edge_of, target_of
from crumbs.graph.queries import network_of, no_such_entity
from crumbs.graph.relate import entity_name
from crumbs.graph.results import EntityData, EntityList, RenameResult
from crumbs.graph.spellings import alike
from crumbs.model.edge import ENTITY, entity_id, statement
from crumbs.model.memory import SCOPES, Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change


def entities(ctx: Context, *, similar: bool = False) -> EntityList:
    """Lists the entities, the most mentioned first. With `similar`, it lists only those that may be one thing."""
    with View(ctx) as view:
        network = network_of(view)
    sources: dict[str, list[str]] = {id: [] for id in network.entities}
    for edge in network.edges:
        if edge.target in sources:
            sources[edge.target].append(edge.source)
    mentioned_by = {id: list(dict.fromkeys(its_sources)) for id, its_sources in sources.items()}

    def most_mentioned_first(ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=lambda id: (-len(mentioned_by[id]), id))

    groups = None
    listed = list(network.entities)
    if similar:
        groups = [most_mentioned_first(group) for group in alike(network.entities)]
        listed = []
        for group in groups:
            listed += group
    rows: list[EntityData] = []
    for id in most_mentioned_first(listed):
        rows.append({"id": id, "name": network.entities[id], "mentioned_by": mentioned_by[id]})
    return {"entities": rows, "groups": groups}


def rename_entity(ctx: Context, old: str, new: str) -> RenameResult:
    """Renames an entity in the user's own stores and the team's. Given another entity's name, it joins the two."""
    old_id = entity_id(old.removeprefix(ENTITY))
    new = entity_name(new)
    ctx = as_one_change(ctx)

    all_names = []
    stores = []
    with View(ctx) as view:
        for catalog in view.catalogs:
            if catalog.store.scope not in SCOPES:
                continue
            names = _entity_names_in(catalog)
            all_names += names
            if any(entity_id(name) == old_id for name in names):
                stores.append(catalog.store)
    if not stores:
        raise no_such_entity(old, all_names)

    changed = []
    for store in stores:
        with Change(ctx, store, "rename") as change:
            new = change.clean(new)
            for memory in change.catalog.linking():
                records = _renamed_records(memory, old_id, new)
                if records != memory.relations:
                    changed.append(change.update(memory, relations=records).data(change.now))
    return {
        "outcome": "renamed" if changed else "unchanged",
        "entity": {"id": entity_id(new), "name": new},
        "memories": changed,
    }


def _entity_names_in(catalog: Catalog) -> list[str]:
    names = []
    for memory in catalog.linking():
        names += [record["entity"] for record in memory.relations if "entity" in record]
    return names


def _renamed_records(memory: Memory, old_id: str, new: str) -> tuple[Record, ...]:
    """Returns the memory's relations with the new name. Where two then say the same, the more confident one stays."""
    new_id = entity_id(new)
    records = []
    for record in memory.relations:
        if target_of(record) in (old_id, new_id):
            record = record | {"entity": new}
        records.append(record)

    most_confident = {}
    for record in sorted(records, key=lambda record: edge_of(memory, record).confidence):
        most_confident[statement(record)] = record
    kept = []
    for record in records:
        is_renamed = record.get("entity") == new
        if not is_renamed or most_confident[statement(record)] is record:
            kept.append(record)
    return tuple(kept)
