"""Carrying out the approved items of a plan, or dismissing them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import encode
from crumbs.core.view import View
from crumbs.memories.authority import authority_of, require_oversight
from crumbs.model.edge import repointed
from crumbs.model.memory import Memory
from crumbs.review.merging import takes_in_anothers_words
from crumbs.review.organize import Stock, dismissed_path
from crumbs.review.picking import picked
from crumbs.review.plan import Plan, save_plan, saved_plan, version_of
from crumbs.review.steps import PlanStep
from crumbs.store.change import Change

_CHANGED = "The store has changed since this plan was made, so nothing was done; run `crumbs organize` again."


def apply(
    ctx: Context,
    items: Sequence[str] = (),
    *,
    all: bool = False,
    scope: str | None = None,
    plan: str | None = None,
    confirmed: bool = False,
) -> dict[str, Any]:
    """One change, or none. `plan` is the id of the plan that was shown; the result has the id of what is left of it."""
    stock, whole, chosen = _approved(ctx, items, all, scope, plan)
    applied, memories = [], dict(stock.memories)
    if not chosen:
        return {"outcome": "unchanged", "applied": [], "plan": whole.id, "remaining": 0, "redacted": []}
    with Change(ctx, stock.store, "organize") as change:
        if version_of(change.catalog.everything(), change.now) != whole.version:
            raise CrumbsError(_CHANGED)
        for id, step in chosen.items():
            results = _carry_out(change, step, memories, authority_of(ctx, confirmed))
            item = {"id": id, "action": step.action, "summary": step.summary(stock.of(step))}
            applied.append(item | {"memories": [memory.data(change.now) for memory in results]})
    rest = _what_remains(ctx, stock, whole, list(chosen.values()), memories)
    left = {"plan": rest.id, "remaining": len(rest.steps)}
    return {"outcome": "applied", "applied": applied, **left, "redacted": change.redacted}


def dismiss(
    ctx: Context, items: Sequence[str] = (), *, all: bool = False, scope: str | None = None, plan: str | None = None
) -> dict[str, Any]:
    """The local rules do not propose these again while their memories' texts stay as they are."""
    stock, whole, chosen = _approved(ctx, items, all, scope, plan)
    rest = replace(whole, steps=tuple(step for step in whole.steps if step not in chosen.values()))
    if chosen:
        path = dismissed_path(ctx, stock.store)
        files.write(path, (files.read(path) or b"") + encode("".join(f"{id}\n" for id in chosen)))
        save_plan(stock.store, rest)
    outcome = "dismissed" if chosen else "unchanged"
    return {"outcome": outcome, "dismissed": list(chosen), "plan": rest.id, "remaining": len(rest.steps)}


def plan_to_approve(ctx: Context, *, scope: str | None = None, plan: str | None = None) -> dict[str, Any]:
    """What `apply` would choose from, refused as it would be. With no plan yet, the local rules make one."""
    with View(ctx, scope or "project") as view:
        stock = Stock(ctx, view, scope)
        if not (plan or saved_plan(stock.store)):
            return stock.described(stock.local_plan(), is_saved=False)
        return stock.described(_shown(stock, plan), is_saved=True)


def _approved(
    ctx: Context, items: Sequence[str], all: bool, scope: str | None, id: str | None
) -> tuple[Stock, Plan, dict[str, PlanStep]]:
    require_oversight(ctx, "organize")
    with View(ctx, scope or "project") as view:
        stock = Stock(ctx, view, scope)
        plan = _shown(stock, id)
    steps = plan.items(stock.memories)
    return stock, plan, {item: steps[item] for item in picked(list(steps), items, all, "item", "organize")}


def _shown(stock: Stock, id: str | None) -> Plan:
    """A plan that was only listed is made again, and its id proves it the same."""
    plan = saved_plan(stock.store)
    if id and not (plan and plan.id == id):
        plan = stock.local_plan()
    if not plan:
        raise NotFound(f"The {stock.store.scope} store has no plan; `crumbs organize` makes one.")
    if plan.version != stock.version or (id and plan.id != id):
        raise CrumbsError(_CHANGED)
    return plan


def _carry_out(change: Change, step: PlanStep, memories: dict[str, Memory], authority: str) -> list[Memory]:
    """`memories` follows the edits, under the files that the plan knows them by."""
    before = [memories[file] for file in step.files]
    changes, added = step.effect(before)
    if step.action == "merge" and takes_in_anothers_words(before):
        changes[0]["authority"] = authority
    for file, fields in zip(step.files, changes, strict=True):
        memories[file] = change.update(memories[file], **fields, updated=change.now)
    if step.action == "merge":
        _redirect(change, memories, {memory.id: before[0].id for memory in before[1:]})
    new = {memory.file: memory for memory in map(change.add, added)}
    memories |= new
    return [*(memories[file] for file in step.files), *new.values()]


def _redirect(change: Change, memories: dict[str, Memory], successors: dict[str, str]) -> None:
    """What pointed at a merged memory points at the one that stays."""
    for file, memory in memories.items():
        if memory.status == "active" and any(link.get("to") in successors for link in memory.relations):
            memories[file] = change.update(memory, relations=repointed(memory.relations, successors))


def _what_remains(
    ctx: Context, stock: Stock, plan: Plan, done: Sequence[PlanStep], memories: dict[str, Memory]
) -> Plan:
    """The other items stay approvable, unless the store has changed in some other way meanwhile."""
    left = (step for step in plan.steps if step not in done)
    rest = replace(plan, steps=tuple(replace(s, files=tuple(memories[file].file for file in s.files)) for s in left))
    ours = {memory.file for file, memory in memories.items() if memory is not stock.memories.get(file)}
    with View(ctx, stock.store.scope) as view:
        now = Stock(ctx, view, stock.store.scope)

    def others(all: dict[str, Memory]) -> str:
        return version_of((memory for memory in all.values() if memory.file not in ours), view.now)

    if others(now.memories) == others(memories):
        rest = replace(rest, version=now.version)
    save_plan(stock.store, rest)
    return rest
