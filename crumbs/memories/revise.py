"""Changes, retires and restores a memory."""

from __future__ import annotations

from crumbs.base import files
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import decode
from crumbs.core.view import CURRENT, RETIRED, View, reload
from crumbs.memories.authority import authority_of, is_overseen, is_protected, must_wait, would_enforce_unasked
from crumbs.memories.saving import (
    conflict,
    fields_of_edit,
    is_approved_for_good,
    is_contested,
    propose,
    retire,
    withdraw_proposals,
    write_result,
)
from crumbs.memories.subjects import rivals_of
from crumbs.memories.validation import (
    differences,
    outcome_record,
    validate_fields,
    validate_for_store,
    validate_text,
    vouching_reset,
)
from crumbs.model import codec
from crumbs.model.edge import joined, linking, proposed_edge, without
from crumbs.model.memory import Memory
from crumbs.store.change import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Unpack

    from crumbs.base.context import Context
    from crumbs.memories.results import FileToEdit, WriteResult
    from crumbs.model.shapes import MemoryFields
    from crumbs.model.types import Authority, Status
    from crumbs.store.layout import Store


def locate(ctx: Context, ref: str, prefer: Sequence[Status] = CURRENT) -> tuple[Store, Memory]:
    """Returns the store that holds the memory which `ref` names, and that memory."""
    with View(ctx) as view:
        memory = view.find(ref, prefer)
        return view.store_of(memory), memory


def edit(
    ctx: Context,
    ref: str,
    *,
    confirmed: bool = False,
    quote: str = "",
    not_secret: bool = False,
    result: str | None = None,
    **details: object,
) -> WriteResult:
    """Changes the fields in `details`, as `validate_fields` takes them. New words have their writer's authority.

    `result` is added to a decision's outcomes.
    """
    fields = validate_fields(ctx, **details)
    if quote:
        from crumbs.memories.quoting import Quote

        _, memory = locate(ctx, ref)
        quoted = Quote(ctx, quote)
        quoted.weigh_editing(memory, fields, result)
        options: dict[str, Any] = {"not_secret": not_secret, "result": result, **details}
        return quoted.report(edit(quoted.ctx, ref, confirmed=confirmed and not quoted.is_doubted, **options))

    authority = authority_of(ctx, confirmed)
    if not fields and not confirmed and not not_secret and result is None:
        raise UsageError("Nothing to change; give a new text, title, type, tag or other field.")

    store, memory = locate(ctx, ref)
    with Change(ctx, store, "edit") as change:
        memory = reload(change.catalog, memory)
        if result is not None:
            if fields.get("type", memory.type) != "decision":
                raise UsageError(f"{memory.id} is a {memory.type}, and only a decision has outcomes; edit its text.")
            fields["outcomes"] = (*memory.outcomes, outcome_record(result, change.now))
        fields = validate_for_store(ctx, store, memory, fields, authority)
        change.not_secret.update(memory.not_secret)
        if not_secret:
            from crumbs.memories.not_secret import vouched_values

            file_text = decode(change.read(memory.file) or b"")
            fields["not_secret"] = vouched_values(ctx, memory.replace(**fields), confirmed, file_text)
        changes = _changes_to_make(ctx, change, memory, change.clean_fields(fields), authority)

        if changes.get("subject"):
            rivals = rivals_of(change, memory.replace(**changes))
            if rivals:
                return conflict(change, rivals)

        if _needs_approval(ctx, memory, changes, authority):
            return _propose_edit(change, memory, changes)

        is_reworded = "body" in changes or "title" in changes or "description" in changes
        takes_authority = (confirmed or is_reworded or bool(changes.get("enforce"))) and memory.status != "pending"
        if takes_authority and authority != memory.authority:
            changes["authority"] = authority
        if not changes:
            return write_result("unchanged", change, memory)
        if ctx.is_quoted and memory.status == "active":
            withdraw_proposals(change, [memory])
        changes["updated"] = change.now
        return write_result("updated", change, change.update(memory, **changes))


