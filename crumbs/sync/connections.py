"""Records which remotes this home syncs with, and how the last sync with each went."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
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
    # What the user has switched on or off for a remote, by its store's folder or "personal".
    carries: dict[str, dict[str, bool]]


@dataclass(frozen=True)
class Connection:
    """A remote. `store` is the folder of the one store that it shares, and is empty for the personal remote."""

    url: str
    store: str = ""
    choices: Mapping[str, bool] = field(default_factory=dict, compare=False)  # Whether it carries each optional part.

    @property
    def tasks(self) -> bool:
        return self.choices.get("tasks", self.kind == "personal") is True

    @property
    def documents(self) -> bool:
        return self.choices.get("documents") is True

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
        carries = written.get("carries", {})
        if "personal" in written:
            connections.append(Connection(written["personal"], "", {**carries.get("personal", {})}))
        for store, url in written.get("shared", {}).items():
            root = os.path.normpath(os.path.join(ctx.home, store))
            connections.append(Connection(url, root, {**carries.get(store, {})}))
    except (ValueError, TypeError, AttributeError):
        raise damaged from None
    for connection in connections:
        if not isinstance(connection.url, str) or not connection.url:
            raise damaged
    return connections


def set_connection(ctx: Context, store: str, new: Connection | None) -> None:
    """Sets a store's remote, or the personal one if `store` is empty. None removes it. It needs the sync lock."""
    known = read_connections(ctx)
    by_store = {connection.store: connection for connection in known}
    if new:
        by_store[store] = new
    else:
        by_store.pop(store, None)
    _write_connections(ctx, list(by_store.values()))
    for old in known:
        if old.store == store and old != new:
            files.remove_tree(old.state_path(ctx))


def _write_connections(ctx: Context, connections: list[Connection]) -> None:
    """The file is private and never synced, so a URL may hold credentials."""
    written: _ConnectionsFile = {}
    for connection in connections:
        if connection.store:
            name = connection.store.removeprefix(ctx.home + os.sep)  # So that a home can be moved.
            written.setdefault("shared", {})[name] = connection.url
        else:
            name = "personal"
            written["personal"] = connection.url
        if connection.choices:
            written.setdefault("carries", {})[name] = dict(connection.choices)
    path = os.path.join(ctx.home, CONNECTIONS_FILE)
    if written:
        files.write(path, fastjson.to_file(written))
    else:
        files.remove(path)
