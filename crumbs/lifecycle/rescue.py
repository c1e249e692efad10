"""What a start gives when its usual work is stuck: the user's own rules, from the cache and with no other check."""

from __future__ import annotations

from crumbs.base.context import Context
from crumbs.base.log import log
from crumbs.core.doubts.marks import Doubts
from crumbs.model import block, times
from crumbs.model import event as kinds
from crumbs.model.claim import claim_of
from crumbs.model.entry import entry
from crumbs.model.event import Event, HookReply
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.layout import Store, global_store

_OPENING = "crumbs could not read its memory in time. These are the user's rules; `crumbs recall` finds the rest."
_LONGEST_TEXT = 400
_MOST_OF_A_TYPE = 200


def rescue(ctx: Context, event: Event) -> HookReply:
    log(ctx, f"hook {ctx.agent} {event.kind}", "it is stuck, perhaps on a disk or a mount that does not answer")
    is_start = event.kind == kinds.START or (event.kind == kinds.PROMPT and not event.is_briefed_at_start)
    if not (is_start and event.can_inject) or event.holds_start_context:
        return HookReply("")
    now = times.stamp(ctx.clock())
    stores = [Store(ctx, root, "project") for root in ctx.found_stores] + [global_store(ctx)]
    doubts = Doubts(ctx, stores, now)
    lines = [_OPENING]
    room = ctx.settings["context.budget"] - block.size(block.wrap(_OPENING))
    for memory in _rules_in(ctx, stores, now):
        line = entry(memory, _LONGEST_TEXT)
        if block.size(line) < room and not doubts.is_withheld(claim_of(memory)):
            lines.append(line)
            room -= block.size(line) + 1
    return HookReply(block.wrap("\n".join(lines)) if len(lines) > 1 else "")


def _rules_in(ctx: Context, stores: list[Store], now: str) -> list[Memory]:
    """Returns the pinned memories, and then the rules and preferences, that this agent does not load by itself."""
    pinned: list[Memory] = []
    rules: list[Memory] = []
    for store in stores:
        if store.exists():
            catalog = Catalog(ctx, store, None)
            pinned += catalog.pinned(now)
            rules += catalog.newest("rule", now, _MOST_OF_A_TYPE) + catalog.newest("preference", now, _MOST_OF_A_TYPE)
    wanted = []
    for memory in {memory.path: memory for memory in pinned + rules}.values():
        is_for_this_agent = not memory.written_for or ctx.agent in memory.written_for
        if (
            is_for_this_agent
            and ctx.is_in_role(memory.role)
            and not memory.manual
            and not memory.is_loaded_by(ctx.agent)
        ):
            wanted.append(memory)
    return wanted
