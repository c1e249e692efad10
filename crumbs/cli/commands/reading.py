"""Declares the commands `recall`, `list` and `show`."""

from __future__ import annotations

from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import REF, SCOPE
from crumbs.cli.terminal import note, text_or_input
from crumbs.memories.wording import listing
from crumbs.model.fields import TYPES
from crumbs.recall import wording
from crumbs.recall.recall import list_memories, recall, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.recall.results import RecallResult

_FILTERS = (
    Option("--limit", "At most this many.", "N"),
    Option("--tag", "Only memories with this tag.", "TAG", key="tags", repeats=True),
    SCOPE,
    Option("--since", "Only those saved or changed since a date, or within a span such as 30d.", "WHEN"),
)


def _show_results(result: RecallResult, ctx: Context) -> str:
    for warning in result.get("warnings", []):
        note(warning)
    return wording.results(result, ctx.clock())


COMMANDS = (
    Command(
        "recall",
        "Find the memories, documents, tasks and past conversations that answer a question.",
        lambda ctx, query="", **values: recall(ctx, text_or_input(query), **values),
        _show_results,
        [
            Operand("query", "Plain words; nothing in them is search syntax.", takes="words", optional=True),
            Option("--type", "Only this type.", "TYPE", usual=(*TYPES, "document", "task", "conversation")),
            *_FILTERS,
            Option("--until", "With --type conversation: only those that began before a date.", "WHEN"),
            Option("--agent", "With --type conversation: only this agent's.", "NAME"),
            Option("--history", "Search retired memories too, and say what replaced each."),
            Option(
                "--path",
                "Only memories about this file, and conversations that changed it. The question can then be left out.",
                "FILE",
            ),
            Option("--explain", "Show why each result ranked where it did."),
            Option("--related", "Search the related projects too."),
            Option("--connected", "Ask this project's connected sources too, and keep their results apart."),
        ],
        details="With --type conversation and no question, it lists the latest conversations.",
        examples=['crumbs recall "which job queue do we use?"', "crumbs recall celery --history"],
    ),
    Command(
        "list",
        "List the active memories.",
        list_memories,
        lambda result, ctx: listing(result, ctx.clock()),
        [
            Option("--all", "Proposed and retired memories too."),
            Option("--type", "Only this type.", "TYPE", usual=TYPES),
            *_FILTERS,
        ],
        examples=["crumbs list --type rule"],
    ),
    Command(
        "show",
        "Print one memory in full, or a page of a document or a conversation.",
        show,
        lambda result, ctx: wording.whole(result, ctx.clock()),
        [REF, Option("--page", "This page of a document or a conversation.", "N")],
        examples=["crumbs show k3f9a2", "crumbs show handbook.docx --page 3"],
    ),
)
