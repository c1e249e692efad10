"""Has the start context rebuilt in the background after a write, so that the next conversation need not wait for that.

Every write and every start calls this, so it imports next to nothing. A small store is quick to rebuild, and is left
to its next start.
"""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final

    from crumbs.base.context import Context

    # How a conversation started: its folder, profile, agent and the agent's type, and whether it was unattended.
    Starter = tuple[str, str, str, str, bool]

RUNNER: Final = "next-start"
WANTED = ".wanted"
_FEWEST_MEMORIES = 100
_MOST_STARTERS = 3  # For each project.


def note_start(ctx: Context, memories: int) -> None:
    """Notes how this conversation started, since the project's next one will probably start in the same way."""
    if memories < _FEWEST_MEMORIES:
        return
    starter = (ctx.cwd, ctx.profile, ctx.agent, ctx.agent_type, ctx.is_unattended)
    for root in ctx.found_stores:
        known: list[Starter] = files.load_state(_path(ctx, root)) or []
        if starter not in known:
            files.save_state(_path(ctx, root), [starter, *known][:_MOST_STARTERS])


def has_many_memories(ctx: Context) -> bool:
    """True if an earlier start found that of the project."""
    return any(os.path.exists(_path(ctx, root)) for root in ctx.found_stores)


def request(ctx: Context) -> None:
    """Starts the rebuilding for the stores that this context has used, unless it is running. It never fails."""
    paths = [_path(ctx, root) for root in {*ctx.written, *ctx.found_stores}]
    paths = [path for path in paths if os.path.exists(path)]
    if not paths:
        return
    from crumbs.base.errors import CrumbsError
    from crumbs.base.processes import Background

    try:
        for path in paths:
            files.touch(path + WANTED)
        Background(ctx, RUNNER).start("index", "--next-start")
    except (CrumbsError, OSError) as problem:
        from crumbs.base.log import log

        log(ctx, "next start", problem)


def owe_check(ctx: Context, version: bytes) -> None:
    """Has each file looked at in the background, which is usually done before the user has typed anything."""
    from crumbs.core.conversation import UNCHECKED, Conversation

    Conversation(ctx).save(UNCHECKED, {"since": ctx.clock(), "version": version})
    request(ctx)


def _path(ctx: Context, root: str) -> str:
    return ctx.state(RUNNER, digest(root).hex())
