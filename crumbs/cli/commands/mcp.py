"""The command `crumbs mcp`, which starts the MCP server."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option

if TYPE_CHECKING:
    from crumbs.mcp.run import HttpAnnouncement

_DEFAULT_PORT = 8765


def _serve(
    ctx: Context,
    *,
    agent: str = "",
    project: str = "",
    read_only: bool = False,
    http: bool = False,
    port: int | None = None,
    allow_host: Sequence[str] = (),
    allow_origin: Sequence[str] = (),
) -> NoReturn:
    """Serves and then exits. It does not return, since nothing may follow the protocol on standard output."""
    from crumbs.mcp import run

    if http:
        run.serve_http(
            ctx,
            _announce,
            port=_DEFAULT_PORT if port is None else port,
            agent=agent,
            project=project,
            read_only=read_only,
            allow_host=allow_host,
            allow_origin=allow_origin,
        )
        sys.exit(0)
    if port is not None:
        raise _needs_http("--port")
    if allow_host:
        raise _needs_http("--allow-host")
    if allow_origin:
        raise _needs_http("--allow-origin")
    if terminal.is_terminal(sys.stdin):
        terminal.note("Waiting for MCP messages on standard input. An agent runs this: see `crumbs install`.")
    run.serve_stdio(ctx, agent=agent, project=project, read_only=read_only)
    sys.exit(0)


def _needs_http(flag: str) -> UsageError:
    return UsageError(f"{flag} goes with --http; add that, or leave it out to serve on standard input.")


def _announce(server: HttpAnnouncement) -> None:
    if "--json" in sys.argv:
        terminal.say(fastjson.dumps(server))
        return
    mode = ", read-only" if server["read_only"] else ""
    serving = f"Serving {server['project']}{mode}. Ctrl-C stops it."
    terminal.say(f"{server['url']}\nBearer token: {server['token_file']}\n{serving}")


COMMANDS = (
    Command(
        "mcp",
        "Serve memory to an agent over the Model Context Protocol.",
        _serve,
        lambda data, ctx: "",
        [
            Option("--agent", "The host's name, for the record of changes. By default, the client's own.", "NAME"),
            Option(
                "--project", "A project's folder or name. By default, the client's root or the working folder.", "PATH"
            ),
            Option("--read-only", "Offer only the tools that change nothing."),
            Option("--http", "Serve one project on loopback, behind a bearer token."),
            Option("--port", f"With --http: the port, {_DEFAULT_PORT} by default; 0 takes any that is free.", "N"),
            Option(
                "--allow-host", "With --http: a Host to accept besides loopback, for a proxy.", "HOST", repeats=True
            ),
            Option("--allow-origin", "With --http: an Origin to accept besides loopback.", "ORIGIN", repeats=True),
        ],
        details="It speaks on standard input and output, and exits when the input ends. With --http it prints its "
        "URL and the file that holds its token, and runs until it is stopped.",
        examples=["crumbs mcp --agent claude", "crumbs mcp --http --port 8765 --read-only"],
    ),
)
