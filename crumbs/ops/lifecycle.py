"""What crumbs does at each moment of a conversation, whichever host it is in."""

from __future__ import annotations

from crumbs.model.event import START, SUBAGENT_START, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event


def respond(ctx: Context, event: Event) -> Reply:
    if event.kind in (START, SUBAGENT_START) and event.can_inject:
        from crumbs.ops.session import start_context

        return Reply(start_context(ctx, subagent=event.kind == SUBAGENT_START)["text"])
    return Reply()
