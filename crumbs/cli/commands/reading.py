"""recall, list and show"""

from __future__ import annotations

from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import REF, SCOPE
from crumbs.cli.terminal import text_or_input
from crumbs.model import display
from crumbs.ops.memory.recall import list_memories, recall, show

_FILTERS = (
    Option("--limit", "At most this many.", "N"),
    Option("--type", "Only this type.", "TYPE"),
    Option("--tag", "Only memories with this tag.", "TAG", key="tags", repeats=True),
    SCOPE,
    Option("--since", "Only those saved or changed since a date, or within a span such as 30d.", "WHEN"),
)

COMMANDS = (
    Command(
        "recall",
        "Find the memories that answer a question.",
        lambda ctx, query="", **values: recall(ctx, text_or_input(query), **values),
        lambda data, ctx: display.results(data, ctx.clock()),
        [
            Operand("query", "Plain words; nothing in them is search syntax.", takes="words", optional=True),
            *_FILTERS,
            Option("--history", "Search retired memories too, and say what replaced each."),
            Option("--path", "Only memories attached to this file. The question can then be left out.", "FILE"),
            Option("--explain", "Show why each result ranked where it did."),
        ],
        examples=['crumbs recall "which job queue do we use?"', "crumbs recall celery --history"],
    ),
    Command(
        "list",
        "List the active memories.",
        list_memories,
        lambda data, ctx: display.listing(data, ctx.clock()),
        [Option("--all", "Proposed and retired memories too."), *_FILTERS],
        examples=["crumbs list --type rule"],
    ),
    Command(
        "show",
        "Print one memory in full.",
        show,
        lambda data, ctx: display.whole(data, ctx.clock()),
        [REF],
        examples=["crumbs show k3f9a2"],
    ),
)
