"""Starts the daily backup when it is due. Hooks and every write call this, so it imports next to nothing."""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.base.errors import CrumbsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final

    from crumbs.base.context import Context

RUNNER: Final = "autobackup"
_DAY = 86400


def request(ctx: Context, *, is_ending: bool = False) -> None:
    """Starts a backup in the background if one is due. It costs one `stat` otherwise, and never fails.

    `is_ending` says that a conversation is ending.
    """
    try:
        if not _is_missing_or_a_day_old(_last_run_path(ctx)):
            return
        if not ctx.settings["backup.auto"] or _is_too_early_for_the_first(ctx, is_ending):
            return
        from crumbs.base.processes import Background

        Background(ctx, RUNNER).start("backup", "--auto")
    except (CrumbsError, OSError) as problem:
        from crumbs.base.log import log

        log(ctx, "backup", problem)


def note_run(ctx: Context) -> None:
    files.touch(_last_run_path(ctx))


def _is_too_early_for_the_first(ctx: Context, is_ending: bool) -> bool:
    """The very first backup waits for a conversation's end or for a day, so that it holds more than one memory."""
    if os.path.exists(_last_run_path(ctx)):
        return False
    first_save = ctx.state(RUNNER, "first-save")
    if not os.path.exists(first_save):
        if not _has_stores(ctx):
            return True
        files.touch(first_save)
    return not (is_ending or _is_missing_or_a_day_old(first_save))


def _has_stores(ctx: Context) -> bool:
    return any(files.names_in(os.path.join(ctx.home, name)) for name in ("global", "projects", "profiles"))


def _is_missing_or_a_day_old(path: str) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(path)) >= _DAY
    except OSError:
        return True


def _last_run_path(ctx: Context) -> str:
    return ctx.state(RUNNER, "last-run")
