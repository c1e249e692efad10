"""What keeping the old memory, the new one or both does, for each kind of conflict."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from crumbs.base.context import Context
from crumbs.core.overlay import overruling
from crumbs.core.stores import store_for
from crumbs.core.view import reload
from crumbs.memories import revise
from crumbs.memories.remember import copy_of
from crumbs.model.edge import COEXISTS, statement, without
from crumbs.model.memory import Memory
from crumbs.review import inbox
from crumbs.review.disputes import CONTRADICTS, Conflict, related
from crumbs.store.change import Change
from crumbs.store.rows import name_key

Edits = dict[Memory, Callable[[Memory], dict[str, Any]]]

_OWN = ("project", "global")


@dataclass(frozen=True)
class Way:
    """`effect` tells the user what `act` will do."""

    effect: str
    act: Callable[[Context], object]


def choices(conflict: Conflict) -> dict[str, Way]:
    """By side. Where several parents are on the old side, each is offered by its id."""
    old, new = conflict.old, conflict.new
    if new.status == "pending":
        return _for_proposal(old, new)
    if conflict.kind == "parents":
        sides = {"old" if len(old) == 1 else one.id: [one] for one in old} | {"new": [new], "both": [*old, new]}
        return {side: _adopt(kept) for side, kept in sides.items()}
    both = Way("Both stay, and are recorded as coexisting.", lambda ctx: _coexist(ctx, old[0], new))
    return {"old": _prefer(old[0], new), "new": _prefer(new, old[0]), "both": both}


def _for_proposal(old: Sequence[Memory], proposal: Memory) -> dict[str, Way]:
    active = [memory for memory in old if memory.status == "active"]

    def accept(ctx: Context) -> None:
        inbox.accept(ctx, [proposal.path])
        for other in (memory for memory in active if memory.root != proposal.root):
            _prefer(revise.locate(ctx, proposal.id)[1], other).act(ctx)

    def accept_beside(ctx: Context) -> None:
        inbox.accept(ctx, [proposal.path], keep_both=True)
        for other in active:
            if other.subject and name_key(other.subject) == name_key(proposal.subject):
                _coexist(ctx, other, revise.locate(ctx, proposal.id)[1])

    effects = " ".join(["The proposal is accepted.", *(_prefer(proposal, other).effect for other in active)])
    ways = {"old": Way("The proposal is rejected.", lambda ctx: inbox.reject(ctx, [proposal.path]))}
    ways["new"] = Way(effects, accept)
    return ways | ({"both": Way("The proposal is accepted, and replaces nothing.", accept_beside)} if active else {})


def _prefer(kept: Memory, loser: Memory) -> Way:
    """Only a contest within one store writes to a store that is not the user's own."""
    if loser.root == kept.root:
        return Way(f"{loser.id} is superseded.", lambda ctx: revise.supersede(ctx, loser.path, kept.path))
    if loser.scope in _OWN:
        where = ", for every project" * (loser.scope == "global")
        return Way(f"{loser.id} is forgotten{where}.", lambda ctx: revise.forget(ctx, loser.path))
    hidden = (
        f"{loser.id} is hidden here, and unchanged in {'the team store' if loser.scope == 'team' else loser.origin}."
    )
    if kept.scope not in _OWN:
        return Way(f"This project gets its own copy of {kept.id}; {hidden}", _copying([kept], overruling(loser)))
    edits: Edits = {kept: lambda memory: {"relations": _overruling(memory, loser)}}
    return Way(hidden, lambda ctx: _update(ctx, edits))


def _overruling(memory: Memory, theirs: Memory) -> tuple[dict[str, str], ...]:
    stated = next((record for record in memory.relations if statement(record) == (CONTRADICTS, theirs.id)), {})
    return (*_without_contest(memory, theirs), stated | overruling(theirs))


def _coexist(ctx: Context, old: Memory, new: Memory) -> None:
    def beside_old(memory: Memory) -> dict[str, Any]:
        others = without(_without_contest(memory, old), COEXISTS, old.id)
        return {"relations": (*others, {"predicate": COEXISTS, "to": old.id})}

    edits: Edits = {new: beside_old}
    if new.id in related(old, CONTRADICTS) and (old.root == new.root or old.scope in _OWN):
        edits[old] = lambda memory: {"relations": _without_contest(memory, new)}
    _update(ctx, edits)


def _adopt(inherited: Sequence[Memory]) -> Way:
    """The project's own memory on a subject wins over its parents'."""
    ids = " and ".join(memory.id for memory in inherited)
    return Way(f"This project gets its own copy of {ids}; the parents keep theirs.", _copying(inherited))


def _copying(theirs: Sequence[Memory], *relations: dict[str, str]) -> Callable[[Context], None]:
    """A memory's citations, check and relations belong to where it is from."""

    def act(ctx: Context) -> None:
        with Change(ctx, store_for(ctx, "project"), "resolve") as change:
            links = relations
            for memory in theirs:
                own = {"cites": (), "verify_with": "", "relations": links, "source": f"{memory.id} of {memory.origin}"}
                links += ({"predicate": COEXISTS, "to": change.add(Memory(**copy_of(memory) | own)).id},)

    return act


def _without_contest(memory: Memory, other: Memory) -> tuple[dict[str, str], ...]:
    return without(memory.relations, CONTRADICTS, other.id)


def _update(ctx: Context, edits: Edits) -> None:
    """Each function gets its memory as it is under the lock."""
    for store in {memory.root: revise.locate(ctx, memory.path)[0] for memory in edits}.values():
        with Change(ctx, store, "resolve") as change:
            for listed in (memory for memory in edits if memory.root == store.root):
                memory = reload(change.catalog, listed)
                change.update(memory, **edits[listed](memory), updated=change.now)
