"""Asks for the daily backup. Hooks and every write call this, so it imports next to nothing."""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.base.errors import CrumbsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context

RUNNER = "autobackup"
_DAY = 86400


def request(ctx: Context, *, is_ending: bool = False) -> None:
    """Costs one `stat` when none is due, and never fails. `is_ending` says that a conversation is."""
    try:
        if _is_due(_mark(ctx)) and ctx.settings["backup.auto"] and _has_waited(ctx, is_ending):
            from crumbs.base.processes import Background

            Background(ctx, RUNNER).start("backup", "--auto")
    except (CrumbsError, OSError) as problem:
        from crumbs.base.log import log

        log(ctx, "backup", problem)


def note_run(ctx: Context) -> None:
    files.touch(_mark(ctx))


def _has_waited(ctx: Context, is_ending: bool) -> bool:
    """The very first waits for a conversation's end or for a day, so that it is not spent on a single memory."""
    if os.path.exists(_mark(ctx)):
        return True
    if not os.path.exists(saved := ctx.state(RUNNER, "first-save")):
        if not any(files.names_in(os.path.join(ctx.home, name)) for name in ("global", "projects", "profiles")):
            return False
        files.touch(saved)
    return is_ending or _is_due(saved)


def _is_due(mark: str) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(mark)) >= _DAY
    except OSError:
        return True


def _mark(ctx: Context) -> str:
    return ctx.state(RUNNER, "last-run")
