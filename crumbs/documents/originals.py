"""Finds, names and reads the files that the user gives to `ingest`."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping, Sequence

from crumbs.base import git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import without_surrogates
from crumbs.core.stores import checkout_top
from crumbs.documents.convert.formats import is_document
from crumbs.documents.convert.limits import MOST_BYTES, Refusal, too_large
from crumbs.store.layout import Store
from crumbs.store.projects import find_project

IGNORED_BY_GIT = "git ignores it"
_INSTALLED_FOLDERS = ("node_modules", "__pycache__", "__MACOSX", "site-packages")
_HIDDEN_PREFIXES = (".", "~$")  # The second starts the name of Office's lock files.
# fsmonitor is turned off because a repository's own settings must not make git start a program.
_LIST_IGNORED = "-c core.fsmonitor=false ls-files -z --others --ignored --exclude-standard --directory"
_CHECK_IGNORED = "-c core.fsmonitor=false check-ignore --"
_GIT_SECONDS = 60


class FileKeys:
    """Gives each file the key by which a later ingest knows it again.

    A key is the path from the top of the checkout, or else from the home folder, so every worktree has the same one.
    """

    def __init__(self, ctx: Context, store: Store) -> None:
        self._folders_by_prefix: dict[str, str] = {}
        if store.project or store.scope == "team":
            self._folders_by_prefix["."] = os.path.realpath(checkout_top(ctx))
        self._folders_by_prefix["~"] = os.path.realpath(ctx.user_home)

    def key(self, real_path: str) -> str:
        for prefix, folder in self._folders_by_prefix.items():
            if is_inside(real_path, folder):
                inner = real_path[len(folder) :].replace(os.sep, "/").lstrip("/")
                return f"{prefix}/{inner}".rstrip("/")
        return real_path.replace(os.sep, "/")

    def source(self, real_path: str) -> str:
        """Returns the key in the form that is shown to the user."""
        return without_surrogates(self.key(real_path).removeprefix("./"))


class FoundFiles:
    """Collects the documents in files and folders. `skipped` and `unreadable` give a reason for each other path.

    Hidden files and the folders in `avoid` are left out silently.
    """

    def __init__(self, avoid: Sequence[str], env: Mapping[str, str]) -> None:
        self.paths: dict[str, None] = {}  # This is used as a set that keeps its order.
        self.unreadable: dict[str, str] = {}
        self.skipped: dict[str, str] = {}
        self._avoid = avoid
        self._env = env

    def add(self, real_path: str) -> None:
        """Adds the documents in a folder, or a single file whatever its name."""
        if os.path.isdir(real_path):
            self._add_tree(real_path)
        else:
            self.paths[real_path] = None

    def _add_tree(self, top: str) -> None:
        waiting = [top]
        ignored: set[str] = set()
        while waiting:
            folder = waiting.pop()
            try:
                names = sorted(os.listdir(folder))
            except OSError as error:
                self.unreadable[folder] = str(_unreadable(error))
                continue
            if ".git" in names or (folder == top and git.find_repository(top)):
                ignored |= self._ignored_in(folder)
            subfolders = []
            for name in names:
                path = os.path.join(folder, name)
                if name.startswith(_HIDDEN_PREFIXES) or path in self._avoid:
                    continue
                reason = _reason_to_skip(path, top, ignored)
                if reason:
                    self.skipped[path] = reason
                elif os.path.isdir(path):
                    subfolders.append(path)
                else:
                    self.paths[os.path.realpath(path)] = None
            waiting += reversed(subfolders)

    def _ignored_in(self, folder: str) -> set[str]:
        """Returns the paths in the folder that git ignores."""
        output = git.run(self._env, folder, *_LIST_IGNORED.split(), timeout=_GIT_SECONDS) or ""
        names = output.split("\0")
        if "./" in names:  # Git ignores the folder itself, but the user has named it all the same.
            return set()
        return {os.path.normpath(os.path.join(folder, name)) for name in names if name}


def _reason_to_skip(path: str, top: str, ignored: set[str]) -> str:
    is_folder = os.path.isdir(path)
    is_python_environment = is_folder and os.path.exists(os.path.join(path, "pyvenv.cfg"))
    if os.path.basename(path) in _INSTALLED_FOLDERS or is_python_environment:
        return "it holds installed packages or caches"
    if os.path.islink(path) and not (os.path.isfile(path) and is_inside(os.path.realpath(path), top)):
        return "it is a link, and not to a file in the tree"
    if not is_folder and not (is_document(path) and os.path.isfile(path)):
        return "it is not a known kind of document"
    if path in ignored:
        return IGNORED_BY_GIT
    return ""


def project_file(ctx: Context, given: str) -> str:
    """Returns the real path of a file that an agent may ingest: one in the checkout that git does not ignore."""
    project = find_project(ctx)
    if not project:
        raise CrumbsError("No project is open, and only a file of a project can be kept; name the project.")
    top = os.path.realpath(project.top)
    path = "" if "\0" in given else os.path.realpath(os.path.join(ctx.cwd, given))
    by_hand = "only the user can add it, with `crumbs ingest`"
    if not is_inside(path, top):
        raise UsageError(f"{given!r} lies or leads outside the project's folder, {top}; {by_hand}.")
    if ".git" in os.path.relpath(path, top).lower().split(os.sep):
        raise UsageError(f"{given!r} is one of git's own files; {by_hand}.")
    if os.path.isdir(path):
        raise UsageError(f"{given!r} is a folder; name one file in it.")
    if not os.path.exists(path):
        raise NotFound(f"There is no file {given!r} in {ctx.cwd}; check the path.")
    if _is_ignored(ctx.env, path, top):
        raise UsageError(f"Git ignores {given!r}, so it may be private; {by_hand}.")
    return path


def _is_ignored(env: Mapping[str, str], path: str, top: str) -> bool:
    """Asks each repository that holds the path, since one may lie in a folder that another ignores."""
    asked = path
    folder = os.path.dirname(path)
    while True:
        is_top = not is_inside(os.path.dirname(folder), top) or folder == os.path.dirname(folder)
        if os.path.lexists(os.path.join(folder, ".git")) or (is_top and git.find_repository(folder)):
            name = "./" + os.path.relpath(asked, folder).replace(os.sep, "/")
            answer = git.run(env, folder, *_CHECK_IGNORED.split(), name, timeout=_GIT_SECONDS, fine=(0, 1))
            if answer is None:
                raise CrumbsError(f"Git did not say whether it ignores {path}; check that `git status` works there.")
            if answer:
                return True
            asked = folder
        if is_top:
            return False
        folder = os.path.dirname(folder)


def read(path: str) -> bytes:
    """Returns the bytes of a file, or raises `Refusal`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("it is not a regular file; save its text in one")
        if status.st_size > MOST_BYTES:
            raise too_large("more than 100 MB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise _unreadable(error) from error


def is_inside(path: str, folder: str) -> bool:
    """True if the path is the folder itself or lies below it."""
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def _unreadable(error: OSError) -> Refusal:
    return Refusal(f"it cannot be read ({error.strerror}); check its permissions")
