"""The slash commands in commands/, as prompts."""

from __future__ import annotations

import os
from typing import NamedTuple

from crumbs.assets import PACKAGE, asset_path
from crumbs.base import files
from crumbs.base.text import decode
from crumbs.mcp import rpc
from crumbs.mcp.rpc import Data, Fault
from crumbs.model.frontmatter import Document

_PLACEHOLDER, _ARGUMENT = "$ARGUMENTS", "text"


class Prompt(NamedTuple):
    name: str
    description: str
    hint: str
    body: str

    def listing(self) -> Data:
        argument = {"name": _ARGUMENT, "required": False} | ({"description": self.hint} if self.hint else {})
        arguments = [argument] if _PLACEHOLDER in self.body else []
        return {"name": self.name, "description": self.description, "arguments": arguments}

    def filled(self, arguments: Data) -> Data:
        text = arguments.get(_ARGUMENT) or ""
        if arguments.keys() - {_ARGUMENT} or not isinstance(text, str):
            raise Fault(rpc.INVALID_PARAMS, f"The prompt {self.name} takes only `{_ARGUMENT}`, a string.")
        content = {"type": "text", "text": self.body.replace(_PLACEHOLDER, text)}
        return {"description": self.description, "messages": [{"role": "user", "content": content}]}


def shipped() -> dict[str, Prompt]:
    names = [name.removesuffix(".md") for name in files.names_in(asset_path("commands")) if name.endswith(".md")]
    return {name: _parse(name, decode(files.read(asset_path("commands", name + ".md")) or b"")) for name in names}


def _parse(name: str, text: str) -> Prompt:
    """The files are written for the plugin, and name this copy of crumbs by its variable."""
    document = Document(text.replace("${CLAUDE_PLUGIN_ROOT}", os.path.dirname(PACKAGE)))
    fields = {key: entry.text() for key, entry in document.entries.items()}
    return Prompt(name, fields.get("description", ""), fields.get("argument-hint", ""), document.body)
