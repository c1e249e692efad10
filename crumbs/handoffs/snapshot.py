"""Writes a conversation's handoff file from its transcript."""

from __future__ import annotations

from crumbs.base import files
from crumbs.base.errors import Unreachable
from crumbs.base.locks import Busy
from crumbs.base.text import decode
from crumbs.core.conversation import Conversation
from crumbs.handoffs import presence
from crumbs.handoffs.file import EARLIER_STEPS, NEXT_STEPS, Handoff
from crumbs.handoffs.folder import FOLDER, Handoffs, name_for
from crumbs.model import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.handoffs.presence import Presence
    from crumbs.store.change import Change
    from crumbs.store.layout import Store

_HOOK_WAIT = 0.25  # Hosts give the hook at a conversation's end one second.
_MOST_REMOVED = 20


def catch_up(ctx: Context, store: Store, here: Presence, *, reply: str = "", force: bool = False) -> bool:
    """The work stays marked as unsaved until it is written, since a hook may be killed or find no way to write."""
    from crumbs.handoffs.progress import size_of

    unsaved, transcript = ctx.state(presence.UNSAVED, here["key"]), here.get("transcript", "")
    size = size_of(transcript)
    try:
        has_handoff = update(ctx, store, here, {}, reply=reply, force=force)
    except Unreachable as problem:
        files.touch(unsaved)
        if isinstance(problem, Busy):
            return False
        raise
    if size_of(transcript) == size:  # Otherwise the mark may stand for newer work.
        files.discard(unsaved)
    return has_handoff


def update(
    ctx: Context, store: Store, here: Presence, given: dict[str, str], *, reply: str = "", force: bool = False
) -> bool:
    """Rewrites the automatic sections, sets the `given` ones, and keeps all others."""
    from crumbs.handoffs.progress import Follower

    handoffs = Handoffs(ctx, store)
    exists = bool(handoffs.names_of(here["key"]))
    inherited = handoffs.of(here["given"]) if here.get("given") and not exists else None
    follower = Follower(ctx, here.get("transcript", ""), reply, inherited)
    is_due = force or (follower.has_news and (exists or follower.progress.has_work))
    sections = follower.progress.sections(here["worktree"], here.get("inherited", "")) if is_due else {}
    if not (given or any(sections.values())):
        follower.save()
        return exists
    if inherited:
        from crumbs.handoffs.continuation import next_steps_taken_over

        sections |= next_steps_taken_over(inherited, sections)
    from crumbs.store.change import Change

    with Change(ctx, store, "handoff", wait=_HOOK_WAIT if ctx.door == "hook" else None, keep_record=False) as change:
        _write(ctx, change, here, (sections if any(sections.values()) else {}) | given, force)
    follower.save()
    return True


def _write(ctx: Context, change: Change, here: Presence, sections: dict[str, str], force: bool) -> None:
    handoffs = Handoffs(ctx, change.store)
    old_names = handoffs.names_of(here["key"])[:1]
    if not old_names:
        for name in handoffs.aged_out(here["branch"], here["worktree"])[-_MOST_REMOVED:]:
            change.write(f"{FOLDER}/{name}", None)
        # Next steps that were given before any hook had seen this conversation are its own.
        if not here.get("has_started"):
            strays = (Conversation(presence.stand_in(ctx, agent, here)).key for agent in (ctx.agent, ""))
            old_names = [stray.name for stray in map(handoffs.of, strays) if stray][:1]
    old = decode(change.read(f"{FOLDER}/{old_names[0]}") or b"") if old_names else ""
    handoff = Handoff(name_for(here["branch"], here["worktree"], ctx.agent, here["key"]), old)
    before, steps = handoff.body(), handoff.sections.get(NEXT_STEPS, "")
    for heading, text in sections.items():
        handoff.set_section(heading, change.clean(text))
    if steps and steps != handoff.sections[NEXT_STEPS]:
        handoff.set_section(EARLIER_STEPS, steps)
    if handoff.body() == before and not force:
        return
    handoff.agent, handoff.session = ctx.agent, ctx.session
    handoff.branch, handoff.commit, handoff.worktree = here["branch"], here["commit"], here["worktree"]
    handoff.updated = times.stamp(here.get("stopped") or handoffs.next_time(here["branch"], here["worktree"]))
    for name in old_names:
        change.write(f"{FOLDER}/{name}", None)
    change.write(f"{FOLDER}/{handoff.name}", handoff.render())
