"""What a conversation is given at its start. While no file has changed, this is one cached read."""

from __future__ import annotations

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.text import count
from crumbs.model import block
from crumbs.model.times import stamp
from crumbs.ops.stores import stores_in_view
from crumbs.store.layout import edition
from crumbs.store.scan import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.store.layout import Store

# Kept free of memories whether or not it is needed, so that what changes often never moves what does not.
_CHANGING_SHARE = 0.22


def start_context(
    ctx: Context, event: Event | None = None, *, subagent: bool = False, settle: bool = True
) -> dict[str, Any]:
    """The `text` to inject, the ids `shown` in it, and its `budget`. `settle` lets it tidy the folders."""
    budget = ctx.settings["context.subagent_budget" if subagent else "context.budget"]
    room = budget - block.size(block.wrap(""))
    stores = stores_in_view(ctx)
    briefing = _briefing(ctx, stores, room if subagent else int(room * (1 - _CHANGING_SHARE)), subagent, settle)
    parts = [briefing["text"]]
    if briefing["pending"] and not subagent:
        waiting = count(briefing["pending"], "proposed memory waits", "proposed memories wait")
        parts.append(f"{waiting} for the user, who can review with `crumbs inbox`. Mention it once, briefly.")
    if not subagent:
        parts.append(_handoff(ctx, event, room - block.size("\n\n".join([*parts, ""]))))
    text = block.wrap("\n\n".join(filter(None, parts))) if briefing["text"] else ""
    return {"text": text, "shown": briefing["shown"], "budget": budget}


def forget_briefings(ctx: Context) -> None:
    files.remove_tree(ctx.state("cache", "briefings"))


def _handoff(ctx: Context, event: Event | None, room: int) -> str:
    """A handoff that cannot be read must not cost the conversation its memories."""
    try:
        from crumbs.ops.resume import resumed

        return resumed(ctx, event, room)
    except Exception as problem:
        from crumbs.base.log import log

        log(ctx, "handoff", problem)
        return ""


def _briefing(ctx: Context, stores: list[Store], room: int, subagent: bool, settle: bool) -> dict[str, Any]:
    listings, now = [Listing(store) for store in stores], stamp(ctx.clock())
    place = [(store.root, store.project and (store.project.folder, store.project.origin)) for store in stores]
    path = ctx.state("cache", "briefings", digest(repr((place, subagent))).hex())
    key = [edition(), room, *((listing.fingerprint, listing.index_stamp) for listing in listings)]
    cached: dict[str, Any] | None = files.load_state(path)
    if cached and cached["key"] == key and cached["since"] <= now <= cached["until"]:
        return cached
    from crumbs.ops.briefing import brief

    briefing = brief(ctx, list(zip(stores, listings, strict=True)), room, subagent=subagent, settle=settle)
    if briefing["is_lasting"] and settle:
        files.save_state(path, briefing | {"key": key, "since": now})
    return briefing
