"""Starts a sync in the background. Hooks call this, so it imports next to nothing."""

from __future__ import annotations

import os
import time

from crumbs.base import files, processes
from crumbs.base.context import NESTED_VARIABLE
from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Busy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.sync.results import SyncResult

_RUN_SECONDS = 120
_GRACE_SECONDS = 10
_LOCK_WAIT_SECONDS = 5


def request(ctx: Context, event: Event) -> None:
    """Notes that a sync is wanted, and starts a detached process unless one is running."""
    if event.subagent or ctx.env.get(NESTED_VARIABLE):
        return
    has_remote = os.path.exists(os.path.join(ctx.home, "sync.json"))
    if has_remote:
        files.touch(_request_file(ctx))
        processes.Background(ctx, "autosync").start("sync", "--background")


def run_requested(ctx: Context) -> SyncResult:
    """Syncs in the detached process until no request is left. The process ends on time even if it is stuck."""
    from crumbs.sync.run import sync

    ctx = ctx.at(ctx.home)
    ctx.door = "worker"
    ctx.user_present = False
    ctx.deadline = time.monotonic() + _RUN_SECONDS
    processes.exit_after(_RUN_SECONDS + _GRACE_SECONDS)
    result: SyncResult = {"remotes": []}
    runner = processes.Background(ctx, "autosync")
    while ctx.seconds_left():
        try:
            with runner.lock(_LOCK_WAIT_SECONDS):
                runner.note_running()
                files.discard(_request_file(ctx))
                result = sync(ctx)
        except Busy:
            break
        except CrumbsError:
            pass  # Being offline is no failure of crumbs. Sync has left a note for `doctor`.
        if not os.path.exists(_request_file(ctx)):
            break
    return result


def _request_file(ctx: Context) -> str:
    return ctx.state("sync", "wanted")
