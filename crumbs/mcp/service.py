"""Serves memory to a connection: it picks the project, notes who is calling, and turns failures into replies."""

from __future__ import annotations

import os
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from crumbs import __version__
from crumbs.admin import serving
from crumbs.admin.after_writing import after_writing
from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, closest
from crumbs.base.hidden import without_hidden
from crumbs.base.redact import redact
from crumbs.base.text import shorten
from crumbs.core.switch import why_off
from crumbs.lifecycle.start_context import start_context
from crumbs.mcp import no_project, prompts, resources, rpc, tools, wording
from crumbs.mcp.results import (
    FilledPrompt,
    PromptListing,
    Resource,
    ResourcePage,
    ResourceTemplate,
    ResourceText,
    ToolListing,
    ToolResult,
)
from crumbs.mcp.rpc import Fault, JsonObject
from crumbs.mcp.structured import for_a_model
from crumbs.mcp.tool import AnyTool


class _Client(NamedTuple):
    """What is particular to one host's MCP client."""

    agent: str
    # The key in a call's `_meta` that names its conversation.
    session_key: str = ""
    # Some hosts hand `structuredContent` to their model: Claude Code in place of the text, which loses the line for
    # the user, and others beside it. Either way the model would pay for every field of every memory, so none is sent.
    gets_text_only: bool = False
    # Gemini CLI turns each prompt into a bare command that drops the user's words, so none is listed to it.
    gets_prompts: bool = True


# The keys are the names that clients give themselves. Most clients need no row.
_CLIENTS = {
    "claude-code": _Client("claude", gets_text_only=True),
    "codex-mcp-client": _Client("codex", session_key="sessionId", gets_text_only=True),
    "copilot-cli": _Client("copilot", gets_text_only=True),
    "gemini-cli-mcp-client": _Client("gemini", gets_prompts=False),
}
# A client's name may not tell its host: Hermes calls itself "mcp". So a server that was installed for an agent sends
# text only, unless it is one of these, which have always been sent both.
_AGENTS_GIVEN_BOTH = ("claude", "claude-desktop", "codex", "cursor", "gemini", "kimi", "opencode", "qwen", "zcode")
_LONGEST_AGENT_NAME = 40


class _CallOutcome(NamedTuple):
    data: object
    text: str
    is_error: bool


