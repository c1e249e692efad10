"""Brings the documents' index up to date after a write, which the next `recall` would otherwise wait for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from crumbs.base.context import Context
from crumbs.base.locks import Busy, Lock
from crumbs.documents.pages import SHELF
from crumbs.documents.shelves import filling_path, hurried
from crumbs.store.catalog import Catalog
from crumbs.store.layout import Store
from crumbs.store.scan import Listing


def refresh(ctx: Context, store: Store) -> None:
    """In steps of a few seconds, which readers can come between and an interruption does not undo."""
    shelf, unread = store.on_shelf(SHELF), float("inf")
    while unread and store.exists():
        catalog = Catalog(hurried(ctx), shelf, Listing(shelf))
        catalog.close()
        unread = catalog.unread * (catalog.unread < unread)  # A cache that cannot be written gets no further.


@contextmanager
def filling(ctx: Context, store: Store) -> Iterator[None]:
    """Meanwhile readers take the index as it is, and leave the new pages to this process."""
    with ExitStack() as held:
        with suppress(Busy):
            held.enter_context(Lock(filling_path(store.on_shelf(SHELF)), 0.1))
        yield
        refresh(ctx, store)
