"""Which conversations this machine has seen, and where. It lets a command or a later start find one again."""

from __future__ import annotations

import os

from crumbs.base import files, git
from crumbs.base.context import SESSION_VARIABLES
from crumbs.base.digest import digest
from crumbs.core.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.layout import Store

    Presence = dict[str, Any]

PART = "presence"
DELEGATED_PART = "delegated"  # The files that subagents edited, which the conversation's transcript lacks.
UNSAVED = "unsaved"  # Under state/: an empty file for each conversation that has work its handoff lacks.


def place(ctx: Context, store: Store) -> Presence:
    """The `store`, and the `worktree`, `branch` and `commit` that the context's folder is on."""
    project, folder = store.project, os.path.realpath(ctx.cwd)
    repository = project.repository if project else git.find_repository(folder)
    if not repository:
        return {"store": store.root, "worktree": project.folder if project else folder, "branch": "", "commit": ""}
    on = {"branch": repository.branch(), "commit": repository.commit()[:12]}
    return on | {"store": store.root, "worktree": repository.worktree}


def note(ctx: Context, here: Presence, transcript: str, **more: object) -> Presence:
    """Notes that the context's conversation is at that place now."""
    conversation = Conversation(ctx)
    who = {"agent": ctx.agent, "session": ctx.session, "cwd": ctx.cwd, "key": conversation.key}
    presence = conversation.load(PART) | who | here | {"seen": ctx.clock(), "has_ended": False} | more
    presence["transcript"] = ctx.absolute(transcript) if transcript else presence.get("transcript", "")
    conversation.save(PART, presence)
    return presence


def acting_as(ctx: Context, agent: str, session: str, cwd: str) -> Context:
    other = ctx.at(cwd)
    other.agent, other.session = agent, session
    return other


def stand_in(ctx: Context, agent: str, here: Presence) -> Context:
    """Stands in for a conversation that no hook has seen. There is one for each agent, worktree and branch."""
    session = "unknown-" + digest(f"{here['worktree']} {here['branch']}", 4).hex()
    return acting_as(ctx, agent, session, here["worktree"])


def seat(ctx: Context, worktree: str) -> Conversation:
    """What outlasts one agent's conversations in a worktree: which was the last, and which was cleared."""
    return Conversation(acting_as(ctx, ctx.agent, "", worktree))


def presence_of(ctx: Context, key: str) -> Presence:
    return files.load_state(ctx.state("conversations", key, PART)) or {}


def everyone(ctx: Context, store: Store) -> Iterator[Presence]:
    presences = (presence_of(ctx, key) for key in files.names_in(ctx.state("conversations")))
    return (presence for presence in presences if presence.get("store") == store.root)


def named(ctx: Context) -> Context | None:
    """The conversation that the context or its host's shell names, unless that has ended.

    An MCP server outlives /clear, and then still names the conversation that it was started for.
    """
    claims = [(ctx.agent, ctx.session), *((agent, ctx.env.get(name, "")) for agent, name in SESSION_VARIABLES)]
    for agent, session in claims:
        if session and ctx.agent in (agent, ""):
            other = acting_as(ctx, agent, session, ctx.cwd)
            if not Conversation(other).load(PART).get("has_ended"):
                return other
    return None


def last_active(presence: Presence) -> float:
    try:
        return max(float(presence["seen"]), os.path.getmtime(presence["transcript"]))
    except (OSError, ValueError):
        return float(presence["seen"])
