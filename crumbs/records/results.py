"""The JSON of a session record and of the timeline. Hooks import this only for the type checker."""

from typing import Literal, TypedDict

from crumbs.model.shapes import MemoryData
from crumbs.model.types import SearchedType, Status
from crumbs.tasks.results import TaskData, TaskState

RoleName = Literal["decision", "lesson", "solved", "done", "problem", "next"]
State = Literal["open", "solved", "done", "lapsed", Status]
SessionOutcome = Literal["created", "updated", "duplicate", "pending"]


class PartData(TypedDict):
    role: RoleName
    state: State | None
    memory: MemoryData


class SavedPart(PartData):
    similar: list[MemoryData]


class SessionResult(TypedDict):
    outcome: SessionOutcome
    memory: MemoryData
    parts: list[SavedPart]
    still_open: list[MemoryData]  # The next steps of earlier sessions.
    redacted: list[str]


class TimelineEntry(TypedDict):
    """Either a memory, or one event of a task."""

    time: str | None
    type: SearchedType
    event: str  # For a task it can also be "started", "done", "cancelled" or "reopened". Otherwise it is "created".
    id: str
    title: str
    state: State | TaskState | None
    memory: MemoryData | None
    task: TaskData | None
    parts: list[PartData]


class Timeline(TypedDict):
    entries: list[TimelineEntry]
    total: int  # It counts those beyond the limit too.
