"""Looking at tasks."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import check_positive
from crumbs.model import times
from crumbs.tasks.report import summary, task_data
from crumbs.tasks.results import RipeResult, ShownTask, TaskList, TaskStats
from crumbs.tasks.ripeness import ripeness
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
    """The open ones, unless a `state` or `all` is asked for. `total` counts them before the `limit`."""
    check_positive("limit", limit)
    unnamed = STATES if all or state == "all" else OPEN
    states = unnamed if state in ("", "all", "open") else (state_named(state),)
    priority, board = priority and priority_named(priority), read_board(ctx)
    tasks = [task for task in board.in_order() if task.state in states and priority in ("", task.priority)]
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
    """The completion rate leaves cancelled tasks out. Durations are in seconds, of the tasks that are done."""
    board = read_board(ctx)
    tasks = board.tasks.values()
    counts = {state: sum(task.state == state for task in tasks) for state in STATES}
    done, wanted = [task for task in tasks if task.state == "done"], len(tasks) - counts["cancelled"]
    oldest = min((task for task in tasks if task.state == "active"), key=_since, default=None)
    return {
        "total": len(tasks),
        "counts": counts,
        "ripe": sum(ripeness(task)[0] for task in tasks),
        "leased": len(board.leases.held()),
        "completion_rate": round(len(done) / wanted, 3) if wanted else None,
        "durations": {
            "started_to_done": _spread([(task.started, task.closed) for task in done]),
            "created_to_done": _spread([(task.created, task.closed) for task in done]),
        },
        "oldest_active": summary(oldest) | {"started": _since(oldest)} if oldest else None,
    }


def _since(task: Task) -> str:
    return task.started or task.created


def _spread(spans: list[tuple[str, str]]) -> dict[str, int] | None:
    lengths = sorted(max(0, times.seconds(end) - times.seconds(start)) for start, end in spans if start and end)
    if not lengths:
        return None
    middle = len(lengths) // 2
    median = (lengths[middle] + lengths[~middle]) // 2
    return {"count": len(lengths), "median": median, "mean": sum(lengths) // len(lengths), "longest": lengths[-1]}
