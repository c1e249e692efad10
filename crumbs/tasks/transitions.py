"""Moving a task from one state to another. Without a `ref`, it is this worktree's active task."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.store.change import Change
from crumbs.tasks import validation as checked
from crumbs.tasks.board import Board
from crumbs.tasks.proof import proof
from crumbs.tasks.report import has_something_to_show
from crumbs.tasks.results import TaskChange
from crumbs.tasks.ripeness import doubt_under_lease
from crumbs.tasks.task import Task
from crumbs.tasks.transactions import changing, result


def activate(ctx: Context, ref: str) -> TaskChange:
    with changing(ctx, "activate") as (board, change):
        task = board.find(ref)
        if task is board.active:
            return result(board, task, "unchanged", change)
        seat(board, task)
        return result(board, task, "activated", change)


def pause(ctx: Context, ref: str = "") -> TaskChange:
    with changing(ctx, "pause") as (board, change):
        board.move(task := board.find(ref), "pause")
        return result(board, task, "paused", change)


def block(ctx: Context, ref: str = "", *, why: str = "", blocked_by: Sequence[str] = ()) -> TaskChange:
    """One that only other tasks block returns to the backlog when they are closed."""
    with changing(ctx, "block") as (board, change):
        task, why, others = board.find(ref), checked.line(change, why, "reason"), list(map(board.find, blocked_by))
        if closed := next((other for other in others if not other.is_open), None):
            raise CrumbsError(f"Task {closed.label} is {closed.state}, so it blocks nothing; reopen it first.")
        task.blocked_by = tuple(dict.fromkeys((*task.blocked_by, *(other.id for other in others))))
        board.check_no_cycle(task)
        reason, by = why or task.reason, "by " + ", ".join(other.id for other in others)
        board.move(task, "block", "; ".join(filter(None, [by * bool(others), why])))
        task.reason = reason
        return result(board, task, "blocked", change)


def unblock(ctx: Context, ref: str) -> TaskChange:
    """It drops the task's blockers too."""
    with changing(ctx, "unblock") as (board, change):
        board.move(task := board.find(ref), "unblock")
        task.blocked_by = ()
        return result(board, task, "unblocked", change)


def done(ctx: Context, ref: str = "", *, commit: str = "", pr: str = "") -> TaskChange:
    """While a lease is held, only a person closes it without passing evidence."""
    with changing(ctx, "done") as (board, change):
        task = board.find(ref)
        if board.leases.of(task.id) and not ctx.user_present:
            check_evidence(task)
        return close(ctx, board, change, task, commit, pr)


def cancel(ctx: Context, ref: str = "", *, why: str = "") -> TaskChange:
    with changing(ctx, "cancel") as (board, change):
        task, why = board.find(ref), checked.line(change, why, "reason")
        board.move(task, "cancel", why)
        task.reason = why
        return result(board, task, "cancelled", change)


def reopen(ctx: Context, ref: str, *, why: str = "") -> TaskChange:
    """Its times stay. What it had to show stays in the timeline."""
    with changing(ctx, "reopen") as (board, change):
        board.move(task := board.find(ref), "reopen", checked.line(change, why, "reason"))
        task.commit, task.pr, task.files = "", "", ()
        return result(board, task, "reopened", change)


def seat(board: Board, task: Task) -> None:
    """The task that was active here returns to the backlog, unless another worktree has it too."""
    board.check_move(task, "activate")
    if blocker := next((other for other in board.blockers(task) if other.is_open), None):
        raise CrumbsError(
            f"Task {task.label} waits for {blocker.label}; close that first, "
            f"or drop the link with `crumbs task edit {task.id} --blocked-by ''`."
        )
    former, here = board.active, board.desk.worktree
    if former and board.worktrees(former) == [here]:
        board.move(former, "pause", f"for {task.id}")
    branch = board.desk.repository.branch() if board.desk.repository else ""
    board.move(task, "activate", f"on {branch}" * bool(branch))
    task.base = board.desk.repository.commit() if board.desk.repository else ""
    board.seats[here] = {"id": task.id, "worktree": here}


def check_evidence(task: Task) -> None:
    if doubt := doubt_under_lease(task):
        raise CrumbsError(
            f"Task {task.label} is leased and cannot be done, because {doubt}; record a passing run with "
            f"`crumbs task evidence {task.id} --command COMMAND --exit 0`."
        )


def close(ctx: Context, board: Board, change: Change, task: Task, commit: str, pr: str) -> TaskChange:
    board.check_move(task, "done")
    if subtasks := [other.id for other in board.subtasks(task) if other.is_open]:
        raise CrumbsError(f"Task {task.label} has open subtasks ({', '.join(subtasks)}); finish or cancel them first.")
    task.commit, task.files = proof(ctx, board, task, checked.line(change, commit, "commit"))
    task.pr = checked.line(change, pr, "pull request")
    shown = [f"commit {task.commit[:12]}"] * bool(task.commit) + [f"pull request {task.pr}"] * bool(task.pr)
    board.move(task, "done", ", ".join(shown) if has_something_to_show(task) else "unconfirmed")
    return result(board, task, "done", change)
