"""Adding and removing an edge, and renaming an entity."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import one_line, without_surrogates
from crumbs.core.view import View, reload
from crumbs.graph.edges import edge_of
from crumbs.graph.proposals import propose_edge
from crumbs.graph.queries import network_of
from crumbs.graph.writing import check_ends, holder, result, write_edge
from crumbs.memories.authority import authority_of, is_overseen, is_protected, must_wait
from crumbs.memories.remember import is_contested
from crumbs.model.edge import AGENT_CONFIDENCE, ENTITY, SYMMETRIC, entity_id, predicate_named, predicate_word, statement
from crumbs.model.memory import Memory
from crumbs.store.change import Change

_LONGEST_ENTITY, _LONGEST_EVIDENCE = 200, 500
_AGAINST_THE_TARGET = ("supersedes", "contradicts")


def relate(
    ctx: Context,
    source: str,
    predicate: str,
    target: str | None = None,
    *,
    entity: str | None = None,
    evidence: str | None = None,
    confidence: float | None = None,
    confirmed: bool = False,
) -> dict[str, Any]:
    """`outcome` is related, updated, unchanged or pending. `memory` is the source, or else the proposal."""
    target, entity = _one_target(target, entity)
    predicate, authority = predicate_named(predicate), authority_of(ctx, confirmed)
    details = _details(evidence, confidence, authority)
    if entity and predicate == "supersedes":
        raise UsageError("Only a memory can be superseded; name one, or choose another predicate for the entity.")
    with View(ctx) as view:
        first, second = view.find(source, ("active",)), _target(view, target) if target else None
        store = view.store_of(first)
    _check_reach(ctx, first, second, confirmed)
    with Change(ctx, store, "relate") as change:
        first = reload(change.catalog, first)
        second = reload(change.catalog, second) if second and second.root == first.root else second
        check_ends(first, second, change.now)
        end = {"to": second.id} if second else {"entity": entity}
        (record,) = change.cleaned({"relations": [{"predicate": predicate, **end, **details}]})["relations"]
        held = holder(first, record, second)
        if not _must_ask(ctx, first, record, second):
            return write_edge(change, first, record, second)
        if held:
            return result("unchanged", change, held[0], held[1], second if held[0] is first else first)
        return _propose(change, first, record, second)


def unrelate(
    ctx: Context, source: str, predicate: str, target: str | None = None, *, entity: str | None = None
) -> dict[str, Any]:
    """Takes any predicate that a file may hold, and the id of a target that is gone."""
    (target, entity), predicate = _one_target(target, entity), predicate_word(predicate)
    with View(ctx) as view:
        first, network = view.find(source), network_of(view)
        is_gone = target not in network.memories and any(r.get("to") == target for r in first.relations)
        second = view.find(target) if target and not is_gone else None
        wanted = second.id if second else target or entity_id(entity)

        def stating(memory: Memory, end: str) -> list[dict[str, str]]:
            ours = (record for record in memory.relations if statement(record)[0] == predicate)
            return [record for record in ours if end in (statement(record)[1], network.stated(memory, record).target)]

        if second and predicate in SYMMETRIC and not stating(first, wanted) and stating(second, first.id):
            first, second, wanted = second, first, first.id
        store = view.store_of(first)
    with Change(ctx, store, "unrelate") as change:
        first = reload(change.catalog, first)
        if predicate == "supersedes" and wanted in first.supersedes:
            raise CrumbsError(f"{first.id} has replaced {wanted}; `crumbs restore {wanted}` takes that back.")
        if not (records := stating(first, wanted)):
            remedy = f"`crumbs graph around {first.id}` shows its edges"
            raise NotFound(f"{first.id} has no relation {predicate} to {entity or wanted}; {remedy}.")
        is_the_agents = all(edge_of(first, record).is_inferred for record in records)
        if is_protected(ctx, first) or not (is_the_agents or is_overseen(ctx)):
            raise CrumbsError("Only the user removes that relation; ask them to run `crumbs relate` with --remove.")
        first = change.update(first, relations=tuple(record for record in first.relations if record not in records))
        return result("removed", change, first, records[0], second)


def _target(view: View, ref: str) -> Memory:
    try:
        return view.find(ref, ("active",))
    except NotFound as missing:
        raise NotFound(f"{missing} For a thing that is no memory, write {ENTITY}NAME.", **missing.details) from None


def _must_ask(ctx: Context, source: Memory, record: dict[str, str], target: Memory | None) -> bool:
    """An edge rewrites its source's file, and some retire their target or cast doubt on it."""
    touched = [source, *([target] if target and record["predicate"] in _AGAINST_THE_TARGET else [])]
    is_reviewed = ctx.door != "cli" and must_wait(ctx, source.scope, record["authority"])
    return is_reviewed or any(is_protected(ctx, memory) for memory in touched)


