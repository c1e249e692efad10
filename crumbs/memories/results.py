"""The JSON that every write of a memory returns. Hooks and quick commands import this only for the type checker."""

from typing import Literal, NotRequired, TypedDict

from crumbs.model.shapes import MemoryData

Outcome = Literal[
    "created",
    "duplicate",
    "pending",
    "conflict",
    "updated",
    "unchanged",
    "forgotten",
    "restored",
    "superseded",
    "shared",
    "accepted",
    "rejected",
    "verified",
]


class WriteResult(TypedDict):
    outcome: Outcome
    memory: MemoryData  # The one that stands.
    similar: list[MemoryData]
    superseded: list[MemoryData]
    awaiting: list[MemoryData]  # What a proposal would replace or forget, once the user accepts it.
    contested: list[MemoryData]
    redacted: list[str]  # The kind of each secret that was removed.
    changed: NotRequired[list[str]]  # The fields that a repeated save added to.
