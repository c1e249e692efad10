"""Lists a store's files with a stamp that changes whenever the file does. Nothing is opened."""

from __future__ import annotations

import marshal
import os
import time

from crumbs.base.digest import digest
from crumbs.base.errors import cannot
from crumbs.base.files import STAGED_SUFFIX
from crumbs.base.text import without_surrogates
from crumbs.store.layout import INDEX_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.store.layout import Store

NO_FILE = 1  # The stamp of a name with no file behind it.
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
_FOLDERS = ("memory", "inbox", "archive")


class Listing:
    """The Markdown files of a store. `fingerprint` changes when any of them does, except the index."""

    def __init__(self, store: Store) -> None:
        self.ignored: list[str] = []  # The files that are not Markdown, and the folders that cannot be read.
        self.leftovers: list[str] = []  # The files that a killed writer had staged.
        self.index_stamp = 0
        # The stamp of each folder before it was read, by its path. It changes when a file is added, moved or replaced.
        self.folder_stamps: dict[str, int] = {}
        self._store = store
        # For each folder, the start of its files' paths, their names and their stamps.
        self._found: list[tuple[str, list[str], list[int]]] = []
        self._waiting_folders = _top_folders(store)
        while self._waiting_folders:
            self._visit(self._waiting_folders.pop())
        self.is_empty = not self._found
        self.size = sum(len(names) for _, names, _ in self._found)
        self.fingerprint = digest(marshal.dumps(self._found, 2))

    @property
    def stamps(self) -> dict[str, int]:
        """Each file's stamp, by its path inside the store. The dict is built anew each time."""
        by_path = {}
        for prefix, names, stamps in self._found:
            for name, stamp in zip(names, stamps, strict=True):
                by_path[prefix + name] = stamp
        return by_path

    def _visit(self, folder: str) -> None:
        path = os.path.join(self._store.root, folder)
        prefix = f"{folder}/" if folder else ""
        self.folder_stamps[path] = stamp_at(path)
        try:
            if self._store.leads_outside(path):
                self.ignored.append(folder)
            else:
                self._add_files(path, prefix)
        except FileNotFoundError:
            pass
        except OSError as error:
            if self._store.scope != "team":
                raise cannot("read", path, error) from error
            self.ignored.append(folder)  # Whatever a repository holds, the user's own memory must work.

    def _add_files(self, path: str, prefix: str) -> None:
        """Every start runs this over every file, so an ordinary name is accepted without a function call."""
        every_name = os.listdir(path)
        names = []
        if not self._store.is_foreign:  # In someone else's folder, every name gets the full check.
            names = [name for name in every_name if name[-3:] == ".md" and name[0] != "." and name.isascii()]
        if len(names) < len(every_name):
            ordinary = set(names)
            for name in every_name:
                if name not in ordinary and self._classify(path, prefix, name):
                    names.append(name)
        stamps = _stamps(path, names)
        if prefix + "MEMORY.md" == INDEX_FILE and "MEMORY.md" in names:
            position = names.index("MEMORY.md")
            self.index_stamp = stamps.pop(position)
            del names[position]
        if names:
            self._found.append((prefix, names, stamps))

    def _classify(self, folder: str, prefix: str, name: str) -> bool:
        """Returns True for a memory's file. Anything else is added to the list where it belongs."""
        path = os.path.join(folder, name)
        if name.startswith(".") or (self._store.is_flat and name == "HANDOFF.md"):
            if name.endswith(STAGED_SUFFIX):
                self.leftovers.append(prefix + name)
            return False
        if _is_markdown(name) and not _is_link_to_outside(self._store, path):
            return True
        if os.path.isdir(path) and not os.path.islink(path):
            self._waiting_folders.append(prefix + name)
        else:
            self.ignored.append(prefix + name)
        return False


def listing_of(store: Store) -> Listing | None:
    """Returns None for a peer that could not be listed. Its cache is then used as it is."""
    return store.listing if store.scope == "peer" else Listing(store)


def stamp_of(status: os.stat_result) -> int:
    """`_stamps` has a copy of this formula, for speed."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def stamp_at(path: str) -> int:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return NO_FILE


def may_change_unseen(status: os.stat_result) -> bool:
    """A file written within the current tick of its file system's clock can change and keep its stamp."""
    has_fine_clock = status.st_mtime_ns % 10**9 != 0
    tick = 0.02 if has_fine_clock else 2.0
    now = time.time()
    return abs(now - status.st_mtime) < tick or abs(now - status.st_ctime) < tick


def _top_folders(store: Store) -> list[str]:
    if store.is_unreachable:
        return []
    if store.is_flat:
        return [""]
    if store.only_folder:
        return [store.only_folder]
    return list(_FOLDERS)


def _stamps(folder: str, names: list[str]) -> list[int]:
    stat = os.stat
    if stat in os.supports_dir_fd:
        # Through a descriptor, the kernel does not walk the whole path again for each file.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            stamps = []
            for name in names:
                status = stat(name, dir_fd=descriptor)
                stamps.append(hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size)))
            return stamps
        except OSError:
            pass  # There is a dead link, or a file has just gone. The loop below allows for that.
        finally:
            os.close(descriptor)
    return [stamp_at(os.path.join(folder, name)) for name in names]


def _is_link_to_outside(store: Store, path: str) -> bool:
    return store.scope == "team" and os.path.islink(path) and store.leads_outside(path)


def _is_markdown(name: str) -> bool:
    is_text = name.isascii() or without_surrogates(name) == name
    return is_text and name.lower().endswith(MARKDOWN_SUFFIXES)
