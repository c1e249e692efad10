"""Reading memories: by question, as a list, or one whole."""

from __future__ import annotations

from crumbs.base.errors import NotFound, UsageError, check_positive
from crumbs.base.text import without_surrogates
from crumbs.core.view import View
from crumbs.documents.shelves import SHELVED, Shelves
from crumbs.model import times
from crumbs.model.memory import type_named
from crumbs.search.excerpt import excerpt, spelling
from crumbs.search.rank import Ranking, rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.recall.about_files import Anchors
    from crumbs.search.rank import Hit
    from crumbs.store.catalog import Catalog

_MOST_ABOUT_A_FILE = 500
_LEAST_FOR_A_LOOSER_TIE = 0.5  # For a memory that names only a symbol, a folder or a commit of the file.


def recall(
    ctx: Context,
    query: str = "",
    *,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: str | None = None,
    since: str | None = None,
    history: bool = False,
    explain: bool = False,
    path: str | None = None,
    connected: bool = False,
) -> dict[str, Any]:
    """Memories, documents and tasks. With `history`, retired ones too. With `path`, those about that file.

    With `connected`, the project's live sources are asked as well, and their results are kept apart.
    """
    query = without_surrogates(query).strip()
    if not (query or (path and not connected)):
        raise UsageError("The question is empty; say what to look for" + ("." if connected else ", or name a file."))
    check_positive("limit", limit)
    shelved = _shelved(type)
    is_wanted = memory_filter(ctx, None if shelved else type, tags, since)
    types = () if path else [shelved] if shelved else () if type else SHELVED
    with View(ctx, scope) as view, Shelves(ctx, view, types) as shelves:
        attached = _attached(ctx, view, path) if path and not shelved else {}

        def with_anchors(memory: Memory, data: dict[str, Any]) -> dict[str, Any]:
            if (path or explain) and memory.type not in SHELVED:
                data["anchors"] = _anchors(view, memory)
            if path:
                data["tied_by"] = attached[memory.path][1]
            return data

        def keep(memory: Memory) -> bool:
            is_shown = (
                memory.status != "pending" and view.overlay.admits(memory) if history else view.is_current(memory)
            )
            return is_shown and is_wanted(memory) and (not path or memory.path in attached)

        if not query:
            kept = [memory for memory, _ in attached.values() if keep(memory)][:limit]
            found = [with_anchors(m, view.data(m) | {"excerpt": excerpt(m.body, set())}) for m in kept]
            return {"memories": found, "unmatched_terms": [], "corrections": {}}
        limit = limit or ctx.settings["recall.limit"]
        ranking = _rank(ctx, query, [] if shelved else view.catalogs, shelves, keep, limit, view)
        successors = view.successors() if history else {}
        memories = []
        for hit in ranking.hits:
            data = with_anchors(hit.memory, _hit_data(view, hit) | {"score": round(hit.score, 3)})
            if history:
                data["replaced_by"] = [newer.data(view.now) for newer in successors.get(hit.memory.id, ())]
            memories.append(data | {"why": hit.explanation()} if explain else data)
    question = ranking.question
    corrections = {
        word: spelling(term, [hit.text for hit in ranking.hits]) for word, term in question.corrections.items()
    }
    result = {
        "memories": memories,
        "unmatched_terms": question.unmatched,
        "corrections": {word: meant for word, meant in corrections.items() if meant},
    }
    if connected:
        from crumbs.sources import search

        return result | {"connected": search.connected(ctx, query, limit)}
    return result


def list_memories(
    ctx: Context,
    *,
    all: bool = False,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: str | None = None,
    since: str | None = None,
) -> dict[str, Any]:
    """In the index's order, store by store; parents and peers only when their scope is named.

    `total` counts those beyond the limit too.
    """
    if shelved := _shelved(type):
        command = "ingest --list" if shelved == "document" else "task list"
        raise UsageError(f"A {shelved} is not a memory; `crumbs {command}` lists them.")
    check_positive("limit", limit)
    is_wanted = memory_filter(ctx, type, tags, since)
    with View(ctx, scope) as view:
        listed = (c for c in view.catalogs if scope or c.store.is_own or c.store.scope == "team")
        groups = (c.everything() if all else c.with_status("active", view.now) for c in listed)
        wanted = [memory for group in groups for memory in group if is_wanted(memory)]
        memories = [m for m in wanted if all or m.scope in ("project", "global") or view.overlay.admits(m)]
        return {"memories": [view.data(memory) for memory in memories[:limit]], "total": len(memories)}


