"""The opt-in review at the end of a task: the agent is asked once whether anything is worth saving."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event

_PART = "task-review"
_ENOUGH_WORK = 3  # This many commands are enough, and so is one edit.
_REQUEST = (
    "Before you stop: did this task show something that a later conversation will need and cannot read in the code, "
    "such as a decision and its reason, a failure and its fix, or a correction from the user? If so, save each with "
    'the crumbs `remember` tool or `crumbs remember`. If not, say "nothing to keep". Do nothing else.'
)


def request_review(ctx: Context, event: Event) -> str:
    """Returns the request if there has been an edit or several commands since the last one, and else nothing.

    It never asks at two turns in a row.
    """
    if event.subagent or not event.is_attended or not event.transcript or not ctx.settings["capture.task_review"]:
        return ""
    from crumbs.core.conversation import Conversation
    from crumbs.model.block import wrap
    from crumbs.transcripts.item import COMMAND, EDIT
    from crumbs.transcripts.read import read_transcript

    conversation = Conversation(ctx)
    saved = conversation.load(_PART)
    offset = saved.get("offset", 0)
    work = saved.get("work", 0)
    has_just_asked = saved.get("has_just_asked", False)
    for item in read_transcript(event.transcript, offset):
        offset = item.end
        if item.kind == EDIT:
            work += _ENOUGH_WORK
        elif item.kind == COMMAND:
            work += 1
        if not ctx.seconds_left():
            break
    if event.is_continued:
        if has_just_asked:
            work = 0  # The agent went on because it was asked to, and saving memories is not new work.
        conversation.save(_PART, {"offset": offset, "work": work, "has_just_asked": has_just_asked})
        return ""
    is_due = work >= _ENOUGH_WORK and not has_just_asked
    if is_due:
        work = 0
    state = {"offset": offset, "work": work, "has_just_asked": is_due}
    conversation.save(_PART, state)
    # If the request could not be recorded, every later stop would make it again.
    if is_due and conversation.load(_PART) == state:
        return wrap(_REQUEST)
    return ""
