"""The operations that read tasks and change nothing."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import check_positive
from crumbs.model import times
from crumbs.tasks.report import task_data
from crumbs.tasks.results import DurationStats, OldestActive, RipeResult, ShownTask, TaskList, TaskState, TaskStats
from crumbs.tasks.ripeness import judge_ripeness
from crumbs.tasks.states import OPEN, STATES, priority_named, state_named
from crumbs.tasks.task import Task
from crumbs.tasks.transactions import read_board


def show_task(ctx: Context, ref: str = "") -> ShownTask:
    board = read_board(ctx)
    return {"task": task_data(board, board.find(ref), timeline=True)}


def list_tasks(
    ctx: Context,
    *,
    state: str = "",
    priority: str = "",
    all: bool = False,
    limit: int | None = None,
    timeline: bool = False,
) -> TaskList:
    """Lists the open tasks, unless a `state` or `all` is asked for."""
    check_positive("limit", limit)
    states = _wanted_states(state, all)
    wanted_priority = priority_named(priority) if priority else None
    board = read_board(ctx)
    tasks = [task for task in board.in_order() if task.state in states]
    if wanted_priority:
        tasks = [task for task in tasks if task.priority == wanted_priority]
    return {
        "tasks": [task_data(board, task, timeline=timeline) for task in tasks[:limit]],
        "total": len(tasks),
        "problems": board.problems,
    }


def ripe(ctx: Context, ref: str = "") -> RipeResult:
    board = read_board(ctx)
    task = task_data(board, board.find(ref))
    return {"ripe": task["ripe"], "reason": task["ripe_reason"], "task": task}


def stats(ctx: Context) -> TaskStats:
    """The completion rate leaves cancelled tasks out. The durations are those of the tasks that are done."""
    board = read_board(ctx)
    tasks = list(board.tasks.values())
    counts = dict.fromkeys(STATES, 0)
    for task in tasks:
        counts[task.state] += 1
    done = [task for task in tasks if task.state == "done"]
    not_cancelled = len(tasks) - counts["cancelled"]
    return {
        "total": len(tasks),
        "counts": counts,
        "ripe": sum(1 for task in tasks if judge_ripeness(task).is_ripe),
        "leased": len(board.leases.held()),
        "completion_rate": round(len(done) / not_cancelled, 3) if not_cancelled else None,
        "durations": {
            "started_to_done": _duration_stats([(task.started, task.closed) for task in done]),
            "created_to_done": _duration_stats([(task.created, task.closed) for task in done]),
        },
        "oldest_active": _oldest_active(tasks),
    }


def _wanted_states(state: str, include_closed: bool) -> tuple[TaskState, ...]:
    if state not in ("", "all", "open"):
        return (state_named(state),)
    if include_closed or state == "all":
        return STATES
    return OPEN


def _oldest_active(tasks: list[Task]) -> OldestActive | None:
    active = [task for task in tasks if task.state == "active"]
    if not active:
        return None
    oldest = min(active, key=_start_time)
    return {"id": oldest.id, "title": oldest.title, "state": oldest.state, "started": _start_time(oldest)}


def _start_time(task: Task) -> str:
    return task.started or task.created


def _duration_stats(starts_and_ends: list[tuple[str, str]]) -> DurationStats | None:
    lengths = []
    for start, end in starts_and_ends:
        if start and end:
            lengths.append(max(0, times.seconds(end) - times.seconds(start)))
    if not lengths:
        return None
    lengths.sort()
    count = len(lengths)
    lower_middle = lengths[(count - 1) // 2]
    upper_middle = lengths[count // 2]
    return {
        "count": count,
        "median": (lower_middle + upper_middle) // 2,
        "mean": sum(lengths) // count,
        "longest": lengths[-1],
    }
