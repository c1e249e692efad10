"""Makes, lists and checks backups."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext

from crumbs.base import files, log, processes
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.history import autobackup
from crumbs.history.archive import Archive, BackupKind, checksum, new_backup_path, saved_backups, write_archive
from crumbs.history.home import BackupContents
from crumbs.history.results import BackupCheck, BackupData, BackupList, BackupResult
from crumbs.importing.source import is_inside
from crumbs.model import times

_TIME_LIMIT = 1800  # In seconds, for an automatic backup.


def backup(ctx: Context, *, out: str | None = None) -> BackupResult:
    """Makes a backup that crumbs never removes. `out` is a folder, or a file if it has an extension."""
    with backup_lock(ctx):
        contents = BackupContents(ctx)
        if not contents.stores:
            raise NotFound(f"There is nothing to back up in {ctx.home}; check --home, or save a memory first.")
        made = make_backup(ctx, contents, "manual", out)
    return {"outcome": "created", "backup": made, "skipped": contents.skipped, "removed": []}


def run_requested(ctx: Context) -> BackupResult:
    """Makes the automatic backup, and ends the process if that takes too long."""
    processes.exit_after(_TIME_LIMIT)
    return rotate(ctx)


def rotate(ctx: Context) -> BackupResult:
    """Makes an automatic backup if something has changed, and then removes the oldest automatic ones."""
    try:
        with backup_lock(ctx):
            autobackup.note_run(ctx)  # This comes first, so that a backup that fails is not started by every write.
            processes.Background(ctx, autobackup.RUNNER).note_running()
            if not _needs_backup(ctx):
                return {"outcome": "unchanged", "backup": None, "skipped": [], "removed": []}
            contents = BackupContents(ctx)
            made = make_backup(ctx, contents, "auto")
            older = [path for path in saved_backups(ctx, "auto") if path != made["path"]]
            older_to_keep = ctx.settings["backup.keep"] - 1
            removed = older[older_to_keep:]
            for path in removed:
                files.remove(path)
            return {"outcome": "created", "backup": made, "skipped": contents.skipped, "removed": removed}
    except CrumbsError as error:
        log.log(ctx, "backup", error)
        raise


def list_backups(ctx: Context) -> BackupList:
    """Lists the backups, newest first. It checks only their manifests; `verify_backups` reads the contents too."""
    backups = [_describe(path, verify=False) for path in saved_backups(ctx)]
    return {"backups": backups, "auto": ctx.settings["backup.auto"], "keep": ctx.settings["backup.keep"]}


def verify_backups(ctx: Context, name: str = "") -> BackupCheck:
    paths = [find_backup(ctx, name)] if name else saved_backups(ctx)
    if not paths:
        raise NotFound("There is no backup yet; `crumbs backup` makes one.")
    backups = [_describe(path, verify=True) for path in paths]
    return {"ok": not any(each["problem"] for each in backups), "backups": backups}


def latest_backup(ctx: Context) -> BackupData | None:
    paths = saved_backups(ctx)
    if not paths:
        return None
    return _describe(paths[0], verify=False)


def find_backup(ctx: Context, name: str) -> str:
    """Finds a backup by its path or the start of its name. With no name, it is the newest that no restore made."""
    if not name:
        matches = saved_backups(ctx, "manual", "auto")[:1]
    elif os.path.isfile(ctx.absolute(name)):
        matches = [ctx.absolute(name)]
    else:
        matches = [path for path in saved_backups(ctx) if os.path.basename(path).startswith(name)]
    if len(matches) > 1:
        raise CrumbsError(f"{name!r} names {len(matches)} backups; give a whole name from `crumbs backup list`.")
    if not matches:
        which = repr(name) if name else "yet"
        raise NotFound(f"There is no backup {which}; give a file, or see `crumbs backup list`.")
    return matches[0]


def backup_lock(ctx: Context) -> AbstractContextManager[object]:
    """Returns the lock that lets one backup run at a time. A read-only home is backed up without it."""
    if not os.access(ctx.home, os.W_OK):
        return nullcontext()
    return processes.Background(ctx, autobackup.RUNNER).lock(ctx.settings["store.lock_wait"])


def make_backup(ctx: Context, contents: BackupContents, kind: BackupKind, out: str | None = None) -> BackupData:
    """Writes and verifies a backup. The caller must hold `backup_lock`."""
    now = times.stamp(ctx.clock())
    path = _destination(ctx, out, now, kind)
    if os.path.lexists(path):
        raise CrumbsError(f"{path} exists; choose another --out.")
    for store in contents.stores.values():
        if is_inside(os.path.realpath(path), os.path.realpath(store.root)):
            raise CrumbsError(f"{path} is inside a store; choose another --out.")
    _discard_unfinished(ctx.state("backups"))
    write_archive(path, contents.read(), created=now, kind=kind, stores=list(contents.stores))
    return _describe(path, verify=False)


def _destination(ctx: Context, out: str | None, now: str, kind: BackupKind) -> str:
    if not out:
        return new_backup_path(ctx.state("backups"), now, kind)
    path = ctx.absolute(out)
    is_folder = out.endswith(("/", os.sep)) or os.path.isdir(path)
    _, extension = os.path.splitext(path)
    if not is_folder and (extension or os.path.isfile(path)):
        return path
    return new_backup_path(path, now, kind)


def _discard_unfinished(folder: str) -> None:
    """Removes the temporary files of backups that were killed."""
    for name in files.names_in(folder):
        if name.endswith(files.STAGED_SUFFIX):
            files.discard(os.path.join(folder, name))


def _needs_backup(ctx: Context) -> bool:
    """True if the home has changed since the last backup, or if that one is damaged."""
    contents = BackupContents(ctx)
    if not contents.stores:
        return False
    saved = saved_backups(ctx)
    if not saved:
        return True
    checksums = {name: checksum(content) for name, content in contents.read()}
    try:
        with Archive(saved[0]) as newest:
            newest.verify()
            return checksums != newest.checksums
    except CrumbsError:
        return True


def _describe(path: str, *, verify: bool) -> BackupData:
    try:
        with Archive(path) as archive:
            if verify:
                archive.verify()
            return {**archive.data(), "problem": None}
    except CrumbsError as error:
        return {
            "name": os.path.basename(path),
            "path": path,
            "created": None,
            "kind": None,
            "files": None,
            "bytes": None,
            "problem": str(error),
        }
