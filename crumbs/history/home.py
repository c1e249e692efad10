"""The stores under the home, and the files that a backup takes from there."""

from __future__ import annotations

import os
from collections.abc import Iterator

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.core.stores import personal_roots, stores_in_view
from crumbs.history.archive import SETTINGS_FILES, backed_up_state_folders, is_allowed
from crumbs.importing.export import store_contents
from crumbs.importing.results import FileRemark
from crumbs.store.layout import Store


class BackupContents:
    """What a backup of the home would hold. Each store and file is named by its path under the home.

    `skipped` is filled by `read`.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.stores = {name: store_at(ctx, name) for name in personal_roots(ctx)}
        self.skipped: list[FileRemark] = []

    def read(self) -> Iterator[tuple[str, bytes]]:
        """Yields the name and the content of each file."""
        ctx = self._ctx
        roots = [store.root for store in self.stores.values()]
        if ctx.store_dir and ctx.store_dir not in roots:
            self.skipped = [{"path": ctx.store_dir, "reason": "it lies outside the home; `crumbs export` takes it"}]
        for name in self._names_outside_stores():
            path = path_in_home(ctx, name)
            if is_allowed(name) and os.path.isfile(path):
                yield name, files.read(path) or b""
        for name, store in self.stores.items():
            # A store is read all at once, so that no writer waits for its lock while the files are compressed.
            yield from list(store_contents(ctx, store, name, self.skipped, secrets=True))

    def _names_outside_stores(self) -> Iterator[str]:
        yield from SETTINGS_FILES
        profiles = [f"profiles/{name}" for name in files.names_in(path_in_home(self._ctx, "profiles"))]
        for folder in profiles + backed_up_state_folders():
            for name in files.names_in(path_in_home(self._ctx, folder)):
                yield f"{folder}/{name}"


def every_store(ctx: Context) -> list[Store]:
    """Returns the stores in view, and then all others under the home."""
    stores = list(stores_in_view(ctx, peers="none"))
    roots_in_view = {store.root for store in stores}
    for name, root in personal_roots(ctx).items():
        if root not in roots_in_view:
            stores.append(store_at(ctx, name))
    return stores


def store_at(ctx: Context, name: str) -> Store:
    """Returns the store at this path under the home."""
    parent_folder = name.rpartition("/")[0]
    is_project = parent_folder.rpartition("/")[2] == "projects"
    return Store(ctx, path_in_home(ctx, name), "project" if is_project else "global")


def path_in_home(ctx: Context, name: str) -> str:
    return os.path.join(ctx.home, *name.split("/"))
