"""What every view needs: the projects to switch between, the words that forms offer, and the sidebar's counts."""

from __future__ import annotations

import os
from typing import TypedDict

from crumbs import __version__
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.base.text import shorten
from crumbs.core.project import list_projects
from crumbs.importing.run import SOURCE_NAMES
from crumbs.install.descriptor import agent_names, load
from crumbs.model.fields import TYPES
from crumbs.model.types import MemoryType
from crumbs.review.conflicts import conflicts
from crumbs.review.inbox import inbox
from crumbs.review.walk import review
from crumbs.store.projects import project_store
from crumbs.trust.consent import due


class ProjectFolder(TypedDict):
    name: str
    folder: str


class Workspace(TypedDict):
    version: str
    user_home: str
    profile: str | None
    project: str | None  # It is None outside a project.
    projects: list[ProjectFolder]  # The current project is among them even if it has no store yet.
    types: list[MemoryType]
    agents: dict[str, str]  # Each agent's name, with its title.
    import_sources: list[str]


class WaitingCounts(TypedDict):
    inbox: int
    consent: int
    conflicts: int
    review: int


def workspace(ctx: Context) -> Workspace:
    store = project_store(ctx)
    folders = _project_folders(ctx)
    current = None
    if store:
        current = os.path.basename(store.root)
        folders[current] = store.project.folder if store.project else store.root
    return {
        "version": __version__,
        "user_home": ctx.user_home,
        "profile": ctx.profile or None,
        "project": current,
        "projects": [{"name": name, "folder": folder} for name, folder in sorted(folders.items())],
        "types": list(TYPES),
        "agents": {name: load(name).title for name in agent_names()},
        "import_sources": list(SOURCE_NAMES),
    }


def waiting_counts(ctx: Context) -> WaitingCounts:
    return {
        "inbox": len(inbox(ctx)["memories"]),
        "consent": due(ctx)["total"],
        "conflicts": len(conflicts(ctx)["conflicts"]),
        "review": review(ctx, limit=1)["total"],
    }


def context_for_project(ctx: Context, name: str) -> Context:
    """Returns a new context for the project whose store has that name, or for the current one if the name is empty.

    It takes no path, so a browser can reach only known projects.
    """
    ctx = ctx.at(ctx.cwd)
    if not name:
        return ctx
    store = project_store(ctx)
    if store and os.path.basename(store.root) == name:
        return ctx
    folders = _project_folders(ctx)
    if name not in folders:
        raise NotFound(f"No project on this machine is called {shorten(name, 80)!r}; `crumbs project list` shows them.")
    return ctx.at(folders[name])


def _project_folders(ctx: Context) -> dict[str, str]:
    """Returns the folder of each known project that has one on this machine, by the project's name.

    There are none when CRUMBS_DIR or a dedicated profile fixes the store.
    """
    store = project_store(ctx)
    if store and not store.project:
        return {}
    folders = {}
    for project in list_projects(ctx)["projects"]:
        for path in project["paths"]:
            if os.path.isdir(path):
                folders[project["name"]] = path
                break
    return folders
