"""Lists the files of a checkout, and tells which of them a name in a note stands for."""

from __future__ import annotations

import os

from crumbs.anchors.history import History
from crumbs.anchors.table import PathTable
from crumbs.base import files, git
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from crumbs.anchors.rows import Removal
    from crumbs.base.context import Context

_LAYOUT = 1  # Raise it when the cached tables change.
_SUBMODULE_MODE = "160000"
_MOST_MOVES = 20
_SECONDS = 30.0


class Checkout:
    """Paths are from `top`, with forward slashes. Nothing is read until it is needed.

    A hook takes the history as it was last read. Any other caller first reads the commits that are new.
    """

    def __init__(self, ctx: Context, repository: git.Repository) -> None:
        self._ctx = ctx
        self.repository = repository
        self.top = repository.worktree
        self._history: History | None = None
        self._listing: _Listing | None = None
        self.note_path: Callable[[str], object] = lambda path: None  # This is called with each path that is checked.

    @property
    def history(self) -> History:
        if self._history is None:
            self._history = History(self._ctx, self.repository)
            if self._ctx.door != "hook":
                self._history.catch_up()
        return self._history

    @property
    def listing(self) -> _Listing:
        if self._listing is None:
            self._listing = self._list()
        return self._listing

    def version(self) -> tuple[str, int]:
        """Returns a value that changes with the set of tracked files. The index's time changes at each `git status`."""
        try:
            index_size = os.path.getsize(os.path.join(self.repository.git_dir, "index"))
        except OSError:
            index_size = 0
        return self.repository.commit(), index_size

    def files_named(self, name: str) -> list[str]:
        """Returns the tracked files that a name can mean. A whole path means that file alone."""
        found = list(self.listing.files.ending_with(name))
        return [name] if name in found and "/" in name else found

    def file_named(self, name: str) -> str:
        """Returns the present path of the one file that a name stands for, or "" if there is none or more than one."""
        found = self.files_named(name)
        if found:
            return found[0] if len(found) == 1 else ""
        removed = self.removal_of(name)
        return removed[1].moved_to if removed else ""

    def folder_named(self, name: str) -> str:
        found = list(self.listing.folders.ending_with(name))
        if name in found:
            return name
        return found[0] if len(found) == 1 else ""

    def files_in(self, folder: str) -> int:
        return int(self.listing.folders.get(folder) or 0)

    def removal_of(self, name: str) -> tuple[str, Removal] | None:
        """If no tracked file has this name, returns the path that had it last, and what became of that file."""
        if self.files_named(name):
            return None
        return self._last_removal(name, self.listing.files, "")

    def folder_removal_of(self, name: str) -> tuple[str, Removal] | None:
        """Does the same for a folder. The path that it returns ends with a slash."""
        if self.files_named(name) or self.listing.folders.ending_with(name):
            return None
        return self._last_removal(name, self.listing.folders, "/")

    def _last_removal(self, name: str, tracked: PathTable, ending: str) -> tuple[str, Removal] | None:
        """Follows the moves until one leads to a `tracked` path, or to a deletion."""
        if self._may_be_in_submodule(name + ending):
            return None
        removals = self.history.removals(name + ending)
        if not removals:
            return None
        path = max(removals, key=lambda path: (removals[path].time, path))
        removal: Removal | None = removals[path]
        current = path
        for _ in range(_MOST_MOVES):
            # A file that is still on disk has only left git, and one in a submodule has only changed owner.
            if removal is None or self._is_in_submodule(current) or self._is_on_disk(current):
                return None
            if not removal.moved_to or tracked.get(removal.moved_to) is not None:
                return path, removal
            current = removal.moved_to + ending
            removal = self.history.removals(current).get(current)
        return None

    def uncommitted_removals(self) -> PathTable:
        """Returns the files of the last commit that have been deleted or moved since."""
        arguments = ("diff", "--name-only", "-z", "--no-renames", "--diff-filter=D", "HEAD", "--")
        output = git.run(self._ctx.env, self.top, *arguments, timeout=_SECONDS) or ""
        return PathTable.of(dict.fromkeys(output.split("\0")[:-1], ""))

    def _is_on_disk(self, file: str) -> bool:
        path = os.path.join(self.top, file)
        self.note_path(path)
        return os.path.lexists(path)

    def _is_in_submodule(self, path: str) -> bool:
        return any(path.startswith(submodule + "/") for submodule in self.listing.submodules)

    def _may_be_in_submodule(self, name: str) -> bool:
        """A submodule that is not checked out lists no files, but a path may still name its folder."""
        folders = name.split("/")[:-1]
        return any(submodule.rpartition("/")[2] in folders for submodule in self.listing.submodules)

    def _list(self) -> _Listing:
        path = self._ctx.state("cache", "checkouts", digest(f"{_LAYOUT} {self.top}").hex())
        version = self.version()
        stored = files.load_state(path)
        stored_version, stored_files, stored_folders, submodules = stored or (None, {}, {}, [])
        fresh = self._ask_git() if stored_version != version else None
        if fresh:
            files.save_state(path, (version, fresh.files.groups, fresh.folders.groups, fresh.submodules))
            return fresh
        return _Listing(PathTable(stored_files), PathTable(stored_folders), submodules)

    def _ask_git(self) -> _Listing | None:
        output = self._ls_files("--stage")
        if output is None:
            return None
        paths = []
        submodules = []
        for row in output:
            details, _, path = row.partition("\t")
            if details.startswith(_SUBMODULE_MODE):
                submodules.append(path)
            else:
                paths.append(path)
        if submodules:
            paths += self._ls_files("--recurse-submodules") or []
        tracked = dict.fromkeys(paths, "")
        sizes: dict[str, int] = {}
        for path in tracked:
            folder = path.rpartition("/")[0]
            while folder:
                sizes[folder] = sizes.get(folder, 0) + 1
                folder = folder.rpartition("/")[0]
        folders = {folder: str(size) for folder, size in sizes.items()}
        return _Listing(PathTable.of(tracked), PathTable.of(folders), submodules)

    def _ls_files(self, option: str) -> list[str] | None:
        seconds = min(_SECONDS, self._ctx.seconds_left() / 3)
        output = git.run(self._ctx.env, self.top, "ls-files", "-z", option, timeout=seconds)
        return None if output is None else output.split("\0")[:-1]


class _Listing:
    """What git tracks, also in the submodules that are checked out. Each folder has the number of files below it."""

    def __init__(self, files: PathTable, folders: PathTable, submodules: list[str]) -> None:
        self.files = files
        self.folders = folders
        self.submodules = submodules


def checkout_at(ctx: Context, top: str) -> Checkout | None:
    """Returns None unless the folder is the top of a git checkout."""
    repository = git.find_repository(top) if top else None
    if repository and os.path.normpath(repository.worktree) == os.path.normpath(top):
        return Checkout(ctx, repository)
    return None


def version_of_checkout(ctx: Context, top: str) -> list[object]:
    """Returns a value that changes with the tracked files, and with what has been read of their history."""
    checkout = checkout_at(ctx, top)
    return [top, checkout.version(), History(ctx, checkout.repository).tips()] if checkout else []
