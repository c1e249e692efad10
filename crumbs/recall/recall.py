"""Reads memories: those that answer a question, a list of them, or one in full."""

from __future__ import annotations

from crumbs.base.errors import NotFound, UsageError, check_positive
from crumbs.base.text import without_surrogates
from crumbs.core.stores import stores_in_view, with_conversations
from crumbs.core.view import View
from crumbs.documents.catalogs import SEARCHED_FOLDERS, ExtraCatalogs
from crumbs.model import times
from crumbs.model.memory import type_named
from crumbs.recall.searching import Search, anchors_in, memories_about, store_with_related

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.base.context import Context
    from crumbs.memories.results import MemoryList
    from crumbs.model.memory import Memory
    from crumbs.model.types import Scope
    from crumbs.recall.results import RecallResult, ShownDetails, ShownMemory, ShowResult

# What is found besides memories.
_WHERE_LISTED = {
    "document": "`crumbs ingest --list` lists them",
    "task": "`crumbs task list` lists them",
    "conversation": "`crumbs recall WORDS --type conversation` finds them",
}


def recall(
    ctx: Context,
    query: str = "",
    *,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
    until: str | None = None,
    agent: str | None = None,
    history: bool = False,
    explain: bool = False,
    path: str | None = None,
    connected: bool = False,
    related: bool = False,
    conversations: bool = True,
) -> RecallResult:
    """Finds memories, documents and tasks, and after them the best few past `conversations`.

    `history` adds retired memories, and `path` keeps what is about that file. With `connected`, the project's live
    sources are asked as well, and their results are kept apart. `until` and `agent` are for conversations alone.
    With `related`, the memories of the related projects follow the project's own.
    """
    query = without_surrogates(query).strip()
    if not query and (connected or related):
        raise UsageError("The question is empty; say what to look for.")
    other_type = _non_memory_type(type)
    if not query and not path and other_type != "conversation":
        raise UsageError("The question is empty; say what to look for, or name a file.")
    if (until or agent) and other_type != "conversation":
        raise UsageError("Only conversations are filtered by agent or by an end date; ask for the type conversation.")
    check_positive("limit", limit)

    passes_filters = memory_filter(ctx, None if other_type else type, tags, since)
    result: RecallResult = {"memories": [], "unmatched_terms": [], "corrections": {}}
    if other_type == "conversation":
        stores = stores_in_view(ctx, scope, peers="none")
    else:
        searched_types = _non_memory_types_searched(type, path)
        with View(ctx, scope) as view, ExtraCatalogs(ctx, view, searched_types) as other_catalogs:
            search = Search(ctx, view, passes_filters, history=history, explain=explain)
            if path:
                search.about_file = {} if other_type else memories_about(ctx, view, path)
            result = search.run(query, [] if other_type else view.catalogs, other_catalogs, limit)
            if related or not (other_type or path or scope):
                search.add_related(result, query, limit, is_asked_for=related)
        stores = [catalog.store for catalog in view.catalogs] if conversations and not type else []

    stores = with_conversations(stores)
    if stores and not tags:
        from crumbs.recall.conversations import add_conversations

        add_conversations(
            ctx, result, stores, query, limit, since, path, explain=explain, alone=bool(type), until=until, agent=agent
        )
    if connected:
        from crumbs.sources import search as sources

        result["connected"] = sources.search_for_recall(ctx, query, limit or ctx.settings["recall.limit"])
    return result


def list_memories(
    ctx: Context,
    *,
    all: bool = False,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
) -> MemoryList:
    """Lists memories store by store, in the index's order. Parents and peers are listed only if `scope` names them."""
    other_type = _non_memory_type(type)
    if other_type:
        raise UsageError(f"A {other_type} is not a memory; {_WHERE_LISTED[other_type]}.")
    check_positive("limit", limit)
    passes_filters = memory_filter(ctx, type, tags, since)

    with View(ctx, scope) as view:
        memories = []
        for catalog in view.catalogs:
            if not scope and catalog.store.scope in ("parent", "peer"):
                continue
            stored = catalog.everything() if all else catalog.with_status("active", view.now)
            for memory in stored:
                is_always_listed = catalog.store.is_own and not memory.shared_as
                if passes_filters(memory) and (all or is_always_listed or view.overlay.admits(memory)):
                    memories.append(memory)
        return {"memories": [view.data(memory) for memory in memories[:limit]], "total": len(memories)}


