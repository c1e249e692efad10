"""What the task commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Operand, Option
from crumbs.tasks import wording as taskdisplay

_NAMED = "A task's id, a unique start of it, its file name or its exact title."
TASK = Operand("ref", _NAMED, takes="words", name="TASK")
TASK_OR_ACTIVE = Operand("ref", "The task. By default, the active one.", takes="words", optional=True, name="TASK")
WHY = Option("--why", "The reason.", "TEXT")
PROOF = (
    Option("--commit", "The commit that did it. By default, the newest made since work on it began.", "COMMIT"),
    Option("--pr", "The pull request's number or address.", "PR"),
)


def worded(word: Callable[[dict[str, Any], float], str]) -> Callable[[dict[str, Any], Context], str]:
    return lambda data, ctx: word(data, ctx.clock())


receipt = worded(taskdisplay.receipt)
