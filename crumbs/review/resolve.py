"""Resolving conflicts."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import NotFound, UsageError
from crumbs.base.text import shorten
from crumbs.core.view import View
from crumbs.memories.authority import require_oversight
from crumbs.model.memory import Memory
from crumbs.review.conflicts import find_conflicts
from crumbs.review.disputes import Conflict
from crumbs.review.picking import picked
from crumbs.review.settling import choices
from crumbs.store.change import as_one_change

_OVERTAKEN = "Nothing is done, since one of its memories has just changed."


def resolve(ctx: Context, ids: Sequence[str] = (), *, keep: str, all: bool = False) -> dict[str, Any]:
    """`keep` is old, new, both, or one of a conflict's memories. `remaining` counts the conflicts left."""
    require_oversight(ctx, "conflicts")
    ctx = as_one_change(ctx)
    with View(ctx) as view:
        found = {conflict.id: conflict for conflict in find_conflicts(view)}
        chosen = [found[id] for id in picked(list(found), ids, all, "conflict", "conflicts")]
        sides = [_side(view, conflict, keep) for conflict in chosen]
    results = []
    for listed, side in zip(chosen, sides, strict=True):
        result = {"outcome": "unchanged", "id": listed.id, "kind": listed.kind, "kept": None, "effect": _OVERTAKEN}
        if conflict := _as_it_stands(ctx, listed):
            way = choices(conflict)[side]
            way.act(ctx)
            result |= {"outcome": "resolved", "kept": side, "effect": way.effect}
        results.append(result)
    with View(ctx) as view:
        return {"results": results, "remaining": len(find_conflicts(view))}


def _side(view: View, conflict: Conflict, keep: str) -> str:
    offered, side = choices(conflict), keep.lower()
    if side not in ("old", "new", "both"):
        with suppress(NotFound):
            kept = view.find(keep)
            is_old = any(kept.path == memory.path for memory in conflict.old)
            side = "new" if kept.path == conflict.new.path else "old" if is_old and "old" in offered else kept.id
    if side not in offered:
        raise UsageError(
            f"The conflict {conflict.id} cannot be settled by keeping {shorten(keep, 40)!r}; "
            f"keep {' or '.join(offered)}."
        )
    return side


def _as_it_stands(ctx: Context, conflict: Conflict) -> Conflict | None:
    """None once an earlier answer, or anyone else, has retired or reworded one of its memories."""

    def now(memory: Memory) -> Memory | None:
        same = (m for catalog in view.catalogs for m in catalog.with_id(memory.id) if m.path == memory.path)
        current = next((view.overlay.marked(m) for m in same if view.overlay.admits(m)), None)
        return current if current and (current.status, current.body) == (memory.status, memory.body) else None

    with View(ctx) as view:
        fresh = [current for memory in conflict.memories if (current := now(memory))]
    return replace(conflict, old=tuple(fresh[:-1]), new=fresh[-1]) if len(fresh) == len(conflict.memories) else None