def _changes_to_make(
    ctx: Context, change: Change, memory: Memory, given: MemoryFields, authority: Authority
) -> MemoryFields:
    """Returns the given fields that differ from the memory's, and the changes that follow from them."""
    has_new_words = given.get("body", memory.body).split() != memory.body.split()
    is_from_user = authority == "user" and is_overseen(ctx)
    fields = given
    if has_new_words and not is_from_user:
        fields = _resets_for_new_words(memory, given, authority) | given
    changes = differences(memory, fields)

    is_rechecked = "body" in changes or bool(given.get("evidence"))
    if is_rechecked and changes.get("volatility", memory.volatility) != "immutable":
        changes["verified"] = change.now
    return changes


def _resets_for_new_words(memory: Memory, given: MemoryFields, authority: Authority) -> MemoryFields:
    """Returns the fields that are reset when an agent rewords a memory, since they vouched for the old words."""
    resets = vouching_reset(memory)
    if given.get("basis") == "measured" or given.get("evidence"):
        del resets["basis"]
        del resets["evidence"]
    # If the agent only passes on the user's words, do not ask the user again once they accept them.
    if is_approved_for_good(memory.replace(authority=authority)):
        resets["policy"] = "always_auto"
    return resets


def _needs_approval(ctx: Context, memory: Memory, changes: MemoryFields, authority: Authority) -> bool:
    if is_protected(ctx, memory):
        return True
    if memory.status == "active" and would_enforce_unasked(ctx, memory.scope, changes):
        return True
    return memory.status == "active" and ctx.door != "cli" and must_wait(ctx, memory.scope, authority)


def _propose_edit(change: Change, memory: Memory, changes: MemoryFields) -> WriteResult:
    if not changes:
        return write_result("unchanged", change, memory)
    if "expires" in changes and memory.replace(**changes).is_expired(change.now):
        # A proposal with that expiry would itself expire before the user saw it.
        if len(changes) > 1:
            raise UsageError(f"That expiry has passed, so it would retire {memory.id}; forget it, or give a later one.")
        return write_result("pending", change, _proposal_to_forget(change, memory), awaiting=[memory])
    fields = fields_of_edit(memory, changes)
    if "body" in changes:
        # Nobody has verified the new words. Their age counts from when the proposal is made.
        fields["verified"] = ""
    return propose(change, fields, [memory])


def file_to_edit(ctx: Context, ref: str) -> FileToEdit:
    _, memory = locate(ctx, ref)
    return {"path": memory.path, "text": decode(files.read(memory.path) or b"")}


def rewrite(ctx: Context, ref: str, original: str, text: str, *, confirmed: bool = False) -> WriteResult:
    """Replaces a memory's whole file with `text`, which someone made from `original` in an editor."""
    store, memory = locate(ctx, ref)
    with Change(ctx, store, "edit") as change:
        memory = reload(change.catalog, memory)
        if text == original:
            return write_result("unchanged", change, memory)
        if decode(change.read(memory.file) or b"") != original:
            raise CrumbsError(f"{memory.path} changed while you were editing it; edit it again.")

        edited, problems = codec.parse(text, memory.file)
        _, old_problems = codec.parse(original, memory.file)
        for problem in problems:
            if problem not in old_problems:
                raise CrumbsError(f"The edit was not saved: {problem}.")

        fields: MemoryFields = {"updated": change.now}
        if edited.body != memory.body:
            validate_text(edited.body)
            if edited.authority == memory.authority and edited.status != "pending":
                fields["authority"] = authority_of(ctx, confirmed)
        return write_result("updated", change, change.update(memory, text=text, **fields))


def forget(ctx: Context, ref: str, *, quote: str = "") -> WriteResult:
    """Moves a memory to the archive, or proposes that if it is protected."""
    store, memory = locate(ctx, ref)
    if quote:
        from crumbs.memories.quoting import Quote

        quoted = Quote(ctx, quote)
        quoted.weigh_forgetting(memory)
        return quoted.report(forget(quoted.ctx, ref))

    with Change(ctx, store, "forget") as change:
        memory = reload(change.catalog, memory)
        if memory.status == "deleted":
            return write_result("unchanged", change, memory)
        if is_protected(ctx, memory):
            return write_result("pending", change, _proposal_to_forget(change, memory), awaiting=[memory])
        if ctx.is_quoted:
            withdraw_proposals(change, [memory])
        forgotten = change.update(memory, status="deleted", updated=change.now)
        return write_result("forgotten", change, forgotten)


