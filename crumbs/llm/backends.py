"""The one way to ask a model. Each call is redacted, counted and time-limited, and the backends are tried in order."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol, TypeVar

from crumbs.base.context import Context
from crumbs.base.log import log
from crumbs.base.redact import redact
from crumbs.llm.errors import BackendError, Declined
from crumbs.llm.openai import Endpoint
from crumbs.llm.programs import Claude, Codex, Gemini
from crumbs.llm.question import Question
from crumbs.llm.usage import CapReached, clear_failure, count_call, note_failure

T = TypeVar("T")


class Backend(Protocol):
    def check(self, ctx: Context) -> None:
        """Raises BackendError if the backend is not set up. It makes no call."""

    def ask(self, ctx: Context, question: Question[T], timeout: float) -> str:
        """Returns the text of the model's reply."""


BACKENDS: dict[str, Backend] = {"claude": Claude(), "codex": Codex(), "gemini": Gemini(), "openai": Endpoint()}


def chosen_models(ctx: Context) -> list[str]:
    """Returns the model backends to try, in order. `none` always answers, so any that follow it are left out."""
    names: list[str] = []
    for name in ctx.settings["backend.order"]:
        if name == "none":
            break
        if name not in names:
            names.append(name)
    return names


def ask(ctx: Context, question: Question[T], only: str = "") -> tuple[T, str]:
    """Returns the first usable answer, and the name of the backend that gave it. `only` names the one to ask."""
    material, _ = redact(question.material)
    question = replace(question, material=material)
    names = [only] if only else chosen_models(ctx)
    failures = []
    declines = 0
    for name in names:
        if not ctx.seconds_left():
            failures.append("The time for this work is used up; run it again.")
            break
        try:
            answer = _ask_one(ctx, BACKENDS[name], question)
        except CapReached:
            raise
        except BackendError as error:
            message, _ = redact(str(error))
            log(ctx, f"backend {name}", message)
            note_failure(ctx, name, message)
            failures.append(f"{name}: {message}")
            declines += isinstance(error, Declined)
        else:
            clear_failure(ctx, name)
            return answer, name
    if names and declines == len(names):
        raise Declined(" ".join(failures))
    raise BackendError(" ".join(failures) or "No model backend is chosen; see `crumbs backend --help`.")


def _ask_one(ctx: Context, backend: Backend, question: Question[T]) -> T:
    backend.check(ctx)
    count_call(ctx)
    timeout = min(ctx.settings["backend.timeout"], ctx.seconds_left())
    try:
        reply = backend.ask(ctx, question, timeout)
        return question.read(reply)
    except ValueError as error:
        message = f"The reply is not the JSON that was asked for ({str(error)!r}); try another model."
        raise BackendError(message) from None
