"""Hermes: two files of plain entries, about the user's world and about the user."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from crumbs.base.hosts import host_folder
from crumbs.importing.places import user_file
from crumbs.importing.sections import pieces
from crumbs.importing.source import File, Found, ImportItem, ImportSite, Remark
from crumbs.model.memory import Memory, title_from
from crumbs.model.types import MemoryType

SEPARATOR = re.compile(r"(?m)^[ \t]*§[ \t]*$")
_TYPE_BY_FILE: dict[str, MemoryType] = {"MEMORY.md": "fact", "USER.md": "preference"}


def find(site: ImportSite) -> Iterator[Found]:
    default = "~/.hermes"
    if os.name == "nt" and site.ctx.env.get("LOCALAPPDATA"):
        default = os.path.join(site.ctx.env["LOCALAPPDATA"], "hermes")
    config = host_folder(site.ctx, "HERMES_HOME", default)
    for name, type in _TYPE_BY_FILE.items():
        for file in user_file(config, f"memories/{name}", "hermes"):
            yield replace(file, read=entries, type=type)


def entries(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """Yields an item for each entry. A line with only § stands between two entries."""
    for entry in SEPARATOR.split(text):
        for piece in pieces(entry):
            yield ImportItem(Memory(title=title_from(piece), type=file.type, body=piece), is_loose=True)
