"""Lists a store's files with a stamp that changes whenever the file does. Nothing is opened."""

from __future__ import annotations

import marshal
import os
import time

from crumbs.base.digest import digest
from crumbs.base.errors import cannot
from crumbs.base.files import STAGED_SUFFIX
from crumbs.store.layout import INDEX_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.store.layout import Store

_FOLDERS = ("memory", "inbox", "archive")
_SUFFIXES = (".md", ".markdown", ".mdc")


class Listing:
    """`stamps` has each Markdown file by its path inside the store.

    `ignored` are other files, and `leftovers` those that a killed writer had staged.
    """

    def __init__(self, store: Store) -> None:
        self.stamps: dict[str, int] = {}
        self.ignored: list[str] = []
        self.leftovers: list[str] = []
        folders = [] if store.is_unreachable else [""] if store.is_flat else list(_FOLDERS)
        while folders:
            folder = folders.pop()
            path = os.path.join(store.root, folder)
            try:
                if store.leads_outside(path):
                    self.ignored.append(folder)
                else:
                    self._add(path, folder and folder + "/", folders)
            except FileNotFoundError:
                continue
            except OSError as error:
                if store.scope != "team":  # Whatever a repository holds, the user's own memory works.
                    raise cannot("read", path, error) from error
                self.ignored.append(folder)
        if store.is_foreign:
            for file in [file for file in self.stamps if _is_excluded(store, file)]:
                del self.stamps[file]
                self.ignored.append(file)
        self.index_stamp = self.stamps.pop(INDEX_FILE, 0)
        self.fingerprint = digest(marshal.dumps(self.stamps, 2))

    def _add(self, path: str, prefix: str, folders: list[str]) -> None:
        # Through a descriptor, the kernel does not walk the whole path again for each file.
        opened = os.open(path, os.O_RDONLY | os.O_DIRECTORY) if os.scandir in os.supports_fd else None
        stamps = self.stamps
        try:
            with os.scandir(path if opened is None else opened) as entries:
                for entry in entries:
                    name = entry.name
                    if name[0] == ".":
                        self.leftovers += [prefix + name] * name.endswith(STAGED_SUFFIX)
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(prefix + name)
                    elif (name[-3:] == ".md" and name.isascii()) or _is_markdown(name):
                        try:
                            stamps[prefix + name] = stamp_of(entry.stat())
                        except OSError:
                            self.ignored.append(prefix + name)
                    else:
                        self.ignored.append(prefix + name)
        finally:
            if opened is not None:
                os.close(opened)


def listing_of(store: Store) -> Listing | None:
    """None for a peer that could not be listed, whose cache then stands as it is."""
    return store.listing if store.scope == "peer" else Listing(store)


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def may_change_unseen(status: os.stat_result) -> bool:
    """A file written within the current tick of its file system's clock can change and keep its stamp."""
    tick = 0.02 if status.st_mtime_ns % 10**9 else 2.0
    now = time.time()
    return abs(now - status.st_mtime) < tick or abs(now - status.st_ctime) < tick


def _is_excluded(store: Store, file: str) -> bool:
    path = os.path.join(store.root, file)
    return file == "HANDOFF.md" or (store.scope == "team" and os.path.islink(path) and store.leads_outside(path))


def _is_markdown(name: str) -> bool:
    is_text = not any("\ud800" <= character <= "\udfff" for character in name)
    return is_text and name.lower().endswith(_SUFFIXES)
