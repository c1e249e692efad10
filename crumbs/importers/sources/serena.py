"""Serena: the notes that it keeps in the project."""

from __future__ import annotations

import os
from collections.abc import Iterator

from crumbs.importers.places import notes
from crumbs.importers.source import File, Remark, Site


def find(site: Site) -> Iterator[File | Remark]:
    if site.checkout:
        yield from notes(os.path.join(site.checkout, ".serena", "memories"), "project", within=site.checkout)
