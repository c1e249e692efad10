"""Finds the stores that a project reads besides its own: its team's, and those of its parent projects."""

from __future__ import annotations

import os

from crumbs.store.layout import Store, read_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.store.projects import Project

MOST_HOPS = 2


def team_store(ctx: Context, project: Project) -> Store | None:
    """Returns the team store of the checkout in use, since each branch has its own. The crumbs home is never one."""
    root = os.path.join(project.top, ".crumbs")
    if os.path.realpath(ctx.home) == root:
        return None
    return Store(ctx, root, "team", origin="this repository")


def parent_names(root: str) -> list[str]:
    names = read_identity(root).get("parents")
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
            names += parent_names(child.root)
        generation = []
        for name in names:
            root = os.path.join(ctx.data, "projects", name)
            if root in seen:
                continue
            seen.add(root)
            project_name = name.rpartition("-")[0] or name
            parent = Store(ctx, root, "parent", origin=f"parent project {project_name}")
            parent.hops = hops
            generation.append(parent)
        found += generation
    return found


def _is_folder_name(name: object) -> bool:
    return isinstance(name, str) and name[:1].isalnum() and os.path.basename(name) == name
