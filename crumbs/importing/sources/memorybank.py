"""A memory bank: the notes that Cline and others are told to keep in `memory-bank/`. No host loads them by itself."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.importing.places import project_notes
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    yield from project_notes(site, "memory-bank")
