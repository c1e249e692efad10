"""Choosing this machine's model backend, and seeing how it is doing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.base.settings import BACKEND_NAMES
from crumbs.core.config import set_setting
from crumbs.llm.backends import BACKENDS, ask, chosen_models
from crumbs.llm.errors import BackendError
from crumbs.llm.http import api_url
from crumbs.llm.question import Question, object_in, schema_of
from crumbs.llm.usage import note_outcome, read_usage
from crumbs.model import times
from crumbs.model.finding import Finding

_PROBE = Question(
    'Reply with exactly this JSON: {"ok": true}',
    "Are you there?",
    schema_of(ok={"type": "boolean"}),
    lambda reply: object_in(reply, "ok", bool),
)


def backend_status(ctx: Context) -> dict[str, Any]:
    """`failures` holds the last failure of each chosen backend that has not answered since."""
    usage, (order, source) = read_usage(ctx), ctx.settings.with_source("backend.order")
    return {
        "order": list(order or ["none"]),
        "source": source,
        "calls_today": usage["calls"],
        "daily_cap": ctx.settings["backend.daily_calls"],
        "failures": {name: usage["failures"][name] for name in chosen_models(ctx) if name in usage["failures"]},
    }


def choose_backend(
    ctx: Context,
    names: str | Sequence[str],
    *,
    url: str | None = None,
    model: str | None = None,
    key_variable: str | None = None,
) -> dict[str, Any]:
    """`names` may hold commas, and `model` is the first one's. `warnings` says what a backend still lacks."""
    order = _checked_order(names)
    changes = _checked_details(order, url, model, key_variable) | {"backend.order": order}
    for key, value in changes.items():
        set_setting(ctx, key, value)
    ctx = ctx.at(ctx.cwd)
    for name in chosen_models(ctx):
        note_outcome(ctx, name)
    return backend_status(ctx) | {"warnings": [lack for name in chosen_models(ctx) if (lack := _lack(ctx, name))]}


def try_backends(ctx: Context) -> dict[str, Any]:
    """Makes one small call to each chosen model."""
    results = []
    for name in chosen_models(ctx):
        try:
            ask(ctx, _PROBE, only=name)
            results.append({"backend": name, "error": ""})
        except BackendError as error:
            results.append({"backend": name, "error": str(error).removeprefix(f"{name}: ")})
    return {"ok": not any(result["error"] for result in results), "results": results}


def check_backend(ctx: Context) -> Iterator[Finding]:
    try:
        status, lacks = backend_status(ctx), {name: _lack(ctx, name) for name in chosen_models(ctx)}
    except CrumbsError:
        return  # A wrong setting, which has a finding of its own.
    used = f"{status['calls_today']} of {status['daily_cap']} calls used today"
    for name, lack in lacks.items():
        if lack:
            yield Finding("problem", "backend", f"{name}: {lack}")
        elif failure := status["failures"].get(name):
            when = times.age(failure["time"], ctx.clock())
            yield Finding("warning", "backend", f"{name} failed its last call ({when}): {failure['message']}")
        else:
            yield Finding("ok", "backend", f"{name} is set up; {used}")
    if not lacks:
        yield Finding("ok", "backend", "none, so no model is called")
    elif status["calls_today"] >= status["daily_cap"]:
        yield Finding("warning", "backend", f"{used}, so distillation waits; raise backend.daily_calls to go on")


def _lack(ctx: Context, name: str) -> str:
    try:
        BACKENDS[name].check(ctx)
    except BackendError as error:
        return str(error)
    return ""


def _checked_order(names: str | Sequence[str]) -> list[str]:
    words = (names if isinstance(names, str) else " ".join(names)).lower().replace(",", " ").split()
    for word in words or [""]:
        if word not in BACKEND_NAMES:
            raise UsageError(f"There is no backend {word!r}; use {', '.join(BACKEND_NAMES)}, or several in order.")
    order = list(dict.fromkeys(words))
    if "none" in order[:-1]:
        raise UsageError("Nothing falls back from none, which always answers; put it last.")
    return order


def _checked_details(order: list[str], url: str | None, model: str | None, variable: str | None) -> dict[str, Any]:
    if "openai" not in order and (url, variable) != (None, None):
        raise UsageError("A URL and a key belong to the openai backend; name it too.")
    if model is not None and order[0] == "none":
        raise UsageError("The backend none has no model; leave that out.")
    if variable and (not variable.isidentifier() or redact(variable)[1]):
        raise UsageError("That is not a variable's name; give the name of the one that holds the key, not the key.")
    if url is not None:
        try:
            api_url(url, "")
        except BackendError as error:
            raise UsageError(str(error)) from None
    model_key = "openai.model" if order[0] == "openai" else f"backend.{order[0]}_model"
    given = {"openai.url": url, "openai.key_variable": variable, model_key: model}
    return {key: value for key, value in given.items() if value is not None}