def show(ctx: Context, ref: str, *, page: int | None = None) -> dict[str, Any]:
    """A memory; failing that, a task, or a document's `page` with its `outline`."""
    with View(ctx) as view:
        try:
            memory = view.find(ref)
        except NotFound:
            if found := _from_shelves(ctx, view, ref, page):
                return {"memory": found | {"replaced_by": []}}
            raise
        _refuse_page(memory, page)
        successors = view.successors().get(memory.id, []) if memory.status == "superseded" else []
        replaced_by = [newer.data(view.now) for newer in successors]
        return {"memory": view.data(memory) | {"replaced_by": replaced_by, "anchors": _anchors(view, memory)}}


def _from_shelves(ctx: Context, view: View, ref: str, page: int | None) -> dict[str, Any]:
    from crumbs.documents import search

    with Shelves(ctx, view) as shelves:
        found = search.find(ctx, shelves, ref, view.now)
    if found and found[0].type == "task":
        _refuse_page(found[0], page)
        return found[0].data(view.now)
    return search.shown(found, page, view.now) if found else {}


def _refuse_page(memory: Memory, page: int | None) -> None:
    if page not in (None, 1):
        raise UsageError(f"{memory.id} is a {memory.type}, and only a document has pages; leave the page out.")


def _rank(
    ctx: Context,
    query: str,
    catalogs: Sequence[Catalog],
    shelves: Sequence[Catalog],
    keep: Callable[[Memory], bool],
    limit: int,
    view: View,
) -> Ranking:
    near, now, standing = [], view.now, view.overlay.doubts.standing
    if ctx.settings["embeddings.url"] and ctx.door != "hook" and catalogs:
        from crumbs.recall.semantic import nearness

        near = nearness(ctx, query, catalogs, keep)
    if not shelves:
        return rank(query, catalogs, keep, limit, now, nearness=near, standing=standing)
    from crumbs.documents import search

    most = max(limit, 10) * search.PAGES_WEIGHED
    keep = search.with_few_pages(keep)
    ranking = rank(query, [*catalogs, *shelves], keep, most, now, nearness=near, standing=standing)
    return Ranking(ranking.question, search.fair_share(ranking.hits, limit))


def _hit_data(view: View, hit: Hit) -> dict[str, Any]:
    if hit.memory.type == "document":
        from crumbs.documents.search import hit_data

        return hit_data(hit.memory, hit.terms, view.now)
    data = hit.memory.data(view.now) if hit.memory.type == "task" else view.data(hit.memory)
    return data | {"excerpt": excerpt(data["body"] or data["description"] or "", hit.terms)}


def _shelved(type: str | None) -> str:
    """The type, if it is one that lies on a shelf."""
    word = (type or "").strip().lower().removesuffix("s")
    return word if word in SHELVED else ""


def _attached(ctx: Context, view: View, path: str) -> dict[str, tuple[Memory, list[str]]]:
    """The memories with a trigger for the file, then those about it, best first. Each has what it names of the file."""
    from crumbs.core.action import Action, attached_to
    from crumbs.recall.about_files import FileSearch

    action = Action(ctx, [path])
    found: dict[str, tuple[Memory, list[str]]] = {}
    for memory in attached_to(action, view.catalogs):
        found[memory.path] = memory, []
    for file in action.files():
        for match in FileSearch(ctx, view).matches(file, lambda memory: True, _MOST_ABOUT_A_FILE):
            if match.names_the_file or match.score >= _LEAST_FOR_A_LOOSER_TIE:
                found.setdefault(match.memory.path, (match.memory, match.tie.reasons))
    return found


def _anchors(view: View, memory: Memory) -> Anchors:
    from crumbs.recall.about_files import anchors_of

    return anchors_of(view, memory)


def memory_filter(
    ctx: Context, type: str | None, tags: Sequence[str] | None, since: str | None
) -> Callable[[Memory], bool]:
    wanted_type = type and type_named(type)
    wanted_tags = {part.strip().casefold() for tag in tags or () for part in tag.split(",")}
    earliest = times.parse_since(since, ctx.clock()) if since else ""
    return lambda memory: (
        (not wanted_type or memory.type == wanted_type)
        and max(memory.created, memory.updated) >= earliest
        and (not wanted_tags or wanted_tags <= {tag.casefold() for tag in memory.tags})
    )
