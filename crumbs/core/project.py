"""Shows and corrects which store a folder belongs to."""

from __future__ import annotations

import os
from typing import TypedDict

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.core.stores import project_only
from crumbs.model import times
from crumbs.store.change import Change, as_one_change
from crumbs.store.family import parent_stores, related_stores
from crumbs.store.identity import Identity
from crumbs.store.layout import Store, read_identity
from crumbs.store.projects import Project, identities, lookalikes


class ProjectData(TypedDict):
    name: str
    store: str
    paths: list[str]
    remotes: list[str]


class ParentData(TypedDict):
    store: str
    hops: int


class CurrentProject(ProjectData):
    exists: bool
    folder: str | None
    origin: str | None
    found_by: str
    parents: list[ParentData]
    related: list[str]  # The stores of the related projects.
    lookalikes: list[str]  # The names of other stores that could be this project's.


class ProjectResult(TypedDict):
    project: CurrentProject


class SplitResult(ProjectResult):
    former_store: str
    moved: list[str]  # The titles of the memories that came along.


class ProjectList(TypedDict):
    projects: list[ProjectData]


def show_project(ctx: Context) -> ProjectResult:
    store = project_only(ctx)
    folder = None
    origin = None
    if store.project:
        folder = store.project.folder
        origin = store.project.origin or None
        found_by: str = store.project.found_by
    else:
        found_by = "CRUMBS_DIR" if ctx.store_dir else "profile"
    project: CurrentProject = {
        **_project_data(Identity(store.root)),
        "exists": store.exists(),
        "folder": folder,
        "origin": origin,
        "found_by": found_by,
        "parents": [{"store": parent.root, "hops": parent.hops} for parent in parent_stores(ctx, store)],
        "related": [related.root for related in related_stores(ctx, store)],
        "lookalikes": [other.name for other in lookalikes(ctx, store.project, store.root)] if store.project else [],
    }
    return {"project": project}


def list_projects(ctx: Context) -> ProjectList:
    return {"projects": [_project_data(identity) for identity in identities(ctx)]}


def use_store(ctx: Context, store: str) -> ProjectResult:
    """Makes this project use an existing store. That also confirms that the store's remotes are one project."""
    _assign_store(ctx, _current_project(ctx), store_named(ctx, store).root)
    return show_project(ctx)


def split_store(ctx: Context, *, since: str | None = None) -> SplitResult:
    """Gives this project a new store. The one that it used keeps its memories, but for those saved `since` then."""
    project = _current_project(ctx)
    old = Store(ctx, project_only(ctx).root, "project")  # With its project, a write would record that there again.
    earliest = times.parse_since(since, ctx.clock()) if since else None
    if not project.repository:
        project = Project(ctx, os.path.realpath(ctx.cwd), None)
    root = project.store_root()
    attempt = 0
    while os.path.exists(root):
        attempt += 1
        root = project.store_root(salt=str(attempt))
    ctx = as_one_change(ctx)
    _assign_store(ctx, project, root)
    moved = []
    if earliest and old.exists():
        moved = _move_newer(ctx, old, Store(ctx, root, "project"), earliest)
    return {**show_project(ctx), "former_store": old.root, "moved": moved}


def _move_newer(ctx: Context, old: Store, new: Store, earliest: str) -> list[str]:
    """Returns the titles. The inner change is committed first, so a kill between the two loses nothing."""
    with Change(ctx, old, "project") as leaving, Change(ctx, new, "project") as arriving:
        newer = [memory for memory in leaving.catalog.everything() if memory.created >= earliest]
        for memory in newer:
            arriving.put(memory.file, leaving.read(memory.file))
            leaving.erase(memory)
    return [memory.title for memory in newer]


def store_named(ctx: Context, name: str) -> Store:
    """Returns the store with that name or a unique start of it, or the store of the project in that folder."""
    known = identities(ctx)
    path = os.path.realpath(ctx.absolute(name))
    matches = [store for store in known if store.name == name or os.path.realpath(store.root) == path]
    if not matches:
        # A store's name is its project's name, a dash and a digest.
        matches = [store for store in known if store.name.rpartition("-")[0] == name]
    if not matches and os.path.isdir(path):
        return project_only(ctx.at(path))
    if not matches:
        for store in known:
            starts_its_name = name and store.name.startswith(name)
            if starts_its_name or path in store.paths:
                matches.append(store)

    if not matches:
        raise NotFound(f"No store is called {name!r} or belongs to that folder; `crumbs project list` shows them.")
    if len(matches) > 1:
        names = ", ".join(store.name for store in matches)
        raise CrumbsError(f"{name!r} could be {names}; give one name in full.")
    return Store(ctx, matches[0].root, "project")


def _current_project(ctx: Context) -> Project:
    project = project_only(ctx).project
    if not project:
        raise CrumbsError("CRUMBS_DIR or a dedicated profile names the store, so there is no mapping; leave that out.")
    return project


def _assign_store(ctx: Context, project: Project, root: str) -> None:
    """Records the project's folder in the store at `root`, and takes it out of every other store."""
    for other in identities(ctx):
        if other.root != root and project.folder in other.paths:
            with Change(ctx, Store(ctx, other.root, "project"), "project") as change:
                identity = read_identity(other.root)
                identity["paths"] = [path for path in identity.get("paths", []) if path != project.folder]
                identity["chosen_for"] = [path for path in identity.get("chosen_for", []) if path != project.folder]
                if project.origin in other.remotes and len(other.remotes) > 1:
                    # A new clone of this project is no longer to find that store, and one of the other project is.
                    still_there = [remote for remote in other.remotes if remote != project.origin]
                    if not any(remote in still_there for remote in other.current_remotes()):
                        identity["former_remotes"] = []
                    identity["former_remotes"] = [*identity.get("former_remotes", []), project.origin]
                change.record_identity(identity)
    with Change(ctx, Store(ctx, root, "project"), "project") as change:
        identity = read_identity(root)
        is_new_project = not identity and not _has_store_by_remote(ctx, project)
        if is_new_project:
            identity = project.recorded_in(identity)  # Its remote then leads other clones here.
        identity["chosen_for"] = sorted({*identity.get("chosen_for", []), project.folder})
        identity = project.recorded_in(identity)
        if len(identity["remotes"]) > 1:
            identity["confirmed_remotes"] = identity["remotes"]
        change.record_identity(identity)


def _has_store_by_remote(ctx: Context, project: Project) -> bool:
    return any(project.origin in identity.current_remotes() for identity in identities(ctx))


def _project_data(identity: Identity) -> ProjectData:
    return {"name": identity.name, "store": identity.root, "paths": identity.paths, "remotes": identity.remotes}
