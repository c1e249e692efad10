"""One store's files as they are on disk, and as they are or were in a remote."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping

from crumbs.base import files
from crumbs.base.errors import Unreachable
from crumbs.store.layout import Store
from crumbs.store.scan import Listing
from crumbs.sync.layout import ERASED, HANDOFFS, IMPORTED_FILE, PROJECT_FILE, SYNCED_FOLDERS, is_allowed
from crumbs.sync.merge import Past, trace
from crumbs.sync.repository import Repository, TreeEntry
from crumbs.sync.rules import Rules
from crumbs.sync.version import Version, Versions


def read_local(store: Store) -> dict[str, Version]:
    """Needs the store's lock, or a file on the move could look deleted."""
    listing = Listing(store)
    handoffs = (f"{HANDOFFS}/{name}" for name in files.names_in(store.path(HANDOFFS)))
    wanted, found = {*listing.stamps, *filter(is_allowed, handoffs)}, {}
    for file in sorted({*SYNCED_FOLDERS, *listing.ignored, *wanted}):
        is_link = os.path.islink(path := store.path(file))
        if is_link and not os.path.exists(path):
            # A disk that is not mounted must not pass for a deletion.
            raise Unreachable(f"{path} is a link to something that is missing; restore that, or remove the link.")
        if file in wanted and files.is_huge(path):
            raise Unreachable(f"{path} is larger than 100 MB; move it out of the store.")
        if file in wanted and os.path.isfile(path) and (content := files.read(path)) is not None:
            found[file] = Version(file, content, is_link=is_link)
    return found


class RemoteFolder:
    """`blobs` are the files that pass the allow-list at `tip`, and `strays` the others."""

    def __init__(self, repository: Repository, tip: str, folder: str) -> None:
        self._repository, self._tip, self._prefix = repository, tip, folder + "/"
        self._entries = self._entries_at(tip)
        self.blobs = _allowed(self._entries)
        self.strays = [
            file
            for file in self._entries
            if file not in self.blobs
            and file not in (PROJECT_FILE, IMPORTED_FILE)
            and not file.startswith(ERASED + "/")
        ]

    def blobs_at(self, commit: str) -> dict[str, str]:
        """A file that has since become a stray is left out, so that this does not pass for its deletion."""
        strays = set(self.strays)
        return {file: blob for file, blob in _allowed(self._entries_at(commit)).items() if file not in strays}

    def versions(self, blobs: Mapping[str, str], known: Versions) -> dict[str, Version]:
        """Only those that are not among the `known` are read from git."""
        found = {file: known[file] for file, blob in blobs.items() if file in known and known[file].blob == blob}
        contents = self._repository.read(blob for file, blob in blobs.items() if file not in found)
        return found | {file: Version(file, contents[blob]) for file, blob in blobs.items() if file not in found}

    def past(self, rules: Rules, since: str) -> Past:
        """From the history. With no base, also from the tombstones, which outlive a rewritten history."""
        written = self._repository.written(since, self._tip, self._prefix)
        blobs = {(file, blob) for path, blob in written if is_allowed(file := path.removeprefix(self._prefix))}
        contents = self._repository.read(blob for _, blob in blobs)
        past = defaultdict(set)
        for version in (Version(file, contents[blob]) for file, blob in blobs if blob in contents):
            past[trace(version.key)].add(rules.meaning(version))
        for file in () if since else self._entries:
            if file.startswith(ERASED + "/"):
                key, _, meaning = file.removeprefix(ERASED + "/").partition("-")
                past[key].add(meaning)
        return dict(past)

    def _entries_at(self, commit: str) -> dict[str, TreeEntry]:
        tree, prefix = self._repository.tree(commit), self._prefix
        return {path.removeprefix(prefix): entry for path, entry in tree.items() if path.startswith(prefix)}


def tombstone(rules: Rules, version: Version) -> str:
    """The name of an empty file, which gives away neither the id nor the text."""
    return f"{ERASED}/{trace(version.key)}-{rules.meaning(version)}"


def _allowed(entries: Mapping[str, TreeEntry]) -> dict[str, str]:
    return {file: entry.blob for file, entry in entries.items() if entry.is_plain and is_allowed(file)}
