"""Proposals that wait for the user."""

from __future__ import annotations

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.core.view import View, reload
from crumbs.graph.proposals import accept_edge, described, listed
from crumbs.graph.writing import repoint
from crumbs.memories.remember import as_edit_of, outcome, retire
from crumbs.memories.validation import validate_fields
from crumbs.model.edge import joined, proposed_edge
from crumbs.store.change import Change, as_one_change
from crumbs.sync.proposals import without_reason
from crumbs.trust.consent import accepting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


def inbox(ctx: Context) -> dict[str, Any]:
    """Each proposal has `awaiting`: the active memories that accepting it would retire. Some have an `edge`."""
    with View(ctx) as view:
        memories = [
            listed(view, proposal)
            if proposed_edge(proposal)
            else proposal.data(view.now) | {"awaiting": [old.data(view.now) for old in _targets(catalog, proposal)]}
            for catalog in view.own
            for proposal in catalog.with_status("pending", view.now)
        ]
    return {"memories": memories}


def accept(
    ctx: Context, refs: Sequence[str] = (), *, all: bool = False, keep_both: bool = False, **details: Any
) -> dict[str, Any]:
    """`details`, those of `fields.checked`, correct the proposal. With `keep_both` it replaces nothing."""
    ctx, fields = as_one_change(ctx), validate_fields(ctx, **details)
    if fields and (all or len(refs) != 1):
        raise UsageError("A correction applies to one proposal; name just that one.")
    successors: dict[str, str] = {}

    def decide(change: Change, proposal: Memory) -> dict[str, Any]:
        if keep_both:
            if proposal.forgets:
                raise CrumbsError(f"{proposal.id} only asks to forget a memory; reject it to keep that memory.")
            proposal = change.update(proposal, supersedes=())
        # An earlier proposal of the same batch may have retired a target already.
        targets = [old for old in _targets(change.catalog, proposal) if change.read(old.file) is not None]
        if not proposal.forgets:
            accepted = {"description": without_reason(proposal.description)} | fields
            accepted |= {"status": "active", "authority": "user", "confidence": None}
            for old in (old for old in targets if proposal.source == as_edit_of(old)):
                successors[old.id] = proposal.id
                accepted["relations"] = joined(old.relations, proposal.relations)
            memory = change.update(proposal, **accepted | accepting(proposal, fields))
            return outcome("accepted", change, memory, superseded=retire(change, targets))
        change.erase(proposal)
        forgotten = [change.update(old, status="deleted", updated=change.now) for old in targets]
        return outcome("forgotten", change, forgotten[0]) if forgotten else outcome("unchanged", change, proposal)

    with View(ctx) as view:
        chosen = _chosen(view, "accept", refs, all)
    edges = [proposal for proposal in chosen if proposed_edge(proposal)]
    if edges and fields:
        raise UsageError(f"{edges[0].id} proposes a relation, which has no such fields; accept it as it is.")
    if keep_both and (replacing := [p for p in edges if (proposed_edge(p) or {}).get("predicate") == "supersedes"]):
        raise CrumbsError(f"{replacing[0].id} only asks to replace a memory; reject it to keep both.")
    results = _decide_each(ctx, view, "accept", [proposal for proposal in chosen if proposal not in edges], decide)
    if successors:
        repoint(ctx, successors, "accept")
        with View(ctx) as view:
            edges = [view.find(proposal.id) for proposal in edges]
    # Edges come last, since their ends may have been among the proposals.
    return {"results": results + [accept_edge(ctx, proposal) for proposal in edges]}


def reject(ctx: Context, refs: Sequence[str] = (), *, all: bool = False) -> dict[str, Any]:
    """A rejected proposal stays in the archive, which is how distillation knows not to repeat it."""

    def decide(change: Change, proposal: Memory) -> dict[str, Any]:
        memory = change.update(proposal, status="deleted", supersedes=(), updated=change.now)
        return outcome("rejected", change, memory) | edges.get(proposal.id, {})

    with View(ctx) as view:
        chosen = _chosen(view, "reject", refs, all)
        edges = {proposal.id: described(view, proposal) for proposal in chosen if proposed_edge(proposal)}
    return {"results": _decide_each(as_one_change(ctx), view, "reject", chosen, decide)}


def _chosen(view: View, action: str, refs: Sequence[str], all: bool) -> list[Memory]:
    if bool(refs) == all:
        raise UsageError(f"Name the proposals to {action}, or pass --all; `crumbs inbox` lists them.")
    waiting = (memory for catalog in view.own for memory in catalog.with_status("pending", view.now))
    chosen = {m.path: m for m in (waiting if all else (view.find(ref, ("pending",)) for ref in refs))}
    for memory in chosen.values():
        if memory.status != "pending":
            raise CrumbsError(f"{memory.id} is {memory.status}, not a proposal; `crumbs inbox` lists those.")
    return list(chosen.values())


def _decide_each(
    ctx: Context, view: View, action: str, chosen: Sequence[Memory], decide: Callable[[Change, Memory], dict[str, Any]]
) -> list[dict[str, Any]]:
    results = []
    for store in (catalog.store for catalog in view.catalogs):
        if proposals := [memory for memory in chosen if memory.root == store.root]:
            with Change(ctx, store, action) as change:
                results += [decide(change, reload(change.catalog, proposal)) for proposal in proposals]
    return results


def _targets(catalog: Catalog, proposal: Memory) -> list[Memory]:
    named = (old for id in (*proposal.supersedes, *proposal.forgets) for old in catalog.with_id(id))
    return [old for old in named if old.status == "active"]
