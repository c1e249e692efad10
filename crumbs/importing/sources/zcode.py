"""ZCode: AGENTS.md, and its memory of each project."""

from __future__ import annotations

import glob
import hashlib
import os
from collections.abc import Iterator

from crumbs.importing.places import notes, project_file, user_file
from crumbs.importing.source import File, ImportSite, Remark


def find(site: ImportSite) -> Iterator[File | Remark]:
    config = site.ctx.absolute("~/.zcode")
    yield from project_file(site, "AGENTS.md", "zcode") + user_file(config, "AGENTS.md", "zcode")
    for top in filter(None, dict.fromkeys((site.project, site.checkout))):
        key = "*" + hashlib.sha256(os.fsencode(top)).hexdigest()[:16]
        for folder in sorted(glob.glob(os.path.join(glob.escape(config), "cli", "memories", "projects", key))):
            yield from notes(os.path.join(folder, "memory"), "project", "zcode")
