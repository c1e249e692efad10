"""`crumbs mcp`: settles which project is served, and starts a transport."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence

from crumbs.admin import serving
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.mcp import stdio
from crumbs.mcp.protocol import Connection
from crumbs.mcp.rpc import Data
from crumbs.mcp.service import MemoryService


def serve_stdio(ctx: Context, *, agent: str = "", project: str = "", read_only: bool = False) -> None:
    # A host with no folder open passes its placeholder on as it is.
    project = "" if re.search(r"\$\{.*\}", project) else project
    service = MemoryService(_for_door(ctx, agent, project), is_fixed=bool(project), read_only=read_only)
    stdio.serve(Connection(service), sys.stdin.buffer, sys.stdout.buffer)


def serve_http(
    ctx: Context,
    announce: Callable[[Data], None],
    *,
    port: int,
    agent: str = "",
    project: str = "",
    read_only: bool = False,
    allow_host: Sequence[str] = (),
    allow_origin: Sequence[str] = (),
) -> None:
    """`announce` is told the address once connections are accepted."""
    from functools import partial

    from crumbs.base.listener import Listener
    from crumbs.mcp.endpoint import PATH, Gate, respond

    ctx = _for_door(ctx, agent, project)
    if not serving.has_project(ctx):
        raise CrumbsError(f"{ctx.cwd} is not a project, and HTTP serves exactly one; name it with --project.")
    token, token_file = serving.bearer_token(ctx, read_only=read_only)
    service = MemoryService(ctx, is_fixed=True, read_only=read_only)
    gate = Gate(token, allow_host, allow_origin)
    with Listener(port, partial(respond, service, gate), partial(service.explain, "http")) as listener:
        announce({"url": listener.origin + PATH, "token_file": token_file, "project": ctx.cwd, "read_only": read_only})
        listener.serve_forever()


def _for_door(ctx: Context, agent: str, project: str) -> Context:
    folder = ctx.absolute(project)
    if project and not os.path.isdir(folder):
        folder = serving.project_folder(ctx, project)
    return Context(ctx.env, folder, home=ctx.home, profile=ctx.profile, door="mcp", agent=agent)
