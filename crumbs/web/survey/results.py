"""The JSON of `crumbs dashboard`, which its page is drawn from. docs/web.md describes the keys."""

from __future__ import annotations

from typing import Generic, Literal, TypedDict, TypeVar

from crumbs.admin.results import AgentHealth, FindingData, StoreStatus
from crumbs.history.results import BackupData, LapseCause
from crumbs.model.types import Authority, MemoryType
from crumbs.sharing.roots import RootStatus
from crumbs.tasks.results import Priority, TaskState

Row = TypeVar("Row")
Level = Literal["problem", "warning", "ok"]
TimeUnit = Literal["day", "week", "month"]


class Listing(TypedDict, Generic[Row]):
    total: int
    rows: list[Row]  # Only the first few.


class MemoryRow(TypedDict):
    """A memory without its text, which stays in the file at `path`."""

    id: str
    type: str
    scope: str | None
    status: str | None
    path: str | None
    created: str | None
    title: str
    note: str | None


class Period(TypedDict):
    start: str
    counts: dict[MemoryType, int]


class OverTime(TypedDict):
    unit: TimeUnit
    periods: list[Period]
    other: int  # The memories that are earlier, in the future or undated.


class MemoriesPanel(Listing[MemoryRow]):
    by_type: dict[MemoryType, Listing[MemoryRow]]
    by_authority: dict[Authority, int]
    pinned: int
    over_time: OverTime


class ChainRow(MemoryRow):
    replaces: Listing[MemoryRow]  # The nearest come first.


class UseRow(MemoryRow):
    used: int


class ContextSection(TypedDict):
    name: str
    bytes: int


class ContextPanel(TypedDict):
    bytes: int
    budget: int
    shown_count: int
    sections: list[ContextSection]
    left_out: Listing[MemoryRow]


class StalePanel(Listing[MemoryRow]):
    citations: int
    recheck: Listing[MemoryRow]
    outdated: int


class ConflictRow(MemoryRow):
    against: Listing[MemoryRow]


class LapsingRow(MemoryRow):
    lapses: str
    cause: LapseCause


class LapsingPanel(Listing[LapsingRow]):
    """The rows are what `decay --apply` would archive now."""

    next: list[LapsingRow]


class StatusPanel(TypedDict):
    project: str | None
    stores: list[StoreStatus]
    backup: BackupData | None


class AgentRow(AgentHealth):
    title: str


class DoctorPanel(TypedDict):
    findings: Listing[FindingData]
    agents: list[AgentRow]


class HandoffRow(TypedDict):
    id: str
    agent: str | None
    branch: str | None
    updated: str | None
    path: str | None
    title: str | None
    next_steps: str | None


class TaskRow(TypedDict):
    id: str
    state: TaskState
    priority: Priority
    path: str
    ripe: bool
    title: str
    note: str | None


class TasksPanel(Listing[TaskRow]):
    """The rows are the open tasks."""

    counts: dict[TaskState, int]
    ripe: int


class Panels(TypedDict):
    """A panel that could not be read is None."""

    status: StatusPanel | None
    doctor: DoctorPanel | None
    memories: MemoriesPanel | None
    context: ContextPanel | None
    stale: StalePanel | None
    doubted: Listing[MemoryRow] | None
    conflicts: Listing[ConflictRow] | None
    inbox: Listing[MemoryRow] | None
    consent: Listing[MemoryRow] | None
    lapsing: LapsingPanel | None
    chains: Listing[ChainRow] | None
    use: Listing[UseRow] | None
    handoffs: Listing[HandoffRow] | None
    tasks: TasksPanel | None
    roots: Listing[RootStatus] | None


class HealthItem(TypedDict):
    level: Level
    message: str
    command: str | None  # The command that deals with it.
    panel: str | None  # The panel that lists it.
    path: str | None


class Health(TypedDict):
    level: Level  # That of the most serious item.
    items: list[HealthItem]


class Survey(Panels):
    version: str
    generated: str
    profile: str | None
    health: Health
    failures: dict[str, str]  # The reason for each panel that could not be read.
