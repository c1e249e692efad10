"""Reads one store's files as they are on disk, and as they are or were in a remote."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from crumbs.base import files
from crumbs.base.errors import Unreachable
from crumbs.store.layout import Store
from crumbs.store.scan import Listing
from crumbs.sync.layout import ERASED, HANDOFFS, IMPORTED_FILE, PROJECT_FILE, SYNCED_FOLDERS, is_allowed
from crumbs.sync.ledger import SyncLedger
from crumbs.sync.merge import RemoteHistory, key_digest
from crumbs.sync.repository import Repository, TreeEntry
from crumbs.sync.rules import Rules
from crumbs.sync.version import Version, Versions

# Git's id for the content of each file, by its path inside the store.
Blobs = dict[str, str]


class Base(NamedTuple):
    """The commit that both sides come from, which is empty if there is none, and the files that they had in common."""

    commit: str
    blobs: Blobs


def read_local(store: Store) -> dict[str, Version]:
    """Returns the store's memories and handoffs by path. Without its lock, a file on the move could look deleted."""
    listing = Listing(store)
    wanted = set(listing.stamps)
    for name in files.names_in(store.path(HANDOFFS)):
        if is_allowed(f"{HANDOFFS}/{name}"):
            wanted.add(f"{HANDOFFS}/{name}")
    versions = {}
    for file in sorted({*SYNCED_FOLDERS, *listing.ignored, *wanted}):
        path = store.path(file)
        is_link = os.path.islink(path)
        if is_link and not os.path.exists(path):
            # A disk that is not mounted must not pass for a deletion.
            raise Unreachable(f"{path} is a link to something that is missing; restore that, or remove the link.")
        if file not in wanted:
            continue
        if files.is_huge(path):
            raise Unreachable(f"{path} is larger than 100 MB; move it out of the store.")
        content = files.read(path) if os.path.isfile(path) else None
        if content is not None:
            versions[file] = Version(file, content, is_link=is_link)
    return versions


class RemoteFolder:
    """A store or a part of one in a remote. `blobs` are the files at `tip` that it `allows`, and `strays` the rest."""

    def __init__(
        self, repository: Repository, tip: str, folder: str, allows: Callable[[str], bool] = is_allowed
    ) -> None:
        self._allows = allows
        self._folder = folder
        self._repository = repository
        self._tip = tip
        self._prefix = folder + "/"
        self._entries = self._entries_at(tip)
        self.blobs = self._allowed_blobs(self._entries)
        self.strays = [file for file in self._entries if file not in self.blobs and not _is_bookkeeping(file)]

    def base(self, ledger: SyncLedger) -> Base:
        """Returns the base of a merge.

        If the remote was emptied, rolled back or rewritten, no commit is the base, and a file that the remote lacks
        does not count as deleted.
        """
        if ledger.folder != self._folder:
            return Base("", {})
        commits = (ledger.sent, ledger.commit)
        for commit in commits:
            if self._repository.is_ancestor(commit, self._tip):
                return Base(commit, self.blobs_at(commit))
        still_there: Blobs = {}
        for commit in commits:
            if self._repository.has(commit):
                still_there.update(self.blobs_at(commit).items() & self.blobs.items())
        return Base("", still_there)

    def blobs_at(self, commit: str) -> Blobs:
        """Returns the files at an earlier commit. One that is now a stray is left out, or it would look deleted."""
        strays = set(self.strays)
        blobs = self._allowed_blobs(self._entries_at(commit))
        return {file: blob for file, blob in blobs.items() if file not in strays}

    def set_aside(self, file: str) -> None:
        """Makes a stray of a file, so that it counts neither as an edit nor as a deletion."""
        del self.blobs[file]
        self.strays.append(file)

    def versions(self, blobs: Blobs, known: Versions) -> dict[str, Version]:
        """Returns these files with their content. Only those that are not among the `known` are read from git."""
        versions = {}
        unknown = {}
        for file, blob in blobs.items():
            if file in known and known[file].blob == blob:
                versions[file] = known[file]
            else:
                unknown[file] = blob
        contents = self._repository.read(unknown.values())
        for file, blob in unknown.items():
            versions[file] = Version(file, contents[blob])
        return versions

    def history(self, rules: Rules, since: str) -> RemoteHistory:
        """Returns what the remote has held since a commit.

        With no such commit the tombstones count too, since they outlive a rewritten history.
        """
        written = []
        for path, blob in self._repository.written(since, self._tip, self._prefix):
            file = path.removeprefix(self._prefix)
            if is_allowed(file):
                written.append((file, blob))
        contents = self._repository.read(blob for _, blob in written)
        history: RemoteHistory = {}
        for file, blob in written:
            if blob in contents:
                version = Version(file, contents[blob])
                history.setdefault(key_digest(version.key), set()).add(rules.content_digest(version))
        if not since:
            for file in self._entries:
                if _is_tombstone(file):
                    key, _, content = file.removeprefix(ERASED + "/").partition("-")
                    history.setdefault(key, set()).add(content)
        return history

    def _allowed_blobs(self, entries: Mapping[str, TreeEntry]) -> Blobs:
        return {file: entry.blob for file, entry in entries.items() if entry.is_plain and self._allows(file)}

    def _entries_at(self, commit: str) -> dict[str, TreeEntry]:
        entries = {}
        for path, entry in self._repository.tree(commit).items():
            if path.startswith(self._prefix):
                entries[path.removeprefix(self._prefix)] = entry
        return entries


def tombstone(rules: Rules, version: Version) -> str:
    """Returns the name of the empty file that records a deletion. It gives away neither the id nor the text."""
    return f"{ERASED}/{key_digest(version.key)}-{rules.content_digest(version)}"


def _is_tombstone(file: str) -> bool:
    return file.startswith(ERASED + "/")


def _is_bookkeeping(file: str) -> bool:
    return file in (PROJECT_FILE, IMPORTED_FILE) or _is_tombstone(file)
