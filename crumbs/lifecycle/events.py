"""What crumbs does at each moment of a conversation, whichever host it is in.

Each step imports what it needs, so that a hook pays only for its own event.
"""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.model import event as kinds
from crumbs.model.event import HookReply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crumbs.base.context import Context
    from crumbs.model.event import Event

    Step = Callable[[Context, Event], str | None]

_MOST_BYTES = 9500
_PROMPT_ROOM = 1500
_END_SECONDS = 0.8  # Hosts wait about a second for this hook.


def respond(ctx: Context, event: Event) -> HookReply:
    ctx.settings.written()  # A broken config silences the hook as a whole, with one line in the log.
    ctx.is_unattended = ctx.is_unattended or event.is_unattended
    if event.kind == kinds.END:
        ctx.deadline = min(ctx.deadline, time.monotonic() + _END_SECONDS)
    if not event.transcript and event.kind in _RECORDED:
        event.transcript = _attempt(_record, ctx, event)
    notice = _attempt(_file_evidence, ctx, event) if event.kind == kinds.STOP else ""
    texts = [_attempt(step, ctx, event) for step in _STEPS[event.kind]]
    text = "\n".join(filter(None, texts))
    return HookReply(continue_with=text, notice=notice) if event.kind == kinds.STOP else HookReply(text)


def _attempt(step: Step, ctx: Context, event: Event) -> str:
    """One step's failure is logged, and does not cost the conversation the others."""
    try:
        return step(ctx, event) or ""
    except Exception as problem:
        from crumbs.base.log import log

        log(ctx, f"hook {ctx.agent} {event.kind}", problem)
        return ""


def _record(ctx: Context, event: Event) -> str:
    from crumbs.handoffs.recorder import record

    return record(ctx, event)


def _start(ctx: Context, event: Event) -> str:
    """Gives the start context now if the host takes it, and otherwise owes it to the next prompt."""
    from crumbs.core.shown import Shown
    from crumbs.lifecycle.start_context import start_context

    shown = Shown(ctx, event)
    marks = shown.load()
    if event.source != "resume":  # Only a resumed conversation still holds what it was given.
        marks = {"read_to": marks.get("read_to", 0)}
    if event.source == "compact" or event.kind == kinds.AFTER_COMPACT:
        shown.save_focus({"asked": shown.load_focus().get("asked", [])})
    if not event.can_inject:
        shown.save(marks | {"is_owed": True, "source": "compact" if event.kind != kinds.START else event.source})
        return ""
    start = start_context(ctx, event, subagent=event.kind == kinds.SUBAGENT_START)
    shown.save(marks | {"is_owed": False, "given": [*{*marks.get("given", ()), *start["shown"]}]})
    return str(start["text"])


def _compacted(ctx: Context, event: Event) -> None:
    if event.kind != kinds.START or event.source == "compact":
        from crumbs.lifecycle.monitor import rearm

        rearm(ctx)


def _prompt(ctx: Context, event: Event) -> str:
    from crumbs.core.shown import Shown
    from crumbs.model.block import size

    if not event.can_inject:
        return ""
    shown, start = Shown(ctx, event), ""
    marks = shown.load()
    if event.compacts_unannounced and _has_compacted(event, marks):
        marks |= {"is_owed": True, "source": "compact"}
        _compacted(ctx, event)
    if event.compacts_unannounced:
        shown.save(marks)
    if event.forgets or marks.get("is_owed", not event.is_briefed_at_start):
        event.source = marks.get("source", "")
        start = _start(ctx, event)
    if not event.prompt:
        return start
    from crumbs.lifecycle.at_prompt import on_prompt

    room = min(_PROMPT_ROOM, _MOST_BYTES - size(start) - 1)
    return "\n".join(filter(None, [start, _attempt(lambda ctx, event: on_prompt(ctx, event, room), ctx, event)]))


def _has_compacted(event: Event, marks: dict[str, object]) -> bool:
    """Reads the transcript on from where the marks say, and moves them."""
    from crumbs.transcripts.item import COMPACTION
    from crumbs.transcripts.read import read_transcript

    offset, found = marks.get("read_to"), False
    if os.path.isfile(event.transcript):
        for item in read_transcript(event.transcript, offset if isinstance(offset, int) else 0):
            marks["read_to"], found = item.end, found or item.kind == COMPACTION
    return found


def _triggered(ctx: Context, event: Event) -> str:
    """Before the tool where the host allows it. Afterwards the marks keep it from being said again."""
    is_due = event.kind == kinds.BEFORE_TOOL or not event.is_told_before_tool
    if not (is_due and event.can_inject and (event.paths or event.command)):
        return ""
    from crumbs.lifecycle.at_action import on_action

    return on_action(ctx, event)


def _explained(ctx: Context, event: Event) -> str:
    may_have_failed = event.failed or (event.printed and (event.failed is None or "|" in event.command))
    if not (event.command and may_have_failed and event.can_inject):
        return ""
    from crumbs.lifecycle.at_failure import on_failure

    return on_failure(ctx, event)


def _monitor(ctx: Context, event: Event) -> str:
    from crumbs.lifecycle.monitor import watch

    nudge = watch(ctx, event)
    if not nudge:
        return ""
    from crumbs.model.block import wrap

    _attempt(_distil, ctx, event)
    return wrap(nudge) if event.can_inject else ""


def _has_active_tasks(ctx: Context) -> bool:
    return bool(files.names_in(ctx.state("tasks", "active")))


def _evidence(ctx: Context, event: Event) -> None:
    if (event.edits or event.command) and _has_active_tasks(ctx):
        from crumbs.tasks.active import attach

        attach(ctx, event)


def _file_evidence(ctx: Context, event: Event) -> str:
    """Returns the notice for the user, if one is due."""
    if not _has_active_tasks(ctx):
        return ""
    from crumbs.tasks.active import end_turn

    return end_turn(ctx, event)


def _checkpoint(ctx: Context, event: Event) -> None:
    from crumbs.handoffs.handoff import refresh

    refresh(ctx, event)


def _distil(ctx: Context, event: Event) -> None:
    from crumbs.distill.worker import request

    request(ctx, event)


def _review(ctx: Context, event: Event) -> str:
    from crumbs.distill.taskreview import ask

    return ask(ctx, event) if event.can_continue else ""


def _sync(ctx: Context, event: Event) -> None:
    if ctx.settings["sync.auto"]:
        from crumbs.sync.autosync import request

        request(ctx, event)


def _back_up(ctx: Context, event: Event) -> None:
    from crumbs.history.autobackup import request

    request(ctx, is_ending=True)


def _tidy(ctx: Context, event: Event) -> None:
    from crumbs.base.state import clean_up

    clean_up(ctx)


_STEPS: dict[str, tuple[Step, ...]] = {
    kinds.START: (_start, _compacted, _sync),
    kinds.SUBAGENT_START: (_start,),
    kinds.PROMPT: (_prompt,),
    kinds.BEFORE_TOOL: (_triggered,),
    kinds.AFTER_TOOL: (_evidence, _triggered, _explained, _monitor),
    kinds.BEFORE_COMPACT: (_checkpoint,),
    kinds.AFTER_COMPACT: (_start, _compacted),
    kinds.STOP: (_checkpoint, _review),
    kinds.END: (_checkpoint, _distil, _sync, _back_up, _file_evidence, _tidy),
}
_RECORDED = (kinds.PROMPT, kinds.AFTER_TOOL, kinds.BEFORE_COMPACT, kinds.AFTER_COMPACT, kinds.STOP, kinds.END)
