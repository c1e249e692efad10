"""Says what crumbs does at each moment of a conversation, whichever host it is in. `_STEPS` at the end is the overview.

Those steps speak to the model. `_before_tool` can also stop a call, and a turn's end may give the user a notice.
Each step imports what it needs, so that a hook pays only for its own event.
"""

from __future__ import annotations

import os
import time

from crumbs.base import files
from crumbs.lifecycle.attempt import Attempt
from crumbs.model import event as kinds
from crumbs.model.event import HookReply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crumbs.base.context import Context
    from crumbs.model.event import Event, EventKind

    # A step returns the text for the model, if it has any.
    Step = Callable[[Context, Event], str | None]

_MOST_BYTES = 9500  # Hosts cut a longer reply, or move it to a file.
_END_SECONDS = 0.8  # Hosts wait about a second for this hook.


def respond(ctx: Context, event: Event) -> HookReply:
    ctx.settings.written()  # A broken config raises here, and so silences the whole hook with one line in the log.
    if event.is_unattended:
        ctx.is_unattended = True
    if event.kind == kinds.END:
        ctx.deadline = min(ctx.deadline, time.monotonic() + _END_SECONDS)
    if event.stands_for_prompt or event.unreported_marks:
        return _respond_with_missed_events(ctx, event)
    return _respond(ctx, event)


def _respond(ctx: Context, event: Event) -> HookReply:
    if not event.transcript and event.kind in _RECORDED:
        event.transcript = _run(_record_own_transcript, ctx, event)
    if event.kind == kinds.STOP:
        notices = [_run(step, ctx, event) for step in (_tell_of_quoted_changes, _file_task_evidence)]
        return HookReply(continue_with=_run_steps(ctx, event), notice="\n".join(filter(None, notices)))
    if event.kind == kinds.BEFORE_TOOL:
        with Attempt(ctx, f"hook {ctx.agent} {event.kind}"):
            return _before_tool(ctx, event)
        return HookReply()
    return HookReply(_run_steps(ctx, event))


def _respond_with_missed_events(ctx: Context, event: Event) -> HookReply:
    """Answers what the host had no hook for, and then the event, in one reply."""
    from crumbs.core.shown import Shown
    from crumbs.lifecycle.missed import leave_handoff_to_next_start, missed_events

    if event.tells_no_result:
        from crumbs.handoffs.copying import copy_path

        event.transcript = copy_path(ctx)
    texts = []
    with Attempt(ctx, "events without a hook"), Shown(ctx, event).held("missed"):
        for earlier in missed_events(ctx, event):
            texts.append(_respond(ctx, earlier).context)
    if event.tells_no_result:
        _run(leave_handoff_to_next_start, ctx, event)
        _run(_end_earlier_conversation, ctx, event)
    reply = _respond(ctx, event)
    reply.context = "\n".join(text for text in [*texts, reply.context] if text)
    return reply


def _before_tool(ctx: Context, event: Event) -> HookReply:
    """Enforced rules come first, and then memories. If either fails, the call goes through."""
    from crumbs.core.stores import stores_in_view
    from crumbs.store.triggers import triggers_in

    stores = stores_in_view(ctx, peers="cached")
    triggers = triggers_in(ctx, stores)
    has_moved = event.started_in not in ("", ctx.cwd)
    if (event.edits or event.command) and (has_moved or any(trigger.enforce for _, trigger in triggers)):
        with Attempt(ctx, "enforced rules"):
            from crumbs.lifecycle.before_tool import enforce

            if reply := enforce(ctx, event):
                return reply
    if not (event.can_inject and (event.paths or event.command)):
        return HookReply()
    from crumbs.lifecycle.at_action import on_action

    return HookReply(_recorded(ctx, event, "action", on_action(ctx, event, stores, triggers)))


def _recorded(ctx: Context, event: Event, occasion: str, text: str) -> str:
    """Returns a text for the model, after noting it for `context --session`."""
    if text:
        with Attempt(ctx, "record of what was given"):
            from crumbs.core.given import note_given

            note_given(ctx, event, occasion, text)
    return text


def _run_steps(ctx: Context, event: Event) -> str:
    texts = [_run(step, ctx, event) for step in _STEPS[event.kind]]
    return "\n".join(text for text in texts if text)


def _run(step: Step, ctx: Context, event: Event) -> str:
    with Attempt(ctx, f"hook {ctx.agent} {event.kind}"):
        return step(ctx, event) or ""
    return ""


def _record_own_transcript(ctx: Context, event: Event) -> str:
    """For a host with no transcript that crumbs can read, notes the event in a file and returns its path."""
    from crumbs.handoffs.recorder import record

    return record(ctx, event)


