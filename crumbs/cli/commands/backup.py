"""The `backup` commands."""

from __future__ import annotations

import math
import os

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import count
from crumbs.cli.command import Command, Operand, Option
from crumbs.history.backup import backup, list_backups, run_requested, verify_backups
from crumbs.history.restore import restore_backup
from crumbs.history.results import ArchiveData, BackupCheck, BackupList, BackupResult, RestoreResult
from crumbs.history.wording import listed, unclaimed_lines
from crumbs.model.times import age

_NAME = "A backup's file, or the start of its name."


def _backup(ctx: Context, *, auto: bool = False, out: str | None = None) -> BackupResult:
    if auto and out:
        raise UsageError("Automatic backups have a folder of their own; leave out --auto or --out.")
    if auto:
        return run_requested(ctx)
    return backup(ctx, out=out)


def _size(archive: ArchiveData) -> str:
    kilobytes = math.ceil((archive["bytes"] or 0) / 1024)
    return f"{count(archive['files'] or 0, 'file')}, {kilobytes:,} KB"


def _age(archive: ArchiveData, ctx: Context) -> str:
    return age(archive["created"] or "", ctx.clock())


def _show(data: BackupResult, ctx: Context) -> str:
    made = data["backup"]
    if not made:
        return "Nothing has changed since the last backup."
    lines = [f"Wrote and verified {made['path']} ({_size(made)})."]
    lines += [f"Left out {each['path']}: {each['reason']}." for each in data["skipped"]]
    lines += [f"Removed the older {os.path.basename(path)}." for path in data["removed"]]
    return "\n".join(lines)


def _show_list(data: BackupList, ctx: Context) -> str:
    lines = [each["problem"] or f"{each['name']}  ({_age(each, ctx)}, {_size(each)})" for each in data["backups"]]
    if data["backups"]:
        lines.append(f"They are in {ctx.state('backups')}.")
    else:
        lines.append("There is no backup yet; `crumbs backup` makes one.")
    auto = f"on, keeping {data['keep']}" if data["auto"] else "off"
    lines.append(f"Automatic backups (backup.auto) are {auto}.")
    return "\n".join(lines)


def _show_verified(data: BackupCheck, ctx: Context) -> str:
    return "\n".join(each["problem"] or f"{each['name']} is whole ({_size(each)})." for each in data["backups"])


def _show_restore(data: RestoreResult, ctx: Context) -> str:
    which = f"{data['backup']['name']}, made {_age(data['backup'], ctx)}"
    if data["outcome"] == "unchanged":
        return f"Everything is already as in {which}."
    verb = "Restored" if data["way_back"] else "Would restore"
    counts = ", ".join(f"{action} {number:,}" for action, number in data["counts"].items() if number)
    lines = [f"{verb} {which} ({counts}):"]
    lines += listed([f"{row['action']:8}{os.path.relpath(row['path'], ctx.home)}" for row in data["files"]])
    lines += unclaimed_lines(data["unclaimed"])
    if data["synced"]:
        lines.append("The next sync sends what is restored to the other machines, and fetches what is newer.")
    if data["way_back"]:
        lines.append(f"The way back: crumbs backup restore {data['way_back']['name']} --apply")
    else:
        lines.append("Add --apply to do it. Everything is first backed up as it is now.")
    return "\n".join(lines)


COMMANDS = (
    Command(
        "backup",
        "Save all your stores and settings in a verified archive.",
        _backup,
        _show,
        [
            Option("--out", "Write it to this file or folder, such as one on another disk.", "PATH"),
            Option("--auto", "Run the daily backup: only if something changed, and keeping only the newest."),
        ],
        details="crumbs never removes a backup that you made.",
        examples=["crumbs backup", "crumbs backup --out ~/Backups/"],
    ),
    Command(
        "backup list", "List the backups, newest first.", list_backups, _show_list, examples=["crumbs backup list"]
    ),
    Command(
        "backup verify",
        "Check every file of a backup, or of all, against its checksum.",
        verify_backups,
        _show_verified,
        [Operand("name", _NAME, optional=True)],
        examples=["crumbs backup verify"],
        failed=lambda data: not data["ok"],
    ),
    Command(
        "backup restore",
        "Put your stores back as a backup has them.",
        restore_backup,
        _show_restore,
        [
            Operand("name", f"{_NAME} By default, the newest.", optional=True),
            Option("--scope", "Only this project's store, or the global one.", "SCOPE", choices=("project", "global")),
            Option("--apply", "Carry out the plan."),
        ],
        details="It checks the whole archive first, and backs up everything as it is now. "
        "Stores that the backup lacks are left alone.",
        examples=["crumbs backup restore", "crumbs backup restore 20260302 --scope project --apply"],
    ),
)
