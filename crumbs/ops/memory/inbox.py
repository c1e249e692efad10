"""Proposals that wait for the user."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.ops.memory.fields import checked
from crumbs.ops.memory.remember import outcome, retire
from crumbs.ops.view import View, again
from crumbs.store.change import Change
from crumbs.sync.proposals import without_reason

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


def inbox(ctx: Context) -> dict[str, Any]:
    """Each proposal has `awaiting`: the active memories that accepting it would retire."""
    with View(ctx) as view:
        memories = [
            proposal.data(view.now) | {"awaiting": [old.data(view.now) for old in _targets(catalog, proposal)]}
            for catalog in view.own
            for proposal in catalog.with_status("pending", view.now)
        ]
    return {"memories": memories}


def accept(
    ctx: Context, refs: Sequence[str] = (), *, all: bool = False, keep_both: bool = False, **details: Any
) -> dict[str, Any]:
    """`details`, those of `fields.checked`, correct the proposal. With `keep_both` it replaces nothing."""
    fields = checked(ctx, **details)
    if fields and (all or len(refs) != 1):
        raise UsageError("A correction applies to one proposal; name just that one.")

    def decide(change: Change, proposal: Memory) -> dict[str, Any]:
        if keep_both:
            if proposal.forgets:
                raise CrumbsError(f"{proposal.id} only asks to forget a memory; reject it to keep that memory.")
            proposal = change.update(proposal, supersedes=())
        # An earlier proposal of the same batch may have retired a target already.
        targets = [old for old in _targets(change.catalog, proposal) if change.read(old.file) is not None]
        if not proposal.forgets:
            accepted = {"description": without_reason(proposal.description)} | fields
            memory = change.update(proposal, **accepted, status="active", authority="user", confidence=None)
            return outcome("accepted", change, memory, superseded=retire(change, targets))
        change.erase(proposal)
        forgotten = [change.update(old, status="deleted", updated=change.now) for old in targets]
        return outcome("forgotten", change, forgotten[0]) if forgotten else outcome("unchanged", change, proposal)

    return _decide_each(ctx, "accept", refs, all, decide)


def reject(ctx: Context, refs: Sequence[str] = (), *, all: bool = False) -> dict[str, Any]:
    """A rejected proposal stays in the archive, which is how distillation knows not to repeat it."""

    def decide(change: Change, proposal: Memory) -> dict[str, Any]:
        memory = change.update(proposal, status="deleted", supersedes=(), updated=change.now)
        return outcome("rejected", change, memory)

    return _decide_each(ctx, "reject", refs, all, decide)


def _decide_each(
    ctx: Context,
    action: str,
    refs: Sequence[str],
    all: bool,
    decide: Callable[[Change, Memory], dict[str, Any]],
) -> dict[str, Any]:
    if bool(refs) == all:
        raise UsageError(f"Name the proposals to {action}, or pass --all; `crumbs inbox` lists them.")
    with View(ctx) as view:
        waiting = (memory for catalog in view.own for memory in catalog.with_status("pending", view.now))
        chosen = {m.path: m for m in (waiting if all else (view.find(ref, ("pending",)) for ref in refs))}
    results = []
    for memory in chosen.values():
        if memory.status != "pending":
            raise CrumbsError(f"{memory.id} is {memory.status}, not a proposal; `crumbs inbox` lists those.")
    for store in (catalog.store for catalog in view.catalogs):
        if proposals := [memory for memory in chosen.values() if memory.root == store.root]:
            with Change(ctx, store, action) as change:
                results += [decide(change, again(change.catalog, proposal)) for proposal in proposals]
    return {"results": results}


def _targets(catalog: Catalog, proposal: Memory) -> list[Memory]:
    named = (old for id in (*proposal.supersedes, *proposal.forgets) for old in catalog.with_id(id))
    return [old for old in named if old.status == "active"]
