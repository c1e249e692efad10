"""The `import` and `export` commands."""

from __future__ import annotations

import json
import os
from typing import Literal, NamedTuple, TypedDict, final

from crumbs.base import files, processes
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count, shorten
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim
from crumbs.conversations.results import KeptInBackground
from crumbs.conversations.wording import report_lines
from crumbs.history.wording import unclaimed_lines
from crumbs.importing.conversations import keep_queued
from crumbs.importing.export import export
from crumbs.importing.results import (
    ClassifyReport,
    ExportDocument,
    ExportResult,
    FileRemark,
    ImportAction,
    ImportResult,
    ImportRow,
    UnpackResult,
)
from crumbs.importing.run import SOURCE_NAMES, import_from
from crumbs.importing.run import watch as watch_sources
from crumbs.importing.source import ImportScope
from crumbs.review.organize import plan_after_import
from crumbs.review.wording import plans_after_import
from crumbs.trust.wording import END_THE_ASKING

_SCOPES = ("project", "global")
_WATCH_SECONDS = 5
_LONGEST_WATCH_SECONDS = 86400
_LONGEST_BACKGROUND_SECONDS = 900
_MOST_LISTED = 40
_LONGEST_TITLE = 80
_ONLY_PLANNED = "Nothing has changed yet; run it again with --apply."


class _Heading(NamedTuple):
    """The heading of an action in a plan, and after --apply where that differs."""

    planned: str
    done: str = ""


# The actions that are listed.
_HEADINGS: dict[ImportAction, _Heading] = {
    "add": _Heading("Would add", "Added"),
    "update": _Heading("Would update", "Updated"),
    "edited": _Heading("Changed at the source, but kept as you edited them"),
    "retired": _Heading("Left out, since you forgot, rejected or replaced them"),
    "vanished": _Heading("Gone from their source, and so given to every agent from now on"),
    "dropped": _Heading(
        "Would archive, as scraps or second copies from an earlier import",
        "Archived, as scraps or second copies from an earlier import (`crumbs undo` brings them back)",
    ),
}


@final
class _WatchResult(TypedDict):
    outcome: Literal["stopped"]
    rounds: int
    counts: dict[ImportAction, int]


_Result = ImportResult | UnpackResult | _WatchResult | KeptInBackground


def _import(
    ctx: Context,
    origin: str | None = None,
    *,
    apply: bool = False,
    scope: ImportScope | None = None,
    classify: bool = False,
    watch: bool = False,
    every: int | None = None,
    all_projects: bool = False,
    queued: bool = False,
) -> _Result:
    if queued:
        processes.exit_after(_LONGEST_BACKGROUND_SECONDS)
        return keep_queued(ctx)
    if origin == "":
        raise UsageError("--from is empty; give a source or a path, or leave it out.")
    if watch and not apply:
        raise UsageError("--watch imports without asking again; look at the plan first, then add --apply.")
    if every is not None and not (watch and 1 <= every <= _LONGEST_WATCH_SECONDS):
        raise UsageError(f"--every goes with --watch, and takes 1 to {_LONGEST_WATCH_SECONDS} seconds.")
    if watch:
        return _watch(ctx, origin or "", every or _WATCH_SECONDS, scope, classify)
    with files.OneDriveFlush():
        result = import_from(
            ctx,
            origin or "",
            apply=apply,
            scope=scope,
            classify=classify,
            all_projects=all_projects,
            on_progress=terminal.progress,
        )
    if "items" in result:
        plan_after_import(ctx, result)
    return result


def _watch(ctx: Context, origin: str, every: int, scope: ImportScope | None, classify: bool) -> _WatchResult:
    """Imports until Ctrl-C. Each round is reported on stderr, so that --json still prints one object."""
    totals: dict[ImportAction, int] = {}
    rounds = 0
    last_error = None
    try:
        for result in watch_sources(ctx, origin, every=every, scope=scope, classify=classify):
            if isinstance(result, CrumbsError):
                if str(result) != last_error:
                    terminal.note(f"crumbs: {result}")
                last_error = str(result)
                continue
            last_error = None
            rounds += 1
            plan_after_import(ctx, result)
            totals["add"] = totals.get("add", 0) + result["counts"]["add"]
            totals["update"] = totals.get("update", 0) + result["counts"]["update"]
            report = _show_import(result, ctx)
            if rounds == 1:
                report += "\nWatching for changes; Ctrl-C stops."
            terminal.note(report)
    except KeyboardInterrupt:
        pass
    return {"outcome": "stopped", "rounds": rounds, "counts": totals}


