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

_FOLDERS = ("memory", "inbox", "archive")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")


class Listing:
    """The Markdown files of a store. `fingerprint` changes when any of them does, the index aside.

    `ignored` are other files, and `leftovers` those that a killed writer had staged.
    """

    def __init__(self, store: Store) -> None:
        self.ignored: list[str] = []
        self.leftovers: list[str] = []
        self.index_stamp = 0
        self._store = store
        self._found: list[tuple[str, list[str], list[int]]] = []  # By folder: its names, and their stamps.
        folders = [""] if store.is_flat else [store.shelf] if store.shelf else list(_FOLDERS)
        self._folders = [] if store.is_unreachable else folders
        while self._folders:
            folder = self._folders.pop()
            path = os.path.join(store.root, folder)
            try:
                if store.leads_outside(path):
                    self.ignored.append(folder)
                else:
                    self._add(path, folder and folder + "/")
            except FileNotFoundError:
                continue
            except OSError as error:
                if store.scope != "team":  # Whatever a repository holds, the user's own memory works.
                    raise cannot("read", path, error) from error
                self.ignored.append(folder)
        self.is_empty = not any(names for _, names, _ in self._found)
        self.fingerprint = digest(marshal.dumps(self._found, 2))

    @property
    def stamps(self) -> dict[str, int]:
        """By path inside the store. It is built anew each time."""
        return {
            prefix + name: stamp
            for prefix, names, stamps in self._found
            for name, stamp in zip(names, stamps, strict=True)
        }

    def _add(self, path: str, prefix: str) -> None:
        """Every start runs this over every file, so the usual ones get no Python call of their own."""
        every = os.listdir(path)
        names = [name for name in every if name[-3:] == ".md" and name[0] != "." and name.isascii()]
        if self._store.is_foreign:
            names = []
        if len(names) < len(every):
            usual = set(names)
            names += [name for name in every if name not in usual and self._sort_out(path, prefix, name)]
        stamps = _stamps(path, names)
        if prefix + "MEMORY.md" == INDEX_FILE and "MEMORY.md" in names:
            self.index_stamp = stamps.pop(at := names.index("MEMORY.md"))
            del names[at]
        if names:
            self._found.append((prefix, names, stamps))

    def _sort_out(self, folder: str, prefix: str, name: str) -> bool:
        """Whether it is a memory. Anything else goes in its own list."""
        path = os.path.join(folder, name)
        if name[0] == "." or (self._store.is_flat and name == "HANDOFF.md"):
            self.leftovers += [prefix + name] * name.endswith(STAGED_SUFFIX)
        elif _is_markdown(name) and not (self._store.scope == "team" and _leaves(self._store, path)):
            return True
        elif os.path.isdir(path) and not os.path.islink(path):
            self._folders.append(prefix + name)
        else:
            self.ignored.append(prefix + name)
        return False


def listing_of(store: Store) -> Listing | None:
    """None for a peer that could not be listed, whose cache then stands as it is."""
    return store.listing if store.scope == "peer" else Listing(store)


def stamp_of(status: os.stat_result) -> int:
    """`_stamps` spells out the same."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def may_change_unseen(status: os.stat_result) -> bool:
    """A file written within the current tick of its file system's clock can change and keep its stamp."""
    tick = 0.02 if status.st_mtime_ns % 10**9 else 2.0
    now = time.time()
    return abs(now - status.st_mtime) < tick or abs(now - status.st_ctime) < tick


def _stamps(folder: str, names: list[str]) -> list[int]:
    stat = os.stat
    if stat in os.supports_dir_fd:
        # Through a descriptor, the kernel does not walk the whole path again for each file.
        opened = os.open(folder, os.O_RDONLY)
        try:
            return [hash(((s := stat(n, dir_fd=opened)).st_mtime_ns, s.st_ctime_ns, s.st_size)) for n in names]
        except OSError:
            pass  # A dead link, or a file that has just gone.
        finally:
            os.close(opened)
    stamps = []
    for name in names:
        try:
            stamps.append(stamp_of(stat(os.path.join(folder, name))))
        except OSError:
            stamps.append(NO_FILE)
    return stamps


def _leaves(store: Store, path: str) -> bool:
    return os.path.islink(path) and store.leads_outside(path)


def _is_markdown(name: str) -> bool:
    is_text = name.isascii() or without_surrogates(name) == name
    return is_text and name.lower().endswith(MARKDOWN_SUFFIXES)
