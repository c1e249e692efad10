"""What happens to a leased task when an attempt at it fails or runs out of time."""

from __future__ import annotations

from typing import Literal

from crumbs.tasks.board import Board
from crumbs.tasks.leases import MOST_ATTEMPTS, minutes_after
from crumbs.tasks.task import Task


def record_failure(
    board: Board, task: Task, kind: Literal["released", "expired"], text: str, *, time: str, cooldown_minutes: int
) -> None:
    """Queues the task again after the cooldown. After the last attempt it is blocked, for a person to look at."""
    board.note(task, kind, text, time=time)
    if board.leases.attempts(task.id) >= MOST_ATTEMPTS:
        block_for_a_person(board, task, f"{MOST_ATTEMPTS} attempts failed")
        return
    board.leases.requeue(task.id, minutes_after(time, cooldown_minutes))
    if task.state == "active":
        board.move(task, "pause")


def block_for_a_person(board: Board, task: Task, why: str) -> None:
    """A task that is blocked with a reason stays blocked until someone unblocks it."""
    board.move(task, "block", why)
    task.reason = why


def expire_leases(board: Board, cooldown_minutes: int) -> None:
    """Ends the leases that have run out, and drops those of tasks that were closed, blocked or removed by hand."""
    board.leases.correct_for_clock(board.now, cooldown_minutes)
    for id, lease in board.leases.held().items():
        task = board.tasks.get(id)
        if task is None and not board.has_every_task:
            continue
        if task is None or task.state not in ("backlog", "active"):
            board.leases.forget(id)
        elif lease["until"] <= board.now:
            text = f"the lease of {lease['owner']}"
            record_failure(board, task, "expired", text, time=lease["until"], cooldown_minutes=cooldown_minutes)
