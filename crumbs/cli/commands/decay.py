"""decay and prune"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Option
from crumbs.history import wording as history
from crumbs.history.decay import decay
from crumbs.history.prune import DEFAULT_AGE, prune
from crumbs.memories.wording import named
from crumbs.model.memory import SCOPES

_SCOPE = Option("--scope", "Only this store. The team store is swept only when named.", "SCOPE", choices=SCOPES)
_APPLY = Option("--apply", "Carry out the plan.")


def _show_prune(data: dict[str, Any], ctx: Context) -> str:
    memories, is_plan = data["memories"], data["outcome"] == "planned"
    what = (
        f"{count(len(memories), 'retired memory', 'retired memories')} and {count(data['records'], 'journal record')}"
    )
    has_work = bool(memories or data["records"])
    first = f"{'Would remove' if is_plan else 'Removed'} {what}" if has_work else "There is nothing to remove"
    lines = [f"{first} from before {data['before'][:10]}{':' if memories else '.'}"]
    lines += history.listed([f"{named(memory)} ({memory['status']})" for memory in memories])
    if data["kept"]:
        lines += ["Kept:", *history.listed([f"{named(memory)}: {memory['reason']}" for memory in data["kept"]])]
    lines += ["The next sync removes the same memories from every machine that syncs them."] * data["synced"]
    lines += ["Changes whose records are removed can no longer be shown or undone."] * bool(data["records"])
    lines += ["Add --apply to do it."] * (is_plan and has_work)
    lines += [f"`crumbs undo {data['change_id']}` brings the memories back."] * bool(data["change_id"])
    return "\n".join(lines)


COMMANDS = (
    Command(
        "decay",
        "Archive the expired, and the doubtful that nobody has used.",
        decay,
        lambda data, ctx: history.decay(data, ctx.clock()),
        [_SCOPE, _APPLY],
        details="Doubtful is a confidence under 0.3. Such a memory lapses 30 days after it was last saved, verified "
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
            Option("--rejected", "Also those that keep a rejected or forgotten text from being proposed again."),
            _SCOPE,
            _APPLY,
        ],
        examples=["crumbs prune", "crumbs prune --older-than 1y --apply"],
    ),
)
