"""Asks for a conversation to be distilled in the background. Hooks call this, so it imports next to nothing.

A request is written before the worker's lock is tried, and the worker looks at the queue again after letting the lock
go. So either this process gets the lock, or the one that holds it will see the request.
"""

from __future__ import annotations

import os
import sys
import time

from crumbs.base import files, git, processes
from crumbs.base.context import NESTED_VARIABLE
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.base.locks import Busy, Lock
from crumbs.base.settings import SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event

# What one conversation's environment decides, and so must travel with its request to a worker that another started.
OWN_VARIABLES = frozenset(["CRUMBS_DIR", "CRUMBS_PROFILE", *(setting.variable for setting in SETTINGS.values())])
_STARTING_SECONDS = 30


def request(ctx: Context, event: Event) -> None:
    has_model = ctx.settings["backend.order"][:1] not in ((), ("none",))
    is_wanted = has_model or ctx.settings["capture.mode"] != "off"
    transcript = ctx.absolute(event.transcript)
    if not is_wanted or event.subagent or ctx.env.get(NESTED_VARIABLE) or not os.path.isfile(transcript):
        return
    env = {name: value for name, value in ctx.env.items() if name in OWN_VARIABLES}
    repository = git.find_repository(os.path.realpath(ctx.cwd))
    folders = [ctx.cwd, repository.root] if repository else [ctx.cwd]  # A host may remove its worktree as it ends.
    job = {"transcript": transcript, "folders": folders, "agent": ctx.agent, "session": ctx.session, "env": env}
    path = os.path.join(queue_folder(ctx), f"{digest(transcript).hex()}.{os.urandom(6).hex()}")
    if not files.save_state(path, job | {"asked": ctx.clock(), "due": 0, "failures": 0}):
        raise Unreachable(f"Cannot queue the conversation in {queue_folder(ctx)}; make it writable.")
    try:
        with worker_lock(ctx, 0):
            if not _is_starting(ctx):
                main = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "__main__.py")
                command = [sys.executable, "-I", "-S", main, "--home", ctx.home, "distill", "--queued"]
                processes.start_detached(command, ctx.env)
                files.touch(starting_mark(ctx))
    except Busy:
        pass


def queue_folder(ctx: Context) -> str:
    return ctx.state("worker", "queue")


def starting_mark(ctx: Context) -> str:
    """Stands for a worker that has been started and has yet to take the lock."""
    return ctx.state("worker", "starting")


def worker_lock(ctx: Context, wait: float) -> Lock:
    return Lock(ctx.state("locks", "worker"), wait)


def _is_starting(ctx: Context) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(starting_mark(ctx))) < _STARTING_SECONDS
    except OSError:
        return False
