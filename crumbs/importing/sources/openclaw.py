"""OpenClaw: its long-term memory, its picture of the user and its daily notes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from crumbs.importing import readers
from crumbs.importing.listing import listing
from crumbs.importing.places import notes, user_file
from crumbs.importing.source import File, ImportItem, ImportSite, Remark
from crumbs.model.times import parse_instant


def find(site: ImportSite) -> Iterator[File | Remark]:
    config = site.ctx.absolute("~/.openclaw")
    workspace = os.path.join(config, "workspace")
    yield from (replace(file, read=listing, type="fact") for file in user_file(workspace, "MEMORY.md"))
    yield from (replace(file, type="preference") for file in user_file(workspace, "USER.md"))
    for folder in (config, workspace):
        for found in notes(os.path.join(folder, "memory"), "global"):
            yield replace(found, read=_daily, type="session") if isinstance(found, File) and _day(found) else found


def _day(file: File) -> str | None:
    return parse_instant(os.path.basename(file.path)[:10])


def _daily(file: File, text: str) -> Iterator[ImportItem | Remark]:
    for found in readers.note(file, text):
        yield found.replace(created=found.draft.created or _day(file)) if isinstance(found, ImportItem) else found
