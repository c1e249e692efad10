"""Lists every command under its heading in `crumbs help --all`, with the module that declares it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.cli.command import Command

HEADINGS: dict[str, dict[str, str]] = {
    "Every day": {
        "remember": "saving",
        "recall": "reading",
        "list": "reading",
        "show": "reading",
        "forget": "revising",
    },
    "Keep memory right": {
        "edit": "revising",
        "supersede": "revising",
        "restore": "revising",
        "inbox": "inbox",
        "verify": "verify",
        "feedback": "feedback",
        "consent": "consent",
        "review": "review",
        "conflicts": "conflicts",
        "organize": "organize",
        "decay": "decay",
        "prune": "decay",
    },
    "Connect and look back": {
        "relate": "graph",
        "graph": "graph",
        "timeline": "session",
        "log": "history",
        "undo": "history",
        "backup": "backup",
    },
    "Carry work over": {
        "task": "task",
        "session": "session",
        "handoff": "handoff",
        "checkpoint": "handoff",
        "distill": "distill",
        "answer": "answer",
        "skill": "skill",
        "taste": "consent",
        "secret": "secret",
    },
    "Bring knowledge in": {"ingest": "ingest", "source": "source"},
    "Move and share": {
        "import": "imports",
        "export": "imports",
        "share": "share",
        "sync": "sync",
        "roots": "roots",
        "profile": "profile",
    },
    "Look inside": {
        "status": "overview",
        "ui": "ui",
        "dashboard": "dashboard",
        "context": "context",
        "path": "overview",
        "index": "overview",
    },
    "Set up": {
        "install": "install",
        "uninstall": "install",
        "off": "switch",
        "on": "switch",
        "doctor": "doctor",
        "config": "config",
        "backend": "backend",
        "project": "project",
        "completion": "completion",
    },
    "Run by agents": {"hook": "hook", "mcp": "mcp"},
}
# A new user needs these. They are all that `crumbs --help` shows.
MAIN_COMMANDS = {
    "Every day": ("remember", "recall", "list", "show", "edit", "forget"),
    "Look inside": ("inbox", "context", "ui"),
    "Set up": ("install", "import", "doctor"),
}
MODULES: dict[str, str] = {}
for _modules in HEADINGS.values():
    MODULES.update(_modules)

_REMOVE_WORDS = ("rm", "remove")


def with_subcommands(name: str) -> list[Command]:
    """Returns a command, followed by its subcommands. Only their module is imported."""
    module = f"crumbs.cli.commands.{MODULES[name]}"
    __import__(module)
    return [command for command in sys.modules[module].COMMANDS if command.name.split()[0] == name]


def find(words: Sequence[str]) -> tuple[Command, list[Command]]:
    """Returns the command that a line starts with, and its subcommands. `rm` and `remove` stand for each other."""
    command, *subcommands = with_subcommands(words[0])
    if len(words) > 1:
        spellings = _REMOVE_WORDS if words[1] in _REMOVE_WORDS else (words[1],)
        for subcommand in subcommands:
            if subcommand.word in spellings:
                return subcommand, []
    return command, subcommands
