"""Changing, retiring and restoring a memory."""

from __future__ import annotations

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import decode
from crumbs.core.view import CURRENT, RETIRED, View, reload
from crumbs.memories.authority import authority_of, is_overseen, is_protected, must_wait
from crumbs.memories.remember import conflict, is_contested, outcome, propose, retire, revised
from crumbs.memories.subjects import rivals_of
from crumbs.memories.validation import outcome_record, validate_fields, validate_for_store, validate_text, withdrawn
from crumbs.model import codec
from crumbs.model.claim import terms_of
from crumbs.model.edge import joined, linking, proposed_edge, without
from crumbs.model.memory import Memory
from crumbs.store.change import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.layout import Store

_WORDING = ("body", "title", "description")


def locate(ctx: Context, ref: str, prefer: Sequence[str] = CURRENT) -> tuple[Store, Memory]:
    with View(ctx) as view:
        memory = view.find(ref, prefer)
        return view.store_of(memory), memory


def revision_of(content: bytes | None) -> str:
    """Names a file's content, so that an edit can say which it started from."""
    return digest(decode(content or b"")).hex()


def edit(
    ctx: Context, ref: str, *, confirmed: bool = False, revision: str = "", result: str | None = None, **details: Any
) -> dict[str, Any]:
    """`details` are those of `fields.checked`. New words have the authority of whoever wrote them.

    With a `revision`, it refuses a file that has changed since. `result` is added to a decision's outcomes.
    """
    fields, authority = validate_fields(ctx, **details), authority_of(ctx, confirmed)
    if not fields and not confirmed and result is None:
        raise UsageError("Nothing to change; give a new text, title, type, tag or other field.")
    store, memory = locate(ctx, ref)
    with Change(ctx, store, "edit") as change:
        memory = reload(change.catalog, memory)
        if revision and revision != (current := revision_of(change.read(memory.file))):
            message = f"{memory.id} changed while you were editing it; compare the two, and save again."
            raise CrumbsError(message, memory=memory.data(change.now), revision=current)
        if result is not None:
            if fields.get("type", memory.type) != "decision":
                raise UsageError(f"{memory.id} is a {memory.type}, and only a decision has outcomes; edit its text.")
            fields["outcomes"] = (*memory.outcomes, outcome_record(result, change.now))
        fields = change.cleaned(validate_for_store(ctx, store, memory, fields, authority))
        is_rechecked = bool(fields.get("evidence"))
        if _has_new_words(memory, fields) and not (authority == "user" and is_overseen(ctx)):
            fields = _unvouched(memory, fields, authority) | fields
        fields = {key: value for key, value in fields.items() if getattr(memory, key) != value}
        if fields.get("subject") and (rivals := rivals_of(change, memory.replace(**fields))):
            return conflict(change, rivals)
        if ("body" in fields or is_rechecked) and fields.get("volatility", memory.volatility) != "immutable":
            fields["verified"] = change.now
        is_held = is_protected(ctx, memory) or (
            memory.status == "active" and ctx.door != "cli" and must_wait(ctx, memory.scope, authority)
        )
        if fields and is_held:
            # A proposal's time starts when it is made, and nobody has verified it.
            return propose(change, revised(memory, fields) | ({"verified": ""} if "body" in fields else {}), [memory])
        is_reworded = any(key in fields for key in _WORDING)
        is_vouched_for = (confirmed or is_reworded) and memory.status != "pending" and not is_held
        if is_vouched_for and authority != memory.authority:
            fields["authority"] = authority
        if not fields:
            return outcome("unchanged", change, memory)
        return outcome("updated", change, change.update(memory, **fields, updated=change.now))


def _has_new_words(memory: Memory, fields: dict[str, Any]) -> bool:
    return bool(fields.get("body", memory.body).split() != memory.body.split())


def _unvouched(memory: Memory, given: dict[str, Any], authority: str) -> dict[str, Any]:
    """What an agent's new words lose. Those that it passes on from the user are not asked about, once accepted."""
    fields = withdrawn(memory)
    if given.get("basis") == "measured" or given.get("evidence"):
        del fields["basis"], fields["evidence"]
    if (
        authority == "user"
        and terms_of(memory.replace(authority=authority))[1] == "always_auto"
        and memory.type == "rule"
    ):
        fields["policy"] = "always_auto"
    return fields


def file_to_edit(ctx: Context, ref: str) -> dict[str, Any]:
    memory = locate(ctx, ref)[1]
    return {"path": memory.path, "text": decode(files.read(memory.path) or b"")}


