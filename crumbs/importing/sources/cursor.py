"""Cursor: its rules, and AGENTS.md."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.places import project_files, project_rules
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    yield from project_rules(site, ".cursor/rules", "cursor")
    yield from project_files(site, ".cursorrules", agent="cursor")
    yield from project_files(site, "AGENTS.md", agent="cursor")
