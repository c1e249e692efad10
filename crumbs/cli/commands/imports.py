"""import, export"""

from __future__ import annotations

import json
import os
from collections import Counter
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count, shorten
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option
from crumbs.cli.terminal import bold, dim
from crumbs.importing.export import export
from crumbs.importing.run import SOURCE_NAMES, import_from, watch
from crumbs.trust.wording import END_THE_ASKING

Data = dict[str, Any]

_SCOPES = ("project", "global")
_WATCH_SECONDS = 5
_MOST_LISTED = 40

# Each action that is listed, as planned and as done.
_HEADINGS = {
    "add": ("Would add", "Added"),
    "update": ("Would update", "Updated"),
    "edited": ("Changed at the source, but kept as you edited them",) * 2,
    "retired": ("Left out, since you forgot, rejected or replaced them",) * 2,
    "vanished": ("Gone from their source, and so given to every agent from now on",) * 2,
    "dropped": (
        "Would archive, as scraps or second copies from an earlier import",
        "Archived, as scraps or second copies from an earlier import (`crumbs undo` brings them back)",
    ),
}


def _import(ctx: Context, origin: str | None = None, *, apply: bool = False, **options: Any) -> Data:
    is_watching, every = options.pop("watch", False), options.pop("every", None)
    if origin == "":
        raise UsageError("--from is empty; give a source or a path, or leave it out.")
    if is_watching and not apply:
        raise UsageError("--watch imports without asking again; look at the plan first, then add --apply.")
    if every is not None and not (is_watching and 1 <= every <= 86400):
        raise UsageError("--every goes with --watch, and takes 1 to 86400 seconds.")
    if is_watching:
        return _watch(ctx, origin or "", every or _WATCH_SECONDS, options)
    return import_from(ctx, origin or "", apply=apply, on_progress=_progress, **options)


def _progress(done: int, total: int) -> None:
    terminal.progress("Classifying", done, total)


def _watch(ctx: Context, origin: str, every: int, options: Data) -> Data:
    """Each round is reported on stderr, so that --json still prints one object."""
    totals: Counter[str] = Counter()
    rounds, last = 0, ""
    try:
        for result in watch(ctx, origin, every=every, **options):
            if isinstance(result, CrumbsError):
                report = f"crumbs: {result}"
            else:
                rounds += 1
                totals.update({action: result["counts"][action] for action in ("add", "update")})
                report = _show_import(result, ctx) + "\nWatching for changes; Ctrl-C stops." * (rounds == 1)
            if not (report == last and isinstance(result, CrumbsError)):
                terminal.note(last := report)
    except KeyboardInterrupt:
        pass
    return {"outcome": "stopped", "rounds": rounds, "counts": dict(totals)}


def _show(data: Data, ctx: Context) -> str:
    if data["outcome"] == "stopped":
        return f"Stopped, with {data['counts'].get('add', 0):,} added and {data['counts'].get('update', 0):,} updated."
    return _show_restore(data, ctx) if "files" in data else _show_import(data, ctx)


def _show_import(data: Data, ctx: Context) -> str:
    is_done, counts, lines = data["outcome"] != "planned", data["counts"], []
    for action, headings in _HEADINGS.items():
        if rows := [row for row in data["items"] if row["action"] == action]:
            lines += [bold(f"{headings[is_done]}: {len(rows):,}"), *map(_line, rows[:_MOST_LISTED])]
            lines += [f"  and {len(rows) - _MOST_LISTED:,} more, which --json lists"] * (len(rows) > _MOST_LISTED)
    lines += _remarks("Skipped", data["skipped"], ctx) + _remarks("Not all understood", data["warnings"], ctx)
    if same := counts["unchanged"] + counts["duplicate"]:
        lines.append(f"{count(same, 'memory is', 'memories are')} here already.")
    if data["redacted"]:
        lines.append(f"{count(len(data['redacted']), 'secret')} left out: {', '.join(sorted(set(data['redacted'])))}.")
    model = data["classify"] or {"calls": 0}
    if model["calls"] and not is_done:
        lines.append(f"Classifying {model['memories']:,} of them takes {count(model['calls'], 'model call')}.")
    elif model["calls"]:
        lines.append(f"The model classified {model['classified']:,} of {model['memories']:,}.")
        lines += [f"{model['error']} Nothing is lost; --classify takes up the rest next time."] * bool(model["error"])
    if not data["items"]:
        lines.append("Found nothing to import. --from takes a file or a folder of Markdown, or `repo`.")
    elif not is_done:
        lines.append("Nothing has changed yet; run it again with --apply.")
    elif any(row["status"] == "pending" and row["action"] == "add" for row in data["items"]):
        lines.append("Proposals wait for you in `crumbs inbox`.")
    added = {(row["status"], row["scope"], row["type"]) for row in data["items"] if row["action"] == "add"}
    if is_done and ("active", "global", "rule") in added:
        lines.append(f"Agents will ask you to confirm the global rules. {END_THE_ASKING}")
    return "\n".join(lines)


