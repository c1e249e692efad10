"""Finds the stores that a project reads besides its own: its team's, and those of the projects it is linked to."""

from __future__ import annotations

import os

from crumbs.store.layout import Store, read_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.types import LinkKind
    from crumbs.store.projects import Project

LINK_KINDS: tuple[LinkKind, ...] = ("parents", "related")
MOST_HOPS = 2


def team_store(ctx: Context, project: Project) -> Store | None:
    """Returns the team store of the checkout in use, since each branch has its own. The crumbs home is never one."""
    root = os.path.join(project.top, ".crumbs")
    if os.path.realpath(ctx.home) == root:
        return None
    return Store(ctx, root, "team", origin="this repository")


def linked_names(root: str, kind: LinkKind) -> list[str]:
    """Returns the folder names of the stores that a project is linked to in this way."""
    names = read_identity(root).get(kind)
    if not isinstance(names, list):
        return []
    return [name for name in names if _is_folder_name(name)]


def parent_stores(ctx: Context, store: Store, most_hops: int = MOST_HOPS) -> list[Store]:
    """Returns the stores of a project's parents and of theirs, nearest first, and each once."""
    found: list[Store] = []
    seen = {store.root}
    generation = [store]
    for hops in range(1, most_hops + 1):
        names = []
        for child in generation:
            names += linked_names(child.root, "parents")
        generation = []
        for name in names:
            root = os.path.join(ctx.data, "projects", name)
            if root in seen:
                continue
            seen.add(root)
            parent = Store(ctx, root, "parent", origin=f"parent project {_project_name(name)}")
            parent.hops = hops
            generation.append(parent)
        found += generation
    return found


def related_stores(ctx: Context, store: Store) -> list[Store]:
    """Returns the stores of the related projects. They are never in view, and are only read, as a peer's are."""
    stores = []
    for name in linked_names(store.root, "related"):
        root = os.path.join(ctx.data, "projects", name)
        stores.append(Store(ctx, root, "peer", origin=f"related project {_project_name(name)}"))
    return stores


def _project_name(store_name: str) -> str:
    return store_name.rpartition("-")[0] or store_name


def _is_folder_name(name: object) -> bool:
    return isinstance(name, str) and name[:1].isalnum() and os.path.basename(name) == name
