"""Lists the stored documents, and removes them."""

from __future__ import annotations

import os
from collections.abc import Iterable

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import shorten
from crumbs.core.stores import stores_in_view
from crumbs.documents import storage
from crumbs.documents.indexing import update_index
from crumbs.documents.originals import FileKeys
from crumbs.documents.results import DocumentData, DocumentList, RemovalResult
from crumbs.documents.storage import StoredDocument
from crumbs.documents.swap import Swap
from crumbs.model.names import SHORTEST_PREFIX
from crumbs.store.layout import Store

_MOST_CANDIDATES = 10


def list_documents(ctx: Context, *, scope: str | None = None) -> DocumentList:
    """Lists the documents of the project, global and team stores, both from files and from connected sources."""
    documents: list[DocumentData] = []
    for store in _stores(ctx, scope):
        stored = storage.documents_by_key(store)
        documents += [stored[key].data() for key in sorted(stored)]
    return {"documents": documents}


def remove_documents(ctx: Context, ref: str, *, scope: str | None = None, apply: bool = False) -> RemovalResult:
    """Removes one document by its id, source or title, or all that came from a folder. The originals stay.

    Without `apply`, it only says what it would remove.
    """
    if not ref.strip():
        raise UsageError("The reference is empty; give a document's id or title, or its original's path.")
    for store in _stores(ctx, scope):
        chosen = _documents_named(ctx, store, ref)
        if not chosen:
            continue
        removed = [document.data() for document in chosen]
        if not apply:
            return {"outcome": "planned", "removed": removed}
        remove_by_key(ctx, store, [document.key for document in chosen])
        return {"outcome": "removed", "removed": removed}
    raise NotFound(f"No document has the id, title or source {shorten(ref, 80)!r}; `crumbs ingest --list` shows them.")


def remove_by_key(ctx: Context, store: Store, keys: Iterable[str]) -> None:
    with Swap(ctx, store) as swap:
        for key in keys:
            storage.remove(swap, key)
    update_index(ctx, store)


def _stores(ctx: Context, scope: str | None) -> list[Store]:
    return [store for store in stores_in_view(ctx, scope, peers="none") if store.scope != "parent"]


def _documents_named(ctx: Context, store: Store, ref: str) -> list[StoredDocument]:
    """Returns the documents that `ref` names. Only the path of a folder may name more than one."""
    documents = list(storage.documents_by_key(store).values())
    with_id = [document for document in documents if document.id == ref]
    if with_id:
        return with_id

    key = FileKeys(ctx, store).key(os.path.realpath(ctx.absolute(ref)))
    prefix = storage.stored_key(key).rstrip("/") + "/"
    at_path = [document for document in documents if f"{document.key}/".startswith(prefix)]
    if at_path:
        return at_path

    found = [document for document in documents if _has_name(document, ref)]
    if not found and len(ref) >= SHORTEST_PREFIX:
        found = [document for document in documents if document.id.startswith(ref)]
    if not found:
        found = [document for document in documents if document.source.endswith(f"/{ref}")]
    if len(found) > 1:
        candidates = ", ".join(f"{document.id} ({document.source})" for document in found[:_MOST_CANDIDATES])
        raise CrumbsError(f"{shorten(ref, 80)!r} names {len(found)} documents; give the id of one: {candidates}.")
    return found


def _has_name(document: StoredDocument, name: str) -> bool:
    return name in (document.key, document.source) or name.casefold() == document.title.casefold()
