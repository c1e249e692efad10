"""The `roots` commands."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold
from crumbs.sharing.roots import KINDS, RootList, RootResult, add_root, list_roots, remove_root


def _show_all(result: RootList, ctx: Context) -> str:
    if not result["roots"]:
        return "No roots. `crumbs roots add PATH` shows another store's memories here, read-only."
    lines = []
    for root in result["roots"]:
        holds = "nothing here"
        if root["store"]:
            holds = count(root["active"], "memory", "memories") + " for this project"
        lines.append(f"{bold(root['name'])}  {root['path']}  ({root['kind']}; {holds})")
        if root["reachable"] is False:
            lines.append("    It is unreachable, and shown as it was last seen.")
    return "\n".join(lines)


def _show_added(result: RootResult, ctx: Context) -> str:
    root = result["root"]
    return f"Added {root['name']}, a {root['kind']} root at {root['path']}."


def _show_removed(result: RootResult, ctx: Context) -> str:
    root = result["root"]
    return f"Removed {root['name']}; the files in {root['path']} are untouched."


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
        _show_added,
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
        _show_removed,
        [Operand("root", "Its name or path.")],
        examples=["crumbs roots remove work"],
    ),
)
