"""Asks for a conversation to be distilled in the background. Hooks call this, so it imports next to nothing."""

from __future__ import annotations

import os

from crumbs.base import files, git, processes
from crumbs.base.context import NESTED_VARIABLE
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.base.settings import SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.event import Event

# What one conversation's environment decides, and so must travel with its request to a worker that another started.
OWN_VARIABLES = frozenset(["CRUMBS_DIR", "CRUMBS_PROFILE", *(setting.variable for setting in SETTINGS.values())])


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
    runner(ctx).start("distill", "--queued")


def queue_folder(ctx: Context) -> str:
    return ctx.state("worker", "queue")


def runner(ctx: Context) -> processes.Background:
    return processes.Background(ctx, "worker")
