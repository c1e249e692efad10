"""The steps that every write of a memory shares, inside a `Change`.

`save` adds a memory, adds to the one that has the same text, or puts a proposal in the inbox. The `Change` removes
secrets, and writes the files and the index when its block ends.
"""

from __future__ import annotations

from crumbs.base.errors import CrumbsError
from crumbs.core.view import CURRENT
from crumbs.memories.authority import is_protected, must_wait, would_enforce_unasked
from crumbs.memories.validation import (
    LISTS,
    as_fields,
    check_loosening,
    differences,
)
from crumbs.model.claim import is_standing, risk_and_policy
from crumbs.model.edge import joined
from crumbs.model.fields import FIELDS
from crumbs.model.memory import Memory
from crumbs.search.similar import similar
from crumbs.store.change import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.memories.results import Outcome, WriteResult
    from crumbs.model.shapes import MemoryFields
    from crumbs.model.types import Authority
    from crumbs.store.layout import Store

# A repeated save may add these to a protected memory without the user, since they do not change what it says.
_HARMLESS_FIELDS = {"tags", "keywords", "authority"}
_COPIED_FIELDS = [field.name for field in FIELDS.values() if field.copied]


def is_contested(old: Memory, store: Store) -> bool:
    """True if `old` is in someone else's store, where it cannot be retired. Its replacement then contradicts it.

    It raises if `old` is in another of the user's own stores.
    """
    if old.root == store.root:
        return False
    if store.is_own and old.scope in ("team", "parent", "peer"):
        return True
    raise CrumbsError(
        f"{old.id} is a {old.scope} memory, which a {store.scope} one cannot replace; "
        f"use the {old.scope} scope, or forget {old.id}."
    )


def save(
    ctx: Context, change: Change, fields: MemoryFields, replaced: Sequence[Memory] = (), *, hold: bool = False
) -> WriteResult:
    """Adds a memory and retires those in `replaced`. If a memory has the same text, it adds to that one instead.

    A new memory goes to the inbox if it needs the user's approval, or with `hold`.
    """
    fields = change.clean_fields(fields)
    duplicate = find_duplicate(change, fields)
    if ctx.is_quoted and not any(is_protected(ctx, memory) for memory in replaced):
        withdraw_proposals(change, replaced, duplicate)
        duplicate = find_duplicate(change, fields, ("active",))
    if duplicate:
        replaced = [memory for memory in replaced if memory.file != duplicate.file]
        additions = changed_fields(duplicate, fields, change.now)
        if duplicate.status == "active":
            return _add_to_duplicate(ctx, change, duplicate, additions, replaced, fields["authority"])
        # The duplicate is a proposal. Repeating it approves it only if it is the user who repeats it.
        if fields["authority"] != "user":
            hold = True
        replaced = without_repeats(_would_replace(change, duplicate) + replaced)
        fields = copy_of(duplicate) | additions

    replaces_protected = any(is_protected(ctx, memory) for memory in replaced)
    scope = change.store.scope
    needs_approval = must_wait(ctx, scope, fields["authority"]) or would_enforce_unasked(ctx, scope, fields)
    if hold or replaces_protected or needs_approval:
        return propose(change, fields, replaced)

    fields["status"] = "active"
    fields["supersedes"] = _ids(replaced)
    memory = _write(change, fields, duplicate)
    similar_memories = _similar(change, memory)
    superseded = retire(change, replaced)
    return write_result("created", change, memory, similar=similar_memories, superseded=superseded)


def propose(change: Change, fields: MemoryFields, replaced: Sequence[Memory]) -> WriteResult:
    """Puts a memory in the inbox, or updates it if it is there. It has the user's authority only once they accept."""
    fields = fields | {"status": "pending", "authority": "agent", "supersedes": _ids(replaced)}
    waiting = find_duplicate(change, fields, ("pending",))
    memory = _write(change, fields, waiting)
    similar_memories = _similar(change, memory)
    return write_result("pending", change, memory, similar=similar_memories, awaiting=replaced)


def withdraw_proposals(change: Change, settled: Sequence[Memory], duplicate: Memory | None = None) -> None:
    """Archives the proposals on what the user's quoted words now settle. They may say more than the user did."""
    for proposal in change.catalog.with_status("pending", change.now):
        targets = {*proposal.supersedes, *proposal.forgets}
        is_duplicate = duplicate and proposal.file == duplicate.file
        if is_duplicate or (targets and targets <= set(_ids(settled))):
            change.update(proposal, status="deleted", supersedes=(), updated=change.now)


def retire(change: Change, replaced: Sequence[Memory]) -> list[Memory]:
    """Marks memories as superseded, which moves them to the archive."""
    return [change.update(memory, status="superseded", updated=change.now) for memory in replaced]


def _write(change: Change, fields: MemoryFields, existing: Memory | None) -> Memory:
    if existing:
        return change.update(existing, **fields)
    return change.add(Memory(**fields))


def _would_replace(change: Change, proposal: Memory) -> list[Memory]:
    """Returns the active memories that accepting a proposal would retire."""
    memories = []
    for id in proposal.supersedes:
        memories += [memory for memory in change.catalog.with_id(id) if memory.status == "active"]
    return memories


