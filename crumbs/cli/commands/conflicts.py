"""conflicts"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import count
from crumbs.cli.choosing import can_choose, choose
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import note
from crumbs.review import wording as tidying
from crumbs.review.conflicts import conflicts
from crumbs.review.picking import picked
from crumbs.review.resolve import resolve


def _resolve(ctx: Context, ids: Sequence[str] = (), keep: str = "", all: bool = False) -> dict[str, Any]:
    if keep:
        return resolve(ctx, ids, keep=keep, all=all)
    if not can_choose(ctx):
        raise UsageError("Say what to keep, with --keep old, new, both or a memory's id.")
    listed, results, seen = conflicts(ctx)["conflicts"], [], set()
    wanted = picked([one["id"] for one in listed], ids, all or not ids, "conflict", "conflicts")
    while one := next((c for c in listed if c["id"] not in seen and (not ids or c["id"] in wanted)), None):
        seen.add(one["id"])
        note(f"\n{tidying.conflict(one, ctx.clock())}")
        if (answer := choose(*one["choices"], "skip")) == "quit":
            break
        if answer != "skip":
            results += resolve(ctx, [one["id"]], keep=answer)["results"]
            listed = conflicts(ctx)["conflicts"]
    return {"results": results, "remaining": len(listed)}


def _show_list(data: dict[str, Any], ctx: Context) -> str:
    return tidying.conflict_list(data, ctx.clock())


def _show(data: dict[str, Any], ctx: Context) -> str:
    lines = [f"{r['id']}  " + f"Kept {r['kept']}. " * bool(r["kept"]) + r["effect"] for r in data["results"]]
    return "\n".join([*lines, f"{count(data['remaining'], 'conflict')} left."])


COMMANDS = (
    Command(
        "conflicts",
        "List the memories that contradict each other.",
        conflicts,
        _show_list,
        details="Proposals that would replace a memory, edits that lost a sync, `contradicts` relations, parents that "
        "disagree, and two memories on one subject.",
        examples=["crumbs conflicts"],
    ),
    Command("conflicts list", "List the conflicts.", conflicts, _show_list, examples=["crumbs conflicts list"]),
    Command(
        "conflicts resolve",
        "Keep the old memory, the new one or both.",
        _resolve,
        _show,
        [
            Operand("ids", "The conflicts, as `crumbs conflicts` names them.", takes="list", optional=True, name="ID"),
            Option("--keep", "old, new, both, or the memory to keep.", "WHICH"),
            Option("--all", "Every conflict."),
        ],
        details="On a terminal, without --keep, it asks about each. What loses is retired or hidden, never erased.",
        examples=["crumbs conflicts resolve", "crumbs conflicts resolve d4x8k2 --keep new"],
    ),
)
