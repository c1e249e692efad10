"""The memories that apply to a file which is being touched, or a command which is being run."""

from __future__ import annotations

import os

from crumbs.core.stores import stores_in_view
from crumbs.store.triggers import read_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.store.layout import Store
    from crumbs.store.triggers import Trigger

_HEADING = "Saved memories that apply to this file or command:"
_NOTES_IN_A_CALL = 2
_ROOM = 4000
_MOST = 20


def on_action(ctx: Context, event: Event) -> str:
    """The memories whose triggers match, and then those that are about the files, as far as the call has room."""
    stores = stores_in_view(ctx, peers="as last seen")
    triggered = _triggered(ctx, event, stores)
    most = _NOTES_IN_A_CALL - triggered.count("\n- ")
    may_name_a_file = event.paths or "." in event.command or "/" in event.command
    if most <= 0 or not may_name_a_file or not any(os.path.exists(store.anchors_flag) for store in stores):
        return triggered
    from crumbs.core.action import Action

    paths = Action(ctx, event.paths, event.command).files()
    if not paths or not ctx.settings["recall.on_action"]:
        return triggered
    from crumbs.lifecycle.at_file import at_files

    return "\n".join(filter(None, [triggered, at_files(ctx, event, paths, most)]))


def _triggered(ctx: Context, event: Event, stores: list[Store]) -> str:
    """The matching memories that this conversation has not yet been given at such a moment."""
    # Nearly every call ends here: no pattern's plain part occurs in what the tool was given.
    touched = " ".join([ctx.cwd, event.command, *event.paths])
    likely = [
        (store, trigger)
        for store in stores
        if store.scope != "peer"
        for trigger in read_triggers(ctx, store)
        if any(plain in touched for _, plain in (*trigger[1], *trigger[2])) and ctx.agent not in trigger[5]
    ]
    if not likely or not ctx.settings["recall.on_action"]:
        return ""
    from crumbs.core.action import Action
    from crumbs.core.shown import Shown
    from crumbs.model.times import stamp

    now, given = stamp(ctx.clock()), Shown(ctx, event).load().get("triggered", ())
    likely = [(store, trigger) for store, trigger in likely if trigger[0] not in given and (trigger[3] or now) >= now]
    action = Action(ctx, event.paths, event.command) if likely else None
    fired = [(store, trigger) for store, trigger in likely if action and action.fires(trigger)]
    if any(store.is_flat for store in stores) or not all(store.is_own for store, _ in fired):
        fired = _in_view(ctx, fired)
    return _give(ctx, event, fired, now) if fired else ""


def _in_view(ctx: Context, fired: list[tuple[Store, Trigger]]) -> list[tuple[Store, Trigger]]:
    """Without the memories that give way here, to a nearer store's or to the live note that they are a copy of."""
    if not fired:
        return []
    from crumbs.core.view import View

    with View(ctx, trust_cache=True) as view:
        catalogs = {catalog.store.root: catalog for catalog in view.catalogs}
        return [
            (store, trigger)
            for store, trigger in fired
            if all(map(view.overlay.admits, catalogs[store.root].with_id(trigger[0])))
        ]


def _give(ctx: Context, event: Event, fired: list[tuple[Store, Trigger]], now: str) -> str:
    from crumbs.core.doubts.marks import Doubts
    from crumbs.core.shown import give_once
    from crumbs.model.block import with_marks
    from crumbs.model.claim import Claim

    doubts, claims = Doubts(ctx, (store for store, _ in fired), now), []
    entries: dict[str, str] = {}
    for store, trigger in fired:
        claims.append(claim := Claim(trigger[6] | {"root": store.root}))
        # The nearest store's, should a repository repeat an id.
        if claim.id not in entries and len(entries) < 2 * _MOST and not doubts.is_withheld(claim):
            entries[claim.id] = with_marks(trigger[4], doubts.marks(claim))
    doubts.given(claims)
    return give_once(ctx, event, "triggered", _HEADING, entries, _ROOM, _MOST)
