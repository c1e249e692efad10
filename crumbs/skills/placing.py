"""Writes a SKILL.md where hosts look for one, and takes it away again."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.redact import redact
from crumbs.base.text import decode, encode, unix_lines
from crumbs.install.agents import checkout_at, sites_for
from crumbs.install.commands import command_names
from crumbs.install.editors.marked import MARKER
from crumbs.install.site import InstallSite
from crumbs.skills import file as skillfile
from crumbs.skills.results import SkillFile, SkillFiles, WrittenSkill, none_was_kept

_SHARED_FOLDER = os.path.join(".agents", "skills")
# The hosts that do not read the shared folder, each with its folder in a project, if it has one.
_OWN_FOLDERS = {"claude": ".claude", "qwen": ".qwen", "hermes": "", "claude-desktop": ""}


class _Export(NamedTuple):
    """A SKILL.md that crumbs wrote."""

    name: str
    path: str
    text: str


def write_skill(
    ctx: Context,
    *,
    name: str,
    description: str,
    body: str,
    out: str | None = None,
    agents: Sequence[str] = (),
    local: bool = False,
    source: str = "",
) -> WrittenSkill:
    """Writes one skill for each host. `out` is a folder of skills, a Markdown file, or "-" to write nothing.

    Outside a repository, a skill from one `source` never replaces that of another.
    """
    if not skillfile.is_name(name):
        raise UsageError(f"{name!r} cannot name a skill; use at most 64 lower-case letters, digits and single hyphens.")
    if name in command_names():
        raise CrumbsError(f"{name} is one of crumbs' own commands in the hosts; give the skill another name.")
    description, _ = redact(description)
    body, _ = redact(body)
    text = skillfile.render(name, description.strip() or name, body, source, MARKER)
    required_source = None if local else source
    written = [_write(path, text, required_source) for path in _paths(ctx, name, out, agents, local)]
    return {"name": name, "text": text, "files": written, "ok": none_was_kept(written)}


def remove_skills(
    ctx: Context,
    name: str,
    sources: Collection[str],
    *,
    out: str | None = None,
    agents: Sequence[str] = (),
    local: bool = False,
) -> list[SkillFiles]:
    """Removes the exports with this name, or without one, all from `sources`. By default it looks in every host."""
    folders = _folders(ctx, out, agents, local) if out or agents else _every_folder(ctx, local)
    by_name: dict[str, list[SkillFile]] = {}
    for export in _exports_in(folders):
        is_meant = export.name == name if name else skillfile.source_of(export.text) in sources
        if is_meant:
            by_name.setdefault(export.name, []).append(_remove(export))
    return [{"name": its_name, "files": its_files} for its_name, its_files in by_name.items()]


def exported_files(ctx: Context) -> list[str]:
    """Returns the exports that hosts load here, from the home folder or from this project."""
    folders = _every_folder(ctx, local=False)
    if checkout_at(ctx):
        folders += _every_folder(ctx, local=True)
    return [export.path for export in _exports_in(folders)]


def _exports_in(folders: Sequence[str]) -> list[_Export]:
    found = []
    for folder in dict.fromkeys(folders):
        for name in files.names_in(folder):
            path = os.path.join(folder, name, skillfile.FILE)
            text = _read(path)
            if skillfile.is_exported(text):
                found.append(_Export(name, path, text))
    return found


def _every_folder(ctx: Context, local: bool) -> list[str]:
    of_each_host = [_folder_of(site) for site in sites_for(ctx, local=local)]
    return _folders(ctx, None, (), local) + [folder for folder in of_each_host if folder]


def _paths(ctx: Context, name: str, out: str | None, agents: Sequence[str], local: bool) -> list[str]:
    folders = _folders(ctx, out, agents, local)
    if out == "-":
        return []
    if out and out.lower().endswith(".md") and not os.path.isdir(folders[0]):
        return folders
    return [os.path.join(folder, name, skillfile.FILE) for folder in folders]


def _folders(ctx: Context, out: str | None, agents: Sequence[str], local: bool) -> list[str]:
    if out:
        if agents or local:
            raise UsageError("--out names the place itself; leave out --agent and --local.")
        if os.path.isfile(ctx.absolute(out)) and not out.lower().endswith(".md"):
            raise CrumbsError(f"{ctx.absolute(out)} is a file; give --out a folder, or a name that ends in .md.")
        return [ctx.absolute(out)]
    sites = sites_for(ctx, agents, local=local)
    if not agents:
        return _default_folders(ctx, sites)
    for site in sites:
        if _folder_of(site):
            continue
        if site.agent.name == "hermes":
            raise CrumbsError(f"{site.agent.title} has no folder of skills for one project; leave out --local.")
        raise CrumbsError(f"{site.agent.title} has no folder of skills; use --out.")
    return list(dict.fromkeys(map(_folder_of, sites)))


def _default_folders(ctx: Context, sites: Sequence[InstallSite]) -> list[str]:
    """Returns the folder that most hosts share, and those of the installed hosts that do not read it."""
    folders = [os.path.join(sites[0].project or ctx.user_home, _SHARED_FOLDER)]
    for site in sites:
        if site.agent.name in _OWN_FOLDERS and site.is_detected() and _folder_of(site):
            folders.append(_folder_of(site))
    return folders


def _folder_of(site: InstallSite) -> str:
    """Returns the folder in which this host looks for skills, or "" if it has none."""
    name = site.agent.name
    if not site.checkout:
        return "" if name == "claude-desktop" else site.path("@config@/skills")
    if name not in _OWN_FOLDERS:
        return os.path.join(site.project, _SHARED_FOLDER)
    if _OWN_FOLDERS[name]:
        return os.path.join(site.project, _OWN_FOLDERS[name], "skills")
    return ""


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    return decode(files.read(path) or b"")


def _write(path: str, text: str, required_source: str | None) -> SkillFile:
    if os.path.lexists(path):
        old = _read(path)
        if unix_lines(old) == text:
            return {"path": path, "action": "unchanged", "reason": None}
        if reason := _reason_to_keep(path, old, required_source):
            return {"path": path, "action": "kept", "reason": reason}
    files.write(path, encode(text), mode=0o666)
    return {"path": path, "action": "written", "reason": None}


def _remove(export: _Export) -> SkillFile:
    if reason := _reason_to_keep(export.path, export.text, None):
        return {"path": export.path, "action": "kept", "reason": reason}
    files.remove(export.path)
    files.discard(os.path.dirname(export.path))
    return {"path": export.path, "action": "removed", "reason": None}


def _reason_to_keep(path: str, text: str, required_source: str | None) -> str:
    if os.path.islink(path) or not skillfile.is_exported(text):
        return "it is your own; move it away, or choose another name"
    if not skillfile.is_untouched(text):
        return "it was edited after the export; delete it if those edits can go"
    source = skillfile.source_of(text)
    if required_source is not None and source != required_source:
        return f"it holds the skill of {source or 'another store'}; use --local, or choose another name"
    return ""
