"""The `backend` commands."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.settings import BACKEND_NAMES
from crumbs.cli.command import Command, Operand, Option
from crumbs.distill.backend import backend_status, choose_backend, try_backends
from crumbs.distill.results import BackendStatus, BackendTrials
from crumbs.model.times import age

_NO_MODEL = "No model is called; only your explicit standing instructions are proposed."


def _run(
    ctx: Context,
    names: list[str] | None = None,
    *,
    model: str | None = None,
    url: str | None = None,
    key_variable: str | None = None,
) -> BackendStatus:
    if names:
        return choose_backend(ctx, names, model=model, url=url, key_variable=key_variable)
    if model is not None or url is not None or key_variable is not None:
        raise UsageError("Name the backend too, as in: crumbs backend openai --url http://localhost:8080")
    return backend_status(ctx)


def _show(data: BackendStatus, ctx: Context) -> str:
    heading = f"Backend: {', then '.join(data['order'])}"
    if data["source"] not in ("default", ctx.settings.path):
        heading += f", because {data['source']} is set"
    lines = [heading]
    if data["order"][0] == "none":
        lines.append(_NO_MODEL)
    else:
        lines.append(f"Model calls today: {data['calls_today']} of {data['daily_cap']}")
    for name, failure in data["failures"].items():
        lines.append(f"{name} failed its last call ({age(failure['time'], ctx.clock())}): {failure['message']}")
    lines += data.get("warnings", [])
    return "\n".join(lines)


def _show_test(data: BackendTrials, ctx: Context) -> str:
    if not data["results"]:
        return _NO_MODEL
    return "\n".join(f"{result['backend']}: {result['error'] or 'answers'}" for result in data["results"])


COMMANDS = (
    Command(
        "backend",
        "Show or choose the model that distils and answers.",
        _run,
        _show,
        [
            Operand(
                "names",
                f"One of {', '.join(BACKEND_NAMES)}; or several, tried in order.",
                takes="list",
                optional=True,
                name="NAME",
            ),
            Option("--model", "The model that the first backend is asked for.", "MODEL"),
            Option("--url", "The openai backend's endpoint, with or without /v1.", "URL"),
            Option("--key-variable", "The name of the environment variable that holds its API key.", "NAME"),
        ],
        details="With a model backend, what you and your agents say is sent to that model, after redaction. "
        "claude, codex and gemini run that program on your own sign-in.",
        examples=["crumbs backend claude codex", "crumbs backend openai --url http://localhost:8080"],
    ),
    Command(
        "backend test",
        "Make one small call to each chosen backend.",
        try_backends,
        _show_test,
        examples=["crumbs backend test"],
        failed=lambda data: not data["ok"],
    ),
)
