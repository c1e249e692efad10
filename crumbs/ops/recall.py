"""Reading memories: by question, as a list, or one whole."""

from __future__ import annotations

from crumbs.base.errors import UsageError
from crumbs.model import times
from crumbs.model.memory import type_named
from crumbs.ops.view import View
from crumbs.search.rank import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory


def recall(
    ctx: Context,
    query: str,
    *,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: str | None = None,
    since: str | None = None,
    history: bool = False,
) -> dict[str, Any]:
    """With `history`, retired memories are searched too, each with what replaced it."""
    if not query.strip():
        raise UsageError("The question is empty; say what to look for.")
    limit = _checked_limit(limit) or ctx.settings["recall.limit"]
    is_wanted = _filter(ctx, type, tags, since)
    with View(ctx, scope) as view:

        def keep(memory: Memory) -> bool:
            is_shown = memory.status != "pending" if history else memory.status_at(view.now) == "active"
            return is_shown and is_wanted(memory)

        ranking = rank(query, view.catalogs, keep, limit, view.now)
        successors = view.successors() if history else {}
    memories = []
    for hit in ranking.hits:
        data = hit.memory.data(view.now) | {"score": round(hit.score, 3), "excerpt": hit.excerpt()}
        if history:
            data["replaced_by"] = [newer.data(view.now) for newer in successors.get(hit.memory.id, ())]
        memories.append(data)
    return {"memories": memories, "unmatched_terms": ranking.unmatched}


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
    """In the index's order, store by store. `total` counts those beyond the limit too."""
    is_wanted, limit = _filter(ctx, type, tags, since), _checked_limit(limit)
    with View(ctx, scope) as view:
        groups = (c.everything() if all else c.with_status("active", view.now) for c in view.catalogs)
        memories = [memory for group in groups for memory in group if is_wanted(memory)]
    return {"memories": [memory.data(view.now) for memory in memories[:limit]], "total": len(memories)}


def show(ctx: Context, ref: str) -> dict[str, Any]:
    with View(ctx) as view:
        memory = view.find(ref)
        successors = view.successors().get(memory.id, []) if memory.status == "superseded" else []
    return {"memory": memory.data(view.now) | {"replaced_by": [newer.data(view.now) for newer in successors]}}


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
