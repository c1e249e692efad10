"""Cursor: its rules, and AGENTS.md."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importers.places import project_file, project_files, rules
from crumbs.importers.source import File, Remark, Site


def find(site: Site) -> Iterator[File | Remark]:
    yield from rules(site.checkout, ".cursor/rules", "project", "cursor")
    yield from project_file(site, ".cursorrules", "cursor")
    yield from project_files(site, "AGENTS.md", agent="cursor")
