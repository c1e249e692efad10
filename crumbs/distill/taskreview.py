"""The opt-in review at the end of a task: the agent is asked once whether anything is worth saving."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event

_PART = "task-review"
_COMMANDS_THAT_ARE_WORK = 3
_REQUEST = (
    "Before you stop: did this task show something that a later conversation will need and cannot read in the code, "
    "such as a decision and its reason, a failure and its fix, or a correction from the user? If so, save each with "
    'the crumbs `remember` tool or `crumbs remember`. If not, say "nothing to keep". Do nothing else.'
)


def ask(ctx: Context, event: Event) -> str:
    """The request, after an edit or several commands since the last one, and never at two turns in a row."""
    if not (event.is_attended and event.transcript and ctx.settings["capture.task_review"]) or event.subagent:
        return ""
    from crumbs.core.conversation import Conversation
    from crumbs.model.block import wrap
    from crumbs.transcripts.item import COMMAND, EDIT
    from crumbs.transcripts.read import read_transcript

    conversation = Conversation(ctx)
    saved = conversation.load(_PART)
    offset, work, has_just_asked = saved.get("offset", 0), saved.get("work", 0), saved.get("has_just_asked", False)
    for item in read_transcript(event.transcript, offset):
        offset, work = item.end, work + {EDIT: _COMMANDS_THAT_ARE_WORK, COMMAND: 1}.get(item.kind, 0)
        if not ctx.seconds_left():
            break
    if event.is_continued:  # If the turn was ours, saving was no new work.
        conversation.save(_PART, saved | {"offset": offset, "work": 0 if has_just_asked else work})
        return ""
    is_due = work >= _COMMANDS_THAT_ARE_WORK and not has_just_asked
    state = {"offset": offset, "work": 0 if is_due else work, "has_just_asked": is_due}
    conversation.save(_PART, state)
    # Unless it is on record, the next stop would ask again.
    return wrap(_REQUEST) if is_due and conversation.load(_PART) == state else ""
