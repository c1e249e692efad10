"""Reading memories: by question, as a list, or one whole."""

from __future__ import annotations

from crumbs.base.errors import UsageError
from crumbs.base.text import encode
from crumbs.model import times
from crumbs.model.memory import type_named
from crumbs.ops.view import View
from crumbs.search.excerpt import excerpt, spelling
from crumbs.search.rank import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory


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
) -> dict[str, Any]:
    """With `history`, retired memories are searched too. With `path`, only those attached to that file."""
    query = encode(query).decode().strip()
    if not (query or path):
        raise UsageError("The question is empty; say what to look for, or name a file.")
    limit, is_wanted = _checked_limit(limit), _filter(ctx, type, tags, since)
    with View(ctx, scope) as view:
        attached = _attached(ctx, view, path) if path else {}

        def keep(memory: Memory) -> bool:
            is_shown = (
                memory.status != "pending" and view.overlay.admits(memory) if history else view.is_current(memory)
            )
            return is_shown and is_wanted(memory) and (not path or memory.path in attached)

        if not query:
            found = [view.data(m) | {"excerpt": excerpt(m.body, set())} for m in attached.values() if keep(m)]
            return {"memories": found[:limit], "unmatched_terms": [], "corrections": {}}
        near = []
        if ctx.settings["embeddings.url"] and ctx.door != "hook":
            from crumbs.ops.memory.semantic import nearness

            near = nearness(ctx, query, view.catalogs, keep)
        ranking = rank(query, view.catalogs, keep, limit or ctx.settings["recall.limit"], view.now, nearness=near)
        successors = view.successors() if history else {}
        memories = []
        for hit in ranking.hits:
            data = view.data(hit.memory)
            text = excerpt(data["body"] or data["description"] or "", hit.terms)
            data |= {"score": round(hit.score, 3), "excerpt": text}
            if history:
                data["replaced_by"] = [newer.data(view.now) for newer in successors.get(hit.memory.id, ())]
            memories.append(data | {"why": hit.explanation()} if explain else data)
    question = ranking.question
    corrections = {
        word: spelling(term, [hit.text for hit in ranking.hits]) for word, term in question.corrections.items()
    }
    return {
        "memories": memories,
        "unmatched_terms": question.unmatched,
        "corrections": {word: meant for word, meant in corrections.items() if meant},
    }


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
    is_wanted, limit = _filter(ctx, type, tags, since), _checked_limit(limit)
    with View(ctx, scope) as view:
        listed = (c for c in view.catalogs if scope or c.store.is_own or c.store.scope == "team")
        groups = (c.everything() if all else c.with_status("active", view.now) for c in listed)
        memories = [m for group in groups for m in group if is_wanted(m) and (all or view.overlay.admits(m))]
        return {"memories": [view.data(memory) for memory in memories[:limit]], "total": len(memories)}


def show(ctx: Context, ref: str) -> dict[str, Any]:
    with View(ctx) as view:
        memory = view.find(ref)
        successors = view.successors().get(memory.id, []) if memory.status == "superseded" else []
        return {"memory": view.data(memory) | {"replaced_by": [newer.data(view.now) for newer in successors]}}


def _attached(ctx: Context, view: View, path: str) -> dict[str, Memory]:
    from crumbs.model.globs import alternatives
    from crumbs.ops.events.triggers import Action

    action = Action(ctx, [path])
    return {
        memory.path: memory
        for catalog in view.catalogs
        for memory in catalog.triggered()
        if any(action.touches(one) for pattern in memory.attached_paths for one in alternatives(pattern))
    }


def _checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise UsageError(f"The limit is {limit}; make it 1 or more.")
    return limit


def _filter(ctx: Context, type: str | None, tags: Sequence[str] | None, since: str | None) -> Callable[[Memory], bool]:
    wanted_type = type and type_named(type)
    wanted_tags = {part.strip().casefold() for tag in tags or () for part in tag.split(",")}
    earliest = times.parse_since(since, ctx.clock()) if since else ""
    return lambda memory: (
        (not wanted_type or memory.type == wanted_type)
        and max(memory.created, memory.updated) >= earliest
        and (not wanted_tags or wanted_tags <= {tag.casefold() for tag in memory.tags})
    )
