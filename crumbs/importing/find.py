"""The table of sources, and the files that a choice among them, or a path, comes to."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from crumbs.base.errors import CrumbsError, NotFound, closest
from crumbs.importing import guard, readers
from crumbs.importing.foldcrumbs import any_note
from crumbs.importing.listing import listing
from crumbs.importing.places import walk
from crumbs.importing.source import File, ImportSite, Remark, Said, Source, is_inside
from crumbs.importing.sources import (
    adr,
    agents,
    claude,
    cline,
    codex,
    copilot,
    cursor,
    foldcrumbs,
    gemini,
    hermes,
    kimi,
    memorybank,
    openclaw,
    opencode,
    qwen,
    repo,
    serena,
    windsurf,
    zcode,
)

# A file that several sources name belongs to the first, and is turned off with it.
SOURCES: dict[str, Source] = {
    "agents": agents,
    "foldcrumbs": foldcrumbs,
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "qwen": qwen,
    "zcode": zcode,
    "hermes": hermes,
    "openclaw": openclaw,
    "cursor": cursor,
    "copilot": copilot,
    "kimi": kimi,
    "opencode": opencode,
    "cline": cline,
    "windsurf": windsurf,
    "serena": serena,
    "memory-bank": memorybank,
    "adr": adr,
    "repo": repo,
}
_ONLY_ON_REQUEST = "repo"
_INSTRUCTIONS = ("claude.", "agents.", "gemini.", "qwen.", "copilot-instructions.")
_RULE_KEYS = ("globs", "applyTo", "alwaysApply")


def find(site: ImportSite, origin: str, scope: str | None) -> list[File | Remark]:
    """`origin` is a source's name, a path, or empty for all. `scope` is where a path's memories go."""
    known = _known(site)
    if origin.lower() in SOURCES:
        return [found for found, names in known if origin.lower() in names]
    if origin:
        return _at_path(site, origin, scope, [found for found, names in known if "repo" not in names])
    off = [name.lower() for name in site.ctx.settings["import.skip"]]
    if unknown := [name for name in off if name not in SOURCES]:
        raise CrumbsError(f"import.skip names {unknown[0]!r}, which is no source; use any of {', '.join(SOURCES)}.")
    return [
        Remark(found.path, f"import.skip turns {names[0]} off") if names[0] in off else found
        for found, names in known
        if names[0] != _ONLY_ON_REQUEST
    ]


def _known(site: ImportSite) -> list[tuple[File | Remark, list[str]]]:
    """Each file once, with the sources that name it. All are asked, since any agent may load another's file."""
    known: dict[object, tuple[File | Remark, list[str]]] = {}
    for name, source in SOURCES.items():
        for found in source.find(site):
            key = (found.real, found.scope, found.paths) if isinstance(found, File) else found
            first, names = known.get(key, (found, []))
            if names and isinstance(first, File) and isinstance(found, File):
                agents = tuple(sorted({*first.loaded_by, *found.loaded_by}))
                better = found if os.path.islink(first.path) else first
                keepers = (*first.kept_by, *found.kept_by)
                first = replace(better, loaded_by=agents, cuts={**first.cuts, **found.cuts}, kept_by=keepers)
            known[key] = first, [*names, name]
    return list(known.values())


def _at_path(site: ImportSite, origin: str, scope: str | None, known: list[File | Remark]) -> list[File | Remark]:
    """A file that some source knows is read as that source would. Any other is told by its name and content."""
    path = os.path.realpath(site.ctx.absolute(origin))
    if not os.path.exists(path):
        meant = closest(origin.lower(), list(SOURCES))
        remedy = f"did you mean {meant}?" if meant else f"give a path, or one of {', '.join(SOURCES)}."
        raise NotFound(f"There is no source, file or folder {origin!r}; {remedy}")
    found: list[File | Remark]
    if os.path.isdir(path):
        no_records = {each.path: each for each in known if isinstance(each, Remark) and each.reason == adr.NO_RECORD}
        found = [no_records.get(each.path, each) for each in walk(File(path, path, _by_shape))]
    elif path.lower().endswith((*guard.MARKDOWN, ".txt")):
        found = [File(path, os.path.dirname(path), _by_shape)]
    else:
        found = [Remark(path, guard.forbidden(path, os.path.dirname(path)) or "it is not Markdown or an export")]
    # Naming a file is leave to read it, wherever the link that an agent knows it by may lie.
    within = path if os.path.isdir(path) else os.path.dirname(path)
    inside = (file for file in known if isinstance(file, File) and is_inside(file.real, path))
    chosen = {file.real: replace(file, path=file.real, within=within) for file in inside}
    found = [*chosen.values(), *(f for f in found if not (isinstance(f, File) and f.real in chosen))]
    return [_sent_to(scope, f) if scope and isinstance(f, File) else f for f in found]


def _sent_to(scope: str, file: File) -> File:
    """Agents load a project's file in that project alone."""
    return replace(file, scope=scope, loaded_by=() if scope == "global" != file.scope else file.loaded_by)


def _by_shape(file: File, text: str) -> Iterator[Said]:
    name = os.path.basename(file.path).lower()
    if name in ("memory.md", "user.md") and hermes.SEPARATOR.search(text):
        return hermes.entries(replace(file, type="preference" if name == "user.md" else "fact"), text)
    if name == "memory.md":
        return listing(file, text)
    if name.startswith(_INSTRUCTIONS) or (name.startswith(".") and name.endswith("rules")):
        return readers.instructions(replace(file, type="rule"), text)
    has_globs = text.lstrip().startswith("---") and any(f"\n{key}:" in text[:2000] for key in _RULE_KEYS)
    if has_globs or name.endswith((".mdc", ".instructions.md")):
        return readers.rule(replace(file, type="rule"), text)
    return any_note(file, text)
