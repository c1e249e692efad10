"""Offers the slash commands in commands/ as MCP prompts."""

from __future__ import annotations

import os
from typing import NamedTuple

from crumbs.assets import PACKAGE, asset_path
from crumbs.base import files
from crumbs.base.text import decode
from crumbs.mcp import rpc
from crumbs.mcp.results import FilledPrompt, PromptArgument, PromptListing, TextContent
from crumbs.mcp.rpc import Fault, JsonObject
from crumbs.model.frontmatter import Document

_PLACEHOLDER = "$ARGUMENTS"
_ARGUMENT_NAME = "text"


class Prompt(NamedTuple):
    name: str
    description: str
    argument_hint: str
    body: str

    def listing(self) -> PromptListing:
        argument: PromptArgument = {"name": _ARGUMENT_NAME, "required": False}
        if self.argument_hint:
            argument["description"] = self.argument_hint
        arguments = [argument] if _PLACEHOLDER in self.body else []
        return {"name": self.name, "description": self.description, "arguments": arguments}

    def fill_in(self, arguments: JsonObject) -> FilledPrompt:
        text = arguments.get(_ARGUMENT_NAME) or ""
        has_other_arguments = any(name != _ARGUMENT_NAME for name in arguments)
        if has_other_arguments or not isinstance(text, str):
            raise Fault(rpc.INVALID_PARAMS, f"The prompt {self.name} takes only `{_ARGUMENT_NAME}`, a string.")
        content: TextContent = {"type": "text", "text": self.body.replace(_PLACEHOLDER, text)}
        return {"description": self.description, "messages": [{"role": "user", "content": content}]}


def load_prompts() -> dict[str, Prompt]:
    prompts = {}
    for file_name in files.names_in(asset_path("commands")):
        if file_name.endswith(".md"):
            name = file_name.removesuffix(".md")
            content = files.read(asset_path("commands", file_name)) or b""
            prompts[name] = _parse(name, decode(content))
    return prompts


def _parse(name: str, text: str) -> Prompt:
    # The files are written for the Claude Code plugin, so they name this copy of crumbs by the plugin's variable.
    document = Document(text.replace("${CLAUDE_PLUGIN_ROOT}", os.path.dirname(PACKAGE)))
    fields = {key: entry.text() for key, entry in document.entries.items()}
    return Prompt(name, fields.get("description", ""), fields.get("argument-hint", ""), document.body)
