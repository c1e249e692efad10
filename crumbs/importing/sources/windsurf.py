"""Windsurf: its folder of rules, and the single file that came before it."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.places import project_files, project_rules
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    yield from project_rules(site, ".windsurf/rules", "windsurf")
    yield from project_files(site, ".windsurfrules", agent="windsurf")
