"""Watches how full the context is, after every tool call. The usual call reads a file's tail and returns."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.core.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event

_PART = "monitor"


def watch(ctx: Context, event: Event) -> str:
    """The nudge, once for each filling of the context. It stays due while the host cannot take it."""
    conversation = Conversation(ctx)
    if event.edits or (event.command and not event.subagent):
        _note_work(ctx, event, conversation)
    threshold = ctx.settings["monitor.threshold"]
    if event.subagent or not threshold:
        return ""
    tokens, window, position = event.tokens, 0, 0
    if not tokens and event.transcript:
        from crumbs.transcripts.usage import last_usage

        tokens, window, position = last_usage(event.transcript)
    if not tokens:
        return ""
    state = conversation.load(_PART)
    window = event.window or window or ctx.settings["monitor.window"]
    if _is_stale(conversation, state, event, position):
        return ""
    if 100 * tokens < threshold * window:
        if state.get("fired") and 2 * tokens < state["fired"]:  # A compaction that no hook announced.
            _change(conversation, fired=0, told=False)
        return ""
    if not _is_due(state, event) or not _change(conversation, event, fired=tokens, told=event.can_inject):
        return ""
    return _nudge(ctx, event, tokens, window)


def rearm(ctx: Context) -> None:
    """Allows one more nudge after a compaction, for a figure that is newer than it."""
    conversation = Conversation(ctx)
    state = conversation.load(_PART)
    transcript = state.get("transcript") or conversation.load("presence").get("transcript", "")
    floor = os.path.getsize(transcript) if os.path.isfile(transcript) else 0
    suspect = state.get("fired") or state.get("suspect") or 1
    _change(conversation, fired=0, told=False, transcript=transcript, floor=floor, suspect=suspect, stale=0)


def _is_due(state: dict[str, Any], event: Event) -> bool:
    return not state.get("fired") or (event.can_inject and not state.get("told"))


def _is_stale(conversation: Conversation, state: dict[str, Any], event: Event, position: int) -> bool:
    """A transcript shows where a figure stands. Of a payload's, the first after a compaction must be smaller."""
    if not event.tokens:
        floor = state.get("floor", 0)
        return bool(position <= floor <= os.path.getsize(event.transcript) and event.transcript == state["transcript"])
    if state.get("suspect"):
        is_stale = bool(event.tokens >= state["suspect"])
        _change(conversation, suspect=0, stale=event.tokens * is_stale)
        return is_stale
    if state.get("stale", 0) not in (0, event.tokens):
        _change(conversation, stale=0)
    return bool(event.tokens == state.get("stale"))


def _change(conversation: Conversation, claimant: Event | None = None, **values: object) -> bool:
    """Under a lock, so that of several tool hooks that run at once, one claims the nudge."""
    from crumbs.base.locks import Busy, Lock

    try:
        with Lock(conversation.path("monitor.lock"), 0.5):
            state = conversation.load(_PART)
            if claimant and not _is_due(state, claimant):
                return False
            where = {"transcript": claimant.transcript, "floor": 0} if claimant else {}
            return files.save_state(conversation.path(_PART), state | values | where)
    except Busy:
        return False


def _nudge(ctx: Context, event: Event, tokens: int, window: int) -> str:
    from crumbs.base.errors import CrumbsError
    from crumbs.base.log import log
    from crumbs.handoffs.handoff import refresh

    try:
        is_saved = refresh(ctx, event, force=True)
    except CrumbsError as problem:
        log(ctx, "checkpoint", problem)
        is_saved = False
    return (
        f"The context is {min(100, 100 * tokens // window)}% full ({tokens:,} of {window:,} tokens)."
        + " crumbs has saved a checkpoint of this work, which comes back after /compact or /clear." * is_saved
        + " Carry on with the task. At a natural pause, save what is durable and not saved yet (decisions, lessons,"
        " the user's rules) with `remember`, leave the next steps with `handoff`, and tell the user once that"
        " it is a good moment to /compact or /clear."
    )


def _note_work(ctx: Context, event: Event, conversation: Conversation) -> None:
    """Leaves a mark until the next refresh, so that a start after a crash knows to write this handoff."""
    unsaved = ctx.state("unsaved", conversation.key)
    if os.path.exists(unsaved) and not event.subagent and "git " not in event.command:
        return
    from crumbs.handoffs import presence
    from crumbs.store.projects import project_store

    if store := project_store(ctx):
        if event.subagent:
            from crumbs.handoffs.recorder import record_edits

            record_edits(ctx, event, conversation.path(presence.DELEGATED_PART))
        else:
            presence.note(ctx, presence.place(ctx, store), event.transcript)
        files.touch(unsaved)
