"""Serena: the notes that it keeps in the project."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.places import project_notes
from crumbs.importing.source import File, ImportSite, Remark


def find(site: ImportSite) -> Iterator[File | Remark]:
    yield from project_notes(site, ".serena/memories")
