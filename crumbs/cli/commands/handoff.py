"""handoff, checkpoint"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import one_line, shorten
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold, dim, text_or_input
from crumbs.handoffs import handoff
from crumbs.handoffs.file import ASKED, NEXT_STEPS
from crumbs.model.times import age

_NONE = "There is no handoff here. A conversation leaves one when it edits a file or runs a command."


def _run(ctx: Context, id: str = "", next_steps: str | None = None) -> dict[str, Any]:
    if next_steps is None:
        return handoff.show_handoff(ctx, id)
    if id:
        raise UsageError(f"`crumbs handoff --next` does not expect {id!r}; put the whole text in quotes.")
    return handoff.add_next_steps(ctx, text_or_input(next_steps))


def _show(data: dict[str, Any], ctx: Context) -> str:
    if not data["handoff"]:
        return "There is no handoff for this branch. `crumbs handoff list` shows those of other branches."
    lines = data["handoff"]["text"].split("\n")
    shown = [bold(line) if line.startswith(("# ", "## ")) else line for line in lines]
    return "\n".join([*shown, "", dim(data["handoff"]["path"])])


def _show_list(data: dict[str, Any], ctx: Context) -> str:
    rows = []
    for one in data["handoffs"]:
        sections = one["sections"]
        about = sections.get(ASKED) or sections.get(NEXT_STEPS) or next(iter(sections.values()))
        topic = shorten(one_line(about.partition("\n")[0].removeprefix("- ")), 60)
        rows.append((one["id"][:8], age(one["updated"], ctx.clock()), one["agent"] or "-", one["branch"] or "-", topic))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows) or _NONE


COMMANDS = (
    Command(
        "handoff",
        "Show where work stands, or leave next steps for the next conversation.",
        _run,
        _show,
        [
            Operand("id", "A handoff's id, or the start of it. By default, the newest on this branch.", optional=True),
            Option("--next", "Set the next steps; - reads them from standard input.", "TEXT", key="next_steps"),
        ],
        details="Hooks keep a handoff for each conversation that edits a file or runs a command. Next steps go "
        "into that of the conversation that is going on here, and automatic refreshes keep them.",
        examples=["crumbs handoff", 'crumbs handoff --next "Fix the last failing test, then update the changelog."'],
    ),
    Command(
        "handoff list",
        "List the handoffs of every branch and worktree.",
        handoff.list_handoffs,
        _show_list,
        examples=["crumbs handoff list"],
    ),
    Command(
        "checkpoint",
        "Write a conversation's handoff now.",
        handoff.checkpoint,
        _show,
        [Operand("transcript", "Its file. By default, the conversation that is going on here.", optional=True)],
        details="It reads transcripts of Claude Code, Codex and Gemini CLI, OpenCode's export, and plain text.",
        examples=["crumbs checkpoint", "crumbs checkpoint export.json"],
    ),
)