def _line(row: Data) -> str:
    marks = [row["type"], *(word for word in (row["scope"], row["status"]) if word not in ("project", "active"))]
    if row["manual"]:
        marks.append("manual")
    if row["written_for"]:
        marks.append("for " + " and ".join(row["written_for"]))
    about = f"({', '.join(marks)}) {row['source'].partition('#')[0]}"
    return f"  {shorten(row['title'], 80)} {dim(about)}"


def _show_restore(data: Data, ctx: Context) -> str:
    is_done, counts = data["outcome"] != "planned", data["counts"]
    what = f"{count(counts['add'], 'file')} to {count(len(data['stores']), 'store')}"
    said = {"restored": f" Restored {what}.", "planned": f" Would restore {what}.", "unchanged": ""}
    lines = ["The checksum is right." + said[data["outcome"]]]
    lines += [f"{count(counts['unchanged'], 'file is', 'files are')} here already."] * bool(counts["unchanged"])
    differing = [
        {"path": row["path"], "reason": f"the export's {'is' if is_done else 'would be'} {_short(row['kept_as'], ctx)}"}
        for row in data["files"]
        if row["action"] == "differs"
    ]
    lines += _remarks("Different here, and left as they are", differing, ctx)
    return "\n".join(lines + ["Nothing has changed yet; run it again with --apply."] * (not is_done))


def _show_export(data: Data, ctx: Context) -> str:
    if "path" not in data:
        return json.dumps(data, indent=1)
    done = f"Exported {count(data['files'], 'file')} of {count(len(data['stores']), 'store')} to {data['path']}."
    return "\n".join([*_remarks("Skipped", data["skipped"], ctx), done])


def _remarks(heading: str, remarks: list[Data], ctx: Context) -> list[str]:
    lines = [f"  {_short(remark['path'], ctx)}: {remark['reason']}" for remark in remarks]
    return [bold(f"{heading}: {len(lines):,}"), *lines] if lines else []


def _short(path: str, ctx: Context) -> str:
    for top, start in ((ctx.user_home * (ctx.user_home == ctx.cwd), "~"), (ctx.cwd, ""), (ctx.user_home, "~")):
        if top and path.startswith(top + os.sep):
            return os.path.join(start, path[len(top) + 1 :])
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
            Option("--apply", "Do it. Without this, only the plan is shown."),
            Option("--scope", "Only this store. A path's memories all go there.", "SCOPE", choices=_SCOPES),
            Option("--classify", "Let the model backend choose types and tags where the source gives no type."),
            Option("--watch", "Import again whenever a source changes, until interrupted."),
            Option("--every", f"Seconds between the looks of --watch; {_WATCH_SECONDS} by default.", "N"),
        ],
        details="Without --from, it finds all that agents keep for this project and for you. Sources are only read. "
        "A rerun follows their changes, leaves alone what you edited or forgot, and deletes nothing.",
        examples=["crumbs import", "crumbs import --from claude --apply", "crumbs import --from ~/notes --apply"],
    ),
    Command(
        "export",
        "Write all your stores to one checksummed file.",
        export,
        _show_export,
        [
            Option("--out", "The file or folder, or - for standard output. By default, your home folder.", "FILE"),
            Option("--scope", "Only this store.", "SCOPE", choices=_SCOPES),
        ],
        details="`crumbs import --from FILE --apply` restores it.",
        examples=["crumbs export --out ~/crumbs.json"],
    ),
)
