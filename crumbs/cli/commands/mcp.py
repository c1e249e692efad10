"""mcp. It has a door of its own, which this starts."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

from crumbs.base.context import Context
from crumbs.cli.command import Command, Option


def _serve(ctx: Context, **values: Any) -> NoReturn:
    from crumbs.mcp import run

    run.serve_stdio(ctx, **values)
    sys.exit(0)


COMMANDS = (
    Command(
        "mcp",
        "Serve memory to an agent over the Model Context Protocol.",
        _serve,
        lambda data, ctx: "",
        [
            Option("--agent", "The host's name, for the record of changes.", "NAME"),
            Option("--project", "The project's folder or name. By default, the client's or the working one.", "PATH"),
            Option("--read-only", "Offer only the tools that change nothing."),
        ],
        examples=["crumbs mcp --agent claude"],
    ),
)
