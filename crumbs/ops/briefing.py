"""Builds the part of the start context that stays the same for as long as the stores do."""

from __future__ import annotations

from crumbs.base.errors import Unreachable
from crumbs.model import block, briefing, times
from crumbs.model.memory import TYPES
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.rows import NEVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store
    from crumbs.store.scan import Listing

_UNFINISHED = "Some memory files have not been read yet; `crumbs index` reads them all."


def brief(
    ctx: Context, stores: list[tuple[Store, Listing]], room: int, *, subagent: bool, settle: bool
) -> dict[str, Any]:
    """The text, the ids shown, how many proposals wait, and until when all that holds."""
    now = times.stamp(ctx.clock())
    candidates: dict[str, Memory] = {}
    active, pending, until, is_lasting, is_whole = 0, 0, NEVER, True, True
    for store, listing in stores:
        is_lasting &= _settle(ctx, store, listing) if settle else True
        catalog = Catalog(ctx, store, listing)
        # No more than this many of one type could fit, except that the user's old rules outrank new ones.
        newest = (m for type in TYPES for m in catalog.newest(type, now, 1000 if type == "rule" else 200))
        candidates |= {memory.path: memory for memory in (*catalog.pinned(now), *newest)}
        counts = catalog.counts(now)
        active, pending = active + counts["active"], pending + counts["pending"]
        until = min(until, catalog.next_expiry(now))
        is_lasting, is_whole = is_lasting and catalog.is_in_step(), is_whole and not catalog.unread
        catalog.close()
    folders = [(store.scope, store.memory_folder) for store, listing in stores if listing.stamps]
    opening = "\n".join([briefing.guidance(folders, may_save=not subagent), *[_UNFINISHED] * (not is_whole)])
    entries, shown = briefing.choose(list(candidates.values()), active, room - block.size(opening) - 2)
    text = "\n\n".join(filter(None, (opening, entries)))
    if block.size(text) > room or (subagent and not active):
        text, shown = "", []
    ids = [memory.id for memory in shown]
    return {"text": text, "shown": ids, "pending": pending, "until": until, "is_lasting": is_lasting}


def _settle(ctx: Context, store: Store, listing: Listing) -> bool:
    """Lets the folders and the index follow hand edits. A busy or read-only store is read as it is."""
    try:
        with Change(ctx, store, "index", wait=0.3, listing=listing) as change:
            change.look_at_memories()
    except Unreachable:
        return False
    return True
