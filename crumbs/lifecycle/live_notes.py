"""Reads the notes that a host wrote in this turn, since the prompt and tool hooks use only the cache."""

from __future__ import annotations

from crumbs.core.stores import stores_in_view

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context


def read_live_notes(ctx: Context) -> None:
    stores = [store for store in stores_in_view(ctx, "peer") if store.is_flat and store.listing]
    if not stores:
        return
    from crumbs.core.reads import Reads, are_unchanged
    from crumbs.lifecycle import next_start
    from crumbs.store.catalog import Catalog

    caches = Reads()
    for store in stores:
        caches.note(store.catalog_path)
        Catalog(ctx, store, store.listing).close()
    if not are_unchanged(caches.stamps):
        next_start.request(ctx)
