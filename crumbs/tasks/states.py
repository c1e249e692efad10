"""A task's states, the moves between them, and its priorities."""

from __future__ import annotations

from crumbs.base.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.tasks.results import Move, Priority, TaskState
    from crumbs.tasks.timeline import EntryKind

OPEN: tuple[TaskState, ...] = ("backlog", "active", "blocked")
CLOSED: tuple[TaskState, ...] = ("done", "cancelled")
STATES = OPEN + CLOSED
PRIORITIES: tuple[Priority, ...] = ("urgent", "high", "normal", "low")


class Transition:
    """A move takes a task from one of the `sources` to the `target`, and is `logged_as` that kind in its timeline."""

    def __init__(self, sources: tuple[TaskState, ...], target: TaskState, logged_as: EntryKind) -> None:
        self.sources = sources
        self.target = target
        self.logged_as = logged_as


TRANSITIONS: dict[Move, Transition] = {
    "activate": Transition(OPEN, "active", "activated"),
    "pause": Transition(("active",), "backlog", "paused"),
    "block": Transition(OPEN, "blocked", "blocked"),
    "unblock": Transition(("blocked",), "backlog", "unblocked"),
    "done": Transition(OPEN, "done", "done"),
    "cancel": Transition(OPEN, "cancelled", "cancelled"),
    "reopen": Transition(CLOSED, "backlog", "reopened"),
}

# These are the words that people may write for a state or a priority.
STATE_BY_WORD: dict[str, TaskState] = {
    **dict.fromkeys(("backlog", "todo", "open", "pending", "new"), "backlog"),
    **dict.fromkeys(("active", "doing", "in progress", "in-progress", "in_progress", "started"), "active"),
    "blocked": "blocked",
    **dict.fromkeys(("done", "closed", "complete", "completed", "finished"), "done"),
    **dict.fromkeys(("cancelled", "canceled", "dropped"), "cancelled"),
}
PRIORITY_BY_WORD: dict[str, Priority] = {
    **dict.fromkeys(("urgent", "p0", "0", "critical"), "urgent"),
    **dict.fromkeys(("high", "p1", "1"), "high"),
    **dict.fromkeys(("normal", "p2", "2", "medium"), "normal"),
    **dict.fromkeys(("low", "p3", "3"), "low"),
}


def moves_from(state: TaskState) -> list[Move]:
    return [move for move, transition in TRANSITIONS.items() if state in transition.sources]


def state_named(word: str) -> TaskState:
    state = STATE_BY_WORD.get(word.strip().lower())
    if state is None:
        raise UsageError(f"There is no state {word!r}; use one of {', '.join(STATES)}.")
    return state


def priority_named(word: str) -> Priority:
    priority = PRIORITY_BY_WORD.get(word.strip().lower())
    if priority is None:
        raise UsageError(f"There is no priority {word!r}; use one of {', '.join(PRIORITIES)}.")
    return priority
