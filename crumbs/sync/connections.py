"""Records which remotes this home syncs with, and how the last sync with each went."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TypedDict

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode
from crumbs.sync.results import LastRun, RemoteKind

CONNECTIONS_FILE = "sync.json"


class _ConnectionsFile(TypedDict, total=False):
    personal: str  # A URL.
    shared: dict[str, str]  # A URL for each store's folder.


@dataclass(frozen=True)
class Connection:
    """A remote. `store` is the folder of the one store that it shares, and is empty for the personal remote."""

    url: str
    store: str = ""

    @property
    def kind(self) -> RemoteKind:
        return "shared" if self.store else "personal"

    def state_path(self, ctx: Context, *parts: str) -> str:
        """Returns a path in this remote's own folder under state/."""
        return ctx.state("sync", digest(f"{self.store}\n{self.url}").hex(), *parts)

    def last_run(self, ctx: Context) -> LastRun:
        last_run: LastRun = {"synced": None, "tried": None, "error": None, "held": [], "refused": []}
        if saved := files.load_state(self.state_path(ctx, "last-run")):
            last_run.update(saved)
        return last_run

    def save_last_run(self, ctx: Context, last_run: LastRun) -> None:
        files.save_state(self.state_path(ctx, "last-run"), last_run)


def read_connections(ctx: Context) -> list[Connection]:
    """Returns the remotes, with the personal one first."""
    path = os.path.join(ctx.home, CONNECTIONS_FILE)
    damaged = CrumbsError(f"{path} is damaged; delete it and connect again with `crumbs sync --remote URL`.")
    connections = []
    try:
        written: _ConnectionsFile = fastjson.loads(decode(files.read(path) or b"{}"))
        if "personal" in written:
            connections.append(Connection(written["personal"]))
        for store, url in written.get("shared", {}).items():
            connections.append(Connection(url, os.path.normpath(os.path.join(ctx.home, store))))
    except (ValueError, TypeError, AttributeError):
        raise damaged from None
    for connection in connections:
        if not isinstance(connection.url, str) or not connection.url:
            raise damaged
    return connections


def set_connection(ctx: Context, store: str, url: str | None) -> None:
    """Sets a store's remote, or the personal one if `store` is empty. None removes it. It needs the sync lock."""
    known = read_connections(ctx)
    urls = {connection.store: connection.url for connection in known}
    if url:
        urls[store] = url
    else:
        urls.pop(store, None)
    _write_connections(ctx, urls)
    for old in known:
        if old.store == store and old.url != url:
            files.remove_tree(old.state_path(ctx))


def _write_connections(ctx: Context, urls: dict[str, str]) -> None:
    """Saves the URL of each store. The file is private and never synced, so a URL may hold credentials."""
    written: _ConnectionsFile = {}
    if "" in urls:
        written["personal"] = urls[""]
    for store, url in urls.items():
        if store:
            relative = store.removeprefix(ctx.home + os.sep)  # So that a home can be moved.
            written.setdefault("shared", {})[relative] = url
    path = os.path.join(ctx.home, CONNECTIONS_FILE)
    if written:
        files.write(path, fastjson.to_file(written))
    else:
        files.remove(path)
