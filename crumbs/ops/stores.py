"""Which stores an operation sees, and which one it writes to."""

from __future__ import annotations

import os

from crumbs.base.errors import CrumbsError, Unreachable, UsageError
from crumbs.store.layout import global_store
from crumbs.store.projects import project_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.store.layout import Store


def store_for(ctx: Context, scope: str | None) -> Store:
    """The store of a scope, which need not exist yet."""
    if scope == "global":
        return global_store(ctx)
    if scope not in (None, "project"):
        raise UsageError(f"There is no scope {scope!r}; use project or global.")
    if store := project_store(ctx):
        return store
    raise CrumbsError(f"{ctx.cwd} is not a project; go to a project's folder, or use the global scope.")


def stores_in_view(ctx: Context, scope: str | None = None) -> list[Store]:
    """The stores that exist, nearest first, each with any interrupted change finished."""
    wanted = [store_for(ctx, scope)] if scope else [project_store(ctx), global_store(ctx)]
    stores = list({store.root: store for store in wanted if store and store.exists()}.values())
    for store in stores:
        store.check_format()
        if os.path.exists(store.pending_path):
            _finish_interrupted(ctx, store)
    return stores


def _finish_interrupted(ctx: Context, store: Store) -> None:
    """A change is also pending while its writer is alive, and then this only waits a moment."""
    from crumbs.store.change import Change

    try:
        with Change(ctx, store, "recover", wait=1.0):
            pass
    except Unreachable:
        pass  # A reader goes on with the files as they are.
