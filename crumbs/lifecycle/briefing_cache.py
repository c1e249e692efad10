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
from crumbs.core.stores import CONVERSATIONS, checkout_top, with_conversations
from crumbs.model.times import stamp
from crumbs.store.layout import edition, time_zone
from crumbs.store.scan import listing_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from crumbs.base.context import Context
    from crumbs.lifecycle.briefing import Briefing
    from crumbs.store.layout import Store
    from crumbs.store.scan import Listing

    class _Cached(TypedDict):
        key: bytes
        since: str  # When it was built. It is not used if the clock has gone back before that.
        briefing: Briefing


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
    now = stamp(ctx.clock())
    listings = [listing_of(store) for store in stores]
    key = digest(repr([edition(), vars(request), *map(_version_of, stores, listings)]))
    path = _path(ctx, stores, request)
    cached: _Cached | None = files.load_state(path)
    if (
        cached
        and cached["key"] == key
        and cached["since"] <= now
        and _still_holds(ctx, stores, cached["briefing"], now)
    ):
        return cached["briefing"]
    from crumbs.lifecycle.briefing import build_briefing

    briefing = build_briefing(ctx, list(zip(stores, listings, strict=True)), request, settle=settle)
    briefing["version"] = digest(repr((key, briefing["reads"])))
    if briefing["may_be_cached"] and settle:
        cached = {"key": key, "since": now, "briefing": briefing}
        files.save_state(path, cached)
    return briefing


def _path(ctx: Context, stores: list[Store], request: BriefingRequest) -> str:
    """Each agent has a file for each set of stores, so that two which take turns do not rebuild each other's."""
    name: list[object] = [request.subagent, request.roles, ctx.agent, ctx.is_unattended, time_zone()]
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
    if not briefing["claims"]:
        return True
    # Cited code can change, and time can pass, while no memory does.
    from crumbs.core.doubts.marks import Doubts
    from crumbs.model.claim import Claim

    doubts = Doubts(ctx, stores, now)
    has_same_marks = all(doubts.marks_if_given(Claim(fields)) == marks for fields, marks in briefing["claims"])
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
