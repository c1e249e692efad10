"""Makes up, by the first prompt, for a start that did not look at each file of a large store."""

from __future__ import annotations

from crumbs.base import files
from crumbs.core.conversation import UNCHECKED, Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event


def check_if_owed(ctx: Context, event: Event) -> None:
    """Brings the cache up to date. If a file was edited, the memories that the start gave may be given again."""
    conversation = Conversation(ctx)
    owed = conversation.load(UNCHECKED)
    if not owed:
        return
    from crumbs.core.shown import Shown
    from crumbs.lifecycle.rule_changes import known_rules
    from crumbs.lifecycle.start_context import checked_version

    version = checked_version(ctx, owed["since"])
    files.discard(conversation.path(UNCHECKED))
    if version == owed["version"]:
        return
    rules = known_rules(ctx) or {}  # A change to one of those is told anyway.
    shown = Shown(ctx, event)
    with shown.held():
        state = shown.load()
        state["given"] = [id for id in state.get("given", []) if id in rules]
        shown.save(state)