def _give_start_context(ctx: Context, event: Event) -> str:
    """Gives the start context now if the host takes it, and otherwise owes it to the next prompt."""
    from crumbs.core.shown import Shown
    from crumbs.lifecycle.rule_changes import note_start
    from crumbs.lifecycle.start_context import start_context
    from crumbs.model.block import PROMPT_ROOM

    shown = Shown(ctx, event)
    state = shown.load()
    if event.source != "resume":  # Only a resumed conversation still holds what it was given.
        state = {"read_to": state.get("read_to", 0)}
    if event.source == "compact" or event.kind == kinds.AFTER_COMPACT:
        from crumbs.lifecycle.focus import forget_files

        forget_files(ctx, event)
    if not event.can_inject:
        state["is_owed"] = True
        state["source"] = event.source if event.kind == kinds.START else "compact"
        shown.save(state)
        return ""
    # When it goes out with a prompt or a tool's result, it shares one reply with the memories about that.
    fill_to = _MOST_BYTES - PROMPT_ROOM if event.prompt or event.kind == kinds.AFTER_TOOL else 0
    start = start_context(ctx, event, subagent=event.kind == kinds.SUBAGENT_START, fill_to=fill_to)
    state["is_owed"] = False
    state["given"] = list({*state.get("given", []), *start["shown"]})
    shown.save(state)
    if not event.subagent:
        note_start(ctx, event, start["rules"])
    event.taken = tuple(start["shown"])
    return _recorded(ctx, event, "start", start["text"])


def _rearm_monitor(ctx: Context, event: Event) -> None:
    if event.kind != kinds.START or event.source == "compact":
        from crumbs.lifecycle.monitor import rearm

        rearm(ctx)


def _answer_prompt(ctx: Context, event: Event) -> str:
    """Gives the start context if it is still owed, the rules that have changed, and what the prompt is about."""
    from crumbs.model.block import size

    if not event.can_inject:
        return ""
    start = _owed_start_context(ctx, event)
    if not event.prompt:
        return start
    from crumbs.lifecycle.prompt_reply import replies

    texts = [start]
    with Attempt(ctx, f"hook {ctx.agent} {event.kind}"):
        for occasion, text in replies(ctx, event, _MOST_BYTES - size(start) - 1):
            texts.append(_recorded(ctx, event, occasion, text))
    return "\n".join(text for text in texts if text)


def _note_what_was_typed(ctx: Context, event: Event) -> None:
    if event.prompt and not event.subagent:
        from crumbs.core.typed import note_prompt

        note_prompt(ctx, event.prompt)


def _tell_of_quoted_changes(ctx: Context, event: Event) -> str:
    from crumbs.core.typed import take_notice

    return take_notice(ctx) if event.can_notify and not event.subagent else ""


def _note_memories_read(ctx: Context, event: Event) -> None:
    touched = " ".join([event.command, *event.paths])
    if ".md" in touched and "memory" in touched and not event.edits:
        from crumbs.lifecycle.heeding import note_read

        note_read(ctx, event)


def _note_memories_cited(ctx: Context, event: Event) -> None:
    if event.reply:
        from crumbs.lifecycle.heeding import note_cited

        note_cited(ctx, event)


def _owed_start_context(ctx: Context, event: Event) -> str:
    from crumbs.core.shown import Shown

    shown = Shown(ctx, event)
    state = shown.load()
    if event.compacts_unannounced:
        from crumbs.lifecycle.missed import find_compaction

        if find_compaction(event, state):
            state["is_owed"] = True
            state["source"] = "compact"
            _rearm_monitor(ctx, event)
        shown.save(state)
    is_owed = state.get("is_owed", not event.is_briefed_at_start)
    if event.holds_start_context is not None:
        is_owed = not event.holds_start_context
    if not is_owed:
        return ""
    event.source = state.get("source", event.source)
    return _give_start_context(ctx, event)


def _give_start_context_after_tool(ctx: Context, event: Event) -> str:
    """A turn can go on for long after a compaction, so this does not wait for the next prompt."""
    if not (event.is_briefed_after_tool and event.can_inject) or event.subagent:
        return ""
    from crumbs.core.shown import Shown

    shown = Shown(ctx, event)
    if not shown.load().get("is_owed"):
        return ""
    with shown.held():
        return _owed_start_context(ctx, event)


def _give_memories_after_action(ctx: Context, event: Event) -> str:
    """This is for a host that takes no text before the tool runs, and for a hook there that the launcher skipped."""
    if not (event.can_inject and (event.paths or event.command)):
        return ""
    if event.is_told_before_tool:
        may_name_a_file = "." in event.command or "/" in event.command
        if not (event.may_skip_before_command and may_name_a_file) or os.path.exists(ctx.state("triggers")):
            return ""
    from crumbs.core.stores import stores_in_view
    from crumbs.lifecycle.at_action import on_action
    from crumbs.store.triggers import triggers_in

    stores = stores_in_view(ctx, peers="cached")
    return _recorded(ctx, event, "action", on_action(ctx, event, stores, triggers_in(ctx, stores)))


