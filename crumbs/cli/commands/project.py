"""project"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold
from crumbs.core.project import list_projects, show_project, split_store, use_store
from crumbs.sharing.lineage import common, link, unlink


def _show(data: dict[str, Any], ctx: Context) -> str:
    project = data["project"]
    state = f"found by {project['found_by']}" if project["exists"] else "made by the first write"
    rows = [
        ("Folder", project["folder"]),
        ("Origin", project["origin"]),
        ("Store", f"{project['store']} ({state})"),
    ]
    rows += [("Also for", path) for path in project["paths"] if path != project["folder"]]
    rows += [("Parent" if parent["hops"] == 1 else "Above it", parent["store"]) for parent in project["parents"]]
    return "\n".join(f"{name:10}{value}" for name, value in rows if value)


def _show_all(data: dict[str, Any], ctx: Context) -> str:
    blocks = ["\n    ".join([bold(p["name"]), *p["paths"], *p["remotes"]]) for p in data["projects"]]
    return "\n".join(blocks) or "No project has a store yet."


def _show_common(data: dict[str, Any], ctx: Context) -> str:
    lines = []
    for group in data["groups"]:
        lines += [
            bold(f"{group['id']}  {group['memories'][0]['title']}"),
            *(f"    {m['path']}" for m in group["memories"]),
        ]
    if not lines:
        return "No two projects hold the same text."
    plan = "Add --apply to move these" if data["to"] else "Add --to global or --to PARENT, and --apply, to move these"
    return "\n".join(
        [
            *lines,
            f"Moved to {data['to']}; the projects' copies are archived."
            if data["outcome"] == "moved"
            else f"{plan} into one store.",
        ]
    )


_PARENT = Operand("parent", "A name from `crumbs project list`, or the parent's folder.")

COMMANDS = (
    Command(
        "project",
        "Show or correct which store this folder uses, and link parents.",
        show_project,
        _show,
        examples=["crumbs project"],
    ),
    Command(
        "project list",
        "List every project's store.",
        list_projects,
        _show_all,
        examples=["crumbs project list"],
    ),
    Command(
        "project use",
        "Make this project use another project's store.",
        use_store,
        _show,
        [Operand("store", "A name from `crumbs project list`, or the other project's folder.")],
        details="The store that it used until now keeps its memories.",
        examples=["crumbs project use ../api"],
    ),
    Command(
        "project split",
        "Give this project a new, empty store of its own.",
        split_store,
        _show,
        details="For a clone or a subfolder that should not share. `crumbs project use` goes back.",
        examples=["crumbs project split"],
    ),
    Command(
        "project link",
        "Let this project see a parent's memories too, and those of its parents.",
        link,
        _show,
        [_PARENT],
        details="On the same --subject the nearer memory wins. Preferences pass down only with --pass-to.",
        examples=["crumbs project link ../platform"],
    ),
    Command(
        "project unlink", "Stop seeing a parent.", unlink, _show, [_PARENT], examples=["crumbs project unlink platform"]
    ),
    Command(
        "project common",
        "List what several projects repeat, and promote it to a parent or to global.",
        common,
        _show_common,
        [
            Operand("ids", "Only these, from the list.", takes="list", optional=True, name="ID"),
            Option("--to", "global, or a parent, whose descendants alone then count.", "STORE"),
            Option("--apply", "Save each there once, and archive the projects' copies."),
        ],
        examples=["crumbs project common", "crumbs project common --to global --apply"],
    ),
)
