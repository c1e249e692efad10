"""Chooses this machine's model backend, and reports how it is doing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.base.settings import BACKEND_NAMES
from crumbs.core.config import set_setting
from crumbs.distill.results import BackendStatus, BackendTrial, BackendTrials
from crumbs.llm.backends import BACKENDS, ask, chosen_models
from crumbs.llm.errors import BackendError
from crumbs.llm.http import api_url
from crumbs.llm.question import Question, object_in, schema_of
from crumbs.llm.usage import clear_failure, read_usage
from crumbs.model import times
from crumbs.model.finding import Finding

_TRIAL_QUESTION = Question(
    instructions='Reply with exactly this JSON: {"ok": true}',
    material="Are you there?",
    schema=schema_of(ok={"type": "boolean"}),
    read=lambda reply: object_in(reply, "ok", bool),
)


def backend_status(ctx: Context) -> BackendStatus:
    usage = read_usage(ctx)
    failures = usage["failures"]
    order = ctx.settings["backend.order"]
    _, source = ctx.settings.with_source("backend.order")
    return {
        "order": list(order or ["none"]),
        "source": source,
        "calls_today": usage["calls"],
        "daily_cap": ctx.settings["backend.daily_calls"],
        "failures": {name: failures[name] for name in chosen_models(ctx) if name in failures},
    }


def choose_backend(
    ctx: Context,
    names: str | Sequence[str],
    *,
    url: str | None = None,
    model: str | None = None,
    key_variable: str | None = None,
) -> BackendStatus:
    """Sets the backends to try, in order. `names` may hold commas, and `model` is for the first of them."""
    order = _parse_order(names)
    _check_details(order, url, model, key_variable)
    model_setting = "openai.model" if order[0] == "openai" else f"backend.{order[0]}_model"
    details = {"openai.url": url, "openai.key_variable": key_variable, model_setting: model}
    for key, value in details.items():
        if value is not None:
            set_setting(ctx, key, value)
    set_setting(ctx, "backend.order", order)
    ctx = ctx.at(ctx.cwd)  # This reads the settings again.
    warnings = []
    for name in chosen_models(ctx):
        clear_failure(ctx, name)
        if problem := _setup_problem(ctx, name):
            warnings.append(problem)
    status = backend_status(ctx)
    status["warnings"] = warnings
    return status


def try_backends(ctx: Context) -> BackendTrials:
    """Makes one small call to each chosen model."""
    results: list[BackendTrial] = []
    for name in chosen_models(ctx):
        try:
            ask(ctx, _TRIAL_QUESTION, only=name)
        except BackendError as error:
            results.append({"backend": name, "error": str(error).removeprefix(f"{name}: ")})
        else:
            results.append({"backend": name, "error": ""})
    return {"ok": not any(result["error"] for result in results), "results": results}


def check_backend(ctx: Context) -> Iterator[Finding]:
    """Yields what `doctor` says about the backends. It makes no call."""
    try:
        status = backend_status(ctx)
        problems = {name: _setup_problem(ctx, name) for name in chosen_models(ctx)}
    except CrumbsError:
        return  # A setting is wrong, and that has a finding of its own.
    if not problems:
        yield Finding("ok", "backend", "none, so no model is called")
        return
    used = f"{status['calls_today']} of {status['daily_cap']} calls used today"
    for name, problem in problems.items():
        if problem:
            yield Finding("problem", "backend", f"{name}: {problem}")
        elif failure := status["failures"].get(name):
            when = times.age(failure["time"], ctx.clock())
            yield Finding("warning", "backend", f"{name} failed its last call ({when}): {failure['message']}")
        else:
            yield Finding("ok", "backend", f"{name} is set up; {used}")
    if status["calls_today"] >= status["daily_cap"]:
        yield Finding("warning", "backend", f"{used}, so distillation waits; raise backend.daily_calls to go on")


def _setup_problem(ctx: Context, name: str) -> str:
    try:
        BACKENDS[name].check(ctx)
    except BackendError as error:
        return str(error)
    return ""


def _parse_order(names: str | Sequence[str]) -> list[str]:
    text = names if isinstance(names, str) else " ".join(names)
    words = text.lower().replace(",", " ").split()
    if not words:
        raise _no_such_backend("")
    for word in words:
        if word not in BACKEND_NAMES:
            raise _no_such_backend(word)
    order = list(dict.fromkeys(words))
    if "none" in order[:-1]:
        raise UsageError("The backend none always answers, so no other is tried after it; put it last.")
    return order


def _no_such_backend(name: str) -> UsageError:
    return UsageError(f"There is no backend {name!r}; use {', '.join(BACKEND_NAMES)}, or several in order.")


def _check_details(order: list[str], url: str | None, model: str | None, key_variable: str | None) -> None:
    if "openai" not in order and (url is not None or key_variable is not None):
        raise UsageError("A URL and a key belong to the openai backend; name it too.")
    if model is not None and order[0] == "none":
        raise UsageError("The backend none has no model; leave that out.")
    if key_variable:
        _, secrets = redact(key_variable)
        if secrets or not key_variable.isidentifier():
            raise UsageError("That is not a variable's name; give the name of the one that holds the key, not the key.")
    if url is not None:
        try:
            api_url(url, "")
        except BackendError as error:
            raise UsageError(str(error)) from None
