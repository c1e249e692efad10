"""Codex: AGENTS.md with its overrides, and its one folder of memories for all projects."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from crumbs.base.hosts import codex_config_folder
from crumbs.importing import readers
from crumbs.importing.places import project_files, user_file, walk
from crumbs.importing.sections import sections
from crumbs.importing.source import Cut, File, ImportItem, ImportSite, Remark, is_inside

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CUT = {"codex": Cut(size=32 * 1024)}
_FOLDER = re.compile(r"(?m)^applies_to:.*?\bcwd=[`\"']?((?:[/~]|[A-Za-z]:\\)[^;,`\"'\n]*)")


def find(site: ImportSite) -> Iterator[File | Remark]:
    config = codex_config_folder(site.ctx)
    # A subfolder's file is loaded only when Codex is started there.
    for found in project_files(site, *_NAMES):
        if isinstance(found, File) and not found.paths:
            yield replace(found, loaded_by=("codex",), cuts=_CUT)
        else:
            yield found
    yield from user_file(config, _NAMES[0], "codex") or user_file(config, _NAMES[1], "codex")

    def handbook(file: File, text: str) -> Iterator[ImportItem | Remark]:
        return _task_groups(site, file, text)

    folder = os.path.join(config, "memories")
    for found in walk(File(folder, folder, readers.note, "global")):
        name = os.path.basename(found.path)
        if isinstance(found, Remark):
            yield found
        elif name == "memory_summary.md":
            yield replace(found, read=readers.instructions, loaded_by=("codex",))
        elif name == "MEMORY.md":
            yield replace(found, read=handbook)
        else:
            yield replace(found, type="skill" if name == "SKILL.md" else "fact")


def _task_groups(site: ImportSite, file: File, text: str) -> Iterator[ImportItem | Remark]:
    """A group that names the folder it applies to belongs to that project, and to no other."""
    item, remarks = readers.whole(file, text)
    yield from remarks
    tops = [top for top in (site.checkout, site.project) if top]
    folders = {
        group.trail: os.path.realpath(site.ctx.absolute(match[1].strip()))
        for group in sections(item.draft.body, deepest=1)
        if (match := _FOLDER.search(group.text))
    }
    elsewhere = set()
    for found in readers.by_section(item, sections(item.draft.body, deepest=2)):
        folder = folders.get((found.draft.title.partition(" › ")[0],), site.home)
        if folder == site.home:
            yield found
        elif any(is_inside(folder, top) for top in tops):
            yield found.replace(scope="project")
        else:
            elsewhere.add(folder)
    for folder in sorted(elsewhere):
        yield Remark(file.path, f"its part about {folder} belongs to another project; run import there")
