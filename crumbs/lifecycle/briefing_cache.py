"""Keeps the briefing, so that a start builds nothing while no file has changed.

A briefing is built from a `BriefingRequest`, the stores' files, and what its builder records having read besides. The
cache compares all three, so a new input needs no change here.
"""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.core.reads import are_unchanged
from crumbs.core.roots import reads_hosts_memory
from crumbs.core.stores import CONVERSATIONS, checkout_top, project_root, with_conversations
from crumbs.model.times import stamp
from crumbs.store.layout import edition, time_zone
from crumbs.store.scan import listing_of, stamp_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from crumbs.base.context import Context
    from crumbs.lifecycle.briefing import Briefing
    from crumbs.store.layout import Store
    from crumbs.store.scan import Listing

    # For each large store, by its root: the stamps of its folders, and its version when they had those.
    _LargeStores = dict[str, tuple[dict[str, int], list[object]]]

    class _Cached(TypedDict):
        key: bytes
        since: str  # When it was built. It is not used if the clock has gone back before that.
        briefing: Briefing
        large: _LargeStores


_LARGE = 2000  # In files. To look at this many takes about as long as Python takes to start.
_CHECKED = ".checked"  # This file says when every file of the large stores was last looked at.


class BriefingRequest:
    """All that a briefing depends on, apart from files. Every attribute is part of the cache's key."""

    def __init__(self, ctx: Context, stores: list[Store], room: int, *, subagent: bool) -> None:
        self.room = room
        self.subagent = subagent
        self.roles = ctx.roles
        self.document_folders = _document_folders(stores)
        self.conversation_folders = [store.path(CONVERSATIONS) for store in with_conversations(stores)]
        self.reads_hosts_memory = not subagent and reads_hosts_memory(ctx, checkout_top(ctx))


def cached_briefing(ctx: Context, stores: list[Store], request: BriefingRequest, *, settle: bool) -> Briefing:
    """Returns the cached briefing if that still holds, and otherwise builds one. With `settle`, it is then kept."""
    started = ctx.clock()
    now = stamp(started)
    listings = [listing_of(store) for store in stores]
    key = _key(request, list(map(_version_of, stores, listings)))
    large: _LargeStores = {}
    for store, listing in zip(stores, listings, strict=True):
        if listing and listing.size >= _LARGE and store.scope != "peer":
            large[store.root] = (listing.folder_stamps, _version_of(store, listing))

    path = _path(ctx, stores, request)
    cached: _Cached | None = files.load_state(path)
    if cached and _is_usable(ctx, stores, cached, key):
        briefing = cached["briefing"]
        if settle and cached["large"] != large:
            files.save_state(path, cached | {"large": large})
    else:
        from crumbs.lifecycle.briefing import build_briefing

        briefing = build_briefing(ctx, list(zip(stores, listings, strict=True)), request, settle=settle)
        briefing["version"] = digest(repr((key, briefing["reads"])))
        if briefing["may_be_cached"] and settle:
            cached = {"key": key, "since": now, "briefing": briefing | {"is_cold": False}, "large": large}
            files.save_state(path, cached)
    if large and settle:
        files.save_state(path + _CHECKED, (started, briefing["version"]))
    return briefing


def unchecked_briefing(ctx: Context, stores: list[Store], request: BriefingRequest) -> Briefing | None:
    """Returns the cached briefing of a large store without looking at each of its files, if its folders are unchanged.

    That misses only a file that was edited in place. Whoever calls this has to see to a check afterwards.
    """
    path = _path(ctx, stores, request)
    cached: _Cached | None = files.load_state(path) if os.path.exists(path + _CHECKED) else None
    if not cached or not cached["large"]:
        return None
    versions = []
    for store in stores:
        if store.root not in cached["large"]:
            versions.append(_version_of(store, listing_of(store)))
            continue
        folder_stamps, version = cached["large"][store.root]
        if any(stamp_at(folder) != its_stamp for folder, its_stamp in folder_stamps.items()):
            return None
        versions.append(version)
    return cached["briefing"] if _is_usable(ctx, stores, cached, _key(request, versions)) else None


def version_checked_since(ctx: Context, stores: list[Store], request: BriefingRequest, since: float) -> bytes:
    """Returns the briefing's version as a look at every file found it, at that time or later."""
    checked_at, version = files.load_state(_path(ctx, stores, request) + _CHECKED) or (0.0, b"")
    if since <= checked_at <= ctx.clock():
        return bytes(version)
    return cached_briefing(ctx, stores, request, settle=True)["version"]


def _key(request: BriefingRequest, versions: list[list[object]]) -> bytes:
    return digest(repr([edition(), vars(request), *versions]))


def _is_usable(ctx: Context, stores: list[Store], cached: _Cached, key: bytes) -> bool:
    now = stamp(ctx.clock())
    return cached["key"] == key and cached["since"] <= now and _still_holds(ctx, stores, cached["briefing"], now)


def _path(ctx: Context, stores: list[Store], request: BriefingRequest) -> str:
    """Each agent has a file for each set of stores, so that two which take turns do not rebuild each other's."""
    name: list[object] = [edition(), request.subagent, request.roles, ctx.agent, ctx.is_unattended, time_zone()]
    for store in stores:
        name += [store.root, store.origin, store.hops, store.loaded_by]
        if store.project:
            name += [store.project.folder, store.project.origin]
    return ctx.state("cache", "briefings", digest(repr(name)).hex())


def _version_of(store: Store, listing: Listing | None) -> list[object]:
    version: list[object] = []
    if listing:
        version += [listing.fingerprint, listing.index_stamp]
    if store.project:  # A build also records the project's first commit, so one is due when that has been made.
        version.append(store.project.has_unrecorded_commit)
    return version


def _still_holds(ctx: Context, stores: list[Store], briefing: Briefing, now: str) -> bool:
    if now > briefing["until"] or not are_unchanged(briefing["reads"]):
        return False
    claims = briefing["claims"]
    if briefing["file_claims"]:
        from crumbs.anchors.checkout import version_of_checkout

        if briefing["checkout"] != version_of_checkout(ctx, project_root(ctx)):
            claims = claims + briefing["file_claims"]
    if not claims:
        return True
    # Cited code can change, and time can pass, while no memory does.
    from crumbs.core.doubts.marks import Doubts
    from crumbs.model.claim import Claim

    doubts = Doubts(ctx, stores, now)
    has_same_marks = all(doubts.marks_if_given(Claim(fields)) == marks for fields, marks in claims)
    doubts.save()
    return has_same_marks


def _document_folders(stores: list[Store]) -> list[str]:
    """The agent is told where documents are, and nothing of what they say."""
    folders = []
    for store in stores:
        folder = os.path.join(store.root, "documents")
        is_searched = store.is_own or store.scope == "team"
        if is_searched and os.path.isdir(folder) and not store.leads_outside(folder):
            folders.append(folder)
    return folders
