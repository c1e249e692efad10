"""OpenClaw: its long-term memory, its picture of the user and its daily notes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from crumbs.importing import readers
from crumbs.importing.listing import listing
from crumbs.importing.places import notes, user_file
from crumbs.importing.source import File, Found, ImportItem, ImportSite, Remark
from crumbs.model.times import parse_instant


def find(site: ImportSite) -> Iterator[Found]:
    config = site.ctx.absolute("~/.openclaw")
    workspace = os.path.join(config, "workspace")
    for file in user_file(workspace, "MEMORY.md"):
        yield replace(file, read=listing, type="fact")
    for file in user_file(workspace, "USER.md"):
        yield replace(file, type="preference")
    for folder in (config, workspace):
        for found in notes(os.path.join(folder, "memory"), "global"):
            if isinstance(found, File) and _day_in_name(found):
                found = replace(found, read=_daily_note, type="session")
            yield found


def _day_in_name(file: File) -> str:
    start = os.path.basename(file.path)[: len("YYYY-MM-DD")]
    return parse_instant(start) or ""


def _daily_note(file: File, text: str) -> Iterator[ImportItem | Remark]:
    for output in readers.note(file, text):
        if isinstance(output, ImportItem) and not output.draft.created:
            output = output.replace(created=_day_in_name(file))
        yield output
