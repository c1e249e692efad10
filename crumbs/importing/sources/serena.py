"""Serena: the notes that it keeps in the project."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.places import project_notes
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    yield from project_notes(site, ".serena/memories")
