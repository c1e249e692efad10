"""The `decay` and `prune` commands."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Option
from crumbs.history import wording
from crumbs.history.decay import decay
from crumbs.history.prune import DEFAULT_AGE, prune
from crumbs.history.results import PruneResult
from crumbs.memories.wording import named
from crumbs.model.memory import SCOPES

_SCOPE = Option("--scope", "Only this store. The team store is included only when named.", "SCOPE", choices=SCOPES)
_APPLY = Option("--apply", "Carry out the plan.")


def _show_prune(data: PruneResult, ctx: Context) -> str:
    lines = [_prune_heading(data)]
    lines += wording.listed([f"{named(memory)} ({memory['status']})" for memory in data["memories"]])
    if data["kept"]:
        lines.append("Kept:")
        lines += wording.listed([f"{named(memory)}: {memory['reason']}" for memory in data["kept"]])
    if data["synced"]:
        lines.append("The next sync removes the same memories from every machine that syncs them.")
    if data["records"]:
        lines.append("Changes whose records are removed can no longer be shown or undone.")
    if data["outcome"] == "planned":
        lines.append("Add --apply to do it.")
    if data["change_id"]:
        lines.append(f"`crumbs undo {data['change_id']}` brings the memories back.")
    return "\n".join(lines)


def _prune_heading(data: PruneResult) -> str:
    date = data["before"][:10]
    if data["outcome"] == "unchanged":
        return f"There is nothing to remove from before {date}."
    verb = "Would remove" if data["outcome"] == "planned" else "Removed"
    memories = count(len(data["memories"]), "retired memory", "retired memories")
    records = count(data["records"], "journal record")
    end = ":" if data["memories"] else "."
    return f"{verb} {memories} and {records} from before {date}{end}"


COMMANDS = (
    Command(
        "decay",
        "Archive expired memories, and unused ones of low confidence.",
        decay,
        lambda data, ctx: wording.decay(data, ctx.clock()),
        [_SCOPE, _APPLY],
        details="A memory with a confidence under 0.3 lapses 30 days after it was last saved, verified "
        "or reported as used, unless it is pinned. No file is removed.",
        examples=["crumbs decay", "crumbs decay --apply"],
    ),
    Command(
        "prune",
        "Remove long-retired memories and old journal records.",
        prune,
        _show_prune,
        [
            Option("--older-than", f"A span such as 30d or 1y, or a date; {DEFAULT_AGE} by default.", "AGE"),
            Option("--rejected", "Also remove rejected and forgotten memories, whose text can then be proposed again."),
            _SCOPE,
            _APPLY,
        ],
        examples=["crumbs prune", "crumbs prune --older-than 1y --apply"],
    ),
)
