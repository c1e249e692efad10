"""Asks for a sync in the background. Hooks call this, so it imports next to nothing.

A request is marked before the runner's lock is tried, and the runner looks for the mark again after letting the lock
go. So either this process starts a runner, or the one that is running will see the request.
"""

from __future__ import annotations

import os
import sys
import time

from crumbs.base import files, processes
from crumbs.base.context import NESTED_VARIABLE
from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Busy, Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event

_STARTING_SECONDS = 30
_RUN_SECONDS = 120


def request(ctx: Context, event: Event) -> None:
    if event.subagent or ctx.env.get(NESTED_VARIABLE) or not os.path.exists(os.path.join(ctx.home, "sync.json")):
        return
    files.touch(_mark(ctx, "wanted"))
    try:
        with _lock(ctx, 0):
            if not _is_starting(ctx):
                main = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "__main__.py")
                command = [sys.executable, "-I", "-S", main, "--home", ctx.home, "sync", "--background"]
                processes.start_detached(command, ctx.env)
                files.touch(_mark(ctx, "starting"))
    except Busy:
        pass


def run_requested(ctx: Context) -> dict[str, Any]:
    """The detached run. It ends within its time, whatever it is stuck in."""
    from crumbs.ops.sync import sync

    ctx = ctx.at(ctx.home)
    ctx.door, ctx.user_present, ctx.deadline = "worker", False, time.monotonic() + _RUN_SECONDS
    processes.exit_after(_RUN_SECONDS + 10)
    result: dict[str, Any] = {"remotes": []}
    while ctx.seconds_left():
        try:
            with _lock(ctx, 5):
                files.discard(_mark(ctx, "starting"))
                files.discard(_mark(ctx, "wanted"))
                result = sync(ctx)
        except Busy:
            break
        except CrumbsError:
            pass  # Being offline is no failure of crumbs. Sync has left a note for `doctor`.
        if not os.path.exists(_mark(ctx, "wanted")):
            break
    return result


def _mark(ctx: Context, name: str) -> str:
    return ctx.state("sync", name)


def _lock(ctx: Context, wait: float) -> Lock:
    return Lock(ctx.state("locks", "autosync"), wait)


def _is_starting(ctx: Context) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(_mark(ctx, "starting"))) < _STARTING_SECONDS
    except OSError:
        return False
