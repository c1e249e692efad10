"""Opens the shelves of the stores in view. Without any, it costs one look at each folder."""

from __future__ import annotations

import os
import time

from crumbs.base.errors import Unreachable
from crumbs.store.catalog import Catalog
from crumbs.store.scan import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from crumbs.base.context import Context
    from crumbs.core.view import View
    from crumbs.store.layout import Store

# For each type: its shelf, and the scopes in which that is read. Touching a peer's folder could hang.
SHELVED = {"document": ("documents", ("project", "global", "team", "parent")), "task": ("tasks", ("project", "global"))}
_STEP_SECONDS = 4


class Shelves(list[Catalog]):
    """The catalogs of these types. No hook gets any."""

    def __init__(self, ctx: Context, view: View, types: Iterable[str] = SHELVED) -> None:
        super().__init__()
        for name, scopes in (SHELVED[type] for type in types if ctx.door != "hook"):
            for store in (catalog.store for catalog in view.catalogs if catalog.store.scope in scopes):
                if os.path.isdir(os.path.join(store.root, name)):
                    shelf = store.on_shelf(name)
                    if _is_filling(shelf):
                        self.append(Catalog(hurried(ctx), shelf, None))
                    else:
                        self.append(Catalog(ctx, shelf, Listing(shelf)))

    def __enter__(self) -> Shelves:
        return self

    def __exit__(self, *exception: object) -> None:
        for catalog in self:
            catalog.close()


def filling_path(shelf: Store) -> str:
    """The lock that an ingest holds until it has indexed what it brought."""
    return f"{shelf.lock_path}.{shelf.shelf}.filling"


def hurried(ctx: Context) -> Context:
    brief = ctx.at(ctx.cwd)
    brief.deadline = min(ctx.deadline, time.monotonic() + _STEP_SECONDS)
    return brief


def _is_filling(shelf: Store) -> bool:
    if not os.path.exists(filling_path(shelf)):
        return False
    from crumbs.base.locks import Busy, Lock

    try:
        with Lock(filling_path(shelf), 0.01):  # Another reader holds it for less than that.
            return False
    except Unreachable as error:
        return isinstance(error, Busy)
