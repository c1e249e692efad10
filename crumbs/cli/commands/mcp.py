"""mcp. It has a door of its own, which this starts."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option

_PORT = 8765
_FOR_HTTP = (
    Option("--port", f"With --http: the port, {_PORT} by default; 0 takes any that is free.", "N"),
    Option("--allow-host", "With --http: a Host to accept besides loopback, for a proxy.", "HOST", repeats=True),
    Option("--allow-origin", "With --http: an Origin to accept besides loopback.", "ORIGIN", repeats=True),
)


def _serve(ctx: Context, http: bool = False, **values: Any) -> NoReturn:
    """It exits rather than return, since nothing may follow the protocol on standard output."""
    from crumbs.mcp import run

    if http:
        run.serve_http(ctx, _announce, port=values.pop("port", _PORT), **values)
    elif misplaced := [option.flag for option in _FOR_HTTP if option.key in values]:
        raise UsageError(f"{misplaced[0]} goes with --http; add that, or leave it out to serve on standard input.")
    else:
        if terminal.is_terminal(sys.stdin):
            terminal.note("Waiting for MCP messages on standard input. An agent runs this: see `crumbs install`.")
        run.serve_stdio(ctx, **values)
    sys.exit(0)


def _announce(data: dict[str, Any]) -> None:
    serving = f"Serving {data['project']}{', read-only' * data['read_only']}. Ctrl-C stops it."
    text = f"{data['url']}\nBearer token: {data['token_file']}\n{serving}"
    terminal.say(fastjson.dumps(data) if "--json" in sys.argv else text)


COMMANDS = (
    Command(
        "mcp",
        "Serve memory to an agent over the Model Context Protocol.",
        _serve,
        lambda data, ctx: "",
        [
            Option("--agent", "The host's name, for the record of changes. By default, the client's own.", "NAME"),
            Option("--project", "A project's folder or name. By default, the client's or the working one.", "PATH"),
            Option("--read-only", "Offer only what changes nothing."),
            Option("--http", "Serve one project on loopback, behind a bearer token."),
            *_FOR_HTTP,
        ],
        details="It speaks on standard input and output, and exits when the input ends. With --http it prints its "
        "URL and the file that holds its token, and runs until it is stopped.",
        examples=["crumbs mcp --agent claude", "crumbs mcp --http --port 8765 --read-only"],
    ),
)
