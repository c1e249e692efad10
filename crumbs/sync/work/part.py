"""What the syncing of tasks, documents and links has in common.

Each is one folder under `work/` in the remote, where the first release does not look. Each has a ledger of its own,
so a part that was switched off for a while, or a machine that ran that release, catches up from where it really was.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from crumbs.base import files
from crumbs.base.redact import redact
from crumbs.base.text import MISREAD, count, is_misread
from crumbs.store.change import Change
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.sync import layout
from crumbs.sync.folder import RemoteFolder
from crumbs.sync.ledger import SyncLedger, read_ledger, write_ledger
from crumbs.sync.missing import is_most_of_them, question_about
from crumbs.sync.pairing import Pair, record_identity
from crumbs.sync.repository import Edits
from crumbs.sync.round import Outgoing, Round
from crumbs.sync.rules import DAMAGED, has_conflict_markers
from crumbs.sync.version import Version


class Part:
    """One part of one store, in one round. A `file` is a path below the part's folder, here and in the remote.

    `base` has the files that both sides last had in common.
    """

    name = ""  # Its folder's name.

    def __init__(self, round: Round, pair: Pair) -> None:
        self.round = round
        self.store = pair.store
        self._pair = pair
        self._folder = f"{layout.WORK}/{pair.folder}/{self.name}"
        self._ledger_name = f"{round.kind} {self.name}"
        self._ledger = read_ledger(self.store, self._ledger_name)
        self.remote = RemoteFolder(round.repository, round.tip, self._folder, self.allows)
        self._base_commit, self.base = self.remote.base(self._ledger)
        if round.missing == "restore" or self._ledger.refetch:
            self._base_commit = ""
            self.base = {}  # With no base, nothing that is missing here counts as deleted.

    def allows(self, file: str) -> bool:
        return layout.is_markdown_path(file)

    def exchange(self) -> Outgoing:
        """Takes in what the remote has, and returns what to send."""
        raise NotImplementedError

    def note_received(self, change: Change) -> None:
        """Records that the store has all that the remote holds now."""
        self._ledger = SyncLedger(self._folder, self.round.tip)
        self._write_ledger(change)

    def note_agreement(self) -> None:
        """Does the same after a merge that changed nothing here."""
        if self._base_commit and self.base == self.remote.blobs:
            self._ledger = SyncLedger(self._folder, self._base_commit)
        elif self.remote.blobs or self._ledger.folder:
            with Change(self.round.ctx, self.store, "sync", keep_record=False) as change:
                self.note_received(change)

    def note_sent(self, commit: str) -> None:
        """Records the commit that is about to be pushed."""
        self._ledger = replace(self._ledger, folder=self._folder, sent=commit)
        with Change(self.round.ctx, self.store, "sync", keep_record=False) as change:
            self._write_ledger(change)

    def outgoing(self, edits: Edits, changed: int) -> Outgoing:
        return Outgoing({f"{self._folder}/{file}": content for file, content in edits.items()}, changed)

    def in_store(self, file: str) -> str:
        return f"{self.name}/{file}"

    def path(self, file: str) -> str:
        return self.store.path(self.in_store(file))

    def local_files(self, folder: str = "") -> Iterator[str]:
        """Yields the Markdown files that are here. A linked folder is not followed."""
        for name in files.names_in(self.path(folder)):
            file = f"{folder}/{name}" if folder else name
            path = self.path(file)
            if name.startswith("."):
                continue
            if os.path.isdir(path) and not os.path.islink(path):
                yield from self.local_files(file)
            elif name.lower().endswith(".md"):
                yield file

    def read_local(self, file: str) -> Version:
        content = files.read_start(self.path(file), MAX_FILE_BYTES + 1)
        return Version(file, content, is_link=os.path.islink(self.path(file)))

    def why_not_written(self, file: str) -> str:
        """Returns why a file cannot be taken in here, or nothing. It must not leave the store through a link."""
        *folders, _ = file.split("/")
        for depth in range(1, len(folders) + 1):
            folder = self.path("/".join(folders[:depth]))
            if os.path.islink(folder) or os.path.isfile(folder):
                return f"{folder} is a link or a file here"
        return f"{self.path(file)} is a folder here" if os.path.isdir(self.path(file)) else ""

    def hold(self, file: str, reason: str) -> None:
        self.round.tally.held[self.path(file)] = reason

    def refuse(self, file: str, reason: str) -> None:
        self.round.tally.refused[f"{self._folder}/{file}"] = reason

    def refuse_strays(self) -> None:
        for file in self.remote.strays:
            self.refuse(file, layout.NOT_ALLOWED)

    def may_delete(self, deleted: int, kept: int, noun: str) -> bool:
        """False, and reported, if so many deletions look like an accident."""
        if self.round.missing == "delete" or not deleted:
            return True
        if not os.path.isdir(self.path("")):
            cause = f"the whole folder {self.name}/ is gone"
        elif is_most_of_them(deleted, kept):
            cause = "that is most of them"
        else:
            return True
        self.hold("", question_about(count(deleted, noun), cause))
        return False

    def _write_ledger(self, change: Change) -> None:
        write_ledger(change, self._ledger_name, self._ledger)
        if self.round.kind == "personal":
            record_identity(change, self._pair)


def why_unreadable(version: Version) -> str:
    """Returns why a file cannot be merged or passed on, or nothing if it can."""
    if version.is_link:
        return "it is a link; replace it with the file"
    if len(version.content) > MAX_FILE_BYTES:
        return "it is larger than 1 MB; shorten it"
    if version.is_damaged:
        return f"{DAMAGED}; delete it, or run `crumbs sync --missing restore`"
    if is_misread(version.content):
        return MISREAD
    if has_conflict_markers(version.text):
        return "it holds merge conflict markers; keep one side"
    return ""


def why_held(version: Version) -> str:
    """Returns why a file may not be sent, or nothing if it may."""
    if reason := why_unreadable(version):
        return reason
    if not layout.is_markdown_path(version.file):
        return layout.UNSAFE_NAME
    _, secrets = redact(f"{version.file}\n{version.text}")
    if secrets:
        return f"it seems to hold a credential ({secrets[0]}); remove that"
    return ""
