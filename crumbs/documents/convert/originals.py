"""Finds the documents in a tree, and reads one."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping, Sequence

from crumbs.base import git
from crumbs.documents.convert.formats import is_document
from crumbs.documents.convert.limits import MOST_BYTES, Refusal, too_large

IGNORED = "git ignores it"
_NOT_OURS = ("node_modules", "__pycache__", "__MACOSX", "site-packages")
# A repository's own settings must not make git start a program.
_LIST_IGNORED = "-c core.fsmonitor=false ls-files -z --others --ignored --exclude-standard --directory"


class Tree:
    """`paths` are the documents, and `skipped` and `unreadable` have a reason for each other file or folder.

    Hidden files and the folders in `avoid` are left out without a word.
    """

    def __init__(self, avoid: Sequence[str], env: Mapping[str, str]) -> None:
        self.paths: dict[str, None] = {}
        self.unreadable: dict[str, str] = {}
        self.skipped: dict[str, str] = {}
        self._avoid, self._env = avoid, env

    def add(self, top: str) -> None:
        """`top` is a real path. A file is taken whatever its name."""
        if not os.path.isdir(top):
            self.paths[top] = None
            return
        folders, ignored = [top], set[str]()
        while folders:
            folder = folders.pop()
            try:
                names = sorted(os.listdir(folder))
            except OSError as error:
                self.unreadable[folder] = str(_unreadable(error))
                continue
            if ".git" in names or (folder == top and git.find_repository(top)):
                ignored |= self._ignored_in(folder)
            inner = []
            for name in names:
                path = os.path.join(folder, name)
                if name.startswith((".", "~$")) or path in self._avoid:
                    continue
                if reason := _reason_to_skip(path, top, ignored):
                    self.skipped[path] = reason
                elif os.path.isdir(path):
                    inner.append(path)
                else:
                    self.paths[os.path.realpath(path)] = None
            folders += reversed(inner)

    def _ignored_in(self, folder: str) -> set[str]:
        """Nothing, if git ignores the folder itself: the user has named it all the same."""
        names = (git.run(self._env, folder, *_LIST_IGNORED.split(), timeout=60) or "").split("\0")
        return set() if "./" in names else {os.path.normpath(os.path.join(folder, name)) for name in names if name}


def _reason_to_skip(path: str, top: str, ignored: set[str]) -> str:
    is_folder = os.path.isdir(path)
    if os.path.basename(path) in _NOT_OURS or (is_folder and os.path.exists(os.path.join(path, "pyvenv.cfg"))):
        return "it holds installed packages or caches"
    if os.path.islink(path) and not (os.path.isfile(path) and is_inside(os.path.realpath(path), top)):
        return "it is a link, and not to a file in the tree"
    if not is_folder and not (is_document(path) and os.path.isfile(path)):
        return "it is not a known kind of document"
    return IGNORED if path in ignored else ""


def read(path: str) -> bytes:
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
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def _unreadable(error: OSError) -> Refusal:
    return Refusal(f"it cannot be read ({error.strerror}); check its permissions")
