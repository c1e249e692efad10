"""The background process that rebuilds the start contexts which `next_start` has asked for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.log import log
from crumbs.base.processes import Background
from crumbs.core.githistory import read_history
from crumbs.core.stores import stores_in_view
from crumbs.core.switch import why_off
from crumbs.lifecycle.next_start import RUNNER, WANTED
from crumbs.lifecycle.start_context import fill_caches
from crumbs.store.catalog import Catalog
from crumbs.store.scan import listing_of

if TYPE_CHECKING:
    from crumbs.lifecycle.next_start import Starter


def prepare(ctx: Context) -> None:
    runner = Background(ctx, RUNNER)
    while True:
        with runner.lock(ctx.settings["store.lock_wait"]):
            runner.note_running()
            for as_hook in _take_requests(ctx):
                try:
                    _prepare_one(as_hook)
                except CrumbsError as problem:
                    log(ctx, "next start", problem)
        if not _requests(ctx):
            return


def _prepare_one(ctx: Context) -> None:
    stores = stores_in_view(ctx)
    for store in stores:
        catalog = Catalog(ctx, store, listing_of(store))
        catalog.size()  # This adds the postings that were put off.
        catalog.close()
    read_history(ctx)
    fill_caches(ctx, stores)


def _take_requests(ctx: Context) -> Iterator[Context]:
    """Yields a context like that of each start that is wanted."""
    for path in _requests(ctx):
        files.remove(path)
        starters: list[Starter] = files.load_state(path.removesuffix(WANTED)) or []
        for folder, profile, agent, agent_type, is_unattended in starters:
            as_hook = ctx.in_profile(profile).at(folder)
            as_hook.door = "hook"
            as_hook.agent = agent
            as_hook.agent_type = agent_type
            as_hook.is_unattended = is_unattended
            as_hook.written = set()  # What it tidies is no reason to run again.
            if os.path.isdir(folder) and not why_off(as_hook):
                yield as_hook


def _requests(ctx: Context) -> list[str]:
    return [ctx.state(RUNNER, name) for name in files.names_in(ctx.state(RUNNER)) if name.endswith(WANTED)]
