"""Moving a memory into the repository, where it is reviewed and merged like code."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.core.stores import store_for
from crumbs.core.view import reload
from crumbs.memories.remember import copy_of, outcome, save
from crumbs.memories.revise import locate
from crumbs.store.change import Change, as_one_change


def share(ctx: Context, ref: str) -> dict[str, Any]:
    """The personal copy is archived, so that there is one to keep right. Run again, it finishes a half move."""
    personal, memory = locate(ctx, ref)
    if memory.scope == "team":
        raise CrumbsError(f"{memory.id} is in the team store already; commit {memory.path} to pass it on.")
    if not personal.is_own:
        raise CrumbsError(f"{memory.id} belongs to {memory.origin}; share it from there, or save your own.")
    ctx = as_one_change(ctx)
    with Change(ctx, personal, "share") as ours, Change(ctx, store_for(ctx, "team"), "share") as team:
        memory = reload(ours.catalog, memory)
        if (status := memory.status_at(ours.now)) != "active":
            raise CrumbsError(f"{memory.id} is {status}; only an active memory can be shared.")
        relations = tuple(_within_team(record, ours, team) for record in memory.relations)
        fields = copy_of(memory) | {"created": memory.created, "relations": relations}
        fields |= {"authority": "import", "pinned": False}  # Or a copy that is there already would take them.
        team.cleaned(fields | {"title": memory.title})
        if team.redacted:
            raise CrumbsError(f"{memory.path} seems to hold a credential ({team.redacted[0]}); remove that first.")
        shared = save(ctx, team, fields)["memory"]
        for other in team.catalog.linking():
            if any(record.get("to") == memory.id for record in other.relations):
                moved = (r | {"to": shared["id"]} if r.get("to") == memory.id else r for r in other.relations)
                team.update(other, relations=tuple(moved))
        ours.update(memory, status="archived", updated=ours.now)
    return outcome("shared", ours, memory) | {"memory": shared}


def _within_team(record: dict[str, str], ours: Change, team: Change) -> dict[str, str]:
    """Colleagues know a memory that was shared before by the id of the team's copy alone."""
    copies = (
        copy for target in ours.catalog.with_id(record.get("to", "")) for copy in team.catalog.with_text(target.body)
    )
    return next((record | {"to": copy.id} for copy in copies if copy.status == "active"), record)
