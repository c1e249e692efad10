"""hook. It has a door of its own; this entry gives it its help."""

from __future__ import annotations

from typing import Any

from crumbs.base.errors import UsageError
from crumbs.cli.command import Command, Operand


def _misplaced(*context: object, **values: object) -> dict[str, Any]:
    raise UsageError("A hook answers in its host's own format; put `hook` first, before any option.")


COMMANDS = (
    Command(
        "hook",
        "Answer a host's lifecycle event, whose payload is on standard input.",
        _misplaced,
        lambda data, ctx: "",
        [Operand("agent", "The host's name."), Operand("event", "The host's own name for the event.")],
        details="It always exits with 0. A failure prints nothing and goes to the log, which `doctor` shows.",
        examples=["""echo '{"session_id": "s1", "cwd": "."}' | crumbs hook claude SessionStart"""],
    ),
)
