"""AGENTS.md, which many agents share. Their own modules say which of them load it."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.places import project_files, user_file
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    yield from project_files(site, "AGENTS.md")
    yield from user_file(site.ctx.absolute("~/.agents"), "AGENTS.md")
