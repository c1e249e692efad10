"""Opens a project's tasks, to read or to change. Both see unfiled evidence and expired leases alike."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Lock
from crumbs.core.stores import project_only
from crumbs.model import times
from crumbs.store.change import Change
from crumbs.store.layout import MAX_FILE_BYTES, Store
from crumbs.tasks import attempts, report, undoing
from crumbs.tasks.board import Board
from crumbs.tasks.local_state import LocalTaskState
from crumbs.tasks.ripeness import is_news
from crumbs.tasks.task import Task


def read_board(ctx: Context, *, seated_only: bool = False) -> Board:
    """`seated_only` spares a hook the files of the tasks that nobody is working on."""
    desk = LocalTaskState(ctx, project_only(ctx))
    if desk.store.exists():
        desk.store.check_format()
    return _load(ctx, desk, desk.unfiled(), seated_only)


@contextmanager
def changing(ctx: Context, action: str) -> Iterator[tuple[Board, Change]]:
    """Saves what the block did to the board. Waiting evidence is filed apart, so that `undo` never takes it along."""
    desk = LocalTaskState(ctx, project_only(ctx))
    with _locked(ctx, desk, None):
        if desk.unfiled():
            with _filing(ctx, desk, None):
                pass
        with Change(ctx, desk.store, f"task {action}") as change:
            board = _load(ctx, desk, [], False)
            before = undoing.local_state(board)
            yield board, change
            _write(board, change)
            change.notes |= undoing.as_notes(before, undoing.local_state(board))
        _save_desk(board)


@contextmanager
def filing(ctx: Context, wait: float) -> Iterator[Board]:
    """Files what hooks handed in. The board may have only the active tasks."""
    desk = LocalTaskState(ctx, project_only(ctx))
    with _locked(ctx, desk, wait), _filing(ctx, desk, wait) as board:
        yield board


def follow_undo(ctx: Context, store: Store, notes: dict[str, Any]) -> None:
    """Puts back the seats and leases that went with a change to the files, given the notes of its undoing."""
    desk = LocalTaskState(ctx, store)
    with _locked(ctx, desk, None):
        board = Board(desk, times.stamp(ctx.clock()))
        undoing.follow(board, notes)
        _save_desk(board)


def result(board: Board, task: Task, outcome: str, change: Change, **more: Any) -> dict[str, Any]:
    """What every change returns. `affected` are the other tasks whose state it changed."""
    affected = [t for t in board.changed.values() if t is not task and t.state != Task(t.file, t.text).state]
    return {
        "outcome": outcome,
        "task": report.task_data(board, task),
        "affected": list(map(report.summary, affected)),
        "redacted": change.redacted,
        **more,
    }


def _locked(ctx: Context, desk: LocalTaskState, wait: float | None) -> Lock:
    """It is taken before the store's lock, and also covers this machine's part, which is saved after the files."""
    patience = min(ctx.settings["store.lock_wait"] if wait is None else wait, ctx.seconds_left())
    return Lock(os.path.join(desk.folder, "lock"), patience)


@contextmanager
def _filing(ctx: Context, desk: LocalTaskState, wait: float | None) -> Iterator[Board]:
    with Change(ctx, desk.store, "task evidence", wait=wait, keep_record=False) as change:
        unfiled = desk.unfiled()
        board = _load(ctx, desk, unfiled, True)
        yield board
        _write(board, change)
    for path in unfiled:
        files.discard(path)
    _save_desk(board)


def _write(board: Board, change: Change) -> None:
    for task in board.changed.values():
        text = task.render()
        if len(text.encode("utf-8", "replace")) > MAX_FILE_BYTES:
            path = change.store.path(task.file)
            raise CrumbsError(f"Task {task.label} would grow past 1 MB; remove old lines from the timeline in {path}.")
        change.write(task.file, text)


def _load(ctx: Context, desk: LocalTaskState, unfiled: list[str], seated_only: bool) -> Board:
    now = times.stamp(ctx.clock())
    records = [record for path in unfiled for record in files.load_state(path) or ()]
    board = (seated_only and _seated(desk, now, {record["task"] for record in records})) or Board(desk, now)
    for record in records:
        task = board.tasks.get(record["task"])
        if task and task.is_open:
            board.note(task, _kind(record), record["text"], time=times.stamp(record["time"]))
    attempts.expire(board, ctx.settings["tasks.cooldown_minutes"])
    return board


def _seated(desk: LocalTaskState, now: str, also: set[str]) -> Board | None:
    """The active tasks and their subtasks, unless a file has moved or one of the tasks in `also` is not among them."""
    seats = desk.seats().values()
    board = Board(desk, now, [file for seat in seats for file in (seat["file"], *seat.get("subtasks", ()))])
    return board if also | {seat["id"] for seat in seats} <= board.tasks.keys() else None


def _kind(record: dict[str, Any]) -> str:
    """Codex tells a hook no exit code, and has written it to its transcript by now."""
    if record.get("call"):
        from crumbs.tasks.timeline import FAILED, PASSED
        from crumbs.transcripts.outcome import exit_code

        if (code := exit_code(record["transcript"], record["call"])) is not None:
            return FAILED if code else PASSED
    return str(record["kind"])


def _save_desk(board: Board) -> None:
    board.leases.save()
    desk, saved = board.desk, board.desk.seats()
    for worktree in saved.keys() - board.seats.keys():
        desk.put_seat(worktree, None)
    for worktree, seat in board.seats.items():
        task = board.tasks[seat["id"]]
        content = digest(files.read(desk.store.path(task.file)) or b"")
        seat = seat | {"file": task.file, "digest": content, "lines": report.context_lines(board, task)}
        seat["subtasks"] = [other.file for other in board.subtasks(task) if other.is_open]
        seat["is_untold"] = is_news(task, seat.get("told"))
        if seat != saved.get(worktree):
            desk.put_seat(worktree, seat)
