"""Walking the memories that most need a look."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError, check_positive
from crumbs.core.doubts.giving import MOST_ASKED
from crumbs.core.doubts.marks import DUE
from crumbs.core.doubts.use import last_used
from crumbs.core.view import View
from crumbs.memories import revise
from crumbs.memories.authority import require_user
from crumbs.model.claim import terms_of
from crumbs.model.memory import SCOPES, Memory
from crumbs.review.bookmark import Bookmark
from crumbs.review.neglect import neglect
from crumbs.review.wording import cards
from crumbs.store.catalog import Catalog
from crumbs.store.change import as_one_change
from crumbs.trust import attention

# Each answer, with its outcome.
ACTIONS = {"keep": "kept", "edit": "edited", "retire": "retired", "skip": "skipped"}
_SET_ASIDE_DAYS = 7


@dataclass(frozen=True)
class _Look:
    memory: Memory
    found: list[tuple[int, str]]

    @property
    def reasons(self) -> list[str]:
        return [reason for _, reason in sorted(self.found, key=lambda pair: -pair[0])]

    @property
    def weights(self) -> list[int]:
        """Compared in order, so that many small reasons never outrank a grave one."""
        return sorted((weight for weight, _ in self.found), reverse=True)

    @property
    def is_due(self) -> bool:
        return DUE in self.reasons

    @property
    def is_alone(self) -> bool:
        return self.is_due and terms_of(self.memory)[0] == "sensitive"


def review(ctx: Context, *, scope: str | None = None, limit: int = 10) -> dict[str, Any]:
    """The next `items`, gravest first, out of a `total`. Those `set_aside` are not among them."""
    check_positive("limit", limit)
    waiting: list[_Look] = []
    set_aside = 0
    with View(ctx, _checked(scope)) as view:
        for catalog in (catalog for catalog in view.catalogs if catalog.store.scope in SCOPES):
            bookmark = Bookmark(ctx, catalog.store)
            looks = list(_looks(view, catalog, catalog.with_status("active", view.now)))
            fresh = [look for look in looks if not bookmark.has(look.memory, look.reasons)]
            waiting, set_aside = waiting + fresh, set_aside + len(looks) - len(fresh)
        waiting.sort(key=lambda look: (look.memory.created, look.memory.id))
        waiting.sort(key=lambda look: look.weights, reverse=True)
        items = [_described(view, look) for look in _batch(waiting)[:limit]]
    return {"items": items, "total": len(waiting), "set_aside": set_aside}


def decide(
    ctx: Context, refs: Sequence[str], action: str, *, confirmed: bool = False, **details: Any
) -> dict[str, Any]:
    """An edit takes one memory and the `details` of `revise.edit`, and keeps it as edited."""
    if action not in ACTIONS:
        raise UsageError(f"A review cannot {action!r}; use one of {', '.join(ACTIONS)}.")
    if (action == "edit") != bool(details) or not refs or (details and len(refs) > 1):
        raise UsageError("Name the memories; an edit takes just one, with its new text or another field.")
    if action != "skip":
        require_user(ctx, confirmed, f"{action} a memory in a review")
    with View(ctx) as view:
        looks = [_look_at(view, memory) for memory in view.find_each(refs)]
    if action == "keep" and len(looks) > 1 and (sensitive := [look.memory.id for look in looks if look.is_alone]):
        raise CrumbsError(f"{sensitive[0]} is sensitive, so it is confirmed alone; keep it in a command of its own.")
    ctx = as_one_change(ctx)
    return {"results": [_decide(ctx, look.memory, action, confirmed, details) for look in looks]}


def edit_with(ctx: Context, ref: str, editor: Callable[[Context, str], dict[str, Any]]) -> dict[str, Any]:
    """`editor` returns what `revise.rewrite` does. The edit and keeping it are one change."""
    ctx = as_one_change(ctx)
    edited = editor(ctx, ref)
    if edited["outcome"] == "unchanged":
        raise CrumbsError("Nothing was edited; keep it if it holds as it is.")
    result = {"memory": edited["memory"], "reasons": []}
    if edited["memory"]["status"] == "active":
        (result,) = decide(ctx, [edited["memory"]["path"]], "keep")["results"]
    return {"results": [result | {"outcome": "edited", "redacted": edited["redacted"]}]}


def restart(ctx: Context, *, scope: str | None = None) -> dict[str, Any]:
    """Brings back what was set aside, and lists the first items."""
    with View(ctx, _checked(scope)) as view:
        for catalog in view.catalogs:
            Bookmark(ctx, catalog.store).clear()
    return review(ctx, scope=scope)


def _decide(ctx: Context, memory: Memory, action: str, confirmed: bool, details: dict[str, Any]) -> dict[str, Any]:
    if action == "retire":
        return {
            "outcome": "retired",
            "memory": revise.forget(ctx, memory.path)["memory"],
            "reasons": [],
            "redacted": [],
        }
    result = revise.edit(ctx, memory.path, confirmed=confirmed, **details) if details else {}
    path = result["memory"]["path"] if result else memory.path
    if action != "skip" and (not result or result["memory"]["status"] == "active"):
        path = attention.vouch(ctx, path, confirmed=confirmed)["memory"]["path"]
    with View(ctx) as view:
        memory = view.find(path)
        look = _look_at(view, memory) if view.is_current(memory) else _Look(memory, [])
        if look.found:
            # What is asked every time returns with the next day's review.
            Bookmark(ctx, view.store_of(memory)).add(memory, look.reasons, 1 if look.is_due else _SET_ASIDE_DAYS)
        data = {"outcome": ACTIONS[action], "memory": view.data(memory), "reasons": look.reasons}
    return data | {"redacted": result.get("redacted", [])}


def _checked(scope: str | None) -> str | None:
    if scope not in (None, *SCOPES):
        raise UsageError(f"A review has no scope {scope!r}; use one of {', '.join(SCOPES)}.")
    return scope


def _look_at(view: View, memory: Memory) -> _Look:
    if memory.status_at(view.now) != "active":
        raise CrumbsError(f"{memory.id} is {memory.status_at(view.now)}, and a review is of active memories.")
    if memory.scope not in SCOPES:
        raise CrumbsError(f"{memory.id} belongs to {memory.origin}; review it there.")
    catalog = next(catalog for catalog in view.catalogs if catalog.store.root == memory.root)
    return next(_looks(view, catalog, [memory]), _Look(memory, []))


def _looks(view: View, catalog: Catalog, memories: Sequence[Memory]) -> Iterator[_Look]:
    used = last_used(catalog.store)
    for memory in memories:
        own = neglect(memory, view.now, used.get(memory.id, ""), is_solved=bool(view.overlay.solvers(memory)))
        if (found := attention.reasons(view, memory) + own) and view.overlay.admits(memory):
            yield _Look(memory, found)


def _batch(waiting: Sequence[_Look]) -> list[_Look]:
    """What can be put to the user together. A sensitive instruction waits until it is first, and then is all."""
    batch: list[_Look] = []
    due = 0
    for look in waiting:
        due += look.is_due
        if look.is_alone or due > MOST_ASKED:
            return batch or [look]
        batch.append(look)
    return batch


def _described(view: View, look: _Look) -> dict[str, Any]:
    memory = view.data(look.memory)
    replaced = (old for id in look.memory.supersedes for catalog in view.catalogs for old in catalog.with_id(id))
    return {
        "memory": memory,
        "reasons": look.reasons,
        "weight": look.weights[0],
        "due": look.is_due,
        "alone": look.is_alone,
        "before": cards([old.data(view.now) for old in replaced]),
        "after": cards([memory]),
    }