def _proposal_to_forget(change: Change, memory: Memory) -> Memory:
    """Returns the proposal that is already in the inbox, or adds one."""
    for proposal in change.catalog.with_status("pending", change.now):
        if memory.id in proposal.forgets:
            return proposal
    proposal = Memory(
        title=f"Forget: {memory.title}",
        body=f"An agent asks to forget the {memory.type} {memory.id}.",
        status="pending",
        authority="agent",
        forgets=(memory.id,),
    )
    return change.add(proposal)


def supersede(ctx: Context, old: str, by: str) -> WriteResult:
    """Retires one memory in favour of another. That one becomes active, so that a cycle never hides both."""
    with View(ctx) as view:
        older = view.find(old)
        newer = view.find(by)
        store = view.store_of(newer)
    if older.path == newer.path:
        raise CrumbsError(f"{older.id} cannot replace itself; name another memory.")

    with Change(ctx, store, "supersede") as change:
        if is_contested(older, store):
            newer = reload(change.catalog, newer)
            contradiction = linking("contradicts", [older], authority_of(ctx, confirmed=False))
            newer = change.update(newer, relations=joined(newer.relations, contradiction), updated=change.now)
            return write_result("superseded", change, newer, contested=[older])

        older = reload(change.catalog, older)
        newer = reload(change.catalog, newer)
        if newer.status == "pending":
            raise CrumbsError(f"{newer.id} waits in the inbox; run `crumbs inbox accept {newer.id}` first.")
        newer, retired = replace(change, older, newer)
        return write_result("superseded", change, newer, superseded=retired)


def replace(
    change: Change, older: Memory, newer: Memory, **fields: Unpack[MemoryFields]
) -> tuple[Memory, list[Memory]]:
    """Makes `newer` supersede `older`, and sets its `fields` too. Returns it, and the memories that were retired."""
    fields["supersedes"] = tuple(dict.fromkeys((*newer.supersedes, older.id)))
    for successor in _successors_of(change, newer):
        if successor.file != older.file:
            _stop_superseding(change, successor, newer.id)
    newer = _reactivate(change, newer, fields)
    older = _stop_superseding(change, older, newer.id)
    return newer, retire(change, [older])


def restore(ctx: Context, ref: str) -> WriteResult:
    """Makes a retired memory active. What replaced it stays active too, and is reported as similar."""
    store, memory = locate(ctx, ref, RETIRED)
    with Change(ctx, store, "restore") as change:
        memory = reload(change.catalog, memory)
        if memory.status_at(change.now) == "active":
            return write_result("unchanged", change, memory)
        if memory.status_at(change.now) == "pending":
            raise CrumbsError(f"{memory.id} waits in the inbox; run `crumbs inbox accept {memory.id}`.")

        successors = _successors_of(change, memory)
        for successor in successors:
            _stop_superseding(change, successor, memory.id)
        restored = _reactivate(change, memory, {})
        still_active = [other for other in successors if other.status_at(change.now) == "active"]
        return write_result("restored", change, restored, similar=still_active)


def _successors_of(change: Change, memory: Memory) -> list[Memory]:
    """Returns the other memories that supersede this one. A proposal does not supersede anything yet."""
    successors = []
    for other in change.catalog.linking():
        if memory.id in other.supersedes and other.status != "pending" and other.file != memory.file:
            successors.append(other)
    return successors


def _reactivate(change: Change, memory: Memory, fields: MemoryFields) -> Memory:
    """Makes a memory active, without an expiry that has passed. What can only be a proposal returns to the inbox."""
    is_only_a_proposal = memory.forgets or proposed_edge(memory)
    fields = fields | {
        "status": "pending" if is_only_a_proposal else "active",
        "expires": "" if memory.is_expired(change.now) else memory.expires,
        "updated": change.now,
    }
    return change.update(memory, **fields)


def _stop_superseding(change: Change, memory: Memory, id: str) -> Memory:
    supersedes = tuple(other for other in memory.supersedes if other != id)
    return change.update(memory, supersedes=supersedes, relations=without(memory.relations, "supersedes", id))
