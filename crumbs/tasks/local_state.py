"""What this machine knows of a store's tasks: which is active in each worktree, and evidence not yet filed.

Hooks come here, so that none has to parse a task or wait for a lock.
"""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.store.projects import find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.layout import Store

    # A worktree's active task: its `id` and `file`, the files of its open `subtasks`, the `worktree`, what the user
    # was last `told` of, and what holds while the file has this `digest`: its `lines` for the start context, and
    # `is_untold`.
    ActiveTask = dict[str, Any]


class LocalTaskState:
    """`worktree` is the top of the checkout that the context stands in."""

    def __init__(self, ctx: Context, store: Store) -> None:
        project = store.project or find_project(ctx)
        self.store, self.repository = store, project.repository if project else None
        self.worktree = project.top if project else os.path.realpath(ctx.cwd)
        self._key = store.key
        self._seats = ctx.state("tasks", "active")
        self.folder = ctx.state("tasks", self._key)
        self._tray = os.path.join(self.folder, "evidence")

    def seat(self) -> ActiveTask | None:
        found: ActiveTask | None = files.load_state(self._seat_path(self.worktree))
        return found

    def seats(self) -> dict[str, ActiveTask]:
        names = (name for name in files.names_in(self._seats) if name.rpartition(".")[0] == self._key)
        found = (files.load_state(os.path.join(self._seats, name)) for name in names)
        return {seat["worktree"]: seat for seat in found if seat}

    def put_seat(self, worktree: str, seat: ActiveTask | None) -> None:
        if seat is None:
            files.remove(self._seat_path(worktree))
        else:
            save_lasting(self._seat_path(worktree), seat, "the active task")

    def hand_in(self, records: list[dict[str, Any]]) -> None:
        """Each call makes a file of its own, so that filing never loses what arrives meanwhile."""
        path = os.path.join(self._tray, f"{time.time_ns():020}-{os.getpid()}")
        save_lasting(path, records, "the task's evidence")

    def unfiled(self) -> list[str]:
        """The files of `hand_in`, oldest first."""
        return [os.path.join(self._tray, name) for name in files.names_in(self._tray) if name[0] != "."]

    def inside(self, path: str) -> str:
        """An absolute path from the worktree's top, or nothing for one that is no part of the checkout."""
        folder, name = os.path.split(path)
        real, top = os.path.join(os.path.realpath(folder), name), os.path.join(self.worktree, "")
        inside = real[len(top) :].replace(os.sep, "/") if real.startswith(top) else ""
        return "" if inside.startswith((".git/", ".crumbs/")) else inside

    def _seat_path(self, worktree: str) -> str:
        return os.path.join(self._seats, f"{self._key}.{digest(worktree).hex()}")


def save_lasting(path: str, value: object, what: str) -> None:
    """Saves state that cannot be rebuilt, so a failure is an error. A hook puts that error in the log."""
    if not files.save_state(path, value):
        folder = os.path.dirname(path)
        raise Unreachable(f"Cannot save {what} in {folder}; check its permissions and the free disk space.")
