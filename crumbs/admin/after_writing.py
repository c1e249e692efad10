"""Starts the background work that follows a write. Each interface calls this once a request has been carried out."""

from __future__ import annotations

from crumbs.history import autobackup
from crumbs.lifecycle import next_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context


def after_writing(ctx: Context) -> None:
    next_start.request(ctx)
    autobackup.request(ctx)
