"""roots"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold
from crumbs.sharing.roots import KINDS, add_root, list_roots, remove_root


def _show_all(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for root in data["roots"]:
        here = count(root["active"], "memory", "memories") + " for this project" if root["store"] else "nothing here"
        lines.append(f"{bold(root['name'])}  {root['path']}  ({root['kind']}; {here})")
        lines += ["    It is unreachable, and shown as it was last seen."] * (root["reachable"] is False)
    return "\n".join(lines) or "No roots. `crumbs roots add PATH` shows another store's memories here, read-only."


COMMANDS = (
    Command(
        "roots",
        "See other stores about the same project, live and read-only.",
        list_roots,
        _show_all,
        examples=["crumbs roots"],
    ),
    Command("roots list", "List the roots.", list_roots, _show_all, examples=["crumbs roots list"]),
    Command(
        "roots add",
        "Register a root.",
        add_root,
        lambda data, ctx: "Added {name}, a {kind} root at {path}.".format(**data["root"]),
        [
            Operand("path", "A crumbs home or profile, a Claude Code config folder, or one foldcrumbs store."),
            Option("--name", "The label on its memories.", "NAME"),
            Option("--kind", "What it is, if crumbs cannot tell.", "KIND", choices=KINDS),
        ],
        details="A single store, of kind folder, is taken to be about the project that you run this in.",
        examples=["crumbs roots add ~/.claude-work --name work"],
    ),
    Command(
        "roots remove",
        "Stop seeing a root. `install` does not register it again.",
        remove_root,
        lambda data, ctx: "Removed {name}; the files in {path} are untouched.".format(**data["root"]),
        [Operand("root", "Its name or path.")],
        examples=["crumbs roots remove work"],
    ),
)
