"""The `project` commands."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.text import count
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.terminal import bold
from crumbs.core.project import (
    ProjectList,
    ProjectResult,
    SplitResult,
    list_projects,
    show_project,
    split_store,
    use_store,
)
from crumbs.sharing.lineage import CommonResult, common, link, unlink


def _show(result: ProjectResult, ctx: Context) -> str:
    project = result["project"]
    state = f"found by {project['found_by']}" if project["exists"] else "made by the first write"
    rows = [
        ("Folder", project["folder"]),
        ("Origin", project["origin"]),
        ("Store", f"{project['store']} ({state})"),
    ]
    for path in project["paths"]:
        if path != project["folder"]:
            rows.append(("Also for", path))
    for parent in project["parents"]:
        label = "Parent" if parent["hops"] == 1 else "Above it"
        rows.append((label, parent["store"]))
    rows += [("Related", store) for store in project["related"]]
    for name in project["lookalikes"]:
        rows.append(("Perhaps", f"{name} is this project's too; if so, run `crumbs project use {name}`"))
    return "\n".join(f"{label:10}{value}" for label, value in rows if value)


def _show_split(result: SplitResult, ctx: Context) -> str:
    lines = [_show(result, ctx), f"{count(len(result['moved']), 'memory', 'memories')} came along."]
    lines += [f"    {title}" for title in result["moved"]]
    lines.append(f"All else stays in {result['former_store']}, with its tasks, handoffs and documents.")
    return "\n".join(lines)


def _show_all(result: ProjectList, ctx: Context) -> str:
    if not result["projects"]:
        return "No project has a store yet."
    lines = []
    for project in result["projects"]:
        lines.append(bold(project["name"]))
        lines += [f"    {place}" for place in (*project["paths"], *project["remotes"])]
    return "\n".join(lines)


def _show_common(result: CommonResult, ctx: Context) -> str:
    if not result["groups"]:
        return "No two projects hold the same text."
    lines = []
    for group in result["groups"]:
        lines.append(bold(f"{group['id']}  {group['memories'][0]['title']}"))
        lines += [f"    {memory['path']}" for memory in group["memories"]]
    if result["outcome"] == "moved":
        lines.append(f"Moved to {result['to']}; the projects' copies are archived.")
    elif result["to"]:
        lines.append("Add --apply to move these into one store.")
    else:
        lines.append("Add --to global or --to PARENT, and --apply, to move these into one store.")
    return "\n".join(lines)


_PARENT = Operand("parent", "A name from `crumbs project list`, or the other project's folder.")

COMMANDS = (
    Command(
        "project",
        "Show or correct which store this folder uses, and link other projects.",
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
        details="The store that it used until now keeps its memories. `crumbs project use .` confirms that a store's "
        "several remotes are one project.",
        examples=["crumbs project use ../api"],
    ),
    Command(
        "project split",
        "Give this project a new store of its own.",
        split_store,
        _show_split,
        [Option("--since", "Take along the memories saved since then: a date, or a span such as 2w.", "WHEN")],
        details="For a clone or a subfolder that should not share. `crumbs project use` goes back.",
        examples=["crumbs project split"],
    ),
    Command(
        "project link",
        "Let this project see a parent's memories too, and those of its parents.",
        link,
        _show,
        [_PARENT, Option("--related", "It is no parent: give none of its memories, but let `recall` point to them.")],
        details="On the same --subject the nearer memory wins. Preferences pass down only with --pass-to.",
        examples=["crumbs project link ../platform", "crumbs project link ../mobile-app --related"],
    ),
    Command(
        "project unlink",
        "Remove the link to a parent or a related project.",
        unlink,
        _show,
        [_PARENT],
        examples=["crumbs project unlink platform"],
    ),
    Command(
        "project common",
        "List what several projects repeat, and promote it to a parent or to global.",
        common,
        _show_common,
        [
            Operand("ids", "Only these, from the list.", takes="list", optional=True, name="ID"),
            Option("--to", "Where they go: global, or a parent. With a parent, only its descendants count.", "STORE"),
            Option("--apply", "Save each there once, and archive the projects' copies."),
        ],
        examples=["crumbs project common", "crumbs project common --to global --apply"],
    ),
)
