"""Lets `undo` restore the active tasks and the leases, which are not in the store's files.

A change puts what it did to them in the notes of its journal record: one snapshot from before, and one from after.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from crumbs.base import fastjson
from crumbs.tasks.board import Board
from crumbs.tasks.leases import LeaseRecord

if TYPE_CHECKING:
    from crumbs.store.journal import Notes

# The journal stores a snapshot under these keys.
_ACTIVE_KEY = "seats"
_LEASES_KEY = "leases"

_Value = TypeVar("_Value")


class Snapshot(NamedTuple):
    """None means that a worktree has no active task, or that a task has no lease record."""

    active_ids: Mapping[str, str | None]  # By worktree.
    leases: Mapping[str, LeaseRecord | None]  # By the task's id.


def take_snapshot(board: Board) -> Snapshot:
    active_ids = {worktree: activation["id"] for worktree, activation in board.activations.items()}
    return Snapshot(active_ids, board.leases.copy_records())


def as_notes(before: Snapshot, after: Snapshot) -> Notes:
    """Returns the notes for the journal. They hold only what differs between the two snapshots."""
    if before == after:
        return {}
    return {"tasks_before": _write_differences(before, after), "tasks_after": _write_differences(after, before)}


def reversed_notes(notes: Notes) -> Notes:
    """Given a change's notes, returns those for the change that undoes it."""
    if "tasks_after" not in notes:
        return {}
    return {"tasks_before": notes["tasks_after"], "tasks_after": notes["tasks_before"]}


def apply_notes(board: Board, notes: Notes) -> None:
    """Brings the board to the notes' later snapshot. A worktree that has started another task meanwhile keeps it."""
    before = _read_snapshot(notes["tasks_before"])
    after = _read_snapshot(notes["tasks_after"])
    for worktree, id in after.active_ids.items():
        current = board.activations.get(worktree)
        if current and current["id"] != before.active_ids[worktree]:
            continue
        board.activations.pop(worktree, None)
        if id is not None and board.is_active(id):
            board.activations[worktree] = {"id": id, "worktree": worktree}
    for id, record in after.leases.items():
        if record:
            board.leases.restore(id, record)
        else:
            board.leases.forget(id)


def _write_differences(snapshot: Snapshot, other: Snapshot) -> str:
    active_ids = _differences(snapshot.active_ids, other.active_ids)
    leases = _differences(snapshot.leases, other.leases)
    return fastjson.dumps({_ACTIVE_KEY: active_ids, _LEASES_KEY: leases})


def _read_snapshot(note: str) -> Snapshot:
    stored = fastjson.loads(note)
    return Snapshot(stored[_ACTIVE_KEY], stored[_LEASES_KEY])


def _differences(ours: Mapping[str, _Value], theirs: Mapping[str, _Value]) -> dict[str, _Value | None]:
    """Returns our value for each key where theirs is another, with None where we have none."""
    return {key: ours.get(key) for key in [*ours, *theirs] if ours.get(key) != theirs.get(key)}
