"""The JSON of `feedback`, `consent` and `verify --run`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from crumbs.model.shapes import MemoryData
from crumbs.model.types import Policy, Risk

if TYPE_CHECKING:
    from crumbs.core.doubts.ladder import Answer, Backlog, OverrideReason
    from crumbs.core.doubts.use import Doubt, FeedbackVerdict


class UseData(TypedDict):
    used: int
    last_used: str | None
    doubt: Doubt | None
    note: str | None
    doubted: str | None


class FeedbackResult(TypedDict):
    outcome: Literal["recorded"]
    verdict: FeedbackVerdict
    memory: MemoryData
    use: UseData


class ReportedMemory(MemoryData):
    use: UseData


class ReportedUse(TypedDict):
    memories: list[ReportedMemory]


class ConsentData(TypedDict):
    risk: Risk | Literal[""]
    policy: Policy | Literal[""]
    level: int
    asked: str  # When the user is asked again, in words.
    due: bool
    confirmed: str | None
    last_answer: Answer | None
    backlog: Backlog | None


class Instruction(MemoryData):
    """A standing instruction, which is a global rule or preference."""

    consent: ConsentData


class InstructionList(TypedDict):
    memories: list[Instruction]
    total: int  # It also counts those that are left for the next time.


class ConsentResult(TypedDict):
    outcome: Literal["confirmed", "unchanged", "rejected", "overridden"]
    memories: list[Instruction]
    alone: NotRequired[list[Instruction]]  # From `confirm`: the sensitive ones that `all` passed over.
    because: NotRequired[OverrideReason]  # From `override`.


class Check(TypedDict):
    """A memory's own check, as the user is asked to approve it."""

    id: str
    title: str
    command: str
    folder: str


class CheckRun(Check):
    state: Literal["passed", "failed", "unapproved"]
    exit: int | None
    output: str
