"""project"""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.cli.command import Command, Operand
from crumbs.cli.terminal import bold
from crumbs.ops.project import list_projects, show_project, split_store, use_store


def _show(data: dict[str, Any], ctx: Context) -> str:
    project = data["project"]
    state = f"found by {project['found_by']}" if project["exists"] else "made by the first write"
    rows = [
        ("Folder", project["folder"]),
        ("Origin", project["origin"]),
        ("Store", f"{project['store']} ({state})"),
    ]
    rows += [("Also for", path) for path in project["paths"] if path != project["folder"]]
    return "\n".join(f"{name:10}{value}" for name, value in rows if value)


def _show_all(data: dict[str, Any], ctx: Context) -> str:
    blocks = ["\n    ".join([bold(p["name"]), *p["paths"], *p["remotes"]]) for p in data["projects"]]
    return "\n".join(blocks) or "No project has a store yet."


COMMANDS = (
    Command(
        "project",
        "Show or correct which store this folder uses.",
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
)
