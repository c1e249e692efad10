"""Codex: AGENTS.md with its overrides, and its one folder of memories for all projects."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from crumbs.base.hosts import codex_config_folder
from crumbs.importing import readers
from crumbs.importing.places import project_files, user_file, walk
from crumbs.importing.sections import sections
from crumbs.importing.source import File, Found, ImportItem, ImportSite, LoadLimit, Remark, is_inside

_OVERRIDE = "AGENTS.override.md"
_LIMITS = {"codex": LoadLimit(size=32 * 1024)}
_FOLDER = re.compile(r"(?m)^applies_to:.*?\bcwd=[`\"']?((?:[/~]|[A-Za-z]:\\)[^;,`\"'\n]*)")


def find(site: ImportSite) -> Iterator[Found]:
    config = codex_config_folder(site.ctx)
    # A subfolder's file is loaded only when Codex is started there.
    for found in project_files(site, _OVERRIDE, "AGENTS.md"):
        if isinstance(found, File) and not found.paths:
            yield replace(found, loaded_by=("codex",), limits=_LIMITS)
        else:
            yield found
    yield from user_file(config, _OVERRIDE, "codex") or user_file(config, "AGENTS.md", "codex")
    yield from _memories(site, os.path.join(config, "memories"))


def _memories(site: ImportSite, folder: str) -> Iterator[Found]:
    for found in walk(File(folder, folder, readers.note, "global")):
        name = os.path.basename(found.path)
        if isinstance(found, Remark):
            yield found
        elif name == "memory_summary.md":
            yield replace(found, read=readers.instructions, loaded_by=("codex",))
        elif name == "MEMORY.md":
            yield replace(found, read=partial(_task_groups, site))
        else:
            yield replace(found, type="skill" if name == "SKILL.md" else "fact")


def _task_groups(site: ImportSite, file: File, text: str) -> Iterator[ImportItem | Remark]:
    """Reads MEMORY.md. A task group that names the folder it applies to belongs to that project, and to no other."""
    item, remarks = readers.whole(file, text)
    yield from remarks
    tops = [top for top in (site.checkout, site.project) if top]
    folders: dict[str, str] = {}  # By the heading of a group.
    for group in sections(item.draft.body, deepest=1):
        if group.trail and (match := _FOLDER.search(group.text)):
            folders[group.title] = os.path.realpath(site.ctx.absolute(match[1].strip()))
    elsewhere = set()
    for found in readers.by_section(item, sections(item.draft.body, deepest=2)):
        heading = found.draft.title.partition(" › ")[0]
        folder = folders.get(heading, site.home)
        if folder == site.home:
            yield found
        elif any(is_inside(folder, top) for top in tops):
            yield found.replace(scope="project")
        else:
            elsewhere.add(folder)
    for folder in sorted(elsewhere):
        yield Remark(file.path, f"its part about {folder} belongs to another project; run import there")