def show(ctx: Context, ref: str, *, page: int | None = None) -> ShowResult:
    """Returns the memory that `ref` names. If there is none, it returns a task, or a page of some other text."""
    with View(ctx) as view:
        try:
            memory = view.find(ref)
        except NotFound:
            other = _show_task_or_document(ctx, view, ref, page) or _show_conversation(ctx, view, ref, page)
            other = other or _show_related(ctx, view, ref)
            if other is None:
                raise
            return {"memory": other}

        _refuse_page(memory, page)
        replaced_by = []
        if memory.status == "superseded":
            replaced_by = [newer.data(view.now) for newer in view.successors().get(memory.id, [])]
        data = view.data(memory)
        details: ShownDetails = {"replaced_by": replaced_by, "anchors": anchors_in(view, memory)}
        return {"memory": {**data, **details}}


def _show_task_or_document(ctx: Context, view: View, ref: str, page: int | None) -> ShownMemory | None:
    from crumbs.documents import search

    with ExtraCatalogs(ctx, view) as catalogs:
        found = search.find(ctx, catalogs, ref, view.now)
    if not found:
        return None
    details: ShownDetails = {"replaced_by": []}
    if found[0].type == "task":
        _refuse_page(found[0], page)
        return {**found[0].data(view.now), **details}
    return {**search.page_with_outline(found, page, view.now), **details}


def _show_conversation(ctx: Context, view: View, ref: str, page: int | None) -> ShownMemory | None:
    from crumbs.recall.conversations import show_conversation

    return show_conversation(ctx, with_conversations(catalog.store for catalog in view.catalogs), ref, page)


def _show_related(ctx: Context, view: View, id: str) -> ShownMemory | None:
    store = store_with_related(view)
    if store is None:
        return None
    from crumbs.recall.related import find_in_related

    memory = find_in_related(ctx, store, id.strip(), view.now)
    details: ShownDetails = {"replaced_by": []}
    return {**memory.data(view.now), **details} if memory else None


def _refuse_page(memory: Memory, page: int | None) -> None:
    if page not in (None, 1):
        raise UsageError(f"{memory.id} is a {memory.type}, and only a document has pages; leave the page out.")


def memory_filter(
    ctx: Context, type: str | None, tags: Sequence[str] | None, since: str | None
) -> Callable[[Memory], bool]:
    """Returns a test for having the type and every one of the tags, and for being saved or changed since a time."""
    wanted_type = type_named(type) if type else None
    wanted_tags: set[str] = set()
    for given in tags or ():
        wanted_tags.update(tag.strip().casefold() for tag in given.split(","))
    earliest = times.parse_since(since, ctx.clock()) if since else ""

    def passes(memory: Memory) -> bool:
        if wanted_type and memory.type != wanted_type:
            return False
        if max(memory.created, memory.updated) < earliest:
            return False
        return not wanted_tags or wanted_tags <= {tag.casefold() for tag in memory.tags}

    return passes


def _non_memory_type(type: str | None) -> str:
    """Returns "document", "task" or "conversation" if `type` names one of those, and otherwise the empty string."""
    word = (type or "").strip().lower().removesuffix("s")
    return word if word in _WHERE_LISTED else ""


def _non_memory_types_searched(type: str | None, path: str | None) -> list[str]:
    if path:
        return []  # Only memories can be about a file.
    if not type:
        return list(SEARCHED_FOLDERS)
    other_type = _non_memory_type(type)
    return [other_type] if other_type else []
