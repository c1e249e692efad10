"""This machine's count of model calls today, and each backend's last failure."""

from __future__ import annotations

import time
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import Unreachable
from crumbs.base.locks import Lock
from crumbs.llm.errors import BackendError
from crumbs.model.times import stamp


class CapReached(BackendError):
    kind = "cap"


def read_usage(ctx: Context) -> dict[str, Any]:
    """`calls` on this local `day`, and `failures` by backend."""
    today = time.strftime("%Y-%m-%d", time.localtime(ctx.clock()))
    saved = files.load_state(ctx.state("backend", "usage")) or {}
    calls = saved["calls"] if saved.get("day") == today else 0
    return {"day": today, "calls": calls, "failures": saved.get("failures", {})}


def count_call(ctx: Context) -> None:
    """Comes before the call, so that one which crashes counts too. A call that cannot be counted is not made."""
    cap, path = ctx.settings["backend.daily_calls"], ctx.state("backend", "usage")
    with _lock(ctx):
        usage = read_usage(ctx)
        if usage["calls"] >= cap:
            raise CapReached(f"Today's cap of {cap} model calls is reached; wait, or raise backend.daily_calls.")
        if not files.save_state(path, usage | {"calls": usage["calls"] + 1}):
            raise Unreachable(f"Cannot count the model call in {path}; make it writable and try again.")


def note_outcome(ctx: Context, backend: str, failure: str = "") -> None:
    """A success clears the last failure."""
    with _lock(ctx):
        usage = read_usage(ctx)
        if failure:
            usage["failures"][backend] = {"time": stamp(ctx.clock()), "message": failure}
        elif not usage["failures"].pop(backend, None):
            return
        files.save_state(ctx.state("backend", "usage"), usage)


def _lock(ctx: Context) -> Lock:
    return Lock(ctx.state("locks", "backend"), 10)
