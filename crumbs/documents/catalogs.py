"""Opens the catalogs of the documents and tasks in a view. When there are none, it costs one look at each folder."""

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
    from crumbs.model.memory import Memory
    from crumbs.model.types import Scope
    from crumbs.store.layout import Parser, Store

_STEP_SECONDS = 4
_READER_LOCK_WAIT_SECONDS = 0.01  # Another reader that tests the lock holds it for less than this.


class SearchedFolder:
    """A folder of a store that is searched besides its memories, and the scopes in which it is read."""

    def __init__(self, name: str, scopes: tuple[Scope, ...], parser: Parser) -> None:
        self.name = name
        self.scopes = scopes
        self.parser = parser

    def of(self, store: Store) -> Store:
        return store.for_folder(self.name, self.parser)


def _parse_page(text: str, file: str) -> tuple[Memory, list[str]]:
    from crumbs.documents.pages import as_memory

    return as_memory(text, file), []


def _parse_task(text: str, file: str) -> tuple[Memory, list[str]]:
    from crumbs.tasks.task import searchable

    return searchable(text, file)


# The folder for each type. None is read in a peer, since touching a peer's folder could hang.
SEARCHED_FOLDERS = {
    "document": SearchedFolder("documents", ("project", "global", "team", "parent"), _parse_page),
    "task": SearchedFolder("tasks", ("project", "global"), _parse_task),
}


class ExtraCatalogs(list[Catalog]):
    """The open catalogs of these types, for each store in the view. For a hook the list is always empty."""

    def __init__(self, ctx: Context, view: View, types: Iterable[str] = SEARCHED_FOLDERS) -> None:
        super().__init__()
        if ctx.door == "hook":
            return
        for type in types:
            folder = SEARCHED_FOLDERS[type]
            for catalog in view.catalogs:
                store = catalog.store
                if store.scope in folder.scopes and os.path.isdir(os.path.join(store.root, folder.name)):
                    self.append(_open_catalog(ctx, folder.of(store)))

    def __enter__(self) -> ExtraCatalogs:
        return self

    def __exit__(self, *exception: object) -> None:
        for catalog in self:
            catalog.close()


def ingest_lock_path(store: Store) -> str:
    """Returns the path of the lock that an ingest holds until it has indexed its pages."""
    return f"{store.lock_path}.{store.only_folder}.filling"


def with_short_deadline(ctx: Context) -> Context:
    """Returns a copy of the context whose deadline is a few seconds away at most."""
    copy = ctx.at(ctx.cwd)
    copy.deadline = min(ctx.deadline, time.monotonic() + _STEP_SECONDS)
    return copy


def _open_catalog(ctx: Context, store: Store) -> Catalog:
    if _is_being_ingested(store):
        # Without a listing, the catalog is used as it is, and the new pages are left for the ingest to index.
        return Catalog(with_short_deadline(ctx), store, None)
    return Catalog(ctx, store, Listing(store))


def _is_being_ingested(store: Store) -> bool:
    path = ingest_lock_path(store)
    if not os.path.exists(path):
        return False
    from crumbs.base.locks import Busy, Lock

    try:
        with Lock(path, _READER_LOCK_WAIT_SECONDS):
            return False
    except Busy:
        return True
    except Unreachable:
        return False
