"""What only this machine knows of a store's tasks: the active task of each worktree, and evidence not yet filed.

Hooks read and write this, so that none has to parse a task or wait for a lock.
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
    from typing import NotRequired, TypedDict

    from crumbs.base.context import Context
    from crumbs.store.layout import Store
    from crumbs.tasks.timeline import EntryKind

    class Activation(TypedDict):
        """Says that a task is active in a worktree."""

        id: str
        worktree: str
        # The timeline index of the edit that was last announced as ripe, to a person and in an unattended run.
        told: NotRequired[int]
        told_nobody: NotRequired[int]

    class ActiveTask(Activation):
        """An activation as it is saved, with all that hooks need to know of the task."""

        file: str
        subtasks: list[str]  # The files of its open subtasks.
        digest: bytes  # Of the task's file. The next two hold only while the file still has this digest.
        lines: list[str]  # Its text for the start context.
        is_untold: bool  # It is ripe, and no person has been told.

    class QueuedEvidence(TypedDict):
        task: str
        time: float
        kind: EntryKind
        text: str
        # These say where to look up the exit code, when the host did not tell it to the hook.
        call: NotRequired[str]
        transcript: NotRequired[str]


class LocalTaskState:
    """`worktree` is the top of the checkout that holds the context's folder."""

    def __init__(self, ctx: Context, store: Store) -> None:
        project = store.project or find_project(ctx)
        self.store = store
        self.repository = project.repository if project else None
        self.worktree = project.top if project else os.path.realpath(ctx.cwd)
        self._store_key = store.key
        self.folder = ctx.state("tasks", self._store_key)
        self._active_folder = ctx.state("tasks", "active")
        self._queue_folder = os.path.join(self.folder, "evidence")

    def active_task(self) -> ActiveTask | None:
        """Returns the task that is active in this worktree."""
        active: ActiveTask | None = files.load_state(self._active_path(self.worktree))
        return active

    def active_tasks(self) -> dict[str, ActiveTask]:
        """Returns the active task of each worktree of this store, by the worktree's path."""
        found = {}
        for name in files.names_in(self._active_folder):
            if name.rpartition(".")[0] != self._store_key:
                continue
            active: ActiveTask | None = files.load_state(os.path.join(self._active_folder, name))
            if active:
                found[active["worktree"]] = active
        return found

    def set_active_task(self, worktree: str, active: ActiveTask | None) -> None:
        path = self._active_path(worktree)
        if active is None:
            files.remove(path)
        else:
            save_lasting(path, active, "the active task")

    def queue_evidence(self, evidence: list[QueuedEvidence]) -> None:
        """Each call writes a file of its own, so that filing never loses what arrives meanwhile."""
        name = f"{time.time_ns():020}-{os.getpid()}"
        save_lasting(os.path.join(self._queue_folder, name), evidence, "the task's evidence")

    def queued_files(self) -> list[str]:
        """Returns the paths that `queue_evidence` wrote, oldest first."""
        names = files.names_in(self._queue_folder)
        return [os.path.join(self._queue_folder, name) for name in names if not name.startswith(".")]

    def relative_path(self, path: str) -> str:
        """Returns an absolute path relative to the worktree, or "" if it is not one of the checkout's own files."""
        folder, name = os.path.split(path)
        real_path = os.path.join(os.path.realpath(folder), name)
        top = os.path.join(self.worktree, "")
        if not real_path.startswith(top):
            return ""
        relative = real_path.removeprefix(top).replace(os.sep, "/")
        if relative.startswith((".git/", ".crumbs/")):
            return ""
        return relative

    def _active_path(self, worktree: str) -> str:
        return os.path.join(self._active_folder, f"{self._store_key}.{digest(worktree).hex()}")


def save_lasting(path: str, value: object, what: str) -> None:
    """Saves state that cannot be rebuilt, so a failure is an error. A hook puts that error in the log."""
    if not files.save_state(path, value):
        folder = os.path.dirname(path)
        raise Unreachable(f"Cannot save {what} in {folder}; check its permissions and the free disk space.")
