"""What a long-running server needs besides the memory operations."""

from __future__ import annotations

import os
import re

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
from crumbs.install.launcher import Launcher
from crumbs.model.index import render_index
from crumbs.store.projects import find_project, identities

_SHORTEST_TOKEN = 16


def has_project(ctx: Context) -> bool:
    try:
        return bool(ctx.store_dir or find_project(ctx))
    except Unreachable:
        return True  # Only the search for a project's store reads files, and an operation will say what failed.


def project_names(ctx: Context) -> list[str]:
    """What to call each known project: its plain name, or its store's where several share that."""
    stores = list(_known_folders(ctx))
    plain = [_plain_name(store) for store in stores]
    return [name if plain.count(name) == 1 else store for name, store in zip(plain, stores, strict=True)]


def project_folder(ctx: Context, project: str) -> str:
    """The folder of the known project with this name, or else the folder that it spells in full.

    A relative path is refused: a server's own folder is nowhere in particular, and `dev` must not mean /dev.
    """
    known, wanted = _known_folders(ctx), project.strip().casefold()
    matches = {
        store: folder
        for store, folder in known.items()
        if wanted in (store.casefold(), _plain_name(store).casefold(), os.path.basename(folder).casefold())
    }
    if len(matches) > 1:
        choices = ", ".join(f"{store} ({folder})" for store, folder in matches.items())
        raise CrumbsError(f"The project {project!r} could be {choices}; give one of those names or folders.")
    folder = next(iter(matches.values()), ctx.absolute(project))
    if not (os.path.isdir(folder) and (matches or os.path.isabs(project) or project.startswith("~"))):
        names = shorten(", ".join(project_names(ctx)), 600)
        remedy = "give a folder's full path" + f", or one of {names}" * bool(names)
        raise NotFound(f"There is no project or folder {shorten(project, 200)!r}; {remedy}.")
    return folder


def live_session(ctx: Context) -> str:
    """The conversation that the host's environment names, unless that has ended, as it has after /clear."""
    named = presence.named(ctx)
    return named.session if named else ""


def index_text(ctx: Context, scope: str) -> str:
    """What MEMORY.md holds once it has caught up with the files."""
    with View(ctx, scope) as view:
        return decode(render_index(line for catalog in view.catalogs for line in catalog.index_lines(view.now)))


def memory_text(ctx: Context, id: str) -> str:
    with View(ctx) as view:
        found = [memory for catalog in view.catalogs for memory in catalog.with_id(without_surrogates(id))]
    if not found:
        raise NotFound(f"No memory has the id {shorten(id, 80)!r}.")
    return decode(files.read(found[0].path) or b"")


def bearer_token(ctx: Context, *, read_only: bool) -> tuple[str, str]:
    """The token for HTTP and its file, made at first use. It opens no other project, and a reader's cannot write."""
    name = store_for(ctx, "project").key + ".read-only" * read_only
    path = ctx.state("tokens", name)
    if not os.path.exists(path):
        with Lock(ctx.state("locks", "tokens"), ctx.settings["store.lock_wait"]):
            if not os.path.exists(path):
                files.write(path, os.urandom(32).hex().encode() + b"\n")
    token = decode(files.read(path) or b"").strip()
    if os.name != "nt" and os.stat(path).st_mode & 0o077:
        raise CrumbsError(f"Other users have access to the token in {path}; delete that file to get a new one.")
    if not re.fullmatch(rf"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        raise CrumbsError(
            f"{path} holds no token of {_SHORTEST_TOKEN} or more ASCII characters; delete that file to get a new one."
        )
    return token, path


def newer_version(ctx: Context, since: float) -> str:
    """The version that a restart would run, if it is newer than this process, which started at `since`."""
    try:
        source = decode(files.read(os.path.join(_installed_package(ctx, since), "__init__.py")) or b"")
    except Unreachable:
        return ""
    found = re.search(r'^__version__ = "([\w.+-]+)"', source, re.MULTILINE)
    return found[1] if found and _release(found[1]) > _release(__version__) else ""


def _installed_package(ctx: Context, since: float) -> str:
    """An upgrade replaces this package where it is, or points the launcher at another."""
    launcher = Launcher(ctx)
    try:
        is_repointed = os.path.getmtime(launcher.path) > since
    except OSError:
        is_repointed = False
    return os.path.dirname(launcher.named().get("program", "") if is_repointed else "") or PACKAGE


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _known_folders(ctx: Context) -> dict[str, str]:
    """Each store's name, with the first of its project's folders that still exists."""
    found = ((os.path.basename(i.root), next(filter(os.path.isdir, i.paths), "")) for i in identities(ctx))
    return {store: folder for store, folder in found if folder}


def _plain_name(store: str) -> str:
    return store.rpartition("-")[0] or store
