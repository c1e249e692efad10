"""sync"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold
from crumbs.model import times
from crumbs.sync.autosync import run_requested
from crumbs.sync.run import disconnect, sync, sync_status

_STAYING = "Tasks, documents and secret pointers are not synced."


def _sync(ctx: Context, *, background: bool = False, **options: Any) -> dict[str, Any]:
    if background and options:
        raise UsageError("--background syncs with every remote; leave out the other options.")
    return run_requested(ctx) if background else sync(ctx, **options)


def _block(remote: dict[str, Any], state: str) -> list[str]:
    lines = [f"Shares {remote['store']}"] * bool(remote["store"]) + [remote["error"]] * bool(remote["error"])
    lines += [f"Held back {held['path']}: {held['reason'].rstrip('.')}." for held in remote["held"]]
    lines += [f"Not taken in {refused['path']}: {refused['reason']}." for refused in remote["refused"]]
    lines += [f"For you to decide: {c['title']} ({c['id']})" for c in remote.get("conflicts", ())]
    return [f"{bold(remote['url'])}: {state}", *(f"    {line}" for line in lines)]


def _show(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for remote in data["remotes"]:
        moved = ", ".join(f"{key} {remote[key]:,}" for key in ("sent", "received") if remote[key])
        is_quiet = not (remote["held"] or remote["conflicts"])
        lines += _block(
            remote, "failed." if remote["error"] else f"{moved or ('up to date' if is_quiet else 'synced')}."
        )
    if any(remote["conflicts"] for remote in data["remotes"]):
        lines.append("`crumbs inbox`, in that project, shows what there is to decide.")
    return "\n".join(lines)


def _show_status(data: dict[str, Any], ctx: Context) -> str:
    if not data["remotes"]:
        return "Sync has no remote; give it an empty git repository with `crumbs sync --remote URL`."
    lines = []
    for remote in data["remotes"]:
        when = f"last synced {times.age(remote['synced'], ctx.clock())}" if remote["synced"] else "no sync on record"
        lines += _block(remote, f"{remote['kind']}, {when}.")
    return "\n".join([*lines, _STAYING, f"Automatic sync (sync.auto) is {'on' if data['auto'] else 'off'}."])


COMMANDS = (
    Command(
        "sync",
        "Keep memory in step across machines, through git.",
        _sync,
        _show,
        [
            Option("--remote", "Connect to this git repository, which is empty or was made by sync.", "URL"),
            Option("--shared", "Only this project's store, with a remote of its own that colleagues share."),
            Option("--background", "Run as automatic sync does: no prompts, a time limit, and failures only noted."),
        ],
        details=f"{_STAYING} It exits 1 when a file was held back, as one that holds a secret is. The other files "
        "still go.",
        examples=[
            "crumbs sync --remote git@github.com:me/memory.git",
            "crumbs sync",
            "crumbs sync --shared --remote git@github.com:acme/api-memory.git",
        ],
        failed=lambda data: any(remote["error"] or remote["held"] for remote in data["remotes"]),
    ),
    Command(
        "sync status",
        "Show the remotes, and how the last sync with each went.",
        sync_status,
        _show_status,
        examples=["crumbs sync status"],
    ),
    Command(
        "sync disconnect",
        "Stop syncing with the personal remote.",
        disconnect,
        lambda data, ctx: f"Disconnected from {data['disconnected']['url']}. The memories stay, here and there.",
        [Option("--shared", "Stop sharing this project's store instead.")],
        examples=["crumbs sync disconnect"],
    ),
)
