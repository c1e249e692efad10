"""answer"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import SCOPE
from crumbs.cli.terminal import dim, text_or_input
from crumbs.memories import wording as display
from crumbs.recall.answer import answer


def _show(data: dict[str, Any], ctx: Context) -> str:
    if data["answer"]:
        cited = (memory for memory in data["memories"] if memory["id"] in data["cited"])
        return "\n".join([data["answer"], "", *(dim(display.headline(memory, ctx.clock())) for memory in cited)])
    found = display.results(data, ctx.clock())
    if not data["memories"]:
        return found
    if data["error"]:
        return f"No model answered. {data['error']}\n\n{found}"
    if data["backend"]:
        return f"The model found no answer in these memories.\n\n{found}"
    return f"{found}\n\n{dim('For an answer in words, choose a model with `crumbs backend`.')}"


COMMANDS = (
    Command(
        "answer",
        "Answer a question from the memories, naming those used.",
        lambda ctx, question, **values: answer(ctx, text_or_input(question), **values),
        _show,
        [
            Operand("question", "Plain words.", takes="words"),
            Option("--limit", "Give the model at most this many memories.", "N"),
            SCOPE,
        ],
        details="The question and the recalled memories go to the chosen backend. With none, the memories are printed.",
        examples=['crumbs answer "why did we drop Celery?"'],
    ),
)
