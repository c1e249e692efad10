"""The help of the `hook` command. `__main__` sends a real call to crumbs.hooks, so it never gets here."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli.command import Command, Operand


def _refuse(ctx: Context, agent: str, event: str) -> None:
    raise UsageError("A hook answers in its host's own format; put `hook` first, before any option.")


COMMANDS = (
    Command(
        "hook",
        "Answer a host's lifecycle event, whose payload is on standard input.",
        _refuse,
        lambda result, ctx: "",
        [Operand("agent", "The host's name."), Operand("event", "The host's own name for the event.")],
        details="It always exits with 0. A failure prints nothing and goes to the log, which `doctor` shows.",
        examples=["""echo '{"session_id": "s1", "cwd": "."}' | crumbs hook claude SessionStart"""],
    ),
)
