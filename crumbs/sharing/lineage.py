"""Parent projects, and finding what several projects repeat so that one store can hold it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.project import show_project, store_named
from crumbs.core.stores import project_only
from crumbs.core.view import View, reload
from crumbs.memories.remember import copy_of, save
from crumbs.memories.validation import LISTS
from crumbs.model import times
from crumbs.model.fields import TYPES
from crumbs.model.finding import Finding
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.model.terms import plain
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.store.family import parent_names, parent_stores
from crumbs.store.layout import Store, global_store, read_identity
from crumbs.store.projects import identities
from crumbs.store.scan import Listing


def link(ctx: Context, parent: str) -> dict[str, Any]:
    child, above = _child(ctx), store_named(ctx, parent)
    if child.root in (above.root, *(store.root for store in parent_stores(ctx, above, 100))):
        raise CrumbsError(f"{parent!r} is this project or descends from it; a project cannot be its own ancestor.")
    if not above.exists():
        with Change(ctx, above, "project") as change:
            change.record_identity(above.project.recorded_in({}) if above.project else {})
    return _set_parents(ctx, child, [*parent_names(child.root), os.path.basename(above.root)])


def unlink(ctx: Context, parent: str) -> dict[str, Any]:
    child = _child(ctx)
    names = parent_names(child.root)
    name = parent if parent in names else os.path.basename(store_named(ctx, parent).root)
    if name not in names:
        raise NotFound(f"{parent!r} is not a parent of this project; `crumbs project` shows those.")
    return _set_parents(ctx, child, [other for other in names if other != name])


def common(ctx: Context, ids: Sequence[str] = (), *, to: str | None = None, apply: bool = False) -> dict[str, Any]:
    """The texts that several projects hold. `to` is "global" or a parent, whose descendants alone then count."""
    if apply and not to:
        raise UsageError("Say where they should go: --to global, or --to and a parent project.")
    target = store_named(ctx, to) if to and to != "global" else global_store(ctx)
    stores = [Store(ctx, identity.root, "project") for identity in identities(ctx)]
    if target.scope != "global":
        stores = [s for s in stores if target.root in (parent.root for parent in parent_stores(ctx, s))]
    now = times.stamp(ctx.clock())
    groups = _repeated(ctx, stores, now)
    if unknown := [id for id in ids if id not in groups]:
        raise NotFound(f"No repeated text has the id {unknown[0]!r}; `crumbs project common` lists them.")
    chosen = {id: group for id, group in groups.items() if id in ids or not ids}
    for group in chosen.values() if apply else ():
        _promote(ctx, group, target)
    described = [{"id": id, "memories": [memory.data(now) for memory in group]} for id, group in chosen.items()]
    outcome = "unchanged" if not chosen else "moved" if apply else "planned"
    return {"outcome": outcome, "groups": described, "to": to and target.root}


def check_lineage(ctx: Context) -> Iterator[Finding]:
    with View(ctx) as view:
        inherited = (m for c in view.catalogs if c.store.scope == "parent" for m in c.with_status("active", view.now))
        for memory in (m for m in inherited if m.subject and view.overlay.admits(m)):
            for rival in (rival for rival in view.overlay.rivals(memory) if memory.path < rival.path):
                disagreement = f"{memory.id} and {rival.id} disagree on {memory.subject!r}"
                yield Finding("warning", "parents", f"{disagreement}; save your own with that --subject", memory.path)


def _child(ctx: Context) -> Store:
    store = project_only(ctx)
    if store.project is None:
        raise CrumbsError("This store belongs to no one project, so it can have no parent.")
    return store


def _set_parents(ctx: Context, child: Store, names: list[str]) -> dict[str, Any]:
    with Change(ctx, child, "project") as change:
        identity = read_identity(child.root) | {"parents": list(dict.fromkeys(names))}
        change.record_identity(child.project.recorded_in(identity) if child.project else identity)
    return show_project(ctx)


def _repeated(ctx: Context, stores: list[Store], now: str) -> dict[str, list[Memory]]:
    """Only the very same words count: nearly the same can mean the opposite."""
    by_text: dict[str, list[Memory]] = {}
    for store in stores:
        store.check_format()
        catalog = Catalog(ctx, store, Listing(store))
        for memory in catalog.with_status("active", now):
            title = plain(memory.title) * memory.has_own_title
            by_text.setdefault(f"{title}\n{' '.join(memory.body.split()).rstrip('.')}", []).append(memory)
        catalog.close()
    return {derived_id(text): group for text, group in by_text.items() if len({m.root for m in group}) > 1}


def _name(root: str) -> str:
    return str(read_identity(root).get("name", ""))


def _promote(ctx: Context, group: list[Memory], target: Store) -> None:
    """The new copy is saved before any old one is archived, so a run that is cut short loses nothing."""
    # It holds as firmly, as long and as widely as any copy did, so no project knows less than before.
    fields = copy_of(min(group, key=lambda memory: list(TYPES).index(memory.type)))
    fields |= {"authority": "user", "expires": max(m.expires or "~" for m in group).strip("~")}
    fields |= {key: max(getattr(m, key) for m in group) for key in ("pinned", "subject", "description")}
    fields |= {key: tuple(dict.fromkeys(x for m in group for x in getattr(m, key))) for key in LISTS}
    # A citation speaks of its own project's checkout. A global one can say which; a parent's is judged in the parent's.
    cited = (cite | {"project": _name(m.root)} for m in group for cite in m.cites if target.scope == "global")
    fields["cites"] = tuple(cited)
    if fields["type"] == "preference" and target.scope != "global":
        fields["passes_to"] = tuple(dict.fromkeys([*fields["passes_to"], *(os.path.basename(m.root) for m in group)]))
    ctx = as_one_change(ctx)
    with Change(ctx, target, "promote") as change:
        save(ctx, change, fields)
    for memory in group:
        with Change(ctx, Store(ctx, memory.root, "project"), "promote") as change:
            change.update(reload(change.catalog, memory), status="archived", updated=change.now)
