"""Keeps this machine's count of model calls today, and each backend's last failure."""

from __future__ import annotations

import time
from typing import TypedDict

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import Unreachable
from crumbs.base.locks import Lock
from crumbs.llm.errors import BackendError
from crumbs.model.times import stamp

_LOCK_WAIT = 10  # In seconds.


class CapReached(BackendError):
    kind = "cap"


class BackendFailure(TypedDict):
    time: str
    message: str


class Usage(TypedDict):
    day: str  # The local date.
    calls: int
    failures: dict[str, BackendFailure]  # By backend.


def read_usage(ctx: Context) -> Usage:
    today = time.strftime("%Y-%m-%d", time.localtime(ctx.clock()))
    saved = files.load_state(_path(ctx)) or {}
    calls = saved["calls"] if saved.get("day") == today else 0
    return {"day": today, "calls": calls, "failures": saved.get("failures", {})}


def count_call(ctx: Context) -> None:
    """Counts a call before it is made, so that one which crashes counts too. Raises an error if it cannot be made."""
    cap = ctx.settings["backend.daily_calls"]
    with _lock(ctx):
        usage = read_usage(ctx)
        if usage["calls"] >= cap:
            raise CapReached(f"Today's cap of {cap} model calls is reached; wait, or raise backend.daily_calls.")
        usage["calls"] += 1
        if not files.save_state(_path(ctx), usage):
            raise Unreachable(f"Cannot count the model call in {_path(ctx)}; make it writable and try again.")


def note_failure(ctx: Context, backend: str, message: str) -> None:
    with _lock(ctx):
        usage = read_usage(ctx)
        usage["failures"][backend] = {"time": stamp(ctx.clock()), "message": message}
        files.save_state(_path(ctx), usage)


def clear_failure(ctx: Context, backend: str) -> None:
    with _lock(ctx):
        usage = read_usage(ctx)
        if backend in usage["failures"]:
            del usage["failures"][backend]
            files.save_state(_path(ctx), usage)


def _path(ctx: Context) -> str:
    return ctx.state("backend", "usage")


def _lock(ctx: Context) -> Lock:
    return Lock(ctx.state("locks", "backend"), _LOCK_WAIT)
