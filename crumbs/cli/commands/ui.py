"""The command `crumbs ui`, which starts the web interface."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, NoReturn

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.cli import terminal
from crumbs.cli.command import Command, Option

if TYPE_CHECKING:
    from crumbs.web.run import WebAnnouncement


def _serve(ctx: Context, *, port: int = 0, opens: bool = True) -> NoReturn:
    from crumbs.web.run import serve

    serve(ctx, _announce, port=port, opens=opens)
    sys.exit(0)


def _announce(server: WebAnnouncement) -> None:
    if "--json" in sys.argv:
        terminal.say(fastjson.dumps(server))
    else:
        terminal.say(f"{server['url']}\nWhoever has this address can read and change your memory. Ctrl-C stops it.")


COMMANDS = (
    Command(
        "ui",
        "Search, edit and review your memory in a browser.",
        _serve,
        lambda data, ctx: "",
        [
            Option("--port", "The port on 127.0.0.1. By default, any that is free.", "N"),
            Option("--no-open", "Only print the address.", key="opens", const=False),
        ],
        details="It prints an address with a token that is new at every start, and runs until it is stopped.",
        examples=["crumbs ui", "crumbs ui --port 8766 --no-open"],
    ),
)
