"""The one way to ask a model: redacted, counted, time-limited, and falling back down the chosen order."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from typing import Any, Protocol, TypeVar

from crumbs.base.context import Context
from crumbs.base.log import log
from crumbs.base.redact import redact
from crumbs.llm.errors import BackendError
from crumbs.llm.openai import Endpoint
from crumbs.llm.programs import Claude, Codex, Gemini
from crumbs.llm.question import Question
from crumbs.llm.usage import CapReached, count_call, note_outcome

T = TypeVar("T")


class Backend(Protocol):
    def check(self, ctx: Context) -> None:
        """Raises BackendError for what is plainly missing, without a call."""

    def ask(self, ctx: Context, question: Question[Any], timeout: float) -> str: ...


BACKENDS: dict[str, Backend] = {"claude": Claude(), "codex": Codex(), "gemini": Gemini(), "openai": Endpoint()}


def chosen_models(ctx: Context) -> list[str]:
    """`none` always answers, so nothing after it is reached."""
    return list(dict.fromkeys(takewhile(lambda name: name != "none", ctx.settings["backend.order"])))


def ask(ctx: Context, question: Question[T], only: str = "") -> tuple[T, str]:
    """What the first usable reply means, and whose it is."""
    question = replace(question, material=redact(question.material)[0])
    failures = []
    for name in [only] if only else chosen_models(ctx):
        if not ctx.seconds_left():
            failures.append("The time for this work is used up; run it again.")
            break
        try:
            meaning = _ask_one(ctx, BACKENDS[name], question)
        except CapReached:
            raise
        except BackendError as error:
            message = redact(str(error))[0]
            log(ctx, f"backend {name}", message)
            note_outcome(ctx, name, message)
            failures.append(f"{name}: {message}")
        else:
            note_outcome(ctx, name)
            return meaning, name
    raise BackendError(" ".join(failures) or "No model backend is chosen; see `crumbs backend --help`.")


def _ask_one(ctx: Context, backend: Backend, question: Question[T]) -> T:
    backend.check(ctx)
    count_call(ctx)
    try:
        return question.read(backend.ask(ctx, question, min(ctx.settings["backend.timeout"], ctx.seconds_left())))
    except ValueError as start:
        raise BackendError(
            f"The reply is not the JSON that was asked for ({str(start)!r}); try another model."
        ) from None
