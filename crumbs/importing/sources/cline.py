"""Cline: `.clinerules`, which is one file or a folder of them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from crumbs.importing.places import project_files, project_rules
from crumbs.importing.source import File, Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    for found in project_files(site, ".clinerules", agent="cline"):
        if os.path.isfile(found.path):
            yield found
    workflows = os.path.join(".clinerules", "workflows", "")
    for found in project_rules(site, ".clinerules", "cline"):
        if isinstance(found, File) and workflows in found.path:  # Cline runs these only when asked.
            yield replace(found, type="skill", paths=(), loaded_by=())
        else:
            yield found
