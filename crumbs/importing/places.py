"""Finds what sources are made of: files of instructions, folders of notes and folders of rules."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crumbs.importing import guard, readers
from crumbs.importing.foldcrumbs import any_note
from crumbs.importing.layout import why_not_ours
from crumbs.importing.listing import listing
from crumbs.importing.source import File, Found, ImportScope, ImportSite, Remark
from crumbs.model.fences import outside_fences

_INCLUDE = re.compile(r"(?<!\S)@((?:\\ |[^\s`])*[./][\w-]+)(\S?)")
_CODE = re.compile(r"`[^`]*`")
_MOST_HOPS = 5
_NOT_NOTES = {"node_modules", "__pycache__", "venv", "site-packages"}
_HIDDEN_NOTES = {".cursor", ".serena"}


def user_file(folder: str, name: str, *agents: str) -> list[File]:
    """Returns the user's own file of instructions, if the file exists. `agents` load it by themselves."""
    path = os.path.join(folder, *name.split("/"))
    if not os.path.lexists(path):
        return []
    return [File(path, folder, readers.instructions, scope="global", type="rule", loaded_by=agents)]


def project_file(site: ImportSite, name: str, *agents: str, folder: str = "") -> list[File]:
    """Returns a file of instructions for the project, or for one `folder` of it, if the file exists."""
    path = site.in_checkout(folder, name)
    if not (site.checkout and os.path.lexists(path)):
        return []
    return [File(path, site.checkout, readers.instructions, type="rule", paths=_trigger(folder), loaded_by=agents)]


def project_files(site: ImportSite, *names: str, agent: str = "") -> Iterator[Found]:
    """Yields the file of instructions at the top and in each subfolder. Of several names, the first there counts."""
    agents = [agent] if agent else []
    for folder in site.layout.folders_with(*names):
        files = []
        for name in names:
            files += project_file(site, name, *agents, folder=folder)
        if not files:
            continue
        # examples/AGENTS.md is about the examples, while examples/shop/AGENTS.md is part of one.
        if reason := why_not_ours(folder.rpartition("/")[0]):
            yield Remark(files[0].path, reason)
        else:
            yield files[0]


def project_rules(site: ImportSite, name: str, agent: str) -> Iterator[Found]:
    """Yields the rules in each folder of this name. Those of a subfolder apply to it alone."""
    for folder in site.layout.folders_with(name):
        path = site.in_checkout(folder, name)
        if reason := why_not_ours(folder):
            yield Remark(path, reason)
        else:
            top = File(path, site.checkout, readers.rule, type="rule", paths=_trigger(folder), loaded_by=(agent,))
            yield from walk(top)


def project_notes(site: ImportSite, name: str) -> Iterator[Found]:
    """Yields the notes in each folder of this name. They get no trigger, since their text tells what they are about."""
    for folder in site.layout.folders_with(name):
        path = site.in_checkout(folder, name)
        if reason := why_not_ours(folder):
            yield Remark(path, reason)
        else:
            yield from notes(path, "project", within=site.checkout)


def with_includes(site: ImportSite, found: Sequence[Found]) -> Iterator[Found]:
    """Yields the files, and the Markdown that they pull in with `@path`."""
    yield from (remark for remark in found if isinstance(remark, Remark))
    queue = [(file, 0) for file in found if isinstance(file, File)]
    seen = {(file.real, file.loaded_by) for file, _ in queue}
    for file, hops in queue:  # It grows as includes are found.
        yield file
        if hops == _MOST_HOPS:
            continue
        for name, is_loaded in _includes(file):
            path = site.ctx.at(os.path.dirname(file.path)).absolute(name)
            included = replace(file, path=path)
            if not is_loaded:
                included = replace(included, loaded_by=(), kept_by=(*file.kept_by, *file.loaded_by))
            is_seen = (included.real, included.loaded_by) in seen or (included.real, file.loaded_by) in seen
            if is_seen or not os.path.isfile(path):
                continue
            seen.add((included.real, included.loaded_by))
            if not path.lower().endswith(guard.MARKDOWN):
                yield Remark(path, guard.why_forbidden(path, file.within) or "it is included, but is not Markdown")
            else:
                queue.append((included, hops + 1))


def notes(folder: str, scope: ImportScope, *agents: str, within: str = "") -> Iterator[Found]:
    """Yields the notes in a folder, and any MEMORY.md among them. The top one is all that the `agents` load."""
    for found in walk(File(folder, within or folder, any_note, scope, kept_by=agents)):
        if isinstance(found, File) and os.path.basename(found.path).lower() == "memory.md":
            is_at_top = found.path == os.path.join(folder, os.path.basename(found.path))
            yield replace(found, read=listing, loaded_by=agents if is_at_top else ())
        else:
            yield found


def rules(top: str, name: str, scope: ImportScope, agent: str) -> Iterator[Found]:
    """Yields the rules in one folder, which `name` gives from `top`."""
    if top:
        path = os.path.join(top, *name.split("/"))
        yield from walk(File(path, top, readers.rule, scope=scope, type="rule", loaded_by=(agent,)))


def walk(folder: File) -> Iterator[Found]:
    """Yields each Markdown file below a folder, described as the folder is, and a remark on everything else."""
    try:
        names = sorted(os.listdir(folder.path))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        yield Remark(folder.path, f"it cannot be read ({error.strerror})")
        return
    for name in names:
        path = os.path.join(folder.path, name)
        if reason := guard.why_forbidden(path, folder.within):
            yield Remark(path, reason)
        elif not os.path.isdir(path):
            if name.lower().endswith(guard.MARKDOWN) and not name.startswith("._"):
                yield replace(folder, path=path)
            else:
                yield Remark(path, "it is not Markdown")
        elif os.path.islink(path):
            yield Remark(path, "it is a link to a folder; name it with --from to import it")
        elif name in _NOT_NOTES or (name.startswith(".") and name not in _HIDDEN_NOTES):
            yield Remark(path, "it is a hidden or installed folder; name it with --from to import it")
        else:
            yield from walk(replace(folder, path=path))


def _trigger(folder: str) -> tuple[str, ...]:
    return (f"{folder}/**",) if folder else ()


def _includes(file: File) -> Iterator[tuple[str, bool]]:
    """Yields each path after an `@`, and whether the host loads it.

    The host takes the colon in `@a.md:` for a part of the name, and so does not find that file.
    """
    try:
        text = guard.read_safely(file).text
    except guard.Skip:
        return
    for line, is_prose in outside_fences(text):
        if is_prose and "@" in line:
            for name, following in _INCLUDE.findall(_CODE.sub("", line)):
                yield name.replace("\\ ", " "), following in ("", "#")
