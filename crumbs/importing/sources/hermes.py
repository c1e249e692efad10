"""Hermes: two files of plain entries, about the user's world and about the user."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from crumbs.base.hosts import host_folder
from crumbs.importing.places import user_file
from crumbs.importing.sections import pieces
from crumbs.importing.source import File, ImportItem, ImportSite, Remark
from crumbs.model.memory import Memory, title_from

SEPARATOR = re.compile(r"(?m)^[ \t]*§[ \t]*$")


def find(site: ImportSite) -> Iterator[File | Remark]:
    local = site.ctx.env.get("LOCALAPPDATA") if os.name == "nt" else None
    config = host_folder(site.ctx, "HERMES_HOME", os.path.join(local, "hermes") if local else "~/.hermes")
    for name, type in (("MEMORY.md", "fact"), ("USER.md", "preference")):
        for file in user_file(config, f"memories/{name}", "hermes"):
            yield replace(file, read=entries, type=type)


def entries(file: File, text: str) -> Iterator[ImportItem | Remark]:
    for entry in SEPARATOR.split(text):
        for piece in pieces(entry):
            yield ImportItem(Memory(title=title_from(piece), type=file.type, body=piece), is_loose=True)
