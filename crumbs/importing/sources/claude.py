"""Claude Code: CLAUDE.md, rules and auto-memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from crumbs.base.hosts import claude_config_folder, claude_loads_memory, claude_memory_folder, claude_project_memory
from crumbs.core.claude_folder import other_owner
from crumbs.importing.places import (
    notes,
    project_file,
    project_files,
    project_notes,
    project_rules,
    rules,
    user_file,
    with_includes,
)
from crumbs.importing.source import File, Found, ImportSite, LoadLimit, Remark, is_inside

_INDEX_LIMITS = {"claude": LoadLimit(characters=25_000, lines=200)}


def find(site: ImportSite) -> Iterator[Found]:
    config = claude_config_folder(site.ctx)
    own = [
        *project_files(site, "CLAUDE.md", agent="claude"),
        *project_files(site, ".claude/CLAUDE.md", agent="claude"),
    ]
    has_file_at_top = any(isinstance(found, File) and not found.paths for found in own)
    if not has_file_at_top:  # Only then does Claude Code read AGENTS.md.
        own += project_file(site, "AGENTS.md", "claude")
    own += project_file(site, "CLAUDE.local.md", "claude")
    own += user_file(config, "CLAUDE.md", "claude")
    yield from with_includes(site, own)
    yield from project_rules(site, ".claude/rules", "claude")
    yield from rules(config, "rules", "global", "claude")
    yield from auto_memory(site)
    yield from project_notes(site, ".claude/memory")


def auto_memory(site: ImportSite) -> Iterator[Found]:
    """Yields the notes in the user's folder for this project, and in one that the project's settings choose."""
    if not site.project:
        return
    usual = memory_folder(site)
    if owner := other_owner(site.ctx, usual, site.project):
        reason = f"Claude Code keeps {owner} in the same folder; import the notes that belong here with --from"
        yield Remark(usual, reason)
        usual = ""
    chosen, is_enabled = claude_project_memory(site.ctx, site.checkout)
    is_loaded = is_enabled and claude_loads_memory(site.ctx, claude_config_folder(site.ctx))
    real = os.path.realpath(chosen) if chosen else ""
    if not chosen or real == os.path.realpath(usual):
        yield from _notes_in(usual, is_loaded)
        return
    yield from _notes_in(usual, is_loaded=False)
    if any(is_inside(os.path.dirname(real), top) for top in (site.checkout, site.project)):
        yield from _notes_in(real, is_loaded)
    else:
        reason = "autoMemoryDirectory names it, but it is no folder inside the project; import it with --from"
        yield Remark(chosen, reason)


def memory_folder(site: ImportSite) -> str:
    return os.path.normpath(claude_memory_folder(site.ctx, claude_config_folder(site.ctx), site.project))


def _notes_in(folder: str, is_loaded: bool) -> Iterator[Found]:
    if not folder:
        return
    for found in notes(folder, "project", "claude"):
        if isinstance(found, Remark) or not found.loaded_by:
            yield found
        elif is_loaded:
            yield replace(found, limits=_INDEX_LIMITS)
        else:
            yield replace(found, loaded_by=())