def rewrite(ctx: Context, ref: str, original: str, text: str, *, confirmed: bool = False) -> dict[str, Any]:
    """Replaces a memory's whole file with what an editor made of `original`."""
    store, memory = locate(ctx, ref)
    with Change(ctx, store, "edit") as change:
        memory = reload(change.catalog, memory)
        if text == original:
            return outcome("unchanged", change, memory)
        if decode(change.read(memory.file) or b"") != original:
            raise CrumbsError(f"{memory.path} changed while you were editing it; edit it again.")
        edited, problems = codec.parse(text, memory.file)
        if new_problems := [p for p in problems if p not in codec.parse(original, memory.file)[1]]:
            raise CrumbsError(f"The edit was not saved: {new_problems[0]}.")
        fields = {"updated": change.now}
        if edited.body != memory.body:
            validate_text(edited.body)
            if edited.authority == memory.authority and edited.status != "pending":
                fields["authority"] = authority_of(ctx, confirmed)
        return outcome("updated", change, change.update(memory, text=text, **fields))


def forget(ctx: Context, ref: str) -> dict[str, Any]:
    store, memory = locate(ctx, ref)
    with Change(ctx, store, "forget") as change:
        memory = reload(change.catalog, memory)
        if memory.status == "deleted":
            return outcome("unchanged", change, memory)
        if not is_protected(ctx, memory):
            return outcome("forgotten", change, change.update(memory, status="deleted", updated=change.now))
        waiting = (m for m in change.catalog.with_status("pending", change.now) if memory.id in m.forgets)
        proposal = next(waiting, None) or change.add(
            Memory(
                title=f"Forget: {memory.title}",
                body=f"An agent asks to forget the {memory.type} {memory.id}.",
                status="pending",
                authority="agent",
                forgets=(memory.id,),
            )
        )
        return outcome("pending", change, proposal, awaiting=[memory])


def supersede(ctx: Context, old: str, by: str) -> dict[str, Any]:
    """The replacement ends up active whatever it was, so that a cycle never hides both."""
    with View(ctx) as view:
        older, newer = view.find(old), view.find(by)
        store = view.store_of(newer)
    if older.path == newer.path:
        raise CrumbsError(f"{older.id} cannot replace itself; name another memory.")
    with Change(ctx, store, "supersede") as change:
        if is_contested(older, store):
            newer = reload(change.catalog, newer)
            relations = joined(newer.relations, linking("contradicts", [older], authority_of(ctx, False)))
            newer = change.update(newer, relations=relations, updated=change.now)
            return outcome("superseded", change, newer, contested=[older])
        older, newer = reload(change.catalog, older), reload(change.catalog, newer)
        if newer.status == "pending":
            raise CrumbsError(f"{newer.id} waits in the inbox; run `crumbs inbox accept {newer.id}` first.")
        newer, retired = replace(change, older, newer)
        return outcome("superseded", change, newer, superseded=retired)


def replace(change: Change, older: Memory, newer: Memory, **fields: Any) -> tuple[Memory, list[Memory]]:
    """The replacement, with `fields` changed too, and what it retired."""
    newer = _revive(change, newer, older, **fields, supersedes=tuple(dict.fromkeys((*newer.supersedes, older.id))))
    return newer, retire(change, [_no_longer_replacing(change, older, newer.id)])


def restore(ctx: Context, ref: str) -> dict[str, Any]:
    """Makes a retired memory active. What replaced it stays active too, and is named as similar."""
    store, memory = locate(ctx, ref, RETIRED)
    with Change(ctx, store, "restore") as change:
        memory = reload(change.catalog, memory)
        if memory.status_at(change.now) == "active":
            return outcome("unchanged", change, memory)
        if memory.status_at(change.now) == "pending":
            raise CrumbsError(f"{memory.id} waits in the inbox; run `crumbs inbox accept {memory.id}`.")
        rivals = [m for m in change.catalog.linking() if memory.id in m.supersedes]
        restored = _revive(change, memory)
        active = [rival for rival in rivals if rival.status_at(change.now) == "active"]
        return outcome("restored", change, restored, similar=active)


def _revive(change: Change, memory: Memory, except_in: Memory | None = None, **fields: Any) -> Memory:
    """Makes it active, and takes it out of the `supersedes` of whatever had replaced it."""
    for other in change.catalog.linking():
        is_skipped = other.status == "pending" or other.file in (memory.file, except_in and except_in.file)
        if memory.id in other.supersedes and not is_skipped:
            _no_longer_replacing(change, other, memory.id)
    expires = "" if memory.is_expired(change.now) else memory.expires
    status = "pending" if memory.forgets or proposed_edge(memory) else "active"
    return change.update(memory, **fields, status=status, expires=expires, updated=change.now)


def _no_longer_replacing(change: Change, memory: Memory, id: str) -> Memory:
    rest = tuple(other for other in memory.supersedes if other != id)
    return change.update(memory, supersedes=rest, relations=without(memory.relations, "supersedes", id))
