"""Finds each root's store for this project, without letting a dead disk or mount hang anything."""

from __future__ import annotations

import _thread
import os
import time

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.core.roots import is_claudes_memory
from crumbs.store.layout import PROFILE_FILE, Store, read_json
from crumbs.store.projects import project_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.core.roots import Root
    from crumbs.store.projects import Project

    # A store's folder (empty when the root has none for this project), and the agent that loads its MEMORY.md.
    Place = tuple[str, str]

_HOOK_SECONDS, _OTHER_SECONDS = 0.6, 3.0


def peer_stores(ctx: Context, roots: list[Root], project: Project, *, is_live: bool) -> list[Store]:
    """Looks at every root at once. One that does not answer in time is given as it was last seen, flagged.

    Unless `is_live`, no root is touched and all are as they were last seen.
    """
    path = ctx.state("cache", "peers", digest(f"{ctx.data} {project.folder}").hex())
    last_seen: dict[str, tuple[str, str, bool]] = files.load_state(path) or {}
    looks = [_Look(ctx, root, project) for root in roots] if is_live else []
    give_up = time.monotonic() + (_HOOK_SECONDS if ctx.door == "hook" else _OTHER_SECONDS)
    answers = {look.root["path"]: look.store for look in looks if look.wait(give_up)}
    stores, seen = [], {}
    for root in roots:
        store = answers.get(root["path"])
        if root["path"] not in answers and root["path"] in last_seen:
            folder, loaded_by, was_unreachable = last_seen[root["path"]]
            store = _store(ctx, root, (folder, loaded_by))
            store.is_unreachable = is_live or was_unreachable
        if store:
            stores.append(store)
            seen[root["path"]] = (store.root, store.loaded_by, store.is_unreachable)
    if is_live and seen != last_seen:
        files.save_state(path, seen)
    return list({store.root: store for store in reversed(stores)}.values())[::-1]


class _Look:
    """A thread that may never come back. It is not joined, so it does not keep the process alive."""

    def __init__(self, ctx: Context, root: Root, project: Project) -> None:
        self.root = root
        self.store: Store | None = None
        self._has_answered = False
        self._done = _thread.allocate_lock()
        self._done.acquire()
        _thread.start_new_thread(self._look, (ctx, project))

    def wait(self, give_up: float) -> bool:
        return self._done.acquire(timeout=max(0.0, give_up - time.monotonic())) and self._has_answered

    def _look(self, ctx: Context, project: Project) -> None:
        from crumbs.store.scan import Listing

        try:
            if not os.listdir(self.root["path"]):
                return  # An empty folder is what a mount point looks like while nothing is mounted.
            place = _PLACES[self.root["kind"]](ctx, self.root, project)
            if place[0] and os.path.isdir(place[0]):
                store = _store(ctx, self.root, place)
                store.check_format()
                store.listing = Listing(store)
                self.store = store
            self._has_answered = True
        except (OSError, Unreachable):
            pass
        finally:
            self._done.release()


def _store(ctx: Context, root: Root, place: Place) -> Store:
    store = Store(ctx, place[0], "peer", origin=root["name"])
    store.is_flat, store.loaded_by = root["kind"] != "crumbs", place[1]
    return store


def _in_crumbs_home(ctx: Context, root: Root, project: Project) -> Place:
    if read_json(os.path.join(root["path"], PROFILE_FILE)).get("kind") == "dedicated":
        return os.path.join(root["path"], "global"), ""
    theirs = ctx.in_profile("").at(project.folder)
    theirs.data = root["path"]
    store = project_store(theirs)
    return store.root if store else "", ""


def _in_claude_folder(ctx: Context, root: Root, project: Project) -> Place:
    from crumbs.base.hosts import claude_memory_folder

    is_loaded = is_claudes_memory(ctx, root, project.top)
    return claude_memory_folder(ctx, root["path"], project.folder), "claude" if is_loaded else ""


def _in_folder(ctx: Context, root: Root, project: Project) -> Place:
    return root["path"] * (root.get("project") == project.folder), ""


_PLACES = {"crumbs": _in_crumbs_home, "claude": _in_claude_folder, "folder": _in_folder}
