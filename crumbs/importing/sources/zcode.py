"""ZCode: AGENTS.md, and its memory of each project."""

from __future__ import annotations

import glob
import hashlib
import os
from collections.abc import Iterator

from crumbs.importing.places import notes, project_file, user_file
from crumbs.importing.source import Found, ImportSite


def find(site: ImportSite) -> Iterator[Found]:
    config = site.ctx.absolute("~/.zcode")
    yield from project_file(site, "AGENTS.md", "zcode")
    yield from user_file(config, "AGENTS.md", "zcode")
    if not site.project:
        return
    for top in dict.fromkeys((site.project, site.checkout)):
        # The name of a project's folder ends in a digest of its path.
        name = "*" + hashlib.sha256(os.fsencode(top)).hexdigest()[:16]
        pattern = os.path.join(glob.escape(config), "cli", "memories", "projects", name)
        for folder in sorted(glob.glob(pattern)):
            yield from notes(os.path.join(folder, "memory"), "project", "zcode")
