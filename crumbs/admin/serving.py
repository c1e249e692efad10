"""What a long-running server needs besides the memory operations."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import NamedTuple

from crumbs import __version__
from crumbs.assets import PACKAGE
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, Unreachable
from crumbs.base.locks import Lock
from crumbs.base.text import decode, shorten, without_surrogates
from crumbs.core.stores import store_for
from crumbs.core.view import View
from crumbs.handoffs import presence
from crumbs.history.changes import logged_changes
from crumbs.install.descriptor import agent_names
from crumbs.install.launcher import Launcher
from crumbs.model.index import render_index
from crumbs.model.shapes import MemoryData
from crumbs.store.projects import find_project, identities

_SHORTEST_TOKEN = 16
_TOKEN_BYTES = 32
_GROUP_OR_OTHERS = 0o077


class BearerToken(NamedTuple):
    token: str
    path: str  # The file that holds it.


def has_project(ctx: Context) -> bool:
    try:
        return bool(ctx.store_dir or find_project(ctx))
    except Unreachable:
        return True  # Only the search for a project's store reads files, and an operation will say what failed.


def project_names(ctx: Context) -> list[str]:
    return list(project_folders(ctx))


def project_folders(ctx: Context) -> dict[str, str]:
    """Returns each known project's folder, by its plain name, or by its store's name if several share the plain one."""
    known = _known_folders(ctx)
    uses = Counter(_plain_name(store) for store in known)
    folders = {}
    for store, folder in known.items():
        plain = _plain_name(store)
        folders[plain if uses[plain] == 1 else store] = folder
    return folders


def project_folder(ctx: Context, project: str) -> str:
    """Returns the folder of the known project with this name, or else the folder whose full path this is.

    A relative path is refused: a server's own folder is nowhere in particular, and `dev` must not mean /dev.
    """
    wanted = project.strip().casefold()
    matches = {}
    for store, folder in _known_folders(ctx).items():
        names = (store, _plain_name(store), os.path.basename(folder))
        if any(name.casefold() == wanted for name in names):
            matches[store] = folder
    if len(matches) > 1:
        choices = ", ".join(f"{store} ({folder})" for store, folder in matches.items())
        raise CrumbsError(f"The project {project!r} could be {choices}; give one of those names or folders.")
    if matches:
        (folder,) = matches.values()
        return folder

    folder = ctx.absolute(project)
    is_full_path = os.path.isabs(project) or project.startswith("~")
    if is_full_path and os.path.isdir(folder):
        return folder
    remedy = "give a folder's full path"
    known = shorten(", ".join(project_names(ctx)), 600)
    if known:
        remedy += f", or one of {known}"
    raise NotFound(f"There is no project or folder {shorten(project, 200)!r}; {remedy}.")


def is_known_host(agent: str) -> bool:
    return agent in agent_names()


def own_proposals(ctx: Context) -> list[MemoryData]:
    """Returns the new global memories that this agent alone has proposed, and that still wait."""
    stores = [store_for(ctx, "global")]
    waiting = []
    with View(ctx, "global") as view:
        for catalog in view.catalogs:
            waiting += catalog.with_status("pending", view.now)
    found = []
    for memory in waiting:
        agents = {change.data()["agent"] for change in logged_changes(stores, memory=memory.id)}
        if agents == {ctx.agent} and not (memory.supersedes or memory.forgets):
            found.append(memory.data(view.now))
    return found


def live_session(ctx: Context) -> str:
    """Returns the conversation that the host's environment names, or "" if that has ended, as it has after /clear."""
    named = presence.named(ctx)
    return named.session if named else ""


def index_text(ctx: Context, scope: str) -> str:
    """Returns what MEMORY.md holds once it has caught up with the files."""
    with View(ctx, scope) as view:
        lines = []
        for catalog in view.catalogs:
            lines += catalog.index_lines(view.now)
    return decode(render_index(lines))


def project_text(ctx: Context, name: str) -> str:
    """Returns a project's index for a reader who is elsewhere, so it says where the files are."""
    folder = store_for(ctx, "project").memory_folder
    _, _, listed = index_text(ctx, "project").partition("\n# Memory\n")
    opening = f"# Memory of the project {name}\n\nIt holds for that project alone. The files are in {folder}.\n"
    return opening + (listed or "\nNothing is saved yet.\n")


def memory_text(ctx: Context, id: str) -> str:
    """Returns the whole file of the memory with exactly this id."""
    with View(ctx) as view:
        found = []
        for catalog in view.catalogs:
            found += catalog.with_id(without_surrogates(id))
    if not found:
        raise NotFound(f"No memory has the id {shorten(id, 80)!r}.")
    return decode(files.read(found[0].path) or b"")


def bearer_token(ctx: Context, *, read_only: bool) -> BearerToken:
    """Returns the token for serving over HTTP, which is made at first use.

    Each project has its own, and a read-only server has another, so that a token opens no more than it was given for.
    """
    name = store_for(ctx, "project").key
    if read_only:
        name += ".read-only"
    path = ctx.state("tokens", name)
    if not os.path.exists(path):
        with Lock(ctx.state("locks", "tokens"), ctx.settings["store.lock_wait"]):
            if not os.path.exists(path):
                files.write(path, os.urandom(_TOKEN_BYTES).hex().encode() + b"\n")
    token = decode(files.read(path) or b"").strip()
    if os.name != "nt" and os.stat(path).st_mode & _GROUP_OR_OTHERS:
        raise CrumbsError(f"Other users have access to the token in {path}; delete that file to get a new one.")
    if len(token) < _SHORTEST_TOKEN or not re.fullmatch(r"[!-~]+", token):
        raise CrumbsError(
            f"{path} holds no token of {_SHORTEST_TOKEN} or more ASCII characters; delete that file to get a new one."
        )
    return BearerToken(token, path)


def newer_version(ctx: Context, since: float) -> str:
    """Returns the version that a restart would run, or "" if that is no newer. This process started at `since`."""
    try:
        path = os.path.join(_installed_package(ctx, since), "__init__.py")
        source = decode(files.read(path) or b"")
    except Unreachable:
        return ""
    found = re.search(r'^__version__ = "([\w.+-]+)"', source, re.MULTILINE)
    if found and _release_numbers(found[1]) > _release_numbers(__version__):
        return found[1]
    return ""


def _installed_package(ctx: Context, since: float) -> str:
    """Returns the package that a restart would run. An upgrade replaces this one, or points the launcher at another."""
    launcher = Launcher(ctx)
    try:
        is_rewritten = os.path.getmtime(launcher.path) > since
    except OSError:
        is_rewritten = False
    if not is_rewritten:
        return PACKAGE
    program = launcher.launched_paths().get("program", "")
    return os.path.dirname(program) or PACKAGE


def _release_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _known_folders(ctx: Context) -> dict[str, str]:
    """Returns, by each store's name, the first of its project's folders that still exists."""
    found = {}
    for identity in identities(ctx):
        existing = [folder for folder in identity.paths if os.path.isdir(folder)]
        if existing:
            found[os.path.basename(identity.root)] = existing[0]
    return found


def _plain_name(store: str) -> str:
    """Returns a store's name without the digest that ends it."""
    return store.rpartition("-")[0] or store
