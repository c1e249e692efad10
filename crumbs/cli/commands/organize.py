"""organize"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import count
from crumbs.cli.choosing import can_choose, choose
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import CONFIRMED
from crumbs.cli.terminal import note
from crumbs.model.memory import SCOPES
from crumbs.review import apply as approving
from crumbs.review import wording as tidying
from crumbs.review.organize import organize

_NO_INSTRUCTION = {"apply": "--apply", "dismiss": "--dismiss"}
_NO_INSTRUCTION |= dict.fromkeys(("plan", "list", "show"), "`crumbs organize` alone")


def _organize(
    ctx: Context,
    instruction: str = "",
    *,
    scope: str | None = None,
    model: bool = False,
    apply: bool = False,
    dismiss: bool = False,
    items: Sequence[str] = (),
    all: bool = False,
    plan: str | None = None,
    confirmed: bool = False,
) -> dict[str, Any]:
    items = [item for given in items for item in given.replace(",", " ").split()]
    if meant := _NO_INSTRUCTION.get(instruction.lower()):
        raise UsageError(f"That would go to a model as an instruction; did you mean {meant}?")
    if not (apply or dismiss):
        if items or all or plan:
            raise UsageError("--item, --all and --plan go with --apply or --dismiss; add one of those.")
        return organize(ctx, instruction, scope=scope, model=model)
    if apply and dismiss:
        raise UsageError("Give either --apply or --dismiss.")
    if instruction or model:
        raise UsageError(
            "A plan is seen before it is approved; make it first, then pass --apply with --item ID or --all."
        )
    if dismiss:
        return approving.dismiss(ctx, items, all=all, scope=scope, plan=plan)
    if items or all or not can_choose(ctx):
        return approving.apply(ctx, items, all=all, scope=scope, plan=plan, confirmed=confirmed)
    return _ask(ctx, scope, approving.plan_to_approve(ctx, scope=scope, plan=plan))


def _ask(ctx: Context, scope: str | None, shown: dict[str, Any]) -> dict[str, Any]:
    """Nothing is done until the last answer, so that the approved items are one change."""
    answers: dict[str, list[str]] = {"yes": [], "no": [], "dismiss": []}
    for number, item in enumerate(shown["items"], 1):
        note(f"\n{number}/{len(shown['items'])}  {tidying.plan_item(item, whole=True)}")
        if (answer := choose(*answers)) == "quit":
            break
        answers[answer].append(item["id"])
    result = {"applied": [], "plan": shown["plan"], "remaining": len(shown["items"]), "redacted": []}
    if answers["dismiss"]:
        result |= approving.dismiss(ctx, answers["dismiss"], scope=scope, plan=result["plan"])
    if answers["yes"]:
        result |= approving.apply(ctx, answers["yes"], scope=scope, plan=result["plan"])
    return result


def _show(data: dict[str, Any], ctx: Context) -> str:
    if "items" in data:
        return tidying.plan(data, ctx.clock())
    lines = [f"{item['id']}  {item['summary']}." for item in data.get("applied", ())]
    lines += [f"Applied {count(len(lines), 'item')}; `crumbs undo` reverts that."] * bool(lines)
    lines += [f"Dismissed {count(len(data['dismissed']), 'item')}."] if data.get("dismissed") else []
    left = [f"The plan still has {count(data['remaining'], 'item')}."] * bool(data["remaining"])
    return "\n".join((lines or ["Nothing was changed."]) + left)


COMMANDS = (
    Command(
        "organize",
        "Plan merges, retypes, retags and skills to split out.",
        _organize,
        _show,
        [
            Operand("instruction", "What you want, in plain words. It needs a model.", takes="words", optional=True),
            Option("--model", "Ask the model backend too."),
            Option("--scope", "The store to organize. By default, the project's.", "SCOPE", choices=SCOPES),
            Option("--apply", "Carry out the approved items of the last plan. On a terminal it asks about each."),
            Option("--dismiss", "Drop items, so that the local rules do not propose them again."),
            Option("--item", "An item to apply or dismiss.", "ID", key="items", repeats=True),
            Option("--all", "Every item of the plan."),
            Option("--plan", "Refuse any plan but this one.", "ID"),
            CONFIRMED,
        ],
        details="The approved items are one change, and are refused if the store has changed since the plan. "
        "A merge keeps every text word for word, and retires the other files.",
        examples=[
            "crumbs organize",
            'crumbs organize "tag everything about deploys as ops"',
            "crumbs organize --apply --item d4x8k2",
        ],
    ),
)
