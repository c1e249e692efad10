"""Which stores an operation sees, and which one it writes to."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.errors import CrumbsError, Unreachable, UsageError
from crumbs.store.family import parent_stores, team_store
from crumbs.store.layout import global_store
from crumbs.store.projects import project_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.store.layout import Store
    from crumbs.store.projects import Project


def store_for(ctx: Context, scope: str | None) -> Store:
    """The store of a scope that can be written, which need not exist yet."""
    if scope == "global":
        return global_store(ctx)
    if scope not in (None, "project", "team"):
        raise UsageError(f"There is no scope {scope!r} to write to; use project, global or team.")
    store = project_store(ctx)
    if scope == "team":
        project = _project(ctx, store)
        store = team_store(ctx, project) if project else None
    if store:
        return store
    raise CrumbsError(f"{ctx.cwd} is not a project; go to a project's folder, or use the global scope.")


def project_only(ctx: Context) -> Store:
    """The project's store, for what no other scope can hold."""
    if store := project_store(ctx):
        return store
    raise CrumbsError(f"{ctx.cwd} is not a project, and this needs one; go to a project's folder.")


def stores_in_view(ctx: Context, scope: str | None = None, *, peers: str = "live") -> list[Store]:
    """The stores that exist, nearest first, each with any interrupted change finished.

    `peers` is "live", "as last seen" or "none". Only a fault in the user's own stores is an error.
    """
    if scope in ("project", "global", "team"):
        return [store for store in [store_for(ctx, scope)] if _is_ready(ctx, store)]
    ours = project_store(ctx)
    project = _project(ctx, ours)
    wanted = [
        ours,
        global_store(ctx),
        project and team_store(ctx, project),
        *(parent_stores(ctx, ours) if ours else ()),
    ]
    stores = [store for store in wanted if store and _is_ready(ctx, store)]
    if project and peers != "none":
        stores += _peers(ctx, project, is_live=peers == "live")
    distinct = {store.root: store for store in reversed(stores)}
    return [store for store in stores if distinct[store.root] is store and scope in (None, store.scope)]


def personal_roots(ctx: Context) -> dict[str, str]:
    """The folder of each store of every profile, by its path under the home."""
    names = []
    for top in ("", *(f"profiles/{name}/" for name in files.names_in(os.path.join(ctx.home, "profiles")))):
        projects = files.names_in(os.path.join(ctx.home, top, "projects"))
        names += [f"{top}global", *(f"{top}projects/{name}" for name in projects)]
    roots = {name: os.path.join(ctx.home, *name.split("/")) for name in names if "/." not in name}
    return {name: root for name, root in roots.items() if os.path.isdir(root)}


def checkout_top(ctx: Context) -> str:
    """Where the relative `source` of an imported memory starts."""
    from crumbs.store.projects import find_project

    project = find_project(ctx)
    return project.top if project else ctx.user_home


def project_root(ctx: Context) -> str:
    """Where path patterns and citations start, spelled as they are."""
    from crumbs.store.projects import find_project

    project = find_project(ctx)
    return os.path.realpath(project.top if project else ctx.cwd).replace(os.sep, "/")


def code_folder(ctx: Context, store: Store) -> str:
    """The checkout that a store's memories speak of. A parent's may not be on this machine."""
    if store.scope != "parent":
        return project_root(ctx)
    from crumbs.store.projects import Identity

    return next((os.path.realpath(p).replace(os.sep, "/") for p in Identity(store.root).paths if os.path.isdir(p)), "")


def source_exists(ctx: Context, top: str, file: str) -> bool:
    """An emptied file is as good as gone."""
    try:
        return os.stat(ctx.user_home + file[1:] if file.startswith("~/") else os.path.join(top, file)).st_size > 1
    except (OSError, ValueError):
        return False


def _project(ctx: Context, store: Store | None) -> Project | None:
    """A store that CRUMBS_DIR or a dedicated profile names does not say which checkout is at hand."""
    if store is None or store.project:
        return store.project if store else None
    from crumbs.store.projects import find_project

    return find_project(ctx)


def _peers(ctx: Context, project: Project, *, is_live: bool) -> list[Store]:
    from crumbs.core.roots import roots_in_view

    try:
        roots = roots_in_view(ctx)
    except CrumbsError:
        return []  # `doctor` says why.
    if not roots:
        return []
    from crumbs.core.peers import peer_stores

    return peer_stores(ctx, roots, project, is_live=is_live)


def _is_ready(ctx: Context, store: Store) -> bool:
    try:
        if not store.exists():
            return False
        store.check_format()
    except Unreachable:
        if store.is_own:
            raise
        return False
    if os.path.exists(store.pending_path):
        _finish_interrupted(ctx, store)
    return True


def _finish_interrupted(ctx: Context, store: Store) -> None:
    """A change is also pending while its writer is alive, and then this only waits a moment."""
    from crumbs.store.change import Change

    try:
        with Change(ctx, store, "recover", wait=1.0):
            pass
    except Unreachable:
        pass  # A reader goes on with the files as they are.
