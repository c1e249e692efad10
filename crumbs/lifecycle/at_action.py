"""Gives the memories that apply to a file which is being touched, or to a command which is being run."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event
    from crumbs.store.layout import Store
    from crumbs.store.triggers import Trigger

    Triggers = list[tuple[Store, Trigger]]

_HEADING = "Saved memories that apply to this file or command:"
_NOTES_IN_A_CALL = 2
_ROOM = 4000
_MOST_GIVEN = 20
_MOST_CHECKED = 40
_SECONDS_FOR_OTHERS = 0.2


def on_action(ctx: Context, event: Event, stores: list[Store], triggers: Triggers) -> str:
    """Gives the memories whose triggers match. If the call has room, those that are about its files follow."""
    triggered = _by_triggers(ctx, event, stores, triggers)
    most = _NOTES_IN_A_CALL - triggered.count("\n- ")
    may_name_a_file = event.paths or "." in event.command or "/" in event.command
    if most <= 0 or not may_name_a_file or not any(os.path.exists(store.anchors_flag) for store in stores):
        return triggered
    from crumbs.core.action import Action

    paths = Action(ctx, event.paths, event.command).files()
    if not paths or not ctx.settings["recall.on_action"]:
        return triggered
    from crumbs.lifecycle.at_file import at_files

    about_files = at_files(ctx, event, paths, most)
    return "\n".join(text for text in (triggered, about_files) if text)


def _by_triggers(ctx: Context, event: Event, stores: list[Store], triggers: Triggers) -> str:
    """Gives the matching memories that no trigger has yet brought up in this conversation."""
    likely = _likely_triggers(ctx, event, triggers)
    if not likely or not ctx.settings["recall.on_action"]:
        return ""  # Nearly every call ends here.
    from crumbs.core.action import Action
    from crumbs.core.shown import Shown
    from crumbs.model.times import stamp

    now = stamp(ctx.clock())
    given = Shown(ctx, event).load().get("triggered", [])
    likely = [(store, trigger) for store, trigger in likely if trigger.id not in given and not trigger.has_expired(now)]
    if not likely:
        return ""
    action = Action(ctx, event.paths, event.command)
    fired = [(store, trigger) for store, trigger in likely if store.is_own and action.fires(trigger)]
    # Whatever patterns a repository brings, they cannot hold up a call or cost the user their own.
    action.deadline = min(action.deadline, time.monotonic() + _SECONDS_FOR_OTHERS)
    fired += [(store, trigger) for store, trigger in likely if not store.is_own and action.fires(trigger)]
    if not fired:
        return ""
    if any(store.is_flat or store.scope == "team" for store in stores) or not all(store.is_own for store, _ in fired):
        fired = _admitted(ctx, fired)
    return _give(ctx, event, fired, now)


def _likely_triggers(ctx: Context, event: Event, triggers: Triggers) -> Triggers:
    """Returns those with a pattern whose plain part occurs in what the tool was given. That needs no matching."""
    touched = " ".join([ctx.cwd, event.command, *event.paths])
    likely = []
    for store, trigger in triggers:
        if any(plain in touched for _, plain in trigger.paths + trigger.commands) and trigger.is_for(ctx):
            likely.append((store, trigger))
    return likely


def _admitted(ctx: Context, fired: Triggers) -> Triggers:
    """Drops the memories that give way here, to a nearer store's or to the live note that they are a copy of."""
    from crumbs.core.view import View

    admitted = []
    with View(ctx, trust_cache=True) as view:
        catalogs = {catalog.store.root: catalog for catalog in view.catalogs}
        for store, trigger in fired:
            if all(view.overlay.admits(memory) for memory in catalogs[store.root].with_id(trigger.id)):
                admitted.append((store, trigger))
    return admitted


def _give(ctx: Context, event: Event, fired: Triggers, now: str) -> str:
    from crumbs.core.doubts.marks import Doubts
    from crumbs.core.shown import give_once
    from crumbs.model.block import with_marks
    from crumbs.model.claim import Claim

    doubts = Doubts(ctx, [store for store, _ in fired], now)
    claims = []
    entries: dict[str, str] = {}
    for store, trigger in fired:
        claim = Claim({**trigger.claim, "root": store.root})
        claims.append(claim)
        # If a repository repeats an id, the nearest store's memory is the one that counts.
        if claim.id not in entries and len(entries) < _MOST_CHECKED and not doubts.is_withheld(claim):
            entries[claim.id] = with_marks(trigger.line, doubts.marks(claim))
    doubts.given(claims)
    return give_once(ctx, event, "triggered", _HEADING, entries, _ROOM, _MOST_GIVEN)
