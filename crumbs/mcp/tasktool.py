"""The one tool for every task action. `TASK_READING` takes its place on a read-only server."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.mcp.rpc import Data
from crumbs.mcp.tool import Argument, Tool, check_action
from crumbs.tasks import evidence, leasing, reading, transitions, writing
from crumbs.tasks import wording as taskdisplay
from crumbs.tasks.timeline import SPAWNED

_LISTED = 50


class _Action(NamedTuple):
    """`takes` are its arguments, the first `needs` of them required. `text` is the one that `text` stands for."""

    run: Callable[..., Data]
    takes: str = "ref"
    needs: int = 0
    text: str = ""


def _list(ctx: Context, **filters: Any) -> Data:
    return reading.list_tasks(ctx, limit=_LISTED, **filters)


def _log(ctx: Context, text: str, ref: str = "", type: str = "note") -> Data:
    if type not in ("note", *SPAWNED):
        raise UsageError(f"`log` has no type {type!r}; use one of note, {', '.join(SPAWNED)}.")
    given: Data = {"text": text} if type == "note" else {f"{type}s": [text]}
    return writing.log_work(ctx, ref=ref, **given)


def _new(ctx: Context, title: str, state: str = "backlog", **details: Any) -> Data:
    """A title's further lines are the description."""
    if state not in ("backlog", "active"):
        raise UsageError(f"A new task cannot be {state!r}; use backlog or active.")
    title, _, rest = title.strip().partition("\n")
    return writing.new_task(ctx, title, activate=state == "active", **({"description": rest} | details))


def _edit(ctx: Context, title: str = "", **details: Any) -> Data:
    title, _, rest = title.strip().partition("\n")
    given = {key: value for key, value in (("title", title), ("description", rest)) if value}
    return writing.edit_task(ctx, **(given | details))


_FIELDS = "priority criteria parent blocked_by"
_READING = {
    "list": _Action(_list, "state priority"),
    "show": _Action(reading.show_task),
    "ripe": _Action(reading.ripe),
    "stats": _Action(reading.stats, ""),
}
_ACTIONS = _READING | {
    "new": _Action(_new, f"title state {_FIELDS}", 1, "title"),
    "edit": _Action(_edit, f"ref title {_FIELDS}", 0, "title"),
    "log": _Action(_log, "text ref type", 1, "text"),
    "activate": _Action(transitions.activate, "ref", 1),
    "pause": _Action(transitions.pause),
    "block": _Action(transitions.block, "ref why blocked_by", 0, "why"),
    "unblock": _Action(transitions.unblock, "ref", 1),
    "done": _Action(transitions.done, "ref commit pr"),
    "cancel": _Action(transitions.cancel, "ref why", 0, "why"),
    "reopen": _Action(transitions.reopen, "ref why", 1, "why"),
    "decline": _Action(evidence.decline),
    "evidence": _Action(evidence.add_evidence, "command exit ref owner", 2, "command"),
    "fitness": _Action(leasing.fitness),
    "claim": _Action(leasing.claim, "owner ref", 1),
    "renew": _Action(leasing.renew, "ref owner"),
    "release": _Action(leasing.release, "verdict ref owner why commit pr", 1, "why"),
    "give-up": _Action(leasing.give_up, "why ref owner", 1, "why"),
}


def _runner(actions: dict[str, _Action]) -> Callable[..., Data]:
    def run(ctx: Context, action: str, **values: Any) -> Data:
        name = action.strip().lower().replace("_", "-")
        if name not in actions:
            raise UsageError(f"`task` has no action {action[:40]!r} here; use one of {', '.join(actions)}.")
        chosen = actions[name]
        keys = {"text" if key == chosen.text else key: key for key in chosen.takes.split()}
        check_action(name, values, list(keys), chosen.needs)
        return chosen.run(ctx, **{keys[key]: value for key, value in values.items()})

    return run


def _show(data: Data, now: float) -> str:
    """Each kind of result has a key that the others lack."""
    wordings = {
        "outcome": taskdisplay.receipt,
        "counts": taskdisplay.stats,
        "problems": taskdisplay.listing,
        "ripe": taskdisplay.ripeness,
        "tasks": taskdisplay.fitness,
        "task": taskdisplay.whole,
    }
    return next(word for key, word in wordings.items() if key in data)(data, now)


_COMMON = (Argument("ref", also=("id", "task")), Argument("state"), Argument("priority"))

TASK = Tool(
    "task",
    "Lasting tasks. done only if the user agrees.",
    _runner(_ACTIONS),
    _show,
    (
        Argument("action", choices=tuple(_ACTIONS), required=True),
        Argument(
            "text",
            "Title, note, why or command.",
            also=("title", "note", "why", "reason", "command"),
            joins=True,
        ),
        *_COMMON,
        Argument("type", "decision|problem|lesson", also=("kind",)),
        Argument("criteria", kind="array", also=("criterion",)),
        Argument("blocked_by", kind="array", also=("by",)),
        *map(Argument, ("parent", "commit", "pr", "owner", "verdict")),
        Argument("exit", kind="integer", also=("exit_code",)),
    ),
    writes=True,
)
TASK_READING = Tool(
    "task",
    "Lasting tasks.",
    _runner(_READING),
    _show,
    (Argument("action", choices=tuple(_READING), required=True), *_COMMON),
)
