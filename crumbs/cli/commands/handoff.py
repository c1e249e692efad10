"""handoff, checkpoint"""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import one_line, shorten
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold, dim, text_or_input
from crumbs.handoffs import handoff
from crumbs.handoffs.file import ASKED, NEXT_STEPS
from crumbs.handoffs.results import HandoffData, HandoffList, HandoffResult
from crumbs.model.times import age

_LONGEST_TOPIC = 60


def _run(ctx: Context, id: str = "", next_steps: str | None = None) -> HandoffResult:
    if next_steps is None:
        return handoff.show_handoff(ctx, id)
    if id:
        raise UsageError(f"`crumbs handoff --next` does not expect {id!r}; put the whole text in quotes.")
    return handoff.add_next_steps(ctx, text_or_input(next_steps))


def _show(result: HandoffResult, ctx: Context) -> str:
    found = result["handoff"]
    if found is None:
        return "There is no handoff for this branch. `crumbs handoff list` shows those of other branches."
    lines = []
    for line in found["text"].split("\n"):
        is_heading = line.startswith(("# ", "## "))
        lines.append(bold(line) if is_heading else line)
    return "\n".join([*lines, "", dim(found["path"])])


def _show_list(result: HandoffList, ctx: Context) -> str:
    if not result["handoffs"]:
        return "There is no handoff here. A conversation leaves one when it edits a file or runs a command."
    rows = []
    for one in result["handoffs"]:
        when = age(one["updated"], ctx.clock())
        rows.append([one["id"][:8], when, one["agent"] or "-", one["branch"] or "-", _topic(one)])
    return _as_columns(rows)


def _topic(one: HandoffData) -> str:
    """Returns the first line of the request, else of the next steps, else of the first section."""
    sections = one["sections"]
    text = sections.get(ASKED) or sections.get(NEXT_STEPS) or next(iter(sections.values()))
    first_line = text.partition("\n")[0].removeprefix("- ")
    return shorten(one_line(first_line), _LONGEST_TOPIC)


def _as_columns(rows: list[list[str]]) -> str:
    widths = []
    for column in zip(*rows, strict=True):
        widths.append(max(len(cell) for cell in column))
    lines = []
    for row in rows:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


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
        "into the handoff of the current conversation, and automatic refreshes keep them.",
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
        [Operand("transcript", "The transcript's file. By default, that of the current conversation.", optional=True)],
        details="It reads transcripts of Claude Code, Codex and Gemini CLI, OpenCode's export, and plain text.",
        examples=["crumbs checkpoint", "crumbs checkpoint export.json"],
    ),
)
