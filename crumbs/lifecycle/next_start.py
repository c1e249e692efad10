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
    from collections.abc import Iterator
    from typing import Final

    from crumbs.base.context import Context

    # How a conversation started: its folder, profile, agent and the agent's type, and whether it was unattended.
    Starter = tuple[str, str, str, str, bool]

RUNNER: Final = "next-start"
_FEWEST_MEMORIES = 100
_MOST_STARTERS = 3  # For each project.
_WANTED = ".wanted"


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
            files.touch(path + _WANTED)
        Background(ctx, RUNNER).start("index", "--next-start")
    except (CrumbsError, OSError) as problem:
        from crumbs.base.log import log

        log(ctx, "next start", problem)


def prepare(ctx: Context) -> None:
    """This is what the detached process runs."""
    from crumbs.base.errors import CrumbsError
    from crumbs.base.log import log
    from crumbs.base.processes import Background
    from crumbs.lifecycle.start_context import prepare_start

    runner = Background(ctx, RUNNER)
    while True:
        with runner.lock(ctx.settings["store.lock_wait"]):
            runner.note_running()
            for as_hook in _take_requests(ctx):
                try:
                    prepare_start(as_hook)
                except CrumbsError as problem:
                    log(ctx, "next start", problem)
        if not _requests(ctx):
            return


def _take_requests(ctx: Context) -> Iterator[Context]:
    """Yields a context like that of each start that is wanted."""
    from crumbs.core.switch import why_off

    for path in _requests(ctx):
        files.remove(path)
        starters: list[Starter] = files.load_state(path.removesuffix(_WANTED)) or []
        for folder, profile, agent, agent_type, is_unattended in starters:
            as_hook = ctx.in_profile(profile).at(folder)
            as_hook.door = "hook"
            as_hook.agent = agent
            as_hook.agent_type = agent_type
            as_hook.is_unattended = is_unattended
            as_hook.written = set()  # What it tidies is no reason to run again.
            if os.path.isdir(folder) and not why_off(as_hook):
                yield as_hook


def _requests(ctx: Context) -> list[str]:
    return [ctx.state(RUNNER, name) for name in files.names_in(ctx.state(RUNNER)) if name.endswith(_WANTED)]


def _path(ctx: Context, root: str) -> str:
    return ctx.state(RUNNER, digest(root).hex())
