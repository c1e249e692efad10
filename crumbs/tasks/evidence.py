"""Records evidence in a task's timeline, and tells the user when it shows that the task looks finished."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import one_line, shorten
from crumbs.model.event import Event
from crumbs.tasks.board import Board
from crumbs.tasks.results import TaskChange
from crumbs.tasks.ripeness import is_declined, judge_ripeness, should_announce
from crumbs.tasks.task import Task
from crumbs.tasks.timeline import EDITED, FAILED, LONGEST_COMMAND, PASSED
from crumbs.tasks.transactions import change_result, changing, filing
from crumbs.tasks.validation import validate_line, validate_text

_HOOK_WAIT_SECONDS = 1.0


def add_evidence(
    ctx: Context,
    ref: str = "",
    *,
    command: str = "",
    exit: int | None = None,
    files: Sequence[str] = (),
    owner: str = "",
) -> TaskChange:
    """Records edited files, a command's exit code, or both. The files count as edited before the command ran."""
    has_command = bool(command.strip())
    has_exit_code = exit is not None
    if has_command != has_exit_code or not (files or has_command):
        raise UsageError("Evidence is a command with its exit code, or an edited file; give both of those, or a file.")
    with changing(ctx, "evidence") as (board, change):
        task = _task_for_evidence(board, ref, owner)
        if not task.is_open:
            raise CrumbsError(f"Task {task.label} is {task.state} and takes no evidence; reopen it first.")
        for file in files:
            path = ctx.absolute(validate_line(change, file, "file", required=True))
            board.note(task, EDITED, board.local.relative_path(path) or path)
        if has_command:
            line = one_line(validate_text(change, command, "command"))
            board.note(task, FAILED if exit else PASSED, shorten(line, LONGEST_COMMAND))
        return change_result(board, task, "recorded", change)


def decline(ctx: Context, ref: str = "") -> TaskChange:
    """Keeps a ripe task open. Nothing suggests closing it again until there is another edit."""
    with changing(ctx, "decline") as (board, change):
        task = board.find(ref)
        ripeness = judge_ripeness(task)
        if not ripeness.is_ripe:
            raise CrumbsError(f"Task {task.label} is not ripe ({ripeness.reason}), so there is nothing to decline.")
        if not is_declined(task):
            board.note(task, "declined", "not finished yet")
        return change_result(board, task, "declined", change)


def file_evidence(ctx: Context, event: Event | None = None) -> str:
    """Moves the queued evidence into the timelines, and returns the notice for the user if one is due."""
    with filing(ctx, _HOOK_WAIT_SECONDS) as board:
        if event and event.can_notify:
            return _announce_if_ripe(board, event.is_unattended)
        return ""


def _task_for_evidence(board: Board, ref: str, owner: str) -> Task:
    """Without a `ref`, it is the owner's leased task, else the active one, else the only one that is leased."""
    has_only_leases = not ref and not board.active and board.leases.held()
    if owner or has_only_leases:
        from crumbs.tasks.leasing import find_leased

        task, _ = find_leased(board, ref, owner)
        return task
    return board.find(ref)


def _announce_if_ripe(board: Board, is_unattended: bool) -> str:
    """Returns the notice once for each edit. One that an unattended run was given is still due for a person."""
    task = board.active
    if task is None:
        return ""
    activation = board.activations[board.local.worktree]
    announced_edits = [activation.get("told")]
    if is_unattended:
        announced_edits.append(activation.get("told_nobody"))
    if not should_announce(task, announced_edits):
        return ""
    if is_unattended:
        activation["told_nobody"] = task.last(EDITED)
    else:
        activation["told"] = task.last(EDITED)
    return (
        f'crumbs: the task "{shorten(task.title, 80)}" looks finished: {judge_ripeness(task).reason}. '
        "Close it with `crumbs task done`, or keep it open with `crumbs task ripe --decline`."
    )
