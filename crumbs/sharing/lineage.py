"""Links parent and related projects, and finds what several projects repeat so that one store can hold it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import one_line
from crumbs.core.project import ProjectResult, show_project, store_named
from crumbs.core.stores import project_only
from crumbs.core.view import View, reload
from crumbs.memories.saving import copy_of, save
from crumbs.memories.validation import LISTS, as_fields
from crumbs.model import times
from crumbs.model.fields import TYPES
from crumbs.model.finding import Finding
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.model.shapes import MemoryData, MemoryFields
from crumbs.model.terms import plain
from crumbs.model.types import LinkKind
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.store.family import LINK_KINDS, linked_names, parent_stores
from crumbs.store.layout import Store, global_store, read_identity
from crumbs.store.projects import identities
from crumbs.store.scan import Listing

_HOPS_CHECKED_FOR_A_CYCLE = 100


class RepeatedText(TypedDict):
    id: str
    memories: list[MemoryData]


class CommonResult(TypedDict):
    outcome: Literal["unchanged", "planned", "moved"]
    groups: list[RepeatedText]
    to: str | None  # The store that they go to.


def link(ctx: Context, parent: str, *, related: bool = False) -> ProjectResult:
    """Lets this project see the memories of a parent project. Those of a `related` one are only searched."""
    own = _own_store(ctx)
    other = store_named(ctx, parent)
    if related and other.root == own.root:
        raise CrumbsError(f"{parent!r} is this project; name another one.")
    ancestors = [other, *parent_stores(ctx, other, _HOPS_CHECKED_FOR_A_CYCLE)]
    if not related and any(store.root == own.root for store in ancestors):
        raise CrumbsError(f"{parent!r} is this project or descends from it; a project cannot be its own ancestor.")
    if not other.exists():
        with Change(ctx, other, "project") as change:
            change.record_identity(other.project.recorded_in({}) if other.project else {})
    _set_link(ctx, own, os.path.basename(other.root), "related" if related else "parents")
    return show_project(ctx)


def unlink(ctx: Context, parent: str) -> ProjectResult:
    own = _own_store(ctx)
    names = [name for kind in LINK_KINDS for name in linked_names(own.root, kind)]
    name = parent if parent in names else os.path.basename(store_named(ctx, parent).root)
    if name not in names:
        raise NotFound(f"{parent!r} is not a parent of this project, nor related to it; `crumbs project` shows those.")
    _set_link(ctx, own, name, None)
    return show_project(ctx)


def common(ctx: Context, ids: Sequence[str] = (), *, to: str | None = None, apply: bool = False) -> CommonResult:
    """Lists the texts that several projects hold, and with `apply` moves them to one store.

    `to` is "global" or a parent project. With a parent, only its descendants count.
    """
    if apply and not to:
        raise UsageError("Say where they should go: --to global, or --to and a parent project.")
    target = store_named(ctx, to) if to and to != "global" else global_store(ctx)
    now = times.stamp(ctx.clock())
    groups = _repeated_texts(ctx, _stores_below(ctx, target), now)
    for id in ids:
        if id not in groups:
            raise NotFound(f"No repeated text has the id {id!r}; `crumbs project common` lists them.")
    if ids:
        groups = {id: copies for id, copies in groups.items() if id in ids}

    result: CommonResult = {"outcome": "unchanged", "groups": [], "to": target.root if to else to}
    for id, copies in groups.items():
        if apply:
            _promote(ctx, copies, target)
        result["outcome"] = "moved" if apply else "planned"
        result["groups"].append({"id": id, "memories": [memory.data(now) for memory in copies]})
    return result


def check_lineage(ctx: Context) -> Iterator[Finding]:
    """Yields a warning for `doctor` for each two parents' memories that disagree on a subject."""
    with View(ctx) as view:
        inherited = []
        for catalog in view.catalogs:
            if catalog.store.scope == "parent":
                inherited += catalog.with_status("active", view.now)
        for memory in inherited:
            if not memory.subject or not view.overlay.admits(memory):
                continue
            for rival in view.overlay.rivals(memory):
                if memory.path < rival.path:  # So that each pair is reported once.
                    problem = f"{memory.id} and {rival.id} disagree on {memory.subject!r}"
                    yield Finding("warning", "parents", f"{problem}; save your own with that --subject", memory.path)


