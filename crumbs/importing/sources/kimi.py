"""Kimi Code: AGENTS.md in four places. It has no memory of its own."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.base.hosts import host_folder
from crumbs.importing.places import project_file, user_file
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    for name in ("AGENTS.md", ".kimi-code/AGENTS.md"):
        yield from project_file(site, name, "kimi")
    for folder in (host_folder(site.ctx, "KIMI_CODE_HOME", "~/.kimi-code"), site.ctx.absolute("~/.agents")):
        yield from user_file(folder, "AGENTS.md", "kimi")