def _propose(change: Change, source: Memory, record: dict[str, str], target: Memory | None) -> dict[str, Any]:
    if not change.store.is_own:
        raise CrumbsError(f"That relation of {source.id} needs the user's word; ask them to run `crumbs relate`.")
    is_replacing = target and record["predicate"] == "supersedes" and not is_contested(target, change.store)
    proposal = propose_edge(change, source, record)
    if proposal.status != "pending":
        raise CrumbsError("The user has rejected that relation; only they can make it, with `crumbs relate`.")
    data = result("pending", change, source, record, target, awaiting=[target] if target and is_replacing else [])
    return data | {"memory": proposal.data(change.now), "edge": edge_of(proposal, proposal.relations[0]).data()}


def _check_reach(ctx: Context, source: Memory, target: Memory | None, confirmed: bool) -> None:
    if target and target.id == source.id:
        raise CrumbsError(f"{source.id} cannot be related to itself; name another memory.")
    if source.scope == "peer":
        raise CrumbsError(f"{source.id} belongs to {source.origin} and is only read here; start from your own memory.")
    if source.scope == "team" and target and target.scope != "team":
        raise CrumbsError(f"The team cannot see {target.id}; share it first, or start the relation from it.")
    if source.scope == "team" and not (confirmed or is_overseen(ctx)):
        raise CrumbsError("A team memory is a file in the repository, changed only when the user asks; ask them first.")


def _one_target(target: str | None, entity: str | None) -> tuple[str, str]:
    if (target is None) == (entity is None) or (target is not None and not target.strip()):
        raise UsageError("A relation has one target; name a second memory, or give --to-entity NAME.")
    if target and not target.startswith(ENTITY):
        return target, ""
    return "", entity_name(target or entity or "")


def entity_name(name: str) -> str:
    if not (name := _line(name.removeprefix(ENTITY), "entity's name", _LONGEST_ENTITY)):
        raise UsageError("The entity's name is empty; give one such as Postgres.")
    return name


def _details(evidence: str | None, confidence: float | None, authority: str) -> dict[str, str]:
    if confidence is not None and not 0 <= confidence <= 1:
        raise UsageError(f"The confidence cannot be {confidence:g}; give a number from 0 to 1.")
    if confidence is not None and authority != "user":
        confidence = min(confidence, AGENT_CONFIDENCE)
    details = {
        "evidence": _line(evidence or "", "evidence", _LONGEST_EVIDENCE),
        "confidence": "" if confidence is None else f"{round(confidence, 2):g}",
        "authority": authority,
    }
    return {key: value for key, value in details.items() if value}


def _line(text: str, what: str, limit: int) -> str:
    if len(text := one_line(without_surrogates(text))) > limit:
        raise CrumbsError(f"The {what} has {len(text):,} characters; keep it to {limit}.")
    if any(character < " " for character in text):
        raise CrumbsError(f"The {what} holds a control character; remove it.")
    return text
