"""Starts the server for `crumbs mcp`: it settles which project is served, and runs a transport."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import TypedDict

from crumbs.admin import serving
from crumbs.admin.restoring import restore_pieces
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.mcp import stdio
from crumbs.mcp.protocol import Connection
from crumbs.mcp.service import MemoryService


class HttpAnnouncement(TypedDict):
    url: str
    token_file: str
    project: str
    read_only: bool


def serve_stdio(ctx: Context, *, agent: str = "", project: str = "", read_only: bool = False) -> None:
    # A host with no folder open passes on a placeholder such as ${workspaceFolder} without filling it in.
    if re.search(r"\$\{.*\}", project):
        project = ""
    ctx = _server_context(ctx, agent, project)
    if agent and not read_only:
        restore_pieces(ctx)
    service = MemoryService(ctx, is_fixed=bool(project), read_only=read_only)
    stdio.serve(Connection(service), sys.stdin.buffer, sys.stdout.buffer)


def serve_http(
    ctx: Context,
    announce: Callable[[HttpAnnouncement], None],
    *,
    port: int,
    agent: str = "",
    project: str = "",
    read_only: bool = False,
    allow_host: Sequence[str] = (),
    allow_origin: Sequence[str] = (),
) -> None:
    """Serves until it is stopped. `announce` is called with the address once connections are accepted."""
    # These are imported here, so that a server on standard input starts without loading the HTTP modules.
    from functools import partial

    from crumbs.base.listener import Listener
    from crumbs.mcp.endpoint import PATH, AccessControl, respond

    ctx = _server_context(ctx, agent, project)
    if not serving.has_project(ctx):
        raise CrumbsError(f"{ctx.cwd} is not a project, and HTTP serves exactly one; name it with --project.")
    token, token_file = serving.bearer_token(ctx, read_only=read_only)
    service = MemoryService(ctx, is_fixed=True, read_only=read_only, every_project=False)
    access = AccessControl(token, allow_host, allow_origin)
    with Listener(port, partial(respond, service, access), partial(service.explain, "http")) as listener:
        announce({"url": listener.origin + PATH, "token_file": token_file, "project": ctx.cwd, "read_only": read_only})
        listener.serve_forever()


def _server_context(ctx: Context, agent: str, project: str) -> Context:
    """Returns a context in the project's folder. `project` is a folder or a name, or empty for the working folder."""
    folder = ctx.absolute(project)
    if project and not os.path.isdir(folder):
        folder = serving.project_folder(ctx, project)
    return Context(ctx.env, folder, home=ctx.home, profile=ctx.profile, door="mcp", agent=agent)
