"""Answers a prompt: with the rules that have changed, and the memories that it is about."""

from __future__ import annotations

from crumbs.core.stores import stores_in_view
from crumbs.lifecycle import rule_changes
from crumbs.lifecycle.focus import Focus
from crumbs.lifecycle.late_check import check_if_owed
from crumbs.model.block import PROMPT_ROOM, size
from crumbs.search.vocabulary import is_filler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crumbs.base.context import Context
    from crumbs.model.event import Event


def replies(ctx: Context, event: Event, room: int) -> Iterator[tuple[str, str]]:
    """Yields each occasion with its text. Together they take at most `room` bytes."""
    check_if_owed(ctx, event)
    if is_filler(event.prompt) and _answer_filler(ctx, event):
        return
    from crumbs.core.view import View
    from crumbs.lifecycle.at_prompt import on_prompt

    with View(ctx, trust_cache=True) as view:
        changes = rule_changes.on_changes(ctx, event, view, min(PROMPT_ROOM, room))
        yield "rules", changes
        yield "prompt", on_prompt(ctx, event, view, min(PROMPT_ROOM, room - size(changes) - 1))


def _answer_filler(ctx: Context, event: Event) -> bool:
    """No memory is about "ok, continue", so no cache is opened. Returns False if the rules may have changed."""
    if rule_changes.may_have_changed(ctx, stores_in_view(ctx, peers="none")):
        return False
    focus = Focus(ctx, event)
    if focus.has_files:
        focus.start_turn([])
        focus.save()
    return True
