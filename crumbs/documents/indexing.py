"""Updates the search index of the documents after a write, so that the next `recall` does not have to wait for it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from sqlite3 import Connection

from crumbs.base.context import Context
from crumbs.base.locks import Busy, Lock
from crumbs.documents.catalogs import SEARCHED_FOLDERS, ingest_lock_path, with_short_deadline
from crumbs.store.catalog import Catalog
from crumbs.store.layout import Store
from crumbs.store.scan import Listing

_LOCK_WAIT_SECONDS = 0.1


class _FillingCatalog(Catalog):
    """A catalog that keeps a step's changes in memory, and so shuts readers out only while it commits them."""

    def _prepare(self, db: Connection) -> None:
        db.execute("PRAGMA cache_spill = OFF")
        super()._prepare(db)


def update_index(ctx: Context, store: Store) -> None:
    """Indexes the new pages in steps of a few seconds. Readers can come between, and an interruption undoes no step."""
    documents = SEARCHED_FOLDERS["document"].of(store)
    unread_before = math.inf
    while store.exists():
        catalog = _FillingCatalog(with_short_deadline(ctx), documents, Listing(documents))
        catalog.close()
        is_stuck = catalog.unread >= unread_before  # This happens when the cache cannot be written.
        if catalog.unread == 0 or is_stuck:
            return
        unread_before = catalog.unread


@contextmanager
def indexing_afterwards(ctx: Context, store: Store) -> Iterator[None]:
    """Updates the index when the block ends. Until then, readers use it as it is and do not index the new pages."""
    documents = SEARCHED_FOLDERS["document"].of(store)
    lock = Lock(ingest_lock_path(documents), _LOCK_WAIT_SECONDS)
    with ExitStack() as held:
        with suppress(Busy):
            held.enter_context(lock)
        # A reader that found no index at all would start to fill one, and wait for the ingest to do the same.
        Catalog(with_short_deadline(ctx), documents, None).close()
        yield
        update_index(ctx, store)
