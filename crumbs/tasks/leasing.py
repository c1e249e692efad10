"""Tasks for unattended runners."""

from __future__ import annotations

from collections import Counter
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.model import times
from crumbs.tasks import attempts
from crumbs.tasks import validation as checked
from crumbs.tasks.board import Board
from crumbs.tasks.fitness import relabel
from crumbs.tasks.leases import MOST_ATTEMPTS
from crumbs.tasks.report import task_data
from crumbs.tasks.task import Task
from crumbs.tasks.transactions import changing, result
from crumbs.tasks.transitions import check_evidence, close

VERDICTS = ("done", "failed")
DEFAULT_MINUTES, _MOST_MINUTES = 30, 7 * 24 * 60


def fitness(ctx: Context, ref: str = "") -> dict[str, Any]:
    """Labels one `task`, or else all open `tasks`."""
    with changing(ctx, "fitness") as (board, _):
        tasks = [board.find(ref)] if ref else [task for task in board.in_order() if task.is_open]
        board.changed |= {task.id: task for task in tasks if relabel(task)}
        labelled = [task_data(board, task) for task in tasks]
        return {"task": labelled[0] if ref else None, "tasks": labelled}


def claim(ctx: Context, ref: str = "", *, owner: str, lease_minutes: int = DEFAULT_MINUTES) -> dict[str, Any]:
    """Takes the most urgent task that a machine can check and nothing blocks, or the one that is named."""
    until = _end(ctx, lease_minutes)
    with changing(ctx, "claim") as (board, change):
        owner = checked.line(change, owner, "owner", required=True)
        tasks = [board.find(ref)] if ref else [task for task in board.in_order() if task.is_open]
        board.changed |= {task.id: task for task in tasks if relabel(task)}
        if task := next((task for task in tasks if not _obstacle(board, task)), None):
            board.leases.grant(task.id, owner=owner, since=board.now, until=until, minutes=lease_minutes)
            board.note(task, "claimed", f"by {owner}, attempt {board.leases.attempts(task.id)} of {MOST_ATTEMPTS}")
            task.started = task.started or board.now
            task.base = board.desk.repository.commit() if board.desk.repository else ""
            return result(board, task, "claimed", change)
    obstacles = Counter(_obstacle(board, task) for task in tasks)
    why = ", ".join(f"{number} {obstacle}" for obstacle, number in obstacles.items()) or "none is open"
    subject = f"Task {tasks[0].label} cannot be claimed ({next(iter(obstacles))})" if ref else ""
    retry_at = min(filter(None, (board.leases.retry_at(task.id, board.now) for task in tasks)), default=None)
    message = f"{subject or f'No task is left to claim ({why})'}; `crumbs task list` shows where each stands."
    raise NotFound(message, task=None, retry_at=retry_at)


def renew(ctx: Context, ref: str = "", *, owner: str = "", lease_minutes: int | None = None) -> dict[str, Any]:
    """From now, by default for as long as before."""
    with changing(ctx, "renew") as (board, change):
        task, lease = leased(board, ref, owner)
        minutes = lease["minutes"] if lease_minutes is None else lease_minutes
        lease.update(until=_end(ctx, minutes), minutes=minutes)
        return result(board, task, "renewed", change)


def release(
    ctx: Context, ref: str = "", *, verdict: str, owner: str = "", why: str = "", commit: str = "", pr: str = ""
) -> dict[str, Any]:
    if verdict not in VERDICTS:
        raise UsageError(f"There is no verdict {verdict!r}; use done or failed.")
    with changing(ctx, "release") as (board, change):
        task, lease = leased(board, ref, owner)
        text = f"by {lease['owner']} as {verdict}" + f": {checked.line(change, why, 'reason')}" * bool(why)
        if verdict == "done":
            check_evidence(task)
            board.note(task, "released", text)
            return close(ctx, board, change, task, commit, pr)
        cooldown = ctx.settings["tasks.cooldown_minutes"]
        attempts.fail(board, task, "released", text, time=board.now, cooldown_minutes=cooldown)
        return result(board, task, "blocked" if task.state == "blocked" else "requeued", change)


def give_up(ctx: Context, ref: str = "", *, why: str, owner: str = "") -> dict[str, Any]:
    """For what another attempt would not mend: the task is blocked until a person unblocks it."""
    with changing(ctx, "give-up") as (board, change):
        task, lease = leased(board, ref, owner)
        why = checked.line(change, why, "reason", required=True)
        attempts.set_aside(board, task, f"{lease['owner']} gave up: {why}")
        return result(board, task, "blocked", change)


def leased(board: Board, ref: str, owner: str) -> tuple[Task, dict[str, Any]]:
    """The task that is named, or else the only one that the owner, or anyone, holds."""
    held, owner = board.leases.held(), " ".join(owner.split())
    ids = [board.find(ref).id] if ref else [id for id, lease in held.items() if owner in ("", lease["owner"])]
    if not ids:
        raise NotFound(
            f"{owner + ' holds no lease' if owner else 'No lease is held'}; it may have expired, so claim anew."
        )
    if len(ids) > 1:
        raise CrumbsError(f"Several leases are held ({', '.join(ids)}); name the task.")
    task, lease = board.tasks[ids[0]], held.get(ids[0])
    if lease is None:
        has_expired = task.last("expired") > task.last("claimed")
        raise CrumbsError(f"Task {task.label} {'has lost its' if has_expired else 'has no'} lease; claim anew.")
    if owner not in ("", lease["owner"]):
        raise CrumbsError(f"Task {task.label} is leased to {lease['owner']}, not {owner}; claim another.")
    return task, lease


def _obstacle(board: Board, task: Task) -> str:
    checks = (
        (board.leases.of(task.id), "leased"),
        (task.state != "backlog", task.state),
        (board.waiting_on(task), "waiting for other tasks"),
        (task.fitness != "machine", "in need of a person"),
        (board.leases.retry_at(task.id, board.now), "cooling down"),
    )
    return next((obstacle for applies, obstacle in checks if applies), "")


def _end(ctx: Context, minutes: int) -> str:
    if not 1 <= minutes <= _MOST_MINUTES:
        raise UsageError(f"A lease cannot last {minutes} minutes; give 1 to {_MOST_MINUTES:,}.")
    return times.stamp(ctx.clock() + 60 * minutes)
