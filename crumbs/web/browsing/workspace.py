"""The projects that the interface can switch between, and the words that its forms offer."""

from __future__ import annotations

import os
from typing import Any

from crumbs import __version__
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.base.text import shorten
from crumbs.core.project import list_projects
from crumbs.importing.run import SOURCE_NAMES
from crumbs.install.descriptor import agent_names, load
from crumbs.model.fields import TYPES
from crumbs.store.projects import project_store


def workspace(ctx: Context) -> dict[str, Any]:
    """`project` is null outside a project. One that has no store yet is among `projects` all the same."""
    store = project_store(ctx)
    current = store and os.path.basename(store.root)
    folders = _other_projects(ctx)
    if store and current:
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


def in_project(ctx: Context, name: str) -> Context:
    """A fresh context for the store of that name. It takes no path, so a browser reaches known projects alone."""
    ctx = ctx.at(ctx.cwd)
    if not name or ((store := project_store(ctx)) and os.path.basename(store.root) == name):
        return ctx
    if folder := _other_projects(ctx).get(name):
        return ctx.at(folder)
    raise NotFound(f"No project on this machine is called {shorten(name, 80)!r}; `crumbs project list` shows them.")


def _other_projects(ctx: Context) -> dict[str, str]:
    """Those with a folder here. There are none when CRUMBS_DIR or a dedicated profile fixes the store."""
    if (store := project_store(ctx)) and not store.project:
        return {}
    known = ((one["name"], next(filter(os.path.isdir, one["paths"]), "")) for one in list_projects(ctx)["projects"])
    return {name: folder for name, folder in known if folder}
