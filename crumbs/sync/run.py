"""The sync operations: connecting, syncing, reporting and disconnecting."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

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
from crumbs.store.identity import Identity
from crumbs.store.layout import Store, read_identity
from crumbs.sync import address
from crumbs.sync.connections import Connection, read_connections, set_connection
from crumbs.sync.remote import synchronise
from crumbs.sync.results import (
    DisconnectResult,
    LastRun,
    Missing,
    RemoteData,
    RemoteReport,
    RemoteStatus,
    SyncResult,
    SyncStatus,
    UnsyncedFile,
)
from crumbs.sync.round import Tally

_LOCK_WAIT_SECONDS = 150.0  # Longer than a background run may take.
_GIT_SECONDS = 10


def sync(
    ctx: Context,
    *,
    remote: str | None = None,
    shared: bool = False,
    missing: Missing | None = None,
    tasks: bool | None = None,
    documents: bool | None = None,
) -> SyncResult:
    """Syncs with every remote, or only this project's `shared` one. Given a `remote`, it connects to that instead.

    `missing` says what to do about memories that the remote has and a store here has lost. `tasks` and `documents`
    say whether the personal remote, or the `shared` one, carries those from now on.
    """
    choices = {part: is_on for part, is_on in (("tasks", tasks), ("documents", documents)) if is_on is not None}
    with _lock(ctx):
        if remote is not None:
            return {"remotes": [_connect(ctx, address.validate(ctx, remote), shared, missing, choices)]}
        if choices:
            chosen = _find_connection(ctx, shared)
            set_connection(ctx, chosen.store, replace(chosen, choices={**chosen.choices, **choices}))
        connections = [_find_connection(ctx, shared)] if shared else read_connections(ctx)
        if not connections:
            raise NotFound("Sync has no remote yet; give it an empty git repository with `crumbs sync --remote URL`.")
        if len(connections) == 1:
            return {"remotes": [_sync_with(ctx, connections[0], missing)]}
        return {"remotes": _sync_with_several(ctx, connections, missing)}


def sync_status(ctx: Context) -> SyncStatus:
    """Returns how the last sync with each remote went. It does not use the network."""
    remotes: list[RemoteStatus] = []
    for connection in read_connections(ctx):
        remotes.append({**_describe(connection), **connection.last_run(ctx)})
    return {"auto": ctx.settings["sync.auto"], "remotes": remotes}


def disconnect(ctx: Context, *, shared: bool = False) -> DisconnectResult:
    """Forgets a remote. The memories stay, here and there."""
    with _lock(ctx):
        connection = _find_connection(ctx, shared)
        set_connection(ctx, connection.store, None)
    return {"disconnected": _describe(connection)}


def check_sync(ctx: Context) -> Iterator[Finding]:
    """Yields what `doctor` says about sync."""
    try:
        status = sync_status(ctx)
    except CrumbsError as error:
        yield Finding("problem", "sync", str(error))
        return
    if status["auto"] and not status["remotes"]:
        yield Finding("warning", "sync", "sync.auto is on, with no remote; run `crumbs sync --remote URL`")
    for remote in status["remotes"]:
        if remote["error"] and remote["tried"]:
            age = times.age(remote["tried"], ctx.clock())
            yield Finding("warning", "sync", f"the sync {age} failed: {remote['error']}")
        elif remote["synced"]:
            age = times.age(remote["synced"], ctx.clock())
            yield Finding("ok", "sync", f"synced with {remote['url']} {age}")
        else:
            yield Finding("ok", "sync", f"connected to {remote['url']}")
        for held in remote["held"]:
            yield Finding("warning", "sync", f"held back from {remote['url']}: {held['reason']}", held["path"])


def _connect(ctx: Context, url: str, shared: bool, missing: Missing | None, choices: dict[str, bool]) -> RemoteReport:
    """Syncs with a new remote, and saves it only if that works."""
    store = project_only(ctx) if shared else None
    connection = Connection(url, store.root if store else "")
    known = read_connections(ctx)
    for other in known:
        if other == connection:
            choices = {**other.choices, **choices}
        elif other.url == url:
            user = f"the store {other.store}" if other.store else "your personal stores"
            raise UsageError(
                f"{address.public_url(url)} is already the remote of {user}; give each a repository of its own."
            )
    connection = replace(connection, choices=choices)
    try:
        report = _sync_with(ctx, connection, missing, store)
    except CrumbsError:
        if connection not in known:
            files.remove_tree(connection.state_path(ctx))
        raise
    if store and store.project:
        with Change(ctx, store, "sync", keep_record=False) as change:
            # Even an empty store must be found again, if its checkout moves.
            change.record_identity(store.project.recorded_in(read_identity(store.root)))
    set_connection(ctx, connection.store, connection)
    return report


def _sync_with_several(ctx: Context, connections: list[Connection], missing: Missing | None) -> list[RemoteReport]:
    reports = [_sync_or_report_failure(ctx, connection, missing) for connection in connections]
    first, *others = reports
    has_received_more = any(report["received"] or report["conflicts"] for report in others)
    if has_received_more and first["kind"] == "personal" and not first["error"]:
        # What a colleague sent goes on to this user's other machines.
        second = _sync_or_report_failure(ctx, connections[0], missing)
        second["sent"] += first["sent"]
        second["received"] += first["received"]
        second["conflicts"] = first["conflicts"] + second["conflicts"]
        reports[0] = second
    return reports


def _sync_or_report_failure(ctx: Context, connection: Connection, missing: Missing | None) -> RemoteReport:
    try:
        return _sync_with(ctx, connection, missing)
    except CrumbsError as error:
        return _report(connection, Tally(), str(error))


def _sync_with(
    ctx: Context, connection: Connection, missing: Missing | None, store: Store | None = None
) -> RemoteReport:
    """Syncs with one remote, and notes how that went, also when it raises."""
    now = times.stamp(ctx.clock())
    if connection.store and store is None:
        store = Store(ctx, connection.store, "project")
    try:
        author = _author(ctx, store) if store else "crumbs"
        tally = synchronise(ctx, connection, store, author, missing)
    except CrumbsError as error:
        last_run = connection.last_run(ctx)
        last_run["tried"] = now
        last_run["error"] = str(error)
        connection.save_last_run(ctx, last_run)
        raise
    report = _report(connection, tally, None)
    last_run = LastRun(synced=now, tried=now, error=None, held=report["held"], refused=report["refused"])
    connection.save_last_run(ctx, last_run)
    return report


def _report(connection: Connection, tally: Tally, error: str | None) -> RemoteReport:
    return {
        **_describe(connection),
        "sent": tally.sent,
        "received": tally.received,
        "conflicts": tally.conflicts,
        "held": _unsynced_files(tally.held),
        "refused": _unsynced_files(tally.refused),
        "error": error,
    }


def _unsynced_files(reasons: dict[str, str]) -> list[UnsyncedFile]:
    unsynced: list[UnsyncedFile] = []
    for path, reason in sorted(reasons.items()):
        printable, _ = redact(without_surrogates(path))
        unsynced.append({"path": printable, "reason": reason})
    return unsynced


def _author(ctx: Context, store: Store) -> str:
    """Returns the name that this user's commits in the project would have."""
    folders = [*Identity(store.root).paths, ctx.user_home]
    if store.project:
        folders.insert(0, store.project.folder)
    folder = next(filter(os.path.isdir, folders), ctx.home)
    name = ctx.env.get("GIT_AUTHOR_NAME") or git.run(ctx.env, folder, "config", "user.name", timeout=_GIT_SECONDS)
    return one_line(name or "") or ctx.env.get("USER") or ctx.env.get("USERNAME") or "a colleague"


def _find_connection(ctx: Context, shared: bool) -> Connection:
    """Returns this project's shared remote, or the personal one."""
    store = project_only(ctx).root if shared else ""
    for connection in read_connections(ctx):
        if connection.store == store:
            return connection
    problem = "This project has no shared remote" if shared else "There is no personal remote"
    raise NotFound(f"{problem}; `crumbs sync status` lists the remotes.")


def _describe(connection: Connection) -> RemoteData:
    return {
        "kind": connection.kind,
        "url": address.public_url(connection.url),
        "store": connection.store or None,
        "tasks": connection.tasks,
        "documents": connection.documents,
    }


def _lock(ctx: Context) -> Lock:
    return Lock(ctx.state("locks", "sync"), min(_LOCK_WAIT_SECONDS, ctx.seconds_left()))
