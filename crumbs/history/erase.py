"""Removes a memory for good, which is what `forget --hard` does."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.base.processes import Background
from crumbs.conversations import reading
from crumbs.conversations.removing import remove
from crumbs.conversations.results import RemovedConversation
from crumbs.core.stores import stores_in_view, with_conversations
from crumbs.core.view import View
from crumbs.distill.bookmark import forget_summaries
from crumbs.graph.writing import repoint
from crumbs.history.home import every_store
from crumbs.history.leftover_copies import backups_with_conversation, find_leftover_copies
from crumbs.history.results import EraseResult
from crumbs.history.scrubbing import scrub_state
from crumbs.history.traces import Traces, files_below, name_in_store, past_versions
from crumbs.memories.authority import require_oversight
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.store.layout import Store
from crumbs.tasks import task

_REBUILDING_SECONDS = 300


def erase(ctx: Context, ref: str, *, apply: bool = False) -> EraseResult:
    """Removes the memory's file, and its text from this machine's journal and caches. Without `apply` it only plans."""
    require_oversight(ctx, "forget --hard")
    with View(ctx) as view:
        memory = _find(view, ref)
        catalog = next(catalog for catalog in view.catalogs if catalog.store.root == memory.root)
        to_erase = _memories_to_erase(catalog, memory)
    store = catalog.store
    traces = Traces(store, memory)
    link_targets = [os.path.realpath(each.path) for each in to_erase if os.path.islink(each.path)]
    # `Change` refuses a peer's store, and a plan for one is to be refused in the same words.
    if apply or store.scope == "peer":
        ctx = as_one_change(ctx)
        # A start context that is being rebuilt may still have the text, so that must end first.
        with Background(ctx, "next-start").lock(_REBUILDING_SECONDS):
            with Change(ctx, store, "erase") as change:
                to_erase = _memories_to_erase(change.catalog, memory)
                for each in to_erase:
                    change.erase(each)
            repoint(ctx, {memory.id: ""}, "erase")
            # The memory may have been shared or promoted, so any store's tasks may quote it.
            for any_store in every_store(ctx):
                _erase_from_tasks(ctx, any_store, traces)
            scrub_state(ctx, store, traces)
    erased_paths = {each.path for each in to_erase}
    remains = find_leftover_copies(ctx, store, memory, traces, erased_paths, is_scrubbed=apply)
    for target in link_targets:  # Only the link is removed, since its target is not the store's.
        remains.append({"kind": "file", "place": target})
    return {
        "outcome": "erased" if apply else "planned",
        "memory": memory.data(times.stamp(ctx.clock())),
        "remains": remains,
    }


def forget_conversation(ctx: Context, ref: str, *, apply: bool = True) -> RemovedConversation | None:
    """Removes the conversation that `ref` names, for good. Returns None if it names none."""
    found = reading.look_up(ctx, with_conversations(stores_in_view(ctx, peers="none")), ref)
    if found is None:
        return None
    kept, _ = found
    require_oversight(ctx, f"forget {kept.id}")
    if apply:
        remove(ctx, kept)
        forget_summaries(ctx, kept.store)
    return {
        "outcome": "removed" if apply else "would be removed",
        "id": kept.id,
        "title": kept.labels.title,
        "path": kept.path,
        "backups": backups_with_conversation(ctx, kept.id),
    }


def _erase_from_tasks(ctx: Context, store: Store, traces: Traces) -> None:
    quoting = []
    for path in files_below(store.path(task.FOLDER)):
        if files.is_huge(path):
            continue
        file = name_in_store(store, path)
        content = files.read(path)
        if traces.removed_from_task(file, content) != content:
            quoting.append(file)
    if not quoting:
        return
    with Change(ctx, store, "erase") as change:
        for file in quoting:
            change.put(file, traces.removed_from_task(file, change.read(file)))


def _find(view: View, ref: str) -> Memory:
    """Finds the memory. One whose file was undone, pruned or deleted by hand is found in the journal, by its id."""
    try:
        return view.find(ref)
    except NotFound:
        for catalog in view.catalogs:
            if catalog.store.scope == "peer":
                continue
            if newest := next(past_versions(catalog.store, ref.strip()), None):
                return catalog.store.placed(newest)
        raise


def _memories_to_erase(catalog: Catalog, memory: Memory) -> list[Memory]:
    """Returns the memory as it is now, and the requests to forget it, which quote its title."""
    same_id = catalog.with_id(memory.id)
    same_file = [other for other in same_id if other.file == memory.file]
    requests = [other for other in catalog.everything() if other.forgets == (memory.id,)]
    return (same_file or same_id[:1]) + requests
