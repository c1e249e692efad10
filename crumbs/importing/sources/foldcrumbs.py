"""foldcrumbs, where it keeps its store in Claude Code's memory folder. Any other store is given as a path."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.foldcrumbs import is_store
from crumbs.importing.source import Found, ImportSite
from crumbs.importing.sources import claude


def find(site: ImportSite) -> Iterator[Found]:
    if site.project and is_store(claude.memory_folder(site)):
        yield from claude.auto_memory(site)
