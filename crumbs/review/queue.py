"""Puts all that waits for the user's decision in one list, the most important first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import get_args

from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import UsageError, check_positive
from crumbs.core.doubts.marks import DUE
from crumbs.core.view import View
from crumbs.model import times
from crumbs.model.memory import Memory
from crumbs.model.shapes import MemoryData
from crumbs.review import enforcing, inbox, walk
from crumbs.review.conflicts import describe, find_conflicts
from crumbs.review.organize import current_plan
from crumbs.review.reasons import Concern
from crumbs.review.results import ConflictData, PlanItem, Queue, QueueItem, QueueKind
from crumbs.review.waiting import waiting_proposals
from crumbs.store.projects import project_store
from crumbs.trust import consent
from crumbs.trust.results import Instruction

KINDS: tuple[QueueKind, ...] = get_args(QueueKind)

# These are the weights of the items.
_WEAKENS_ENFORCEMENT = 100
_ASKS_FOR_ENFORCEMENT = 90
_CONFLICTS = 80
_CHANGES_THE_USERS_OWN = 70
_WAS_USED_UNCONFIRMED = 60
_IS_DUE = 50
_IS_PROPOSED = 40
_NEEDS_A_LOOK = 10  # The weight of its gravest reason is added.
_TIDIES = 0

_CONFLICT_MARKS = ("contested", "conflicts")


def queue(
    ctx: Context, *, kind: str | None = None, scope: str | None = None, tidying: bool = True, limit: int = 50
) -> Queue:
    """Lists the first items, of one `kind` or of all.

    `scope` names the store to plan the tidying of. That is the slow part, so it can be left out.
    """
    check_positive("limit", limit)
    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r} to decide; use one of {', '.join(KINDS)}.")
    plan = None
    if tidying:
        plan = current_plan(ctx, scope=scope or ("project" if project_store(ctx) else "global"))
    instructions = consent.standing(ctx)["memories"]
    with View(ctx) as view:
        waiting = _Waiting(ctx, view)
        waiting.add_proposals()
        waiting.add_conflicts()
        waiting.add_rules_to_enforce()
        concerns, set_aside = walk.concerns_in(ctx, view)
        not_due = waiting.add_instructions(instructions, set_aside)
        waiting.add_concerns(concerns)
        items = list(waiting.items.values())
        if plan:
            items += [_tidying_item(step) for step in plan["items"]]
            plan["items"] = []
        items.sort(key=lambda item: item["weight"], reverse=True)
        chosen = [item for item in items if kind is None or kind in item["kinds"]]
        return {
            "items": [waiting.with_memory(item) for item in chosen[:limit]],
            "total": len(chosen),
            "counts": {name: sum(name in item["kinds"] for item in items) for name in KINDS},
            "set_aside": len(set_aside),
            "not_due": not_due,
            "outdated_notes": walk.outdated_notes(view),
            "plan": plan,
        }


class _Waiting:
    """Collects the items by their keys, so that a second question about one thing joins the first."""

    def __init__(self, ctx: Context, view: View) -> None:
        self._ctx = ctx
        self._view = view
        self.items: dict[str, QueueItem] = {}
        self._in_conflict: set[str] = set()  # The path of each side.
        # Thousands may need a look, so a memory is described only if its item is listed.
        self._undescribed: dict[str, Memory] = {}

    def add_proposals(self) -> None:
        proposals = waiting_proposals(self._view)
        for proposal, entry in zip(proposals, inbox.entries_for(self._view, proposals), strict=True):
            item = self._add(proposal.path, "proposal", _IS_PROPOSED)
            item["memory"] = entry
            item["revision"] = entry["revision"]
            if any(_is_the_users(old) for old in entry["awaiting"]):
                item["weight"] = _CHANGES_THE_USERS_OWN
            if proposal.enforce:
                self._add(proposal.path, "enforcement", _ASKS_FOR_ENFORCEMENT)
            if inbox.touches_enforced(self._ctx, self._view, proposal):
                self._add(proposal.path, "enforcement", _WEAKENS_ENFORCEMENT)
                item["alone"] = True

    def add_conflicts(self) -> None:
        for conflict in find_conflicts(self._view):
            data = describe(self._view, conflict)
            if conflict.new.status == "pending":
                is_against_the_users = any(_is_the_users(old) for old in data["old"])
                weight = _CHANGES_THE_USERS_OWN if is_against_the_users else _IS_PROPOSED
                item = self._add(conflict.new.path, "conflict", weight)
            else:
                item = self._add(_name_of(data), "conflict", _CONFLICTS)
            item["conflict"] = data
            item["revision"] = data["revision"]
            self._in_conflict.update(side.path for side in (*conflict.old, conflict.new))

    def add_rules_to_enforce(self) -> None:
        for memory in enforcing.undecided(self._ctx, self._view):
            item = self._add(memory.path, "enforcement", _ASKS_FOR_ENFORCEMENT)
            self._add(memory.path, "proposal", _IS_PROPOSED)  # The inbox lists it too.
            item["to_enforce"] = True
            item["alone"] = True
            self._undescribed[item["key"]] = memory

    def add_instructions(self, instructions: Sequence[Instruction], set_aside: Sequence[Concern]) -> list[Instruction]:
        """Adds those that are due, and returns those that are not."""
        skipped = {concern.memory.path for concern in set_aside}
        not_due = []
        for instruction in instructions:
            terms = instruction["consent"]
            if not terms["due"] or _was_confirmed_today(instruction, self._view.now):
                not_due.append(instruction)
            elif instruction["path"] not in skipped:
                weight = _WAS_USED_UNCONFIRMED if terms["backlog"] else _IS_DUE
                item = self._add(instruction["path"], "confirmation", weight)
                item["memory"] = instruction
                item["revision"] = instruction["revision"]
                item["consent"] = terms
                item["alone"] = item["alone"] or terms["risk"] == "sensitive"
        return not_due

    def add_concerns(self, concerns: Sequence[Concern]) -> None:
        """Adds each with those of its reasons that no other question covers."""
        for concern in concerns:
            path = concern.memory.path
            for reason, weight in zip(concern.reasons, concern.weights, strict=True):
                is_listed_as_conflict = reason.startswith(_CONFLICT_MARKS) and path in self._in_conflict
                if reason == DUE or is_listed_as_conflict:
                    continue
                item = self._add(path, "review", _NEEDS_A_LOOK + weight)
                item["reasons"].append(reason)
                self._undescribed[item["key"]] = concern.memory

    def with_memory(self, item: QueueItem) -> QueueItem:
        if item["memory"] is None and item["key"] in self._undescribed:
            memory = self._view.data(self._undescribed[item["key"]])
            item["memory"] = memory
            item["revision"] = memory["revision"]
        return item

    def _add(self, name: str, kind: QueueKind, weight: int) -> QueueItem:
        key = _key_of(name)
        item = self.items.setdefault(key, _new_item(key, kind))
        if kind not in item["kinds"]:
            item["kinds"].append(kind)
        item["weight"] = max(item["weight"], weight)
        return item


def _new_item(key: str, kind: QueueKind) -> QueueItem:
    return {
        "key": key,
        "kind": kind,
        "kinds": [kind],
        "weight": _TIDIES,
        "revision": "",
        "alone": False,
        "memory": None,
        "to_enforce": False,
        "consent": None,
        "reasons": [],
        "conflict": None,
        "step": None,
    }


def _tidying_item(step: PlanItem) -> QueueItem:
    item = _new_item(_key_of(f"step {step['id']}"), "tidying")
    item["step"] = step
    item["revision"] = digest(repr((step["before"], step["after"]))).hex()
    return item


def _key_of(name: str) -> str:
    return digest(name).hex()


def _name_of(conflict: ConflictData) -> str:
    """Unlike the conflict's id, this stays when a side is reworded."""
    return " ".join(sorted(side["path"] for side in (*conflict["old"], conflict["new"])))


def _is_the_users(memory: MemoryData) -> bool:
    return memory["authority"] == "user"


def _was_confirmed_today(instruction: Instruction, now: str) -> bool:
    """One that is asked about every time is always due. Without this it could never leave the queue."""
    terms = instruction["consent"]
    if terms["policy"] != "always_ask" or terms["backlog"] or not terms["confirmed"]:
        return False
    return terms["confirmed"] <= now < times.after(terms["confirmed"], 1)
