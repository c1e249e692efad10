"""Keeping stores in step through git remotes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from crumbs.base import files, git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.locks import Lock
from crumbs.base.redact import redact
from crumbs.base.text import one_line, without_surrogates
from crumbs.core.stores import project_only
from crumbs.model import times
from crumbs.model.finding import Finding
from crumbs.store.change import Change
from crumbs.store.layout import Store, read_identity
from crumbs.store.projects import Identity
from crumbs.sync import address
from crumbs.sync.connections import Connection, read_connections, set_connection
from crumbs.sync.rounds import synchronise

_LOCK_WAIT = 150.0  # Longer than a background run may take.


def sync(ctx: Context, *, remote: str | None = None, shared: bool = False) -> dict[str, Any]:
    """With `remote`, connects to it and syncs with it. Otherwise with every remote, or this project's `shared` one."""
    with _lock(ctx):
        if remote is not None:
            return {"remotes": [_connect(ctx, address.checked(ctx, remote), shared)]}
        connections = [_connection(ctx, shared)] if shared else read_connections(ctx)
        if not connections:
            raise NotFound("Sync has no remote yet; give it an empty git repository with `crumbs sync --remote URL`.")
        outcomes = [_attempt(ctx, connection) for connection in connections]
        reports = [report for report, _ in outcomes]
        if len(outcomes) == 1 and (error := outcomes[0][1]):
            raise error
        has_news = any(report["received"] or report["conflicts"] for report in reports[1:])
        if has_news and not connections[0].store and not reports[0]["error"]:
            # What a colleague sent goes on to this user's other machines.
            more = _attempt(ctx, connections[0])[0]
            reports[0] = more | {key: reports[0][key] + more[key] for key in ("sent", "received", "conflicts")}
        return {"remotes": reports}


def sync_status(ctx: Context) -> dict[str, Any]:
    """From what the last runs noted, without the network."""
    nothing: dict[str, Any] = {"synced": None, "tried": None, "error": None, "held": [], "refused": []}
    remotes = [_described(connection) | nothing | connection.last_run(ctx) for connection in read_connections(ctx)]
    return {"auto": ctx.settings["sync.auto"], "remotes": remotes}


def disconnect(ctx: Context, *, shared: bool = False) -> dict[str, Any]:
    """The memories stay, here and in the remote."""
    with _lock(ctx):
        connection = _connection(ctx, shared)
        set_connection(ctx, connection.store, None)
    return {"disconnected": _described(connection)}


def check_sync(ctx: Context) -> Iterator[Finding]:
    try:
        status = sync_status(ctx)
    except CrumbsError as error:
        yield Finding("problem", "sync", str(error))
        return
    if status["auto"] and not status["remotes"]:
        yield Finding("warning", "sync", "sync.auto is on, with no remote; run `crumbs sync --remote URL`")
    for remote in status["remotes"]:
        if remote["error"]:
            yield Finding(
                "warning", "sync", f"the sync {times.age(remote['tried'], ctx.clock())} failed: {remote['error']}"
            )
        elif remote["synced"]:
            yield Finding("ok", "sync", f"synced with {remote['url']} {times.age(remote['synced'], ctx.clock())}")
        else:
            yield Finding("ok", "sync", f"connected to {remote['url']}")
        for held in remote["held"]:
            yield Finding("warning", "sync", f"held back from {remote['url']}: {held['reason']}", held["path"])


def _connect(ctx: Context, url: str, shared: bool) -> dict[str, Any]:
    """A remote is kept only once a sync with it has worked."""
    store = project_only(ctx) if shared else None
    connection, known = Connection(url, store.root if store else ""), read_connections(ctx)
    if other := next((other for other in known if other.url == url and other != connection), None):
        user = f"the store {other.store}" if other.store else "your personal stores"
        raise UsageError(f"{address.shown(url)} is already the remote of {user}; give each a repository of its own.")
    report, error = _attempt(ctx, connection, store)
    if error:
        if connection not in known:
            files.remove_tree(connection.scratch(ctx))
        raise error
    if store and store.project:
        with Change(ctx, store, "sync", keep_record=False) as change:
            # Even an empty store must be found again, if its checkout moves.
            change.record_identity(store.project.recorded_in(read_identity(store.root)))
    set_connection(ctx, connection.store, url)
    return report


def _attempt(
    ctx: Context, connection: Connection, store: Store | None = None
) -> tuple[dict[str, Any], CrumbsError | None]:
    now = times.stamp(ctx.clock())
    report = _described(connection) | {"sent": 0, "received": 0, "conflicts": [], "held": [], "refused": []}
    if connection.store:
        store = store or Store(ctx, connection.store, "project")
    try:
        tally = synchronise(ctx, connection, store, _author(ctx, store) if store else "crumbs")
    except CrumbsError as error:
        connection.note_run(ctx, tried=now, error=str(error))
        return report | {"error": str(error)}, error
    named = {
        key: [{"path": _printable(path), "reason": reason} for path, reason in sorted(reasons.items())]
        for key, reasons in (("held", tally.held), ("refused", tally.refused))
    }
    connection.note_run(ctx, tried=now, synced=now, error=None, **named)
    counts = {"sent": tally.sent, "received": tally.received, "conflicts": tally.conflicts}
    return report | counts | named | {"error": None}, None


def _author(ctx: Context, store: Store) -> str:
    """The name that this user's commits in the project would have."""
    folders = [*([store.project.folder] if store.project else []), *Identity(store.root).paths, ctx.user_home]
    folder = next(filter(os.path.isdir, folders), ctx.home)
    name = ctx.env.get("GIT_AUTHOR_NAME") or git.run(ctx.env, folder, "config", "user.name", timeout=10) or ""
    return one_line(name) or ctx.env.get("USER") or ctx.env.get("USERNAME") or "a colleague"


def _connection(ctx: Context, shared: bool) -> Connection:
    store = project_only(ctx).root if shared else ""
    if found := next((connection for connection in read_connections(ctx) if connection.store == store), None):
        return found
    lack = "This project has no shared remote" if shared else "There is no personal remote"
    raise NotFound(f"{lack}; `crumbs sync status` lists the remotes.")


def _described(connection: Connection) -> dict[str, Any]:
    return {"kind": connection.kind, "url": address.shown(connection.url), "store": connection.store or None}


def _printable(path: str) -> str:
    return redact(without_surrogates(path))[0]


def _lock(ctx: Context) -> Lock:
    return Lock(ctx.state("locks", "sync"), min(_LOCK_WAIT, ctx.seconds_left()))
