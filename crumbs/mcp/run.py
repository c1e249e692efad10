"""`crumbs mcp`: settles which project is served, and starts a transport."""

from __future__ import annotations

import re
import sys

from crumbs.base.context import Context
from crumbs.mcp import stdio
from crumbs.mcp.protocol import Connection
from crumbs.mcp.service import MemoryService
from crumbs.ops import serving


def serve_stdio(ctx: Context, *, agent: str = "", project: str = "", read_only: bool = False) -> None:
    # A host with no folder open passes its placeholder on as it is.
    project = "" if re.search(r"\$\{.*\}", project) else project
    service = MemoryService(_for_door(ctx, agent, project), is_fixed=bool(project), read_only=read_only)
    stdio.serve(Connection(service), sys.stdin.buffer, sys.stdout.buffer)


def _for_door(ctx: Context, agent: str, project: str) -> Context:
    folder = serving.project_folder(ctx, project) if project else ctx.cwd
    return Context(ctx.env, folder, home=ctx.home, door="mcp", agent=agent)