class MemoryService:
    """Serves the project in `ctx`'s folder. Unless `is_fixed`, the client's roots may choose another.

    With `every_project`, it also offers the index of each other project as a resource.
    """

    def __init__(self, ctx: Context, *, is_fixed: bool, read_only: bool, every_project: bool = True) -> None:
        self._every_project = every_project
        self._launch_ctx = ctx
        self._folder = ctx.cwd
        self._is_fixed = is_fixed
        self._read_only = read_only
        self._is_for_a_model = serving.is_known_host(ctx.agent) and ctx.agent not in _AGENTS_GIVEN_BOTH
        self._offers_project_argument = False
        self._listed_resources: list[Resource] = []
        self._started = ctx.clock()
        self._announced_version = ""

    def instructions(self) -> str:
        """Returns the server's instructions. Without a project no hook gives the start context, so they include it."""
        ctx = self._new_context()
        usual = wording.instructions(read_only=self._read_only)
        try:
            if off := why_off(ctx):
                return wording.is_off(off)
            if serving.has_project(ctx):
                return usual
            context = start_context(ctx, settle=False)["text"]
            projects = serving.project_names(ctx)
        except Exception as error:
            # The connection must still open, so that the tools can say what is wrong.
            return f"{usual}\n{self.explain('instructions', error)}"
        return wording.instructions_without_project(context, projects, read_only=self._read_only)

    def list_tools(self) -> list[ToolListing]:
        return [tool.listing() for tool in self._offered_tools().values()]

    def call_tool(self, name: str, arguments: JsonObject, client: str, meta: JsonObject) -> ToolResult:
        offered = self._offered_tools()
        if name not in offered:
            raise self._unknown("tool", name, list(offered))
        caller = _client_named(client)
        ctx = self._new_context()
        ctx.agent = ctx.agent or caller.agent
        try:
            _refuse_if_off(ctx)
            ctx.session = str(meta.get(caller.session_key) or serving.live_session(ctx))
            outcome = _run_tool(ctx, offered[name], arguments)
        except Exception as problem:
            outcome = _failed_call(self._as_crumbs_error(name, problem), ctx.clock())
        text = without_hidden(outcome.text) + self._upgrade_notice(ctx, after_error=outcome.is_error)
        result: ToolResult = {"content": [{"type": "text", "text": text}], "isError": outcome.is_error}
        if not (caller.gets_text_only or self._is_for_a_model):
            result["structuredContent"] = for_a_model(outcome.data)
        return result

    def list_resources(self, cursor: str | None) -> ResourcePage:
        if why_off(self._new_context()):
            return {"resources": []}
        # Later pages are cut from the same list as the first, so a long list is built once.
        if not cursor or not self._listed_resources:
            self._listed_resources = resources.list_all(self._new_context(), every_project=self._every_project)
        return resources.page(self._listed_resources, cursor)

    def list_templates(self) -> list[ResourceTemplate]:
        return [resources.MEMORY_TEMPLATE]

    def read_resource(self, uri: str) -> ResourceText:
        ctx = self._new_context()
        _refuse_if_off(ctx)
        resource = resources.read(ctx, uri, every_project=self._every_project)
        resource["text"] = without_hidden(resource["text"])
        return resource

    def list_prompts(self, client: str) -> list[PromptListing]:
        if not _client_named(client).gets_prompts:
            return []
        return [prompt.listing() for prompt in self._offered_prompts().values()]

    def get_prompt(self, name: str, arguments: JsonObject) -> FilledPrompt:
        offered = self._offered_prompts()
        if name not in offered:
            raise self._unknown("prompt", name, list(offered))
        return offered[name].fill_in(arguments)

    def wants_roots(self) -> bool:
        return not self._is_fixed

    def take_roots(self, uris: list[str]) -> None:
        """Serves the first root that is a project.

        Hosts also list extra folders as roots, so if the working folder is inside any root, it stays the project.
        """
        projects = self._project_folders(uris)
        working_folder = os.path.realpath(self._launch_ctx.cwd)
        is_inside_a_root = any(_is_inside(working_folder, folder) for folder in projects)
        if projects and not is_inside_a_root:
            self._folder = projects[0]
        else:
            self._folder = self._launch_ctx.cwd

    def explain(self, method: str, error: Exception) -> str:
        """Returns the message for an error, without secrets. An unexpected error is also logged."""
        message, _ = redact(str(self._as_crumbs_error(method, error)))
        return message

    def _project_folders(self, uris: list[str]) -> list[str]:
        folders = []
        for uri in uris:
            path = _local_path(uri)
            if not os.path.isdir(path):
                continue
            folder = os.path.realpath(path)
            if serving.has_project(self._launch_ctx.at(folder)):
                folders.append(folder)
        return folders

    def _new_context(self) -> Context:
        """Returns a new context for one request, so that a changed setting holds at once."""
        return self._launch_ctx.at(self._folder)

    def _offered_tools(self) -> dict[str, AnyTool]:
        # Once `project` has been offered it stays, because roots can arrive after the client has read the list.
        if not self._offers_project_argument:
            self._offers_project_argument = not serving.has_project(self._new_context())
        return tools.offered(read_only=self._read_only, with_project=self._offers_project_argument)

    def _offered_prompts(self) -> dict[str, prompts.Prompt]:
        # A prompt has the name of the tool that it asks for.
        return {name: prompt for name, prompt in prompts.load_prompts().items() if not self._needs_writing(name)}

    def _needs_writing(self, name: str) -> bool:
        """True if this server is read-only and the tool of that name can write."""
        return self._read_only and any(tool.can_write and tool.name == name for tool in tools.TOOLS)

    def _unknown(self, kind: str, name: str, known: list[str]) -> Fault:
        if self._needs_writing(name):
            return Fault(rpc.INVALID_PARAMS, f"This server is read-only, so it has no {kind} {name!r}.")
        name = shorten(name, 80)
        meant = closest(name, known)
        remedy = f"did you mean {meant}?" if meant else f"use one of {', '.join(known)}."
        return Fault(rpc.INVALID_PARAMS, f"There is no {kind} {name!r}; {remedy}")

    def _as_crumbs_error(self, where: str, problem: Exception) -> CrumbsError:
        if isinstance(problem, CrumbsError):
            return problem
        log.log(self._launch_ctx, f"mcp {where}", problem)
        return log.as_users_error(problem)

    def _upgrade_notice(self, ctx: Context, *, after_error: bool) -> str:
        """Returns a line that says a newer crumbs is installed, or an empty text.

        It is given once for each version, and again after every error, which the upgrade may have caused.
        """
        newer = serving.newer_version(ctx, self._started)
        if not newer:
            return ""
        if newer == self._announced_version and not after_error:
            return ""
        self._announced_version = newer
        return "\n" + wording.outdated_server(__version__, newer)


def _client_named(name: str) -> _Client:
    if name in _CLIENTS:
        return _CLIENTS[name]
    # The names of other clients start with their agent's, as qwen-cli-mcp-client does.
    words = re.split("[^a-z0-9]", name[:_LONGEST_AGENT_NAME].lower())
    return _Client(agent=words[0])


def _refuse_if_off(ctx: Context) -> None:
    if off := why_off(ctx):
        raise CrumbsError(wording.is_off(off))


def _run_tool(ctx: Context, tool: AnyTool, arguments: JsonObject) -> _CallOutcome:
    values = tool.parse(arguments)
    project = values.pop(tools.PROJECT.name, "")
    if project:
        ctx = ctx.at(serving.project_folder(ctx, project))
        _refuse_if_off(ctx)
    data = tool.run(ctx, **values)
    text = tool.reply(values, data, ctx.clock())
    if not serving.has_project(ctx):
        text += no_project.further_text(ctx, tool.name, values.get("query", ""))
    if ctx.written:
        after_writing(ctx)
    return _CallOutcome(data, text, is_error=data.get("outcome") == "conflict")


def _failed_call(error: CrumbsError, now: float) -> _CallOutcome:
    message, _ = redact(str(error))
    data = {"error": message, "kind": error.kind, **error.details}
    return _CallOutcome(data, wording.failure(error, now), is_error=True)


def _is_inside(path: str, folder: str) -> bool:
    """True if the path is the folder, or is somewhere below it."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _local_path(uri: str) -> str:
    """Returns the path in a file: URI for this machine, or an empty text for any other URI."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return ""
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        return ""
    path = unquote(parts.path)
    return path.removeprefix("/") if os.name == "nt" else path
