"""review"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.cli.choosing import can_choose, choose
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.editor import edit_in_editor
from crumbs.cli.options import CONFIRMED, FIELDS, REF
from crumbs.cli.terminal import note, text_or_input
from crumbs.core.doubts.giving import MOST_ASKED
from crumbs.model.memory import SCOPES
from crumbs.review import wording as tidying
from crumbs.review.walk import ACTIONS, decide, edit_with, restart, review

Data = dict[str, Any]

_SCOPE = Option("--scope", "Only this store.", "SCOPE", choices=SCOPES)
_LIMIT = Option("--limit", "At most this many.", "N")
_REFS = Operand("refs", "The memories.", takes="list", name="REF")


def _review(ctx: Context, scope: str | None = None, limit: int | None = None) -> Data:
    if not can_choose(ctx):
        return review(ctx, scope=scope) if limit is None else review(ctx, scope=scope, limit=limit)
    asked: list[Data] = []
    while (data := review(ctx, scope=scope, limit=1 if limit is None else limit))["items"]:
        item = data["items"][0]
        if len(asked) == limit or (item["due"] and sum(earlier["due"] for earlier in asked) == MOST_ASKED):
            break
        note(f"\n{len(asked) + 1}/{len(asked) + data['total']}  {tidying.review_item(item, ctx.clock())}")
        if (action := choose(*ACTIONS)) == "quit":
            break
        path = item["memory"]["path"]
        try:
            result = _edit(ctx, path) if action == "edit" else decide(ctx, [path], action)
        except CrumbsError as error:
            note(str(error))
            continue
        note(_show_results(result, ctx))
        asked.append(item)
    return data | {"items": [], "reviewed": len(asked)}


def _edit(ctx: Context, ref: str, confirmed: bool = False, **details: Any) -> Data:
    if details or not can_choose(ctx):
        details |= {"text": text_or_input(details["text"])} if "text" in details else {}
        return decide(ctx, [ref], "edit", confirmed=confirmed, **details)
    return edit_with(ctx, ref, edit_in_editor)


def _deciding(action: str) -> Callable[..., Data]:
    def run(ctx: Context, refs: Sequence[str], confirmed: bool = False) -> Data:
        return decide(ctx, refs, action, confirmed=confirmed)

    return run


def _show(data: Data, ctx: Context) -> str:
    if "reviewed" in data and data["total"]:
        return f"{data['total']:,} to go; `crumbs review` resumes here."
    return tidying.review_list(data, ctx.clock())


def _show_results(data: Data, ctx: Context) -> str:
    return "\n".join(map(tidying.review_result, data["results"]))


COMMANDS = (
    Command(
        "review",
        "Go through the memories that most need a look.",
        _review,
        _show,
        [_SCOPE, _LIMIT],
        details="On a terminal it asks whether to keep, edit, retire or skip each, and next time resumes where you "
        "stopped. Elsewhere it lists the next 10.",
        examples=["crumbs review"],
    ),
    Command(
        "review list",
        "List the next memories to review, without asking.",
        review,
        _show,
        [_SCOPE, _LIMIT],
        examples=["crumbs review list --limit 3"],
    ),
    Command(
        "review keep",
        "Say that memories still hold.",
        _deciding("keep"),
        _show_results,
        [_REFS, CONFIRMED],
        details="This clears reports, anchors citations to the code as it is, and confirms an instruction that is due.",
        examples=["crumbs review keep k3f9a2"],
    ),
    Command(
        "review edit",
        "Correct a memory, and keep it as corrected.",
        _edit,
        _show_results,
        [REF, Option("--text", "The new text, or - to read it from standard input.", "TEXT"), *FIELDS, CONFIRMED],
        examples=['crumbs review edit k3f9a2 --text "Jobs run on Dramatiq 2."'],
    ),
    Command(
        "review retire",
        "Forget memories that no longer hold.",
        _deciding("retire"),
        _show_results,
        [_REFS, CONFIRMED],
        examples=["crumbs review retire k3f9a2"],
    ),
    Command(
        "review skip",
        "Set memories aside for a week, or until there is a new reason.",
        _deciding("skip"),
        _show_results,
        [_REFS, CONFIRMED],
        examples=["crumbs review skip k3f9a2"],
    ),
    Command(
        "review restart",
        "Bring back what was skipped.",
        restart,
        _show,
        [_SCOPE],
        examples=["crumbs review restart"],
    ),
)
