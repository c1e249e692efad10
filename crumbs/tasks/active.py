"""This worktree's active task, for the hooks. Where no task is active, they look into one folder and leave."""

from __future__ import annotations

import os

from crumbs.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.tasks.local_state import ActiveTask, LocalTaskState

_MOST_PATHS, _LONGEST = 200, 300
_MARGIN = 8000  # Redaction sees this much, so that it knows a secret that the cut divides.


def seated(ctx: Context) -> tuple[LocalTaskState, ActiveTask] | None:
    if not files.names_in(ctx.state("tasks", "active")):
        return None
    from crumbs.store.projects import project_store
    from crumbs.tasks.local_state import LocalTaskState

    store = project_store(ctx)
    desk = LocalTaskState(ctx, store) if store else None
    return (desk, seat) if desk and (seat := desk.seat()) else None


def for_context(ctx: Context) -> list[str]:
    """Its lines for the start context, the weightiest first."""
    if not (found := seated(ctx)):
        return []
    if _is_current(*found):
        return list(found[1]["lines"])
    from crumbs.tasks.report import context_lines
    from crumbs.tasks.transactions import read_board

    board = read_board(ctx, seated_only=True)
    return context_lines(board, board.active) if board.active else []


def fit(lines: list[str], room: int) -> str:
    """In at most `room` bytes. A line is given whole or not at all."""
    kept: list[str] = []
    for line in lines:
        size = len(line.encode("utf-8", "replace")) + bool(kept)
        if size <= room:
            kept.append(line)
            room -= size
        elif not kept:
            break
    return "\n".join(kept)


def attach(ctx: Context, event: Event) -> None:
    """Hands in what a tool did. It reaches the task's file when the turn ends, or with the next change."""
    if not (found := seated(ctx)):
        return
    desk, seat = found
    paths = event.paths[:_MOST_PATHS] if event.edits and not event.failed else ()
    inside = filter(None, (desk.inside(ctx.absolute(path)) for path in paths if "\0" not in path))
    records = [{"kind": "edited", "text": " ".join(path.splitlines())} for path in inside]
    if event.command:
        records += _run(ctx, event)
    if records:
        desk.hand_in([record | {"task": seat["id"], "time": ctx.clock()} for record in records])


def end_turn(ctx: Context, event: Event) -> str:
    """Files the turn's evidence, and returns the notice for the user if one is due."""
    found = seated(ctx)
    if not found or (_is_current(*found) and not (event.can_notify and found[1].get("is_untold"))):
        return ""
    from crumbs.tasks.evidence import file_evidence

    return file_evidence(ctx, event)


def _is_current(desk: LocalTaskState, seat: ActiveTask) -> bool:
    from crumbs.base.digest import digest

    path = desk.store.path(seat["file"])
    return os.path.isfile(path) and digest(files.read(path) or b"") == seat["digest"] and not desk.unfiled()


def _run(ctx: Context, event: Event) -> list[dict[str, Any]]:
    from crumbs.tasks.runners import may_test

    patterns = ctx.settings["tasks.test_commands"]
    if not (patterns or may_test(event.command)):
        return []
    from crumbs.base.redact import redact
    from crumbs.tasks.outcomes import is_decided_by_exit, outcome_in

    is_decided = is_decided_by_exit(event.command, patterns)
    if is_decided is None:
        return []
    record = {"text": " ".join(redact(event.command[:_MARGIN])[0].split())[:_LONGEST]}
    if is_decided and (event.failed or (event.failed is False and not event.is_inconclusive)):
        return [record | {"kind": "failed" if event.failed else "passed"}]
    where = {"call": event.call, "transcript": event.transcript} if is_decided else {}
    return [record | where | {"kind": outcome_in(event.command, patterns, event.output or event.printed)}]
