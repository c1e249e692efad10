"""Shows and corrects which store a folder belongs to."""

from __future__ import annotations

import os
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.core.stores import project_only
from crumbs.store.change import Change
from crumbs.store.family import parent_stores
from crumbs.store.layout import Store, read_identity
from crumbs.store.projects import Identity, Project, identities

_PATH_LISTS = ("paths", "chosen_for")


def show_project(ctx: Context) -> dict[str, Any]:
    store = project_only(ctx)
    project = store.project
    return {
        "project": _described(Identity(store.root))
        | {
            "exists": store.exists(),
            "folder": project and project.folder,
            "origin": (project and project.origin) or None,
            "found_by": project.found_by if project else "CRUMBS_DIR" if ctx.store_dir else "profile",
            "parents": [{"store": parent.root, "hops": parent.hops} for parent in parent_stores(ctx, store)],
        }
    }


def list_projects(ctx: Context) -> dict[str, Any]:
    return {"projects": [_described(identity) for identity in identities(ctx)]}


def use_store(ctx: Context, store: str) -> dict[str, Any]:
    return _bind(ctx, _project(ctx), store_named(ctx, store).root)


def store_named(ctx: Context, name: str) -> Store:
    """The store with that name or a unique start of it, or that of the project in that folder."""
    known, path = identities(ctx), os.path.realpath(ctx.absolute(name))
    matches = [i for i in known if name == os.path.basename(i.root) or path == os.path.realpath(i.root)]
    matches = matches or [i for i in known if name == os.path.basename(i.root).rpartition("-")[0]]
    if not matches and os.path.isdir(path):
        return project_only(ctx.at(path))
    matches = matches or [i for i in known if path in i.paths or (name and os.path.basename(i.root).startswith(name))]
    if not matches:
        raise NotFound(f"No store is called {name!r} or belongs to that folder; `crumbs project list` shows them.")
    if len(matches) > 1:
        names = ", ".join(os.path.basename(identity.root) for identity in matches)
        raise CrumbsError(f"{name!r} could be {names}; give one name in full.")
    return Store(ctx, matches[0].root, "project")


def split_store(ctx: Context) -> dict[str, Any]:
    """Gives this project a new, empty store. The one it used keeps its memories."""
    project = _project(ctx)
    if not project.repository:
        project = Project(ctx, os.path.realpath(ctx.cwd), None)
    root, attempt = project.store_root(), 0
    while os.path.exists(root):
        root = project.store_root(salt=str(attempt := attempt + 1))
    return _bind(ctx, project, root)


def _project(ctx: Context) -> Project:
    if project := project_only(ctx).project:
        return project
    raise CrumbsError("CRUMBS_DIR or a dedicated profile names the store, so there is no mapping; leave that out.")


def _bind(ctx: Context, project: Project, root: str) -> dict[str, Any]:
    for other in identities(ctx):
        if other.root != root and project.folder in other.paths:
            with Change(ctx, Store(ctx, other.root, "project"), "project") as change:
                written = read_identity(other.root)
                lists = {key: [p for p in written.get(key, []) if p != project.folder] for key in _PATH_LISTS}
                change.record_identity(written | lists)
    with Change(ctx, Store(ctx, root, "project"), "project") as change:
        written = read_identity(root)
        chosen = sorted({*written.get("chosen_for", []), project.folder})
        change.record_identity(project.recorded_in(written | {"chosen_for": chosen}))
    return show_project(ctx)


def _described(identity: Identity) -> dict[str, Any]:
    name = os.path.basename(identity.root)
    return {"name": name, "store": identity.root, "paths": identity.paths, "remotes": identity.remotes}