def _own_store(ctx: Context) -> Store:
    store = project_only(ctx)
    if store.project is None:
        raise CrumbsError("This store belongs to no one project, so it cannot be linked to another.")
    return store


def _set_link(ctx: Context, store: Store, name: str, wanted: LinkKind | None) -> None:
    """Links the project to the store of that name in this one way, or in none."""
    with Change(ctx, store, "project") as change:
        identity = read_identity(store.root)
        for kind in LINK_KINDS:
            names = linked_names(store.root, kind)
            if kind == wanted:
                identity[kind] = list(dict.fromkeys([*names, name]))
            elif name in names:
                identity[kind] = [other for other in names if other != name]
        if store.project:
            identity = store.project.recorded_in(identity)
        change.record_identity(identity)


def _stores_below(ctx: Context, target: Store) -> list[Store]:
    """Returns the stores of the projects that see the target's memories."""
    stores = []
    for identity in identities(ctx):
        store = Store(ctx, identity.root, "project")
        if target.scope == "global" or any(parent.root == target.root for parent in parent_stores(ctx, store)):
            stores.append(store)
    return stores


def _repeated_texts(ctx: Context, stores: list[Store], now: str) -> dict[str, list[Memory]]:
    """Returns the copies of each text that several stores hold, by an id that is derived from the text.

    Only the very same words count, since nearly the same can mean the opposite.
    """
    by_text: dict[str, list[Memory]] = {}
    for store in stores:
        store.check_format()
        catalog = Catalog(ctx, store, Listing(store))
        for memory in catalog.with_status("active", now):
            title = plain(memory.title) if memory.has_own_title else ""
            body = one_line(memory.body).rstrip(".")
            by_text.setdefault(f"{title}\n{body}", []).append(memory)
        catalog.close()
    repeated = {}
    for text, copies in by_text.items():
        roots = {memory.root for memory in copies}
        if len(roots) > 1:
            repeated[derived_id(text)] = copies
    return repeated


def _promote(ctx: Context, copies: list[Memory], target: Store) -> None:
    """Saves one memory in the target, and only then archives the copies, so a run that is cut short loses nothing."""
    fields = _merged_fields(copies, target)
    ctx = as_one_change(ctx)
    with Change(ctx, target, "promote") as change:
        save(ctx, change, fields)
    for memory in copies:
        with Change(ctx, Store(ctx, memory.root, "project"), "promote") as change:
            change.update(reload(change.catalog, memory), status="archived", updated=change.now)


def _merged_fields(copies: list[Memory], target: Store) -> MemoryFields:
    """Returns the fields of a memory that holds as firmly, as long and as widely as any of the copies."""
    type_order: list[str] = list(TYPES)
    fields = copy_of(min(copies, key=lambda memory: type_order.index(memory.type)))
    fields["authority"] = "user"
    fields["saved_on"] = ""
    expiries = [memory.expires for memory in copies]
    fields["expires"] = max(expiries) if all(expiries) else ""
    fields["pinned"] = any(memory.pinned for memory in copies)
    # Where the copies differ, `max` picks one that is not empty.
    fields["subject"] = max(memory.subject for memory in copies)
    fields["description"] = max(memory.description for memory in copies)
    fields.update(as_fields({name: _united(copies, name) for name in LISTS}))
    # A citation is about its own project's checkout. A global one can say which project that is.
    # A parent's would be checked against the parent's checkout, so it gets none.
    fields["cites"] = _citations_with_project(copies) if target.scope == "global" else ()
    if fields["type"] == "preference" and target.scope != "global":
        projects = [os.path.basename(memory.root) for memory in copies]
        fields["passes_to"] = tuple(dict.fromkeys([*fields["passes_to"], *projects]))
    return fields


def _united(copies: list[Memory], list_field: str) -> tuple[str, ...]:
    values: list[str] = []
    for memory in copies:
        values += getattr(memory, list_field)
    return tuple(dict.fromkeys(values))


def _citations_with_project(copies: list[Memory]) -> tuple[dict[str, str], ...]:
    citations = []
    for memory in copies:
        for citation in memory.cites:
            project = str(read_identity(memory.root).get("name", ""))
            citations.append(citation | {"project": project})
    return tuple(citations)
