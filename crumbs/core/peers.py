"""Finds each root's store for this project, without letting a dead disk or mount hang anything."""

from __future__ import annotations

import _thread
import os
import time

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.store.layout import PROFILE_FILE, Store, read_json
from crumbs.store.projects import project_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.core.roots import Root
    from crumbs.store.projects import Project

    # By each root's path: its store's folder, the agent that loads its MEMORY.md, and whether it was unreachable.
    LastSeen = dict[str, tuple[str, str, bool]]

_SECONDS_IN_A_HOOK = 0.6
_SECONDS_ELSEWHERE = 3.0


def peer_stores(ctx: Context, roots: list[Root], project: Project, *, is_live: bool) -> list[Store]:
    """Looks at every root at once. One that does not answer in time is given as it was last seen, and flagged.

    Unless `is_live`, the roots are as they were last seen, but for the profile of a role that the agent acts in. That
    may have been made, or have learned something, since the conversation began.
    """
    roots = roots + [_global_store_of(root) for root in roots if root.get("role")]
    path = ctx.state("cache", "peers", digest(f"{ctx.data} {project.folder}").hex())
    last_seen: LastSeen = files.load_state(path) or {}
    asked = [root for root in roots if is_live or ("role" in root and ctx.is_in_role(root["role"]))]
    answers = _ask_roots(ctx, asked, project)
    by_folder: dict[str, Store] = {}
    seen: LastSeen = {}
    for root in roots:
        store = answers.get(root["path"])
        if root["path"] not in answers and root["path"] in last_seen:
            folder, loaded_by, was_unreachable = last_seen[root["path"]]
            store = _peer_store(ctx, root, folder, loaded_by)
            store.is_unreachable = root in asked or was_unreachable
        if store:
            by_folder.setdefault(store.root, store)
            seen[root["path"]] = (store.root, store.loaded_by, store.is_unreachable)
    if is_live and seen != last_seen:
        files.save_state(path, seen)
    return list(by_folder.values())


def _global_store_of(role: Root) -> Root:
    """What a role knows for every project, such as its template, is seen too. No other global store is."""
    return {**role, "path": os.path.join(role["path"], "global")}


def _ask_roots(ctx: Context, roots: list[Root], project: Project) -> dict[str, Store | None]:
    """Has an entry for each root that answered in time. It is None if the root has nothing on this project."""
    lookups = [_Lookup(ctx, root, project) for root in roots]
    give_up = time.monotonic() + (_SECONDS_IN_A_HOOK if ctx.door == "hook" else _SECONDS_ELSEWHERE)
    return {lookup.root["path"]: lookup.store for lookup in lookups if lookup.wait(give_up)}


class _Lookup:
    """Looks for one root's store in a thread that may never come back. That does not keep the process alive."""

    def __init__(self, ctx: Context, root: Root, project: Project) -> None:
        self.root = root
        self.store: Store | None = None
        self._has_answered = False
        self._done = _thread.allocate_lock()
        self._done.acquire()
        _thread.start_new_thread(self._run, (ctx, project))

    def wait(self, give_up: float) -> bool:
        return self._done.acquire(timeout=max(0.0, give_up - time.monotonic())) and self._has_answered

    def _run(self, ctx: Context, project: Project) -> None:
        from crumbs.store.scan import Listing

        try:
            if not os.listdir(self.root["path"]):
                return  # An empty folder is what a mount point looks like while nothing is mounted.
            folder = _folder_in(ctx, self.root, project)
            if folder and os.path.isdir(folder):
                store = _peer_store(ctx, self.root, folder, _agent_that_loads(ctx, self.root, project))
                store.check_format()
                store.listing = Listing(store)
                self.store = store
            self._has_answered = True
        except (OSError, Unreachable):
            pass
        finally:
            self._done.release()


def _peer_store(ctx: Context, root: Root, folder: str, loaded_by: str) -> Store:
    store = Store(ctx, folder, "peer", origin=root["name"])
    store.is_flat = root["kind"] != "crumbs"
    store.loaded_by = loaded_by
    store.role = root.get("role", "")
    return store


def _folder_in(ctx: Context, root: Root, project: Project) -> str:
    """Returns the folder in which a root keeps its notes on the project, or "" if it has none."""
    if root["kind"] == "folder":
        return root["path"] if root.get("project") == project.folder else ""
    if root["kind"] == "claude":
        from crumbs.base.hosts import claude_memory_folder

        folder = claude_memory_folder(ctx, root["path"], project.folder)
        if not os.path.isdir(folder):
            return ""
        from crumbs.core.claude_folder import other_owner

        return "" if other_owner(ctx, folder, project.folder) else folder
    if root.get("role") and root["path"] != ctx.in_profile(root["role"]).data:
        return root["path"]
    if read_json(os.path.join(root["path"], PROFILE_FILE)).get("kind") == "dedicated":
        return os.path.join(root["path"], "global")
    theirs = ctx.in_profile("").at(project.folder)
    theirs.data = root["path"]
    store = project_store(theirs)
    return store.root if store else ""


def _agent_that_loads(ctx: Context, root: Root, project: Project) -> str:
    from crumbs.core.roots import is_claudes_memory

    if root["kind"] == "claude" and is_claudes_memory(ctx, root, project.top):
        return "claude"
    return ""
