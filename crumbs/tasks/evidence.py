"""Recording evidence, and telling the user when it shows that a task is finished."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import one_line, shorten
from crumbs.model.event import Event
from crumbs.tasks import validation as checked
from crumbs.tasks.ripeness import is_declined, is_news, ripeness
from crumbs.tasks.timeline import EDITED, FAILED, PASSED
from crumbs.tasks.transactions import changing, filing, result

_HOOK_WAIT = 1.0


def add_evidence(
    ctx: Context,
    ref: str = "",
    *,
    command: str = "",
    exit: int | None = None,
    files: Sequence[str] = (),
    owner: str = "",
) -> dict[str, Any]:
    """The `files` count as edited before the run. It goes to the owner's task, the active or the only leased one."""
    if bool(command.strip()) != (exit is not None) or not (files or command.strip()):
        raise UsageError("Evidence is a command with its exit code, or an edited file; give both of those, or a file.")
    with changing(ctx, "evidence") as (board, change):
        if owner or (not ref and not board.active and board.leases.held()):
            from crumbs.tasks.leasing import leased

            ref = leased(board, ref, owner)[0].id
        task = board.find(ref)
        if not task.is_open:
            raise CrumbsError(f"Task {task.label} is {task.state} and takes no evidence; reopen it first.")
        for file in (checked.line(change, file, "file", required=True) for file in files):
            board.note(task, EDITED, board.desk.inside(ctx.absolute(file)) or ctx.absolute(file))
        if command.strip():
            said = shorten(one_line(checked.text(change, command, "command")), 300)
            board.note(task, FAILED if exit else PASSED, said)
        return result(board, task, "recorded", change)


def decline(ctx: Context, ref: str = "") -> dict[str, Any]:
    """Nothing suggests closing it again until there is another edit."""
    with changing(ctx, "decline") as (board, change):
        task = board.find(ref)
        is_ripe, why = ripeness(task)
        if not is_ripe:
            raise CrumbsError(f"Task {task.label} is not ripe ({why}), so there is nothing to decline.")
        if not is_declined(task):
            board.note(task, "declined", "not finished yet")
        return result(board, task, "declined", change)


def file_evidence(ctx: Context, event: Event | None = None) -> str:
    """Files what hooks handed in, and returns the notice that is due. A headless run does not use up a person's."""
    with filing(ctx, _HOOK_WAIT) as board:
        task = board.active
        if not (task and event and event.can_notify):
            return ""
        seat, why = board.seats[board.desk.worktree], ripeness(task)[1]
        key = "told_nobody" if event.is_unattended else "told"
        if not is_news(task, seat.get(key), seat.get("told")):
            return ""
        seat[key] = task.last(EDITED)
    return (
        f'crumbs: the task "{shorten(task.title, 80)}" looks finished: {why}. '
        "Close it with `crumbs task done`, or keep it open with `crumbs task ripe --decline`."
    )
