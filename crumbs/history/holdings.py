"""The stores under the home, and what a backup takes from there."""

from __future__ import annotations

import os
from collections.abc import Iterator

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.core.stores import personal_roots, stores_in_view
from crumbs.history.archive import LEDGERS, SETTINGS_FILES, is_allowed
from crumbs.importing.export import store_contents
from crumbs.store.layout import Store


class Holdings:
    """`skipped` fills while the contents are read. Everything is named by its path under the home."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.stores = {name: store_at(ctx, name) for name in personal_roots(ctx)}
        self.skipped: list[dict[str, str]] = []

    def contents(self) -> Iterator[tuple[str, bytes]]:
        ctx = self._ctx
        if ctx.store_dir and ctx.store_dir not in (store.root for store in self.stores.values()):
            self.skipped = [{"path": ctx.store_dir, "reason": "it lies outside the home; `crumbs export` takes it"}]
        for name in self._loose():
            if is_allowed(name) and os.path.isfile(path := at_home(ctx, name)):
                yield name, files.read(path) or b""
        for name, store in self.stores.items():
            # All at once, so that no writer waits for the store's lock while they are compressed.
            yield from list(store_contents(ctx, store, name, self.skipped, secrets=True))

    def _loose(self) -> Iterator[str]:
        yield from SETTINGS_FILES
        profiles = (f"profiles/{name}" for name in files.names_in(at_home(self._ctx, "profiles")))
        for folder in (*profiles, *(f"state/{name}" for name in LEDGERS)):
            yield from (f"{folder}/{name}" for name in files.names_in(at_home(self._ctx, folder)))


def every_store(ctx: Context) -> list[Store]:
    """Those in view, then all others under the home."""
    in_view = stores_in_view(ctx, peers="none")
    known = {store.root for store in in_view}
    return [*in_view, *(store_at(ctx, name) for name, root in personal_roots(ctx).items() if root not in known)]


def store_at(ctx: Context, name: str) -> Store:
    return Store(ctx, at_home(ctx, name), "project" if name.split("/")[-2:-1] == ["projects"] else "global")


def at_home(ctx: Context, name: str) -> str:
    return os.path.join(ctx.home, *name.split("/"))
