"""Keeps the hooks' copy of git's history current. They use it, but never walk history themselves."""

from __future__ import annotations

import os

from crumbs.anchors.history import History
from crumbs.base import git
from crumbs.core.stores import project_root, stores_in_view

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.base.statenames import StateName

_RUNNER: StateName = "git-history"


def read_history(ctx: Context) -> None:
    """Reads the commits that are new, if any memory in view names something that they could bear on."""
    repository = git.find_repository(project_root(ctx))
    if repository and any(os.path.exists(store.anchors_flag) for store in stores_in_view(ctx, peers="cached")):
        History(ctx, repository).catch_up()


class ReadingHistory:
    """A `with` block after which the history has been read. If it is surely needed, that is done meanwhile."""

    def __init__(self, ctx: Context, *, is_surely_needed: bool) -> None:
        self._ctx = ctx
        self._repository = git.find_repository(project_root(ctx)) if is_surely_needed else None

    def __enter__(self) -> None:
        from threading import Thread

        self._thread = Thread(target=self._read, daemon=True)
        self._thread.start()

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self._thread.join()
            read_history(self._ctx)

    def _read(self) -> None:
        if self._repository:
            History(self._ctx, self._repository).catch_up()


def have_history_read(ctx: Context) -> None:
    """Starts a detached process to read the new commits, so that a hook need not wait for them."""
    repository = git.find_repository(project_root(ctx))
    if repository and not History(ctx, repository).is_current():
        from crumbs.base.processes import Background

        Background(ctx, _RUNNER).start("index", "--checkout", repository.worktree)


def read_history_alone(ctx: Context) -> None:
    """This is what the detached process runs."""
    from crumbs.base.errors import NotFound
    from crumbs.base.processes import Background

    repository = git.find_repository(os.path.realpath(ctx.cwd))
    if not repository:
        raise NotFound(f"{ctx.cwd} is not a git checkout, so it has no history to read.")
    runner = Background(ctx, _RUNNER)
    with runner.lock(ctx.settings["store.lock_wait"]):
        runner.note_running()
        History(ctx, repository).catch_up()
