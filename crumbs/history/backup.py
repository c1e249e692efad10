"""Making, listing and checking backups."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from crumbs.base import files, log, processes
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.history import autobackup
from crumbs.history.archive import AUTO, MANUAL, Archive, checksum, free_name, saved_backups, write_archive
from crumbs.history.holdings import Holdings
from crumbs.importing.source import is_inside
from crumbs.model import times

_RUN_SECONDS = 1800


def backup(ctx: Context, *, out: str | None = None) -> dict[str, Any]:
    """`out` is a folder, or a file if it has an extension. This one is never removed by crumbs."""
    with backup_lock(ctx):
        return make(ctx, MANUAL, out)


def run_requested(ctx: Context) -> dict[str, Any]:
    """The automatic one: only when something has changed, and then the oldest of its kind go."""
    processes.exit_after(_RUN_SECONDS)
    return rotate(ctx)


def rotate(ctx: Context) -> dict[str, Any]:
    try:
        with backup_lock(ctx):
            autobackup.note_run(ctx)  # First, so that one which fails is not started again by every write.
            processes.Background(ctx, autobackup.RUNNER).note_running()
            if not _has_news(ctx):
                return {"outcome": "unchanged", "backup": None, "skipped": [], "removed": []}
            made = make(ctx, AUTO)
            others = [path for path in saved_backups(ctx, AUTO) if path != made["backup"]["path"]]
            for path in (removed := others[ctx.settings["backup.keep"] - 1 :]):
                files.remove(path)
            return made | {"removed": removed}
    except CrumbsError as error:
        log.log(ctx, "backup", error)
        raise


def list_backups(ctx: Context) -> dict[str, Any]:
    """Newest first. `problem` tells of a damaged manifest; `verify_backups` reads the contents too."""
    backups = [_described(path, verify=False) for path in saved_backups(ctx)]
    return {"backups": backups, "auto": ctx.settings["backup.auto"], "keep": ctx.settings["backup.keep"]}


def verify_backups(ctx: Context, name: str = "") -> dict[str, Any]:
    paths = [backup_named(ctx, name)] if name else saved_backups(ctx)
    if not paths:
        raise NotFound("There is no backup yet; `crumbs backup` makes one.")
    backups = [_described(path, verify=True) for path in paths]
    return {"ok": not any(each["problem"] for each in backups), "backups": backups}


def latest(ctx: Context) -> dict[str, Any] | None:
    return next((_described(path, verify=False) for path in saved_backups(ctx)), None)


def backup_named(ctx: Context, name: str) -> str:
    """By path, or by the start of its name. Without one, the newest that no restore made."""
    if name and os.path.isfile(ctx.absolute(name)):
        return ctx.absolute(name)
    saved = saved_backups(ctx) if name else saved_backups(ctx, MANUAL, AUTO)[:1]
    matches = [path for path in saved if os.path.basename(path).startswith(name)]
    if len(matches) > 1:
        raise CrumbsError(f"{name!r} names {len(matches)} backups; give a whole name from `crumbs backup list`.")
    if not matches:
        raise NotFound(f"There is no backup {repr(name) if name else 'yet'}; give a file, or see `crumbs backup list`.")
    return matches[0]


def backup_lock(ctx: Context) -> AbstractContextManager[object]:
    if not os.access(ctx.home, os.W_OK):
        return nullcontext()
    return processes.Background(ctx, autobackup.RUNNER).lock(ctx.settings["store.lock_wait"])


def make(ctx: Context, kind: str, out: str | None = None) -> dict[str, Any]:
    """Needs `backup_lock`."""
    holdings, now, folder = Holdings(ctx), times.stamp(ctx.clock()), ctx.state("backups")
    if kind == MANUAL and not holdings.stores:
        raise NotFound(f"There is nothing to back up in {ctx.home}; check --home, or save a memory first.")
    path = ctx.absolute(out) if out else folder
    is_file = out and not out.endswith(("/", os.sep)) and (os.path.isfile(path) or os.path.splitext(path)[1])
    path = path if is_file and not os.path.isdir(path) else free_name(path, now, kind)
    if os.path.lexists(path):
        raise CrumbsError(f"{path} exists; choose another --out.")
    if any(is_inside(os.path.realpath(path), os.path.realpath(store.root)) for store in holdings.stores.values()):
        raise CrumbsError(f"{path} is inside a store; choose another --out.")
    for name in (name for name in files.names_in(folder) if name.endswith(files.STAGED_SUFFIX)):
        files.discard(os.path.join(folder, name))  # What a killed run left.
    write_archive(path, holdings.contents(), {"created": now, "kind": kind, "stores": list(holdings.stores)})
    return {"outcome": "created", "backup": _described(path, verify=False), "skipped": holdings.skipped, "removed": []}


def _has_news(ctx: Context) -> bool:
    """An unchanged home whose last backup has been damaged needs a new one too."""
    holdings = Holdings(ctx)
    if not (holdings.stores and (saved := saved_backups(ctx))):
        return bool(holdings.stores)
    sums = {name: checksum(content) for name, content in holdings.contents()}
    try:
        with Archive(saved[0]) as newest:
            newest.verify()
            return sums != newest.sums
    except CrumbsError:
        return True


def _described(path: str, *, verify: bool) -> dict[str, Any]:
    try:
        with Archive(path) as archive:
            if verify:
                archive.verify()
            return archive.data() | {"problem": None}
    except CrumbsError as error:
        unknown = dict.fromkeys(("created", "kind", "files", "bytes"))
        return {"name": os.path.basename(path), "path": path, **unknown, "problem": str(error)}
