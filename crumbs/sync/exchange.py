"""One store's part in a sync: take in what the remote has, then say what to send."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.base.errors import Unreachable
from crumbs.store.change import Change
from crumbs.store.layout import INDEX_FILE, read_identity
from crumbs.sync.connections import PERSONAL
from crumbs.sync.folder import RemoteFolder, read_local, tombstone
from crumbs.sync.layout import IMPORTED_FILE, PROJECT_FILE
from crumbs.sync.ledger import SyncLedger, read_ledger, write_ledger
from crumbs.sync.merge import Merge, Plan
from crumbs.sync.pairing import Pair, joined
from crumbs.sync.repository import Repository
from crumbs.sync.rules import Rules
from crumbs.sync.version import Version

_ATTEMPTS = 5


def _lines_by_id(content: bytes | None) -> dict[bytes, bytes]:
    return {line[1]: line[0] + b"\n" for line in re.finditer(rb"(?m)^([\w-]+) [0-9a-f-]+(?=\r?$)", content or b"")}


class _Overtaken(Exception):
    """Someone wrote a file between our reading and our replacing it."""


@dataclass
class Tally:
    """`held` and `refused` give the reason for each path. `conflicts` are the proposals that were made."""

    sent: int = 0
    received: int = 0
    conflicts: list[dict[str, str]] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


class Exchange:
    """The store's lock is held to read it and to write it, and never while git runs."""

    def __init__(self, ctx: Context, repository: Repository, tip: str, pair: Pair, kind: str, rules: Rules) -> None:
        self._ctx, self._repository, self._tip, self._kind, self._rules = ctx, repository, tip, kind, rules
        self._pair, self.store = pair, pair.store
        self._remote = RemoteFolder(repository, tip, pair.folder)
        self._local: dict[str, Version] = {}
        self._ledger = SyncLedger()
        self._imported: dict[str, bytes | None] = {}

    def pull(self, tally: Tally) -> None:
        if self._kind == PERSONAL:
            self._join_imported()
        if not (self._remote.blobs or self.store.exists()):
            return None
        for file in self._remote.strays:
            tally.refused[self._there(file)] = "only plain Markdown files of up to 1 MB, in a store's folders, sync"
        with Change(self._ctx, self.store, "index") as change:
            change.look_at_memories()  # After edits by hand, the folders and the index catch up on this side too.
        for _ in range(_ATTEMPTS):
            try:
                return self._pull(tally)
            except _Overtaken:
                continue
        raise Unreachable(f"{self.store.root} kept changing during the sync; try again.")

    def outgoing(self, tally: Tally) -> tuple[dict[str, bytes | None], int]:
        """The edits to the remote, and the number of memories and handoffs in them."""
        rules, remote = self._rules, self._remote
        mine, theirs = rules.keyed(self._local, remote.versions(remote.blobs, self._local))
        due = []
        for key in sorted({*mine, *theirs}):
            new, old = mine.get(key), theirs.get(key)
            if rules.mark(new) in (rules.mark(old), self._ledger.apart.get(key)):
                continue
            if new and (reason := rules.why_held(new)):
                tally.held[self.store.path(new.file)] = reason
            else:
                due.append((old, new and rules.leaving(new, old)))
        edits: dict[str, bytes | None] = {old.file: None for old, _ in due if old}
        taken = {file.casefold() for file in remote.blobs if file not in edits}
        number = 0
        for old, new in due:
            if new:
                new = new.apart_from(taken)
                taken.add(new.file.casefold())
                edits[new.file] = new.content
            elif old and not old.is_handoff:
                edits[tombstone(rules, old)] = b""
            number += not (old and new and (old.file, old.content) == (new.file, new.content))
        edits = (edits if number else {}) | self._imported
        if self._pair.identity and (edits or remote.blobs):
            edits[PROJECT_FILE] = fastjson.to_file(self._pair.identity)
        return {self._there(file): content for file, content in edits.items()}, number

    def note_sent(self, commit: str) -> None:
        with Change(self._ctx, self.store, "sync", keep_record=False) as change:
            write_ledger(change, self._kind, replace(self._ledger, folder=self._pair.folder, sent=commit))

    def _pull(self, tally: Tally) -> None:
        rules, remote = self._rules, self._remote
        self._read()
        theirs = remote.versions(remote.blobs, self._local)
        if swaps := rules.settle(self._local, theirs):
            self._apply(Plan(changes=list(swaps)), self._ledger, Tally())
        since, base = self._base()
        apart = self._ledger.apart if since else {}
        merge = Merge(rules, apart, cache(lambda: remote.past(rules, since)))
        plan = merge.plan(self._local, remote.versions(base, theirs), theirs)
        tally.refused |= {self._there(file): reason for file, reason in plan.refused.items()}
        is_in_step = bool(since) and base == remote.blobs and plan.apart == apart
        if plan.changes or plan.proposals or (not is_in_step and (theirs or base or since)):
            self._apply(plan, SyncLedger(self._pair.folder, self._tip, apart=plan.apart), tally)
        else:
            self._ledger = SyncLedger(self._pair.folder, since, apart=plan.apart)

    def _join_imported(self) -> None:
        """What one machine imported and erased, another must not import again. The lines are only digests."""
        theirs = _lines_by_id(self._repository.content(self._tip, self._there(IMPORTED_FILE)))
        if not (theirs or os.path.exists(self.store.path(IMPORTED_FILE))):
            return
        with Change(self._ctx, self.store, "sync", keep_record=False) as change:
            mine = _lines_by_id(change.read(IMPORTED_FILE))
            if theirs.keys() - mine.keys():
                change.put(IMPORTED_FILE, b"".join(sorted((theirs | mine).values())))
            self._learn_identity(change)
        if mine.keys() - theirs.keys():
            self._imported = {IMPORTED_FILE: b"".join(sorted((theirs | mine).values()))}

    def _read(self) -> None:
        with Change(self._ctx, self.store, "sync", keep_record=False) as change:
            self._local, self._ledger = read_local(self.store), read_ledger(self.store, self._kind)
            if self.store.exists():
                self._learn_identity(change)

    def _base(self) -> tuple[str, dict[str, str]]:
        """The commit that both sides come from, and its files.

        If the remote was emptied, rolled back or rewritten there is none, and what it lacks is no deletion.
        """
        ledger, remote = self._ledger, self._remote
        commits = (ledger.sent, ledger.commit) if ledger.folder == self._pair.folder else ()
        for commit in commits:
            if self._repository.leads_to(commit, self._tip):
                return commit, remote.blobs_at(commit)
        still_there: dict[str, str] = {}
        for commit in filter(self._repository.has, commits):
            still_there |= remote.blobs_at(commit).items() & remote.blobs.items()
        return "", still_there

    def _apply(self, plan: Plan, ledger: SyncLedger, tally: Tally) -> None:
        has_news = bool(plan.changes or plan.proposals)
        with Change(self._ctx, self.store, "sync", keep_record=has_news) as change:
            gone = {old.file: old for old, _ in plan.changes if old}
            if any(change.read(file) != old.content for file, old in gone.items()):
                raise _Overtaken
            for file in gone:
                change.put(file, None)
            taken = {file.casefold() for file in (*self._local, INDEX_FILE) if file not in gone}
            arrivals = [new for _, new in plan.changes if new]
            # A proposal that was made before, and perhaps rejected, is not made again.
            known = {version.key for version in arrivals}
            fresh = [p for p in plan.proposals if p.key not in known and not change.catalog.with_id(p.key)]
            placed = [self._place(change, version, taken) for version in (*arrivals, *fresh)]
            self._learn_identity(change)
            write_ledger(change, self._kind, ledger)
        tally.received += len(plan.changes)
        for version in placed[len(arrivals) :]:
            if not version.is_retired:
                memory = version.memory
                tally.conflicts.append({"id": memory.id, "title": memory.title, "path": self.store.path(version.file)})
        self._ledger = ledger
        if has_news:
            self._read()

    def _place(self, change: Change, version: Version, taken: set[str]) -> Version:
        folder, *inside = version.file.split("/")
        way = ["/".join([folder, *inside[:depth]]) for depth in range(1, len(inside))]
        is_detour = any(os.path.islink(path) or os.path.isfile(path) for path in map(self.store.path, way))
        if is_detour or os.path.isdir(self.store.path(version.file)):
            # Written through a linked folder, it would leave the store and then look deleted.
            taken.add(version.file.casefold())
            version = version.rewritten(version.memory.replace(file=f"{folder}/{inside[-1]}"))
        version = version.apart_from(taken)
        if change.read(version.file) is not None:
            raise _Overtaken
        taken.add(version.file.casefold())
        change.put(version.file, version.content)
        return version

    def _learn_identity(self, change: Change) -> None:
        """So that a checkout finds the store. A colleague's remote has no say in that."""
        written = read_identity(self.store.root)
        if self._kind == PERSONAL and (identity := joined(written, self._pair.identity)) != written:
            change.record_identity(identity)

    def _there(self, file: str) -> str:
        return f"{self._pair.folder}/{file}"
