"""Loads a project's tasks as a board, and saves what was changed.

However it is opened, the board includes the evidence that is still queued, and leases that have run out are ended.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, EditedMeanwhile
from crumbs.base.locks import Lock
from crumbs.base.text import decode, encode
from crumbs.core.stores import project_only
from crumbs.model import times
from crumbs.store.change import Change
from crumbs.store.layout import MAX_FILE_BYTES, Store
from crumbs.tasks import attempts, report, undoing
from crumbs.tasks.board import Board
from crumbs.tasks.local_state import LocalTaskState
from crumbs.tasks.results import TaskChange, TaskOutcome
from crumbs.tasks.ripeness import should_announce
from crumbs.tasks.task import Task
from crumbs.tasks.timeline import FAILED, PASSED

if TYPE_CHECKING:
    from crumbs.store.journal import Notes
    from crumbs.tasks.local_state import Activation, ActiveTask, QueuedEvidence
    from crumbs.tasks.timeline import EntryKind


def read_board(ctx: Context, *, active_only: bool = False) -> Board:
    """Loads the board without a lock. `active_only` spares a hook the files of tasks that nobody is working on."""
    local = LocalTaskState(ctx, project_only(ctx))
    if local.store.exists():
        local.store.check_format()
    return _load_board(ctx, local, local.queued_files(), active_only=active_only)


@contextmanager
def changing(ctx: Context, action: str) -> Iterator[tuple[Board, Change]]:
    """Gives the block the whole board, and saves what it did as one change that `undo` can revert."""
    local = LocalTaskState(ctx, project_only(ctx))
    with _lock(ctx, local):
        if local.queued_files():
            # Queued evidence is filed as a change of its own, so that undoing this one never removes it.
            with _filing_under_lock(ctx, local):
                pass
        with Change(ctx, local.store, f"task {action}") as change:
            board = _load_board(ctx, local, [], active_only=False)
            before = undoing.take_snapshot(board)
            yield board, change
            _write_tasks(board, change)
            change.notes.update(undoing.as_notes(before, undoing.take_snapshot(board)))
            # A timeline only grows, so a record of the whole file each time would make the journal grow as its square.
            change.notes["may_be_elided"] = not ctx.change_id
        _save_local_state(board)


@contextmanager
def filing(ctx: Context, wait: float) -> Iterator[Board]:
    """Moves the queued evidence into the task files. The block gets a board that may have only the active tasks."""
    local = LocalTaskState(ctx, project_only(ctx))
    with _lock(ctx, local, wait), _filing_under_lock(ctx, local, wait) as board:
        yield board


def follow_undo(ctx: Context, store: Store, notes: Notes) -> None:
    """After `undo` has restored task files, restores the active tasks and leases too. `notes` are the undo's own."""
    local = LocalTaskState(ctx, store)
    with _lock(ctx, local):
        board = Board(local, times.stamp(ctx.clock()))
        undoing.apply_notes(board, notes)
        _save_local_state(board)


def change_result(board: Board, task: Task, outcome: TaskOutcome, change: Change) -> TaskChange:
    affected = []
    for other in board.changed.values():
        if other is not task and other.state != other.as_read().state:
            affected.append(report.task_summary(other))
    return {
        "outcome": outcome,
        "task": report.task_data(board, task),
        "affected": affected,
        "redacted": change.redacted,
    }


def _lock(ctx: Context, local: LocalTaskState, wait: float | None = None) -> Lock:
    """This lock is taken before the store's. It also covers the local state, which is saved after the files."""
    if wait is None:
        wait = ctx.settings["store.lock_wait"]
    return Lock(os.path.join(local.folder, "lock"), min(wait, ctx.seconds_left()))


@contextmanager
def _filing_under_lock(ctx: Context, local: LocalTaskState, wait: float | None = None) -> Iterator[Board]:
    with Change(ctx, local.store, "task evidence", wait=wait, keep_record=False) as change:
        queued_files = local.queued_files()
        board = _load_board(ctx, local, queued_files, active_only=True)
        yield board
        _write_tasks(board, change)
        # If a kill comes after the tasks are written, the evidence must not be filed again.
        for path in queued_files:
            change.move_state(path, None)
    for path in queued_files:
        files.discard(path)
    _save_local_state(board)


def _load_board(ctx: Context, local: LocalTaskState, queued_files: list[str], *, active_only: bool) -> Board:
    now = times.stamp(ctx.clock())
    queued: list[QueuedEvidence] = []
    for path in queued_files:
        queued += files.load_state(path) or []
    board = _load_active_tasks(local, now, queued) if active_only else Board(local, now)
    for evidence in queued:
        task = board.tasks.get(evidence["task"])
        if task and task.is_open:
            board.note(task, _final_kind(evidence), evidence["text"], time=times.stamp(evidence["time"]))
    attempts.expire_leases(board, ctx.settings["tasks.cooldown_minutes"])
    return board


def _load_active_tasks(local: LocalTaskState, now: str, queued: list[QueuedEvidence]) -> Board:
    """Loads just the active tasks and their subtasks, if that is enough. Otherwise it loads every task."""
    needed_ids = {evidence["task"] for evidence in queued}
    task_files = []
    for active in local.active_tasks().values():
        needed_ids.add(active["id"])
        task_files.append(active["file"])
        task_files += active.get("subtasks", [])
    board = Board(local, now, task_files)
    if needed_ids.issubset(board.tasks):
        return board
    return Board(local, now)  # A file has moved, or some evidence is for a task that is no longer active.


def _final_kind(evidence: QueuedEvidence) -> EntryKind:
    """Codex does not tell a hook the exit code, but has written it to its transcript by now."""
    if not evidence.get("call"):
        return evidence["kind"]
    from crumbs.transcripts.outcome import exit_code

    code = exit_code(evidence["transcript"], evidence["call"])
    if code is None:
        return evidence["kind"]
    return PASSED if code == 0 else FAILED


def _write_tasks(board: Board, change: Change) -> None:
    for task in board.changed.values():
        if decode(change.read(task.file) or b"") != task.text:
            raise EditedMeanwhile(change.store.path(task.file))
        text = task.render()
        if len(encode(text)) > MAX_FILE_BYTES:
            path = change.store.path(task.file)
            raise CrumbsError(f"Task {task.label} would grow past 1 MB; remove old lines from the timeline in {path}.")
        change.write(task.file, text)


def _save_local_state(board: Board) -> None:
    board.leases.save()
    saved = board.local.active_tasks()
    for worktree in saved:
        if worktree not in board.activations:
            board.local.set_active_task(worktree, None)
    for worktree, activation in board.activations.items():
        active = _prepare_for_hooks(board, activation)
        if active != saved.get(worktree):
            board.local.set_active_task(worktree, active)


def _prepare_for_hooks(board: Board, activation: Activation) -> ActiveTask:
    """Adds what hooks need to know of the task, so that they do not have to parse its file."""
    task = board.tasks[activation["id"]]
    content = files.read(board.local.store.path(task.file)) or b""
    return {
        **activation,
        "file": task.file,
        "subtasks": [subtask.file for subtask in board.open_subtasks(task)],
        "digest": digest(content),
        "lines": report.context_lines(board, task),
        "is_untold": should_announce(task, [activation.get("told")]),
    }
