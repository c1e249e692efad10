"""What sources are made of: a file of instructions, a folder of notes, a folder of rules."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crumbs.importing import guard, readers
from crumbs.importing.foldcrumbs import any_note
from crumbs.importing.layout import why_not_ours
from crumbs.importing.listing import listing
from crumbs.importing.source import File, ImportSite, Remark
from crumbs.model.fences import outside_fences

_INCLUDE = re.compile(r"(?<!\S)@((?:\\ |[^\s`])*[./][\w-]+)(\S?)")
_CODE = re.compile(r"`[^`]*`")
_MOST_HOPS = 5
_NOT_NOTES = {"node_modules", "__pycache__", "venv", "site-packages"}
_HIDDEN_NOTES = {".cursor", ".serena"}


def user_file(folder: str, name: str, *agents: str) -> list[File]:
    """Instructions for the user as a whole, if the file exists. `agents` load it by themselves."""
    path = os.path.join(folder, *name.split("/"))
    if not os.path.lexists(path):
        return []
    return [File(path, folder, readers.instructions, "global", "rule", loaded_by=agents)]


def project_file(site: ImportSite, name: str, *agents: str, folder: str = "") -> list[File]:
    """Instructions for the project, or for what lies in one `folder` of it."""
    path = site.in_checkout(folder, name)
    if not (site.checkout and os.path.lexists(path)):
        return []
    return [File(path, site.checkout, readers.instructions, "project", "rule", _trigger(folder), agents)]


def project_files(site: ImportSite, *names: str, agent: str = "") -> Iterator[File | Remark]:
    """At the top and in each subfolder, the first of the names that exists there."""
    agents = [agent] if agent else []
    for folder in site.layout.folders_with(*names):
        files = [file for name in names for file in project_file(site, name, *agents, folder=folder)]
        if not files:
            continue
        # examples/AGENTS.md is about the examples, while examples/shop/AGENTS.md is part of one.
        reason = why_not_ours(folder.rpartition("/")[0])
        yield Remark(files[0].path, reason) if reason else files[0]


def project_rules(site: ImportSite, name: str, agent: str) -> Iterator[File | Remark]:
    """The rules in each folder of this name. Those of a subfolder apply to it alone."""
    for folder in site.layout.folders_with(name):
        path = site.in_checkout(folder, name)
        if reason := why_not_ours(folder):
            yield Remark(path, reason)
        else:
            yield from walk(File(path, site.checkout, readers.rule, "project", "rule", _trigger(folder), (agent,)))


def project_notes(site: ImportSite, name: str) -> Iterator[File | Remark]:
    """The notes in each folder of this name. They get no trigger, since their text tells what they are about."""
    for folder in site.layout.folders_with(name):
        path = site.in_checkout(folder, name)
        if reason := why_not_ours(folder):
            yield Remark(path, reason)
        else:
            yield from notes(path, "project", within=site.checkout)


def with_includes(site: ImportSite, found: Sequence[File | Remark]) -> Iterator[File | Remark]:
    """The files, and the Markdown that they pull in with `@path`."""
    yield from (remark for remark in found if isinstance(remark, Remark))
    waiting = [(file, 0) for file in found if isinstance(file, File)]
    seen = {(file.real, file.loaded_by) for file, _ in waiting}
    for file, hops in waiting:
        yield file
        if hops == _MOST_HOPS:
            continue
        for name, is_loaded in _includes(file):
            path = site.ctx.at(os.path.dirname(file.path)).absolute(name)
            included = replace(file, path=path)
            if not is_loaded:
                included = replace(included, loaded_by=(), kept_by=(*file.kept_by, *file.loaded_by))
            if {(included.real, included.loaded_by), (included.real, file.loaded_by)} & seen:
                continue
            if not os.path.isfile(path):
                continue
            seen.add((included.real, included.loaded_by))
            if not path.lower().endswith(guard.MARKDOWN):
                yield Remark(path, guard.forbidden(path, file.within) or "it is included, but is not Markdown")
            else:
                waiting.append((included, hops + 1))


def notes(folder: str, scope: str, *agents: str, within: str = "") -> Iterator[File | Remark]:
    """A folder with one fact a file, and perhaps a MEMORY.md. That index is all that the `agents` load."""
    for found in walk(File(folder, within or folder, any_note, scope, kept_by=agents)):
        if isinstance(found, File) and os.path.basename(found.path).lower() == "memory.md":
            is_at_top = found.path == os.path.join(folder, os.path.basename(found.path))
            yield replace(found, read=listing, loaded_by=agents if is_at_top else ())
        else:
            yield found


def rules(top: str, name: str, scope: str, agent: str) -> Iterator[File | Remark]:
    if top:
        yield from walk(File(os.path.join(top, *name.split("/")), top, readers.rule, scope, "rule", (), (agent,)))


def walk(folder: File) -> Iterator[File | Remark]:
    """Each Markdown file below a folder, described as the folder is, and a remark on everything else."""
    try:
        names = sorted(os.listdir(folder.path))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        yield Remark(folder.path, f"it cannot be read ({error.strerror})")
        return
    for name in names:
        path = os.path.join(folder.path, name)
        if reason := guard.forbidden(path, folder.within):
            yield Remark(path, reason)
        elif not os.path.isdir(path):
            is_markdown = name.lower().endswith(guard.MARKDOWN) and not name.startswith("._")
            yield replace(folder, path=path) if is_markdown else Remark(path, "it is not Markdown")
        elif os.path.islink(path):
            yield Remark(path, "it is a link to a folder; name it with --from to import it")
        elif name in _NOT_NOTES or (name.startswith(".") and name not in _HIDDEN_NOTES):
            yield Remark(path, "it is a hidden or installed folder; name it with --from to import it")
        else:
            yield from walk(replace(folder, path=path))


def _trigger(folder: str) -> tuple[str, ...]:
    return (f"{folder}/**",) if folder else ()


def _includes(file: File) -> Iterator[tuple[str, bool]]:
    """Each path after an `@`, and whether the host loads it. It takes the colon in `@a.md:` for a part of the name."""
    try:
        text = guard.opened(file).text
    except guard.Skip:
        return
    for line, is_prose in outside_fences(text):
        if is_prose and "@" in line:
            for name, following in _INCLUDE.findall(_CODE.sub("", line)):
                yield name.replace("\\ ", " "), following in ("", "#")
