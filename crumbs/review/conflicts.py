"""Listing the conflicts among the memories in view."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crumbs.base.context import Context
from crumbs.core.view import View
from crumbs.model.edge import proposed_edge, statement
from crumbs.model.memory import SCOPES, Memory, newest_first
from crumbs.review.disputes import CONTRADICTS, Conflict, distillers_doubt, on_one_subject, related
from crumbs.review.settling import choices
from crumbs.review.wording import cards
from crumbs.store.catalog import Catalog
from crumbs.sync.proposals import without_reason


def conflicts(ctx: Context) -> dict[str, Any]:
    """Each has its `old` memories and its `new` one, their texts `before` and `after`, and what the `choices` do."""
    with View(ctx) as view:
        return {"conflicts": [described(view, conflict) for conflict in find_conflicts(view)]}


def described(view: View, conflict: Conflict) -> dict[str, Any]:
    old, new = [view.data(memory) for memory in conflict.old], view.data(conflict.new)
    return {
        "id": conflict.id,
        "kind": conflict.kind,
        "reason": conflict.reason,
        "old": old,
        "new": new,
        "before": cards(old),
        "after": cards([new | {"description": without_reason(new["description"] or "")}]),
        "choices": {side: way.effect for side, way in choices(conflict).items()},
    }


def find_conflicts(view: View) -> list[Conflict]:
    """Two memories that conflict in several ways are listed once."""
    writable = [catalog for catalog in view.catalogs if catalog.store.scope in SCOPES]
    found = [conflict for catalog in view.own for conflict in _proposals(view, catalog)]
    found += [conflict for catalog in writable for conflict in _contradictions(view, catalog)]
    for catalog in writable:
        found += on_one_subject(m for m in catalog.with_status("active", view.now) if m.subject and view.is_current(m))
    distinct: dict[str, Conflict] = {}
    for conflict in (*found, *_between_parents(view)):
        distinct.setdefault(conflict.id, conflict)
    return list(distinct.values())


def _proposals(view: View, catalog: Catalog) -> Iterator[Conflict]:
    for proposal in (m for m in catalog.with_status("pending", view.now) if not proposed_edge(m)):
        named = [memory for id in proposal.supersedes for memory in catalog.with_id(id)]
        old = [memory for memory in named if view.is_current(memory)]
        if reason := proposal.description.removesuffix(without_reason(proposal.description)).strip():
            yield Conflict("sync", tuple(old or named[:1]), proposal, reason)
            continue
        note, doubted = distillers_doubt(proposal)
        old += [memory for id in doubted if id not in proposal.supersedes for memory in _current(view, id)]
        if old:
            reason = f"Distillation found that it {note}." if note else "A proposal would replace what is active."
            yield Conflict("proposal", tuple(old), proposal, reason)


def _contradictions(view: View, catalog: Catalog) -> Iterator[Conflict]:
    for memory in (m for m in catalog.linking() if related(m, CONTRADICTS) and view.is_current(m)):
        for link in (link for link in memory.relations if statement(link)[0] == CONTRADICTS):
            for other in _current(view, link.get("to", "")):
                # A repository's text cannot cast doubt on the user's own.
                if other.path == memory.path or (memory.scope == "team" and not view.store_of(other).is_foreign):
                    continue
                is_ours = other.root == memory.root or view.store_of(other).is_own
                reason = f"{memory.id} contradicts {other.id}" + f" of {other.origin}" * (not is_ours)
                reason += f": {link['evidence'].rstrip('.')}." if link.get("evidence") else "."
                yield Conflict("contradiction" if is_ours else "contested", (other,), memory, reason)


def _between_parents(view: View) -> Iterator[Conflict]:
    parents = [catalog for catalog in view.catalogs if catalog.store.scope == "parent"]
    listed: set[str] = set()
    for catalog in parents if len(parents) > 1 else ():
        for memory in catalog.with_status("active", view.now):
            if memory.subject and memory.path not in listed and view.is_current(memory):
                new, *old = newest_first([memory, *view.overlay.rivals(memory)])
                listed |= {rival.path for rival in (new, *old)}
                if old:
                    yield Conflict("parents", tuple(old), new, f'Equally near parents disagree on "{new.subject}".')


def _current(view: View, id: str) -> list[Memory]:
    """Only the nearest: another store cannot take an id."""
    nearest = next((memory for catalog in view.catalogs for memory in catalog.with_id(id)), None)
    return [nearest] if nearest and view.is_current(nearest) else []
