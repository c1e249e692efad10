"""backup"""

from __future__ import annotations

import os
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import count
from crumbs.cli.command import Command, Operand, Option
from crumbs.history.backup import backup, list_backups, run_requested, verify_backups
from crumbs.history.restore import restore_backup
from crumbs.history.wording import listed
from crumbs.model.times import age

_NAME = "A backup's file, or the start of its name."
_STILL_SYNCED = "The next sync takes in again what other machines have sent since this backup."


def _backup(ctx: Context, *, auto: bool = False, out: str | None = None) -> dict[str, Any]:
    if auto and out:
        raise UsageError("Automatic backups have a folder of their own; leave out --auto or --out.")
    return run_requested(ctx) if auto else backup(ctx, out=out)


def _size(backup: dict[str, Any]) -> str:
    return f"{count(backup['files'], 'file')}, {-(-backup['bytes'] // 1024):,} KB"


def _show(data: dict[str, Any], ctx: Context) -> str:
    if not data["backup"]:
        return "Nothing has changed since the last backup."
    lines = [f"Wrote and verified {data['backup']['path']} ({_size(data['backup'])})."]
    lines += [f"Left out {each['path']}: {each['reason']}." for each in data["skipped"]]
    return "\n".join(lines + [f"Removed the older {os.path.basename(path)}." for path in data["removed"]])


def _show_list(data: dict[str, Any], ctx: Context) -> str:
    lines = [
        each["problem"] or f"{each['name']}  ({age(each['created'], ctx.clock())}, {_size(each)})"
        for each in data["backups"]
    ]
    lines.append(
        f"They are in {ctx.state('backups')}." if lines else "There is no backup yet; `crumbs backup` makes one."
    )
    auto = f"on, keeping {data['keep']}" if data["auto"] else "off"
    return "\n".join([*lines, f"Automatic backups (backup.auto) are {auto}."])


def _show_verified(data: dict[str, Any], ctx: Context) -> str:
    return "\n".join(each["problem"] or f"{each['name']} is whole ({_size(each)})." for each in data["backups"])


def _show_restore(data: dict[str, Any], ctx: Context) -> str:
    which = f"{data['backup']['name']}, made {age(data['backup']['created'], ctx.clock())}"
    if data["outcome"] == "unchanged":
        return f"Everything is already as in {which}."
    counts = ", ".join(f"{action} {number:,}" for action, number in data["counts"].items() if number)
    lines = [f"{'Restored' if data['way_back'] else 'Would restore'} {which} ({counts}):"]
    lines += listed([f"{row['action']:8}{os.path.relpath(row['path'], ctx.home)}" for row in data["files"]])
    lines += [_STILL_SYNCED] * data["synced"]
    if data["way_back"]:
        return "\n".join([*lines, f"The way back: crumbs backup restore {data['way_back']['name']} --apply"])
    return "\n".join([*lines, "Add --apply to do it. All is first backed up as it is now."])


COMMANDS = (
    Command(
        "backup",
        "Save all your stores and settings in a verified archive.",
        _backup,
        _show,
        [
            Option("--out", "Write it to this file or folder, such as one on another disk.", "PATH"),
            Option("--auto", "Run as the daily one does: only if something changed, and removing the oldest such."),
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
        "Put the stores in a backup back as they were.",
        restore_backup,
        _show_restore,
        [
            Operand("name", f"{_NAME} By default, the newest.", optional=True),
            Option("--scope", "Only this project's store, or the global one.", "SCOPE", choices=("project", "global")),
            Option("--apply", "Carry out the plan."),
        ],
        details="It checks the whole archive first, and backs up the present as a way back. "
        "Stores that the backup lacks are left alone.",
        examples=["crumbs backup restore", "crumbs backup restore 20260302 --scope project --apply"],
    ),
)