def _explain_failure(ctx: Context, event: Event) -> str:
    # Some hosts never say that a command failed, and a pipe hides it from all of them.
    is_outcome_unknown = event.failed is None or "|" in event.command
    may_have_failed = event.failed or (event.printed and is_outcome_unknown)
    if not (event.command and may_have_failed and event.can_inject):
        return ""
    from crumbs.lifecycle.at_failure import on_failure

    return _recorded(ctx, event, "failure", on_failure(ctx, event))


def _watch_context_size(ctx: Context, event: Event) -> str:
    from crumbs.lifecycle.monitor import watch

    nudge = watch(ctx, event)
    if not nudge:
        return ""
    from crumbs.model.block import wrap

    _run(_request_distillation, ctx, event)
    return _recorded(ctx, event, "nudge", wrap(nudge)) if event.can_inject else ""


def _has_active_tasks(ctx: Context) -> bool:
    return bool(files.names_in(ctx.state("tasks", "active")))


def _queue_task_evidence(ctx: Context, event: Event) -> None:
    if (event.edits or event.command) and _has_active_tasks(ctx):
        from crumbs.tasks.active import attach

        attach(ctx, event)


def _file_task_evidence(ctx: Context, event: Event) -> str:
    """Writes the queued evidence into the task. Returns the notice for the user, if one is due."""
    if not _has_active_tasks(ctx):
        return ""
    from crumbs.tasks.active import end_turn

    return end_turn(ctx, event)


def _refresh_handoff(ctx: Context, event: Event) -> None:
    from crumbs.handoffs.handoff import refresh

    refresh(ctx, event)


def _read_live_notes(ctx: Context, event: Event) -> None:
    from crumbs.lifecycle.live_notes import read_live_notes

    read_live_notes(ctx)


def _request_distillation(ctx: Context, event: Event) -> None:
    from crumbs.distill.worker import request

    request(ctx, event)


def _request_keeping(ctx: Context, event: Event) -> None:
    if os.path.isdir(ctx.state("followed")):
        from crumbs.conversations.following import request

        request(ctx, event)


def _ask_for_task_review(ctx: Context, event: Event) -> str:
    from crumbs.distill.taskreview import request_review

    return request_review(ctx, event) if event.can_continue else ""


def _request_sync(ctx: Context, event: Event) -> None:
    if ctx.settings["sync.auto"]:
        from crumbs.sync.autosync import request

        request(ctx, event)


def _request_backup(ctx: Context, event: Event) -> None:
    from crumbs.history.autobackup import request

    request(ctx, is_ending=True)


def _clean_up_state(ctx: Context, event: Event) -> None:
    from crumbs.history.cleanup import clean_up

    clean_up(ctx)


def _end_earlier_conversation(ctx: Context, event: Event) -> None:
    if not event.tells_no_end or event.subagent:
        return
    from crumbs.lifecycle.missed import earlier_end

    if ended := earlier_end(ctx):
        for step in (_request_distillation, _request_sync, _request_backup, _clean_up_state):
            _run(step, ended.ctx, ended.event)


_STEPS: dict[EventKind, tuple[Step, ...]] = {
    kinds.START: (_give_start_context, _rearm_monitor, _request_sync),
    kinds.SUBAGENT_START: (_give_start_context,),
    kinds.PROMPT: (_answer_prompt, _note_what_was_typed),
    kinds.AFTER_TOOL: (
        _queue_task_evidence,
        _give_start_context_after_tool,
        _give_memories_after_action,
        _explain_failure,
        _note_memories_read,
        _watch_context_size,
    ),
    kinds.BEFORE_COMPACT: (_refresh_handoff,),
    kinds.AFTER_COMPACT: (_give_start_context, _rearm_monitor),
    kinds.STOP: (
        _refresh_handoff,
        _read_live_notes,
        _note_memories_cited,
        _request_keeping,
        _end_earlier_conversation,
        _ask_for_task_review,
    ),
    kinds.END: (
        _refresh_handoff,
        _request_distillation,
        _request_keeping,
        _file_task_evidence,
        _request_sync,
        _request_backup,
        _clean_up_state,
    ),
}
# The events from which a handoff can be written, for a host without a transcript.
_RECORDED = (kinds.PROMPT, kinds.AFTER_TOOL, kinds.BEFORE_COMPACT, kinds.AFTER_COMPACT, kinds.STOP, kinds.END)
