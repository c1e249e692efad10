"""A task's states, the moves between them, and its priorities."""

from __future__ import annotations

from crumbs.base.errors import UsageError

STATES = ("backlog", "active", "blocked", "done", "cancelled")
OPEN = STATES[:3]
PRIORITIES = ("urgent", "high", "normal", "low")

# Each move: the states that it starts from, the one that it leads to, and its word in the timeline.
TRANSITIONS: dict[str, tuple[tuple[str, ...], str, str]] = {
    "activate": (OPEN, "active", "activated"),
    "pause": (("active",), "backlog", "paused"),
    "block": (OPEN, "blocked", "blocked"),
    "unblock": (("blocked",), "backlog", "unblocked"),
    "done": (OPEN, "done", "done"),
    "cancel": (OPEN, "cancelled", "cancelled"),
    "reopen": (("done", "cancelled"), "backlog", "reopened"),
}

STATE_BY_WORD = {state: state for state in STATES} | {
    **dict.fromkeys(("todo", "open", "pending", "new"), "backlog"),
    **dict.fromkeys(("doing", "in progress", "in-progress", "in_progress", "started"), "active"),
    **dict.fromkeys(("closed", "complete", "completed", "finished"), "done"),
    **dict.fromkeys(("canceled", "dropped"), "cancelled"),
}
PRIORITY_BY_WORD = {
    **{word: name for number, name in enumerate(PRIORITIES) for word in (name, f"p{number}", str(number))},
    "critical": "urgent",
    "medium": "normal",
}


def moves_from(state: str) -> list[str]:
    return [move for move, (sources, _, _) in TRANSITIONS.items() if state in sources]


def state_named(word: str) -> str:
    if word.strip().lower() not in STATE_BY_WORD:
        raise UsageError(f"There is no state {word!r}; use one of {', '.join(STATES)}.")
    return STATE_BY_WORD[word.strip().lower()]


def priority_named(word: str) -> str:
    if word.strip().lower() not in PRIORITY_BY_WORD:
        raise UsageError(f"There is no priority {word!r}; use one of {', '.join(PRIORITIES)}.")
    return PRIORITY_BY_WORD[word.strip().lower()]