def _show(result: _Result, ctx: Context) -> str:
    if "kept" in result:
        return f"Kept {count(result['kept'], 'conversation')}."
    if "rounds" in result:
        counts = result["counts"]
        return f"Stopped, with {counts.get('add', 0):,} added and {counts.get('update', 0):,} updated."
    if "files" in result:
        return _show_restore(result, ctx)
    return _show_import(result, ctx)


def _show_import(result: ImportResult, ctx: Context) -> str:
    is_done = result["outcome"] != "planned"
    lines = _action_lines(result["items"], is_done)
    lines += _remark_lines("Skipped", result["skipped"], ctx)
    lines += _remark_lines("Not all understood", result["warnings"], ctx)
    if already_here := result["counts"]["unchanged"] + result["counts"]["duplicate"]:
        lines.append(f"{count(already_here, 'memory is', 'memories are')} here already.")
    if result["redacted"]:
        kinds = ", ".join(sorted(set(result["redacted"])))
        lines.append(f"{count(len(result['redacted']), 'secret')} left out: {kinds}.")
    if result["classify"]:
        lines += _classify_lines(result["classify"], is_done)
    lines += report_lines(result["conversations"], is_done=is_done)
    lines += _next_steps(result, is_done)
    lines += plans_after_import(result["organize"])
    return "\n".join(lines)


def _action_lines(items: list[ImportRow], is_done: bool) -> list[str]:
    lines = []
    for action, heading in _HEADINGS.items():
        rows = [row for row in items if row["action"] == action]
        if not rows:
            continue
        title = heading.done if is_done and heading.done else heading.planned
        lines.append(bold(f"{title}: {len(rows):,}"))
        lines += [_row_line(row) for row in rows[:_MOST_LISTED]]
        if len(rows) > _MOST_LISTED:
            lines.append(f"  and {len(rows) - _MOST_LISTED:,} more, which --json lists")
    return lines


def _row_line(row: ImportRow) -> str:
    labels: list[str] = [row["type"]]
    if row["scope"] != "project":
        labels.append(row["scope"])
    if row["status"] != "active":
        labels.append(row["status"])
    if row["manual"]:
        labels.append("manual")
    if row["written_for"]:
        labels.append("for " + " and ".join(row["written_for"]))
    file = row["source"].partition("#")[0]
    details = f"({', '.join(labels)}) {file}"
    return f"  {_short_title(row['title'])} {dim(details)}"


def _short_title(title: str) -> str:
    """A section's title loses its outer headings first, since the last one tells it from its neighbours."""
    headings = title.split(" › ")
    while len(title) > _LONGEST_TITLE and len(headings) > 1:
        del headings[0]
        title = " › ".join(["…", *headings])
    return shorten(title, _LONGEST_TITLE)


def _classify_lines(report: ClassifyReport, is_done: bool) -> list[str]:
    if not report["calls"]:
        return []
    if not is_done:
        return [f"Classifying {report['memories']:,} of them takes {count(report['calls'], 'model call')}."]
    lines = [f"The model classified {report['classified']:,} of {report['memories']:,}."]
    if report["error"]:
        lines.append(f"{report['error']} Nothing is lost; --classify takes up the rest next time.")
    return lines


def _next_steps(result: ImportResult, is_done: bool) -> list[str]:
    items = result["items"]
    conversations = result["conversations"]
    has_conversations = conversations["waiting"] or conversations["removed"] or any(conversations["counts"].values())
    if not items and not has_conversations:
        return ["Found nothing to import. --from takes a file or a folder of notes or transcripts, or `repo`."]
    if not is_done:
        return [_ONLY_PLANNED]
    added = [row for row in items if row["action"] == "add"]
    lines = []
    if any(row["status"] == "pending" for row in added):
        lines.append("Proposals wait for you in `crumbs inbox`.")
    if any(row["status"] == "active" and row["scope"] == "global" and row["type"] == "rule" for row in added):
        lines.append(f"Agents will ask you to confirm the global rules. {END_THE_ASKING}")
    return lines


