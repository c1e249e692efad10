"""What becomes of a task when an attempt at it ends badly."""

from __future__ import annotations

from crumbs.model import times
from crumbs.tasks.board import Board
from crumbs.tasks.leases import MOST_ATTEMPTS
from crumbs.tasks.task import Task


def fail(board: Board, task: Task, kind: str, text: str, *, time: str, cooldown_minutes: int) -> None:
    """It is queued again after the cooldown. After the last attempt it is blocked, for a person to look at."""
    board.note(task, kind, text, time=time)
    if board.leases.attempts(task.id) >= MOST_ATTEMPTS:
        set_aside(board, task, f"{MOST_ATTEMPTS} attempts failed")
        return
    board.leases.requeue(task.id, times.stamp(times.seconds(time) + 60 * cooldown_minutes))
    if task.state == "active":
        board.move(task, "pause")


def set_aside(board: Board, task: Task, why: str) -> None:
    board.move(task, "block", why)
    task.reason = why


def expire(board: Board, cooldown_minutes: int) -> None:
    """Also drops the leases of tasks that were closed, blocked or removed by hand."""
    board.leases.rein_in(board.now, cooldown_minutes)
    for id, lease in board.leases.held().items():
        task = board.tasks.get(id)
        if task is None and not board.is_whole:
            continue
        if task is None or task.state not in ("backlog", "active"):
            board.leases.forget(id)
        elif lease["until"] <= board.now:
            text = f"the lease of {lease['owner']}"
            fail(board, task, "expired", text, time=lease["until"], cooldown_minutes=cooldown_minutes)
