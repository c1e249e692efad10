"""The `sync` commands."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold
from crumbs.model import times
from crumbs.sync.autosync import run_requested
from crumbs.sync.results import DisconnectResult, Missing, RemoteReport, RemoteStatus, SyncResult, SyncStatus
from crumbs.sync.run import disconnect, sync, sync_status


def _sync(
    ctx: Context,
    *,
    background: bool = False,
    remote: str | None = None,
    shared: bool = False,
    missing: Missing | None = None,
    tasks: bool | None = None,
    documents: bool | None = None,
) -> SyncResult:
    if not background:
        return sync(ctx, remote=remote, shared=shared, missing=missing, tasks=tasks, documents=documents)
    if remote is not None or shared or missing or tasks is not None or documents is not None:
        raise UsageError("--background syncs with every remote; leave out the other options.")
    return run_requested(ctx)


def _has_failed(result: SyncResult) -> bool:
    return any(remote["error"] or remote["held"] for remote in result["remotes"])


def _show(result: SyncResult, ctx: Context) -> str:
    lines = []
    for remote in result["remotes"]:
        lines += _remote_lines(remote, _summary(remote))
        for conflict in remote["conflicts"]:
            lines.append(f"    For you to decide: {conflict['title']} ({conflict['id']})")
    if any(remote["conflicts"] for remote in result["remotes"]):
        lines.append("`crumbs inbox`, in that project, shows what there is to decide.")
    return "\n".join(lines)


def _summary(remote: RemoteReport) -> str:
    if remote["error"]:
        return "failed"
    counts = []
    if remote["sent"]:
        counts.append(f"sent {remote['sent']:,}")
    if remote["received"]:
        counts.append(f"received {remote['received']:,}")
    if counts:
        return ", ".join(counts)
    if remote["held"] or remote["conflicts"]:
        return "synced"
    return "up to date"


def _show_status(status: SyncStatus, ctx: Context) -> str:
    if not status["remotes"]:
        return "Sync has no remote; give it an empty git repository with `crumbs sync --remote URL`."
    lines = []
    for remote in status["remotes"]:
        when = "no sync on record"
        if remote["synced"]:
            when = f"last synced {times.age(remote['synced'], ctx.clock())}"
        lines += _remote_lines(remote, f"{remote['kind']}, {when}")
        lines.append(f"    {_what_it_carries(remote)}")
    lines.append(f"Automatic sync (sync.auto) is {'on' if status['auto'] else 'off'}.")
    return "\n".join(lines)


def _what_it_carries(remote: RemoteStatus) -> str:
    command = "crumbs sync --shared" if remote["store"] else "crumbs sync"
    sentences = []
    for part, is_on in (("tasks", remote["tasks"]), ("documents", remote["documents"])):
        state = "are synced" if is_on else f"are not synced; `{command} --{part}` adds them"
        sentences.append(f"{part.capitalize()} {state}.")
    return " ".join(sentences)


def _show_disconnected(result: DisconnectResult, ctx: Context) -> str:
    return f"Disconnected from {result['disconnected']['url']}. The memories stay, here and there."


def _remote_lines(remote: RemoteReport | RemoteStatus, summary: str) -> list[str]:
    lines = [f"{bold(remote['url'])}: {summary}."]
    if remote["store"]:
        lines.append(f"    Shares {remote['store']}")
    if remote["error"]:
        lines.append(f"    {remote['error']}")
    for held in remote["held"]:
        lines.append(f"    Held back {held['path']}: {held['reason'].rstrip('.')}.")
    for refused in remote["refused"]:
        lines.append(f"    Not taken in {refused['path']}: {refused['reason']}.")
    return lines


COMMANDS = (
    Command(
        "sync",
        "Keep memory in step across machines, through git.",
        _sync,
        _show,
        [
            Option("--remote", "Connect to this git repository, which is empty or was made by sync.", "URL"),
            Option("--shared", "Sync only this project's store, with a remote that colleagues share."),
            Option("--tasks", "Sync tasks from now on. Only a shared remote needs to be told."),
            Option("--no-tasks", "Stop syncing tasks.", key="tasks", const=False),
            Option("--documents", "Sync ingested documents from now on."),
            Option("--no-documents", "Stop syncing documents.", key="documents", const=False),
            Option(
                "--missing",
                "For memories that are gone here: fetch them again, or delete them on every machine.",
                "WHAT",
                choices=("restore", "delete"),
            ),
            Option("--background", "Run as automatic sync does: no prompts, a time limit, and failures only noted."),
        ],
        details="It exits 1 when a file was held back, as one that holds a secret is. The other files still go.",
        examples=[
            "crumbs sync --remote git@github.com:me/memory.git",
            "crumbs sync",
            "crumbs sync --shared --remote git@github.com:acme/api-memory.git",
        ],
        failed=_has_failed,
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
        _show_disconnected,
        [Option("--shared", "Stop sharing this project's store instead.")],
        examples=["crumbs sync disconnect"],
    ),
)
