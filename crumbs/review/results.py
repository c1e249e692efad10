"""The JSON that the inbox, conflicts, organizing and review return."""

from typing import Literal, NotRequired, TypedDict, final

from crumbs.graph.results import ProposedEdge, RelateResult
from crumbs.memories.results import WriteResult
from crumbs.model.shapes import MemoryData
from crumbs.model.types import Scope
from crumbs.trust.results import ConsentData, Instruction

ConflictKind = Literal["proposal", "sync", "contradiction", "contested", "subject", "parents", "reversal"]
PlanAction = Literal["merge", "split", "retype", "retag", "retire", "shorten"]
ReviewOutcome = Literal["kept", "edited", "retired", "skipped"]


class ProposalData(MemoryData):
    awaiting: list[MemoryData]  # The active memories that accepting it would retire.
    closes: list[MemoryData]  # The goals that accepting it would close.
    proposed_by: str | None  # The agent that made it, if that is known.


class InboxList(TypedDict):
    memories: list[ProposalData | ProposedEdge]
    to_enforce: list[MemoryData]  # Others' rules that are enforced only if the user accepts them by name.


class InboxDecisions(TypedDict):
    results: list[WriteResult | RelateResult]
    left: NotRequired[list[MemoryData]]  # What `--all` left out, because it would change an enforced rule.


class Comparison(TypedDict):
    """Two texts to compare. Each has the main fields of some memories, and their bodies."""

    before: str
    after: str


class ConflictData(Comparison):
    id: str
    revision: str  # It covers every side.
    kind: ConflictKind
    reason: str
    old: list[MemoryData]
    new: MemoryData
    choices: dict[str, str]  # What each value of `--keep` would do.


class ConflictList(TypedDict):
    conflicts: list[ConflictData]


class Resolution(TypedDict):
    outcome: Literal["resolved", "unchanged"]
    id: str
    kind: ConflictKind
    kept: str | None
    effect: str


class Resolutions(TypedDict):
    results: list[Resolution]
    remaining: int  # How many conflicts are left.


class PlanItem(Comparison):
    id: str
    action: PlanAction
    summary: str
    reason: str
    memories: list[MemoryData]


# `final` lets the type checker tell the results of `organize` apart by their keys.
@final
class PlanData(TypedDict):
    outcome: Literal["planned"]
    plan: str  # Its id.
    revision: str  # The same, under the name that all that is approved has.
    scope: Scope
    saved: bool
    items: list[PlanItem]
    more: int  # How many items are left for the next plan.
    instruction: str | None
    backend: str | None
    considered: int  # How many of the active memories the model saw.
    active: int
    dropped: list[str]  # Why each of the model's other items was left out.


class AppliedItem(TypedDict):
    id: str
    action: PlanAction
    summary: str
    memories: list[MemoryData]


@final
class ApplyResult(TypedDict):
    outcome: Literal["applied", "unchanged"]
    applied: list[AppliedItem]
    plan: str  # The id of what is left of the plan, as is `revision`.
    revision: str
    remaining: int
    redacted: list[str]


@final
class DismissResult(TypedDict):
    outcome: Literal["dismissed", "unchanged"]
    dismissed: list[str]
    plan: str  # The id of what is left of the plan, as is `revision`.
    revision: str
    remaining: int


class ReviewItem(Comparison):
    memory: MemoryData
    reasons: list[str]  # The gravest comes first.
    weight: int  # That of the gravest reason, from 0 to 10.
    due: bool  # Whether it is an instruction that is due for confirmation.
    alone: bool  # Whether it must be confirmed on its own.


class OutdatedNote(TypedDict):
    """A note in a root. crumbs only reads it, so it is corrected in its own file."""

    memory: MemoryData
    reasons: list[str]


class ReviewList(TypedDict):
    items: list[ReviewItem]
    total: int  # Also counts the items that are still to come, but not those that are set aside.
    set_aside: int
    outdated_notes: list[OutdatedNote]


class ReviewDecision(TypedDict):
    outcome: ReviewOutcome
    memory: MemoryData
    reasons: list[str]  # Those that remain.
    redacted: list[str]


class ReviewDecisions(TypedDict):
    results: list[ReviewDecision]


QueueKind = Literal["enforcement", "conflict", "proposal", "confirmation", "review", "tidying"]


class QueueItem(TypedDict):
    """One thing to decide, with every question about it."""

    key: str  # It stays the same while the thing waits.
    kind: QueueKind
    kinds: list[QueueKind]  # Every kind that it counts as, `kind` first.
    weight: int  # From 0 to 100.
    revision: str
    alone: bool  # Whether an answer for several must leave it out.
    memory: MemoryData | None  # A proposal is given as the inbox lists it.
    to_enforce: bool  # Whether it is someone else's rule that asks to be enforced.
    consent: ConsentData | None  # It is set for an instruction that is due.
    reasons: list[str]  # Why it needs a look.
    conflict: ConflictData | None
    step: PlanItem | None


class Queue(TypedDict):
    items: list[QueueItem]
    total: int  # Also counts the items of the chosen kind that are beyond the limit.
    counts: dict[QueueKind, int]
    set_aside: int
    not_due: list[Instruction]
    outdated_notes: list[OutdatedNote]
    plan: PlanData | None  # Its own items are left out, since they are in the queue.
