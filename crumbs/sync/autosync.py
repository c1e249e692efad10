"""Asks for a sync in the background. Hooks call this, so it imports next to nothing."""

from __future__ import annotations

import os
import time

from crumbs.base import files, processes
from crumbs.base.context import NESTED_VARIABLE
from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Busy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event

_RUN_SECONDS = 120


def request(ctx: Context, event: Event) -> None:
    if event.subagent or ctx.env.get(NESTED_VARIABLE) or not os.path.exists(os.path.join(ctx.home, "sync.json")):
        return
    files.touch(_wanted(ctx))
    processes.Background(ctx, "autosync").start("sync", "--background")


def run_requested(ctx: Context) -> dict[str, Any]:
    """The detached run. It ends within its time, whatever it is stuck in."""
    from crumbs.sync.run import sync

    ctx = ctx.at(ctx.home)
    ctx.door, ctx.user_present, ctx.deadline = "worker", False, time.monotonic() + _RUN_SECONDS
    processes.exit_after(_RUN_SECONDS + 10)
    result: dict[str, Any] = {"remotes": []}
    runner = processes.Background(ctx, "autosync")
    while ctx.seconds_left():
        try:
            with runner.lock(5):
                runner.note_running()
                files.discard(_wanted(ctx))
                result = sync(ctx)
        except Busy:
            break
        except CrumbsError:
            pass  # Being offline is no failure of crumbs. Sync has left a note for `doctor`.
        if not os.path.exists(_wanted(ctx)):
            break
    return result


def _wanted(ctx: Context) -> str:
    return ctx.state("sync", "wanted")
