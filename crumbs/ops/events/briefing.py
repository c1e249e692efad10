"""Builds the parts of the start context that stay the same for as long as the stores do."""

from __future__ import annotations

from crumbs.base.errors import Unreachable
from crumbs.base.text import one_line
from crumbs.model import block, briefing, times
from crumbs.model.memory import TYPES, newest_first
from crumbs.ops.overlay import Overlay
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.rows import NEVER
from crumbs.store.triggers import publish_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store
    from crumbs.store.scan import Listing

_UNFINISHED = "Some memory files have not been read yet; `crumbs index` reads them all."
_MOST_FROM_PEERS = 80


def brief(
    ctx: Context, stores: list[tuple[Store, Listing | None]], room: int, *, subagent: bool, settle: bool
) -> dict[str, Any]:
    """The text and the ids shown in it, the peers' entries, how many proposals wait, and until when that holds."""
    now = times.stamp(ctx.clock())
    settled = [_settle(ctx, store, listing) for store, listing in stores if store.is_own and settle]
    catalogs = [Catalog(ctx, store, listing) for store, listing in stores]
    overlay = Overlay(ctx, catalogs, now)
    ours, our_total = _candidates([c for c in catalogs if c.store.scope != "peer"], overlay, now)
    theirs, their_total = _candidates([c for c in catalogs if c.store.scope == "peer"], overlay, now)

    folders = [
        (s.origin or s.scope, s.memory_folder)
        for s, found in stores
        if s.scope != "peer" and found and not found.is_empty
    ]
    is_unfinished = any(catalog.unread for catalog in catalogs)
    opening = "\n".join([briefing.guidance(folders, may_save=not subagent), *[_UNFINISHED] * is_unfinished])
    entries, shown = briefing.choose(ours, our_total, room - block.size(opening) - 2)
    text = "\n\n".join(filter(None, (opening, entries)))
    if block.size(text) > room or (subagent and not our_total):
        text, shown = "", []
    # One total order, whichever root an entry is from and whichever was registered first.
    theirs = sorted(newest_first(sorted(theirs, key=lambda m: m.root)), key=lambda m: list(TYPES).index(m.type))
    result = {
        "text": text,
        "shown": [memory.id for memory in shown],
        "peers": [(memory.id, briefing.entry(memory, 300, standalone=True)) for memory in theirs[:_MOST_FROM_PEERS]],
        "peer_total": their_total,
        "peer_folders": _whereabouts(stores, {memory.root for memory in theirs}),
        "sources": overlay.sources,
        "pending": sum(catalog.counts(now)["pending"] for catalog in catalogs if catalog.store.is_own),
        "until": min((catalog.next_expiry(now) for catalog in catalogs), default=NEVER),
        "is_lasting": all(settled) and all(c.store.is_unreachable or c.is_in_step() for c in catalogs),
    }
    for catalog in catalogs:
        if catalog.store.scope in ("team", "parent"):
            publish_triggers(catalog)
        catalog.close()
    return result


def _whereabouts(stores: list[tuple[Store, Listing | None]], roots: set[str]) -> str:
    """Each folder is named once, since a path on every entry would halve the entries that fit."""
    named = sorted(f"{s.root if s.is_flat else s.memory_folder} ({s.origin})" for s, _ in stores if s.root in roots)
    return block.defuse(one_line(f"Their files are in {' and '.join(named)}."))


def _candidates(catalogs: list[Catalog], overlay: Overlay, now: str) -> tuple[list[Memory], int]:
    """The memories that could be shown, and how many there are in all."""
    found: dict[str, Memory] = {}
    for catalog in catalogs:
        # No more than this many of one type could fit, except that the user's old rules outrank new ones.
        newest = (m for type in TYPES for m in catalog.newest(type, now, 1000 if type == "rule" else 200))
        found |= {memory.path: memory for memory in (*catalog.pinned(now), *newest)}
    kept = [overlay.marked(m) for m in found.values() if overlay.is_news_to_agent(m) and overlay.admits(m)]
    return kept, sum(catalog.counts(now)["active"] for catalog in catalogs) - len(found) + len(kept)


def _settle(ctx: Context, store: Store, listing: Listing | None) -> bool:
    """Lets the folders and the index follow hand edits. A busy or read-only store is read as it is."""
    try:
        with Change(ctx, store, "index", wait=0.3, listing=listing) as change:
            change.look_at_memories()
    except Unreachable:
        return False
    return True
