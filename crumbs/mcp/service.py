"""Memory as the protocol serves it: which project, who is calling, and what a failure becomes."""

from __future__ import annotations

import os
from urllib.parse import unquote, urlsplit

from crumbs import __version__
from crumbs.admin import serving
from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.errors import Bug, CrumbsError, closest
from crumbs.base.redact import redact
from crumbs.base.text import shorten
from crumbs.history import autobackup
from crumbs.lifecycle.start_context import start_context
from crumbs.mcp import prompts, resources, rpc, tools, wording
from crumbs.mcp.clients import client_named
from crumbs.mcp.rpc import Data, Fault
from crumbs.mcp.tool import Tool


class MemoryService:
    """`ctx` stands in the project's folder. Unless `is_fixed`, the client's roots may move it."""

    def __init__(self, ctx: Context, *, is_fixed: bool, read_only: bool) -> None:
        self._launch, self._folder, self._is_fixed, self._read_only = ctx, ctx.cwd, is_fixed, read_only
        self._offers_project = False
        self._resources: list[Data] = []
        self._started, self._announced = ctx.clock(), ""

    def instructions(self) -> str:
        """Hooks give a project's conversations their context. Without a project, nothing else will."""
        ctx = self._context()
        try:
            if serving.has_project(ctx):
                return wording.instructions(read_only=self._read_only)
            context, projects = start_context(ctx, settle=False)["text"], serving.project_names(ctx)
        except Exception as error:  # The tools must still be listed, so that they can say what is wrong.
            return f"{wording.instructions(read_only=self._read_only)}\n{self.explain('instructions', error)}"
        return wording.instructions_without_project(context, projects, read_only=self._read_only)

    def list_tools(self) -> list[Data]:
        return [tool.listing() for tool in self._tools().values()]

    def call_tool(self, name: str, arguments: Data, client: str, meta: Data) -> Data:
        offered, ctx, caller = self._tools(), self._context(), client_named(client)
        if name not in offered:
            raise self._unknown("tool", name, list(offered))
        tool, ctx.agent = offered[name], ctx.agent or caller.agent
        try:
            ctx.session = str(meta.get(caller.session_key) or serving.live_session(ctx))
            values = tool.parse(arguments)
            if project := values.pop(tools.PROJECT.name, ""):
                ctx = ctx.at(serving.project_folder(ctx, project))
            data = tool.run(ctx, **values)
            text, is_error = tool.reply(values, data, ctx.clock()), data.get("outcome") == "conflict"
            if ctx.written:
                autobackup.request(ctx)
        except Exception as problem:
            error = self._as_error(name, problem)
            data = {"error": redact(str(error))[0], "kind": error.kind, **error.details}
            text, is_error = wording.failure(error, ctx.clock()), True
        content = [{"type": "text", "text": text + self._upgrade_notice(ctx, repeat=is_error)}]
        return {"content": content, "isError": is_error} | ({} if caller.text_only else {"structuredContent": data})

    def list_resources(self, cursor: str | None) -> Data:
        """Later pages come from the list that the first was cut from, so a long one is built once."""
        if not (cursor and self._resources):
            self._resources = resources.everything(self._context())
        return resources.page(self._resources, cursor)

    def list_templates(self) -> list[Data]:
        return resources.TEMPLATES

    def read_resource(self, uri: str) -> Data:
        return resources.read(self._context(), uri)

    def list_prompts(self, client: str) -> list[Data]:
        if client_named(client).mangles_prompts:
            return []
        return [prompt.listing() for prompt in self._prompts().values()]

    def get_prompt(self, name: str, arguments: Data) -> Data:
        if name not in (offered := self._prompts()):
            raise self._unknown("prompt", name, list(offered))
        return offered[name].filled(arguments)

    def wants_roots(self) -> bool:
        return not self._is_fixed

    def take_roots(self, uris: list[str]) -> None:
        """Hosts also list extra folders as roots, so a working folder inside any root stays the project."""
        here = os.path.join(os.path.realpath(self._launch.cwd), "")
        folders = [os.path.realpath(path) for path in map(_local_path, uris) if os.path.isdir(path)]
        folders = [folder for folder in folders if serving.has_project(self._launch.at(folder))]
        is_inside = any(here.startswith(os.path.join(folder, "")) for folder in folders)
        self._folder = self._launch.cwd if is_inside or not folders else folders[0]

    def explain(self, method: str, error: Exception) -> str:
        return redact(str(self._as_error(method, error)))[0]

    def _context(self) -> Context:
        """A new one for each request, so that changed settings hold at once."""
        return self._launch.at(self._folder)

    def _tools(self) -> dict[str, Tool]:
        """Once offered, `project` stays: roots can arrive after the client has read the list."""
        self._offers_project = self._offers_project or not serving.has_project(self._context())
        return tools.offered(read_only=self._read_only, with_project=self._offers_project)

    def _prompts(self) -> dict[str, prompts.Prompt]:
        """A prompt is named after the tool that it asks for."""
        writers = [tool.name for tool in tools.TOOLS if self._read_only and tool.can_write]
        return {name: prompt for name, prompt in prompts.shipped().items() if name not in writers}

    def _unknown(self, kind: str, name: str, known: list[str]) -> Fault:
        if self._read_only and any(tool.can_write and tool.name == name for tool in tools.TOOLS):
            return Fault(rpc.INVALID_PARAMS, f"This server is read-only, so it has no {kind} {name!r}.")
        meant = closest(name := shorten(name, 80), known)
        remedy = f"did you mean {meant}?" if meant else f"use one of {', '.join(known)}."
        return Fault(rpc.INVALID_PARAMS, f"There is no {kind} {name!r}; {remedy}")

    def _as_error(self, where: str, problem: Exception) -> CrumbsError:
        if isinstance(problem, CrumbsError):
            return problem
        log.log(self._launch, f"mcp {where}", problem)
        return Bug(log.describe(problem))

    def _upgrade_notice(self, ctx: Context, *, repeat: bool) -> str:
        """Said once for each version, and again with a failure, which the upgrade may have caused."""
        newer = serving.newer_version(ctx, self._started)
        if not newer or (newer == self._announced and not repeat):
            return ""
        self._announced = newer
        return "\n" + wording.outdated(__version__, newer)


def _local_path(uri: str) -> str:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return ""
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        return ""
    path = unquote(parts.path)
    return path.removeprefix("/") if os.name == "nt" else path
