"""Lists the documents that are kept, and removes them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import shorten
from crumbs.core.stores import stores_in_view
from crumbs.documents import shelf
from crumbs.documents.indexing import refresh
from crumbs.documents.keys import Keys
from crumbs.documents.swap import Swap
from crumbs.model.names import SHORTEST_PREFIX
from crumbs.store.layout import Store


def list_documents(ctx: Context, *, scope: str | None = None) -> dict[str, Any]:
    """Those of the project, global and team stores, from files and from connected sources."""
    found = (sorted(shelf.kept(store).values(), key=lambda info: info["key"]) for store in _stores(ctx, scope))
    return {"documents": [shelf.public(info) for group in found for info in group]}


def remove_documents(ctx: Context, ref: str, *, scope: str | None = None, apply: bool = False) -> dict[str, Any]:
    """One document by its id, source or title, or all that came from a folder. The originals are not touched."""
    if not ref.strip():
        raise UsageError("The reference is empty; give a document's id or title, or its original's path.")
    for store in _stores(ctx, scope):
        if chosen := _named(ctx, store, ref):
            if apply:
                discard(ctx, store, [info["key"] for info in chosen])
            return {"outcome": "removed" if apply else "planned", "removed": list(map(shelf.public, chosen))}
    raise NotFound(f"No document has the id, title or source {shorten(ref, 80)!r}; `crumbs ingest --list` shows them.")


def discard(ctx: Context, store: Store, keys: Iterable[str]) -> None:
    with Swap(ctx, store) as swap:
        for key in keys:
            shelf.drop(swap, key)
    refresh(ctx, store)


def _stores(ctx: Context, scope: str | None) -> list[Store]:
    return [store for store in stores_in_view(ctx, scope, peers="none") if store.scope != "parent"]


def _named(ctx: Context, store: Store, ref: str) -> list[dict[str, Any]]:
    kept = list(shelf.kept(store).values())
    place = shelf.stored_key(Keys(ctx, store).key(os.path.realpath(ctx.absolute(ref)))).rstrip("/") + "/"
    found = [info for info in kept if ref == info["id"]]
    if found := found or [info for info in kept if (info["key"] + "/").startswith(place)]:
        return found
    found = [
        info for info in kept if ref in (info["key"], info["source"]) or ref.casefold() == info["title"].casefold()
    ]
    found = found or [info for info in kept if len(ref) >= SHORTEST_PREFIX and info["id"].startswith(ref)]
    found = found or [info for info in kept if info["source"].endswith(f"/{ref}")]
    if len(found) > 1:
        named = ", ".join(f"{info['id']} ({info['source']})" for info in found[:10])
        raise CrumbsError(f"{shorten(ref, 80)!r} names {len(found)} documents; give the id of one: {named}.")
    return found
