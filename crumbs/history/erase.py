"""Removing a memory for good."""

from __future__ import annotations

import os
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.core.view import View
from crumbs.graph.writing import repoint
from crumbs.history.holdings import every_store
from crumbs.history.leftover_copies import remains
from crumbs.history.traces import Traces, clear, files_below, versions_of
from crumbs.memories.authority import require_oversight
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.tasks import task


def erase(ctx: Context, ref: str, *, apply: bool = False) -> dict[str, Any]:
    """Removes the file, and its text from this machine's journal and caches. `remains` is where else it stands."""
    require_oversight(ctx, "forget --hard")
    with View(ctx) as view:
        memory = _find(view, ref)
        catalog = next(catalog for catalog in view.catalogs if catalog.store.root == memory.root)
        store, going = catalog.store, _files_of(catalog, memory)
    traces = Traces(store, memory)
    if apply or store.scope == "peer":  # The store refuses a peer's, even as a plan.
        ctx = as_one_change(ctx)
        with Change(ctx, store, "erase") as change:
            for each in (going := _files_of(change.catalog, memory)):
                change.erase(each)
        repoint(ctx, {memory.id: ""}, "erase")
        _clear_tasks(ctx, traces)
        clear(ctx, store, traces)
    return {
        "outcome": "erased" if apply else "planned",
        "memory": memory.data(times.stamp(ctx.clock())),
        "remains": remains(ctx, store, memory, traces, {each.path for each in going}, is_cleared=apply),
    }


def _clear_tasks(ctx: Context, traces: Traces) -> None:
    """In every store, since the memory may have been shared or promoted."""
    for store in every_store(ctx):
        paths = (path for path in files_below(store.path(task.FOLDER)) if not files.is_huge(path))
        tasks = (os.path.relpath(path, store.root).replace(os.sep, "/") for path in paths)
        contents = ((file, files.read(store.path(file))) for file in tasks)
        if quoting := [file for file, content in contents if traces.out_of_task(file, content) != content]:
            with Change(ctx, store, "erase") as change:
                for file in quoting:
                    change.put(file, traces.out_of_task(file, change.read(file)))


def _find(view: View, ref: str) -> Memory:
    """One whose file was undone, pruned or deleted by hand is still in the journal, under its id."""
    try:
        return view.find(ref)
    except NotFound:
        for store in (catalog.store for catalog in view.catalogs if catalog.store.scope != "peer"):
            if ref.strip() and (last := next(versions_of(store, ref.strip()), None)):
                return store.placed(last)
        raise


def _files_of(catalog: Catalog, memory: Memory) -> list[Memory]:
    """Its own, and those of the requests to forget it, which quote its title."""
    same = catalog.with_id(memory.id)
    own = [other for other in same if other.file == memory.file] or same[:1]
    return own + [other for other in catalog.everything() if other.forgets == (memory.id,)]