def find_duplicate(change: Change, fields: MemoryFields, statuses: Sequence[str] = CURRENT) -> Memory | None:
    """Returns the memory with the same text, preferring an active one.

    Under another title, or for another role, a text is another fact.
    """
    title = fields.get("title", "").casefold()
    duplicates = []
    for memory in change.catalog.with_text(fields["body"]):
        has_other_title = title and memory.has_own_title and title != memory.title.casefold()
        has_other_role = memory.role.casefold() != fields.get("role", "").casefold()
        if memory.status_at(change.now) in statuses and not (memory.forgets or has_other_title or has_other_role):
            duplicates.append(memory)
    for memory in duplicates:
        if memory.status == "active":
            return memory
    return duplicates[0] if duplicates else None


def changed_fields(duplicate: Memory, fields: MemoryFields, now: str) -> MemoryFields:
    """Returns what a repeated save adds to a memory. It never takes away a tag, a pin, a type or the authority."""
    # An empty value adds nothing, except that an empty expiry means "never".
    new = as_fields({name: value for name, value in fields.items() if value or name == "expires"})
    new.pop("body", None)
    new.pop("created", None)
    new.pop("saved_on", None)
    if new.get("type") == "fact":  # It is the default, which forms and models send without meaning it.
        del new["type"]
    if new["authority"] != "user":
        del new["authority"]

    given = Memory(**new)
    for name in LISTS:
        if name in new:
            items = getattr(duplicate, name) + getattr(given, name)
            new |= as_fields({name: tuple(dict.fromkeys(items))})
    if "relations" in new:
        to_others = [record for record in new["relations"] if record.get("to") != duplicate.id]
        new["relations"] = joined(duplicate.relations, to_others)
    if "cites" in new:
        # A new citation of the same lines replaces the old one.
        by_place = {(cite.get("file"), cite.get("lines")): cite for cite in duplicate.cites + new["cites"]}
        new["cites"] = tuple(by_place.values())
    if "evidence" in new and "verified" not in fields and duplicate.volatility != "immutable":
        new["verified"] = now  # Giving evidence counts as checking it again.
    return differences(duplicate, new)


def _add_to_duplicate(
    ctx: Context,
    change: Change,
    duplicate: Memory,
    additions: MemoryFields,
    replaced: Sequence[Memory],
    authority: Authority,
) -> WriteResult:
    """Updates the active memory that has the same text, or proposes the update if it needs the user's approval."""
    changes_meaning = any(name not in _HARMLESS_FIELDS for name in additions)
    changes_protected = changes_meaning and is_protected(ctx, duplicate)
    replaces_protected = any(is_protected(ctx, memory) for memory in replaced)
    if changes_protected or replaces_protected or would_enforce_unasked(ctx, duplicate.scope, additions):
        return propose(change, fields_of_edit(duplicate, additions), [duplicate, *replaced])

    if is_standing(duplicate):
        check_loosening(duplicate, additions, authority)
    if additions or replaced:
        supersedes = tuple(dict.fromkeys(duplicate.supersedes + _ids(replaced)))
        updates = additions | {"supersedes": supersedes, "updated": change.now}
        duplicate = change.update(duplicate, **updates)
    result = write_result("duplicate", change, duplicate, superseded=retire(change, replaced))
    result["changed"] = sorted(additions)
    return result


def copy_of(memory: Memory) -> MemoryFields:
    """Returns the fields with which a new memory would say what this one says."""
    fields = as_fields({name: getattr(memory, name) for name in _COPIED_FIELDS})
    if memory.has_own_title:
        fields["title"] = memory.title
    return fields


def fields_of_edit(memory: Memory, changes: MemoryFields) -> MemoryFields:
    """Returns the fields of a proposal to make these changes to a memory."""
    fields = copy_of(memory)
    # If the body is unchanged, keep the user's standing approval.
    if "body" not in changes and is_approved_for_good(memory):
        fields["policy"] = "always_auto"
    fields["source"] = as_edit_of(memory)
    return fields | changes


def is_approved_for_good(memory: Memory) -> bool:
    """True if it is a global rule of the user's that they are never asked about again."""
    _, policy = risk_and_policy(memory)
    return memory.type == "rule" and memory.authority == "user" and policy == "always_auto"


def as_edit_of(memory: Memory) -> str:
    """Returns the `source` of a proposal that corrects this memory, as opposed to one that replaces it."""
    return f"an edit of {memory.id}"


def _similar(change: Change, memory: Memory) -> list[Memory]:
    """A receipt offers to replace these, and a role's memory must not take the place of one that others are given."""
    found = similar(memory, [change.catalog], change.now)
    return [other for other in found if not memory.role or other.role.casefold() == memory.role.casefold()]


def write_result(
    name: Outcome,
    change: Change,
    memory: Memory,
    *,
    similar: Sequence[Memory] = (),
    superseded: Sequence[Memory] = (),
    awaiting: Sequence[Memory] = (),
    contested: Sequence[Memory] = (),
) -> WriteResult:
    """Returns the JSON result of a write."""
    now = change.now
    return {
        "outcome": name,
        "memory": memory.data(now),
        "similar": [other.data(now) for other in similar],
        "superseded": [other.data(now) for other in superseded],
        "awaiting": [other.data(now) for other in awaiting],
        "contested": [other.data(now) for other in contested],
        "redacted": change.redacted,
    }


def conflict(change: Change, rivals: Sequence[Memory]) -> WriteResult:
    """Returns the result of a write that was refused because `rivals` have its subject. `memory` is the first."""
    return write_result("conflict", change, rivals[0], similar=rivals)


def _ids(memories: Sequence[Memory]) -> tuple[str, ...]:
    return tuple(memory.id for memory in memories)


def without_repeats(memories: list[Memory]) -> list[Memory]:
    return list({memory.path: memory for memory in memories}.values())
