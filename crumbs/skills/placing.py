"""Writing a SKILL.md where hosts look for one, and taking it away again."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from typing import Any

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

_SHARED = os.path.join(".agents", "skills")
# The hosts that do not read the shared folder, each with its folder in a project, if it has one.
_APART = {"claude": ".claude", "qwen": ".qwen", "hermes": "", "claude-desktop": ""}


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
) -> dict[str, Any]:
    """Each of `files` is `written`, `unchanged`, or `kept` for a `reason`; `ok` is false if one was kept.

    `out` is a folder of skills, a Markdown file, or "-" for the `text` alone. Outside a repository, what one
    `source` wrote is not replaced by another's.
    """
    if not skillfile.is_name(name):
        raise UsageError(f"{name!r} cannot name a skill; use at most 64 lower-case letters, digits and single hyphens.")
    if name in command_names():
        raise CrumbsError(f"{name} is one of crumbs' own commands in the hosts; give the skill another name.")
    text = skillfile.render(name, redact(description)[0].strip() or name, redact(body)[0], source, MARKER)
    done = [_write(path, text, None if local else {source}) for path in _paths(ctx, name, out, agents, local)]
    return {"name": name, "text": text, "files": done, "ok": all(file["action"] != "kept" for file in done)}


def remove_skills(
    ctx: Context,
    names: Sequence[str],
    sources: Collection[str],
    *,
    out: str | None = None,
    agents: Sequence[str] = (),
    local: bool = False,
) -> list[dict[str, Any]]:
    """Removes the named exports, or all that came from `sources`. With no `agents`, every host's folder is searched."""
    found: dict[str, list[dict[str, Any]]] = {}
    for name, path, text in _exports(_folders(ctx, out, agents, local) if out or agents else _every_folder(ctx, local)):
        if name in names or (not names and skillfile.source_of(text) in sources):
            if not (reason := _why_kept(path, text, None)):
                files.remove(path)
                files.discard(os.path.dirname(path))
            found.setdefault(name, []).append(_file(path, "kept" if reason else "removed", reason))
    return [{"name": name, "files": done} for name, done in found.items()]


def exported_files(ctx: Context) -> list[str]:
    """Those that hosts load here, from the home folder or from this project."""
    folders = _every_folder(ctx, False) + (_every_folder(ctx, True) if checkout_at(ctx) else [])
    return [path for _, path, _ in _exports(folders)]


def _exports(folders: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The name, path and text of each file that crumbs wrote."""
    for folder in dict.fromkeys(folders):
        for name in files.names_in(folder):
            path = os.path.join(folder, name, skillfile.FILE)
            if os.path.isfile(path) and skillfile.is_exported(text := decode(files.read(path) or b"")):
                yield name, path, text


def _every_folder(ctx: Context, local: bool) -> list[str]:
    return [*_folders(ctx, None, (), local), *filter(None, map(_folder_of, sites_for(ctx, local=local)))]


def _paths(ctx: Context, name: str, out: str | None, agents: Sequence[str], local: bool) -> list[str]:
    folders = _folders(ctx, out, agents, local)
    if out == "-":
        return []
    if out and out.lower().endswith(".md") and not os.path.isdir(folders[0]):
        return folders
    return [os.path.join(folder, name, skillfile.FILE) for folder in folders]


def _folders(ctx: Context, out: str | None, agents: Sequence[str], local: bool) -> list[str]:
    """By default the folder that most hosts share, and those of the installed hosts that do not read it."""
    if out:
        if agents or local:
            raise UsageError("--out names the place itself; leave out --agent and --local.")
        if os.path.isfile(ctx.absolute(out)) and not out.lower().endswith(".md"):
            raise CrumbsError(f"{ctx.absolute(out)} is a file; give --out a folder, or a name that ends in .md.")
        return [ctx.absolute(out)]
    sites = sites_for(ctx, agents, local=local)
    if not agents:
        apart = (_folder_of(site) for site in sites if site.agent.name in _APART and site.is_detected())
        return [os.path.join(sites[0].project or ctx.user_home, _SHARED), *filter(None, apart)]
    for site in sites:
        if not _folder_of(site):
            whose = " for one project; leave out --local" if site.agent.name == "hermes" else "; use --out"
            raise CrumbsError(f"{site.agent.title} has no folder of skills{whose}.")
    return list(dict.fromkeys(map(_folder_of, sites)))


def _folder_of(site: InstallSite) -> str:
    name = site.agent.name
    if not site.checkout:
        return "" if name == "claude-desktop" else site.path("@config@/skills")
    if name in _APART:
        return _APART[name] and os.path.join(site.project, _APART[name], "skills")
    return os.path.join(site.project, _SHARED)


def _write(path: str, text: str, sources: Collection[str] | None) -> dict[str, Any]:
    if os.path.lexists(path):
        old = decode(files.read(path) or b"") if os.path.isfile(path) else ""
        if unix_lines(old) == text:
            return _file(path, "unchanged")
        if reason := _why_kept(path, old, sources):
            return _file(path, "kept", reason)
    files.write(path, encode(text), mode=0o666)
    return _file(path, "written")


def _why_kept(path: str, text: str, sources: Collection[str] | None) -> str:
    if os.path.islink(path) or not skillfile.is_exported(text):
        return "it is your own; move it away, or choose another name"
    if not skillfile.is_untouched(text):
        return "it was edited after the export; delete it if those edits can go"
    if sources is not None and (source := skillfile.source_of(text)) not in sources:
        return f"it holds the skill of {source or 'another store'}; use --local, or choose another name"
    return ""


def _file(path: str, action: str, reason: str = "") -> dict[str, Any]:
    return {"path": path, "action": action, "reason": reason or None}