def _show_restore(result: UnpackResult, ctx: Context) -> str:
    is_done = result["outcome"] != "planned"
    counts = result["counts"]
    summary = "The checksum is right."
    if result["outcome"] != "unchanged":
        verb = "Restored" if is_done else "Would restore"
        summary += f" {verb} {count(counts['add'], 'file')} to {count(len(result['stores']), 'store')}."
    lines = [summary]
    if counts["unchanged"]:
        lines.append(f"{count(counts['unchanged'], 'file is', 'files are')} here already.")
    differing: list[FileRemark] = []
    for row in result["files"]:
        if row["kept_as"]:
            verb = "is" if is_done else "would be"
            differing.append({"path": row["path"], "reason": f"the export's {verb} {_short_path(row['kept_as'], ctx)}"})
    lines += _remark_lines("Different here, and left as they are", differing, ctx)
    lines += unclaimed_lines(result["unclaimed"])
    if not is_done:
        lines.append(_ONLY_PLANNED)
    return "\n".join(lines)


def _show_export(result: ExportResult | ExportDocument, ctx: Context) -> str:
    if "path" not in result:
        return json.dumps(result, indent=1)
    lines = _remark_lines("Skipped", result["skipped"], ctx)
    lines += _remark_lines("Check these before you pass the file on", result["credentials"], ctx)
    stores = count(len(result["stores"]), "store")
    lines.append(f"Exported {count(result['files'], 'file')} of {stores} to {result['path']}.")
    return "\n".join(lines)


def _remark_lines(heading: str, remarks: list[FileRemark], ctx: Context) -> list[str]:
    if not remarks:
        return []
    lines = [bold(f"{heading}: {len(remarks):,}")]
    for remark in remarks:
        lines.append(f"  {_short_path(remark['path'], ctx)}: {remark['reason']}")
    return lines


def _short_path(path: str, ctx: Context) -> str:
    """Returns the path from the working folder, or else from `~`."""
    if ctx.cwd != ctx.user_home and path.startswith(ctx.cwd + os.sep):
        return path.removeprefix(ctx.cwd + os.sep)
    if path.startswith(ctx.user_home + os.sep):
        return os.path.join("~", path.removeprefix(ctx.user_home + os.sep))
    return path


COMMANDS = (
    Command(
        "import",
        "Bring in what your agents already know, or restore an export.",
        _import,
        _show,
        [
            Option(
                "--from", f"A file, a folder, an export, or one of: {', '.join(SOURCE_NAMES)}.", "SOURCE", key="origin"
            ),
            Option("--apply", "Make the changes. Without this, only the plan is shown."),
            Option("--scope", "Import only into this store. A path's memories all go there.", "SCOPE", choices=_SCOPES),
            Option("--classify", "Let the model backend choose types and tags where the source gives no type."),
            Option("--watch", "Import again whenever a source changes, until interrupted."),
            Option("--every", f"How many seconds --watch waits between checks; {_WATCH_SECONDS} by default.", "N"),
            Option("--all-projects", "With conversations: those of every project, each into its own store."),
            Option("--queued", "Keep the conversations that hooks have queued, as they do in the background."),
        ],
        details="Without --from, it finds all that agents keep for this project and for you. Sources are only read. "
        "Conversations are kept only when --from asks for them. "
        "A rerun follows their changes, leaves alone what you edited or forgot, and deletes nothing.",
        examples=[
            "crumbs import",
            "crumbs import --from conversations --apply",
            "crumbs import --from ~/notes --apply",
        ],
    ),
    Command(
        "export",
        "Write all your stores to one checksummed file.",
        export,
        _show_export,
        [
            Option("--out", "The file or folder, or - for standard output. By default, your home folder.", "FILE"),
            Option("--scope", "Export only this store.", "SCOPE", choices=_SCOPES),
            Option("--conversations", "The kept conversations too."),
        ],
        details="`crumbs import --from FILE --apply` restores it.",
        examples=["crumbs export --out ~/crumbs.json"],
    ),
)
