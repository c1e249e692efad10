"""Syncs one store's memories and handoffs: takes in what the remote has, then works out what to send."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from functools import cache

from crumbs.base.errors import EditedMeanwhile
from crumbs.store import past
from crumbs.store.change import Change
from crumbs.store.layout import INDEX_FILE
from crumbs.sync.folder import RemoteFolder, read_local, tombstone
from crumbs.sync.layout import IMPORTED_FILE, NOT_ALLOWED
from crumbs.sync.ledger import SyncLedger, read_ledger, was_shared_by_first_release, write_ledger
from crumbs.sync.merge import Merge, MergePlan
from crumbs.sync.missing import why_doubted
from crumbs.sync.pairing import Pair, record_identity
from crumbs.sync.repository import Edits
from crumbs.sync.round import Outgoing, Round, Tally
from crumbs.sync.rules import DAMAGED, Rules
from crumbs.sync.team import with_later_fields
from crumbs.sync.version import Replacement, Version

_IMPORTED_LINE = re.compile(rb"(?m)^(?P<id>[\w-]+) [0-9a-f-]+(?=\r?$)")


class Exchange:
    """One store's sync with the remote as it is at the commit `tip`.

    The store's lock is held to read it and to write it, and never while git runs.
    """

    def __init__(self, round: Round, pair: Pair, rules: Rules) -> None:
        self._missing = round.missing
        self._ctx = round.ctx
        self._repository = round.repository
        self._tip = round.tip
        self._kind = round.kind
        self._tally = round.tally
        self._pair = pair
        self._rules = rules
        self._store = pair.store
        self._remote = RemoteFolder(round.repository, round.tip, pair.folder)
        self._local: dict[str, Version] = {}
        self._ledger = SyncLedger()
        self._imported_to_send: bytes | None = None

    def exchange(self) -> Outgoing:
        """Takes in what the remote has, and returns what to send."""
        self._pull(self._tally)
        edits, changed = self._as_edits(self._replacements_to_send(self._tally))
        if not changed:
            edits = {}
        if self._imported_to_send is not None:
            edits[IMPORTED_FILE] = self._imported_to_send
        edits = {self._remote_path(file): content for file, content in edits.items()}
        if self._remote.blobs:
            edits.update(self._pair.project_file())
        return Outgoing(edits, changed)

    def note_sent(self, commit: str) -> None:
        """Records the commit that is about to be pushed."""
        with Change(self._ctx, self._store, "sync", keep_record=False) as change:
            write_ledger(change, self._kind, replace(self._ledger, folder=self._pair.folder, sent=commit))

    def _pull(self, tally: Tally) -> None:
        if self._kind == "personal":
            self._merge_import_ledgers()
        if not self._remote.blobs and not self._store.exists():
            return
        for file in self._remote.strays:
            tally.refused[self._remote_path(file)] = NOT_ALLOWED
        with Change(self._ctx, self._store, "index") as change:
            change.look_at_memories()  # After edits by hand, the folders and the index catch up on this side too.
        self._merge(tally)

    def _replacements_to_send(self, tally: Tally) -> list[Replacement]:
        rules = self._rules
        ours, theirs = rules.by_key(self._local, self._remote.versions(self._remote.blobs, self._local))
        replacements = []
        for key in sorted({*ours, *theirs}):
            new = ours.get(key)
            old = theirs.get(key)
            if rules.fingerprint(new) in (rules.fingerprint(old), self._ledger.apart.get(key)):
                continue
            if new is None:
                replacements.append(Replacement(old, None))
            elif reason := rules.why_held(new):
                tally.held[self._store.path(new.file)] = reason
            else:
                replacements.append(Replacement(old, rules.as_sent(new, old)))
        deleted = [old for old, new in replacements if old and not new]
        doubt = "" if self._missing == "delete" else why_doubted(self._store, self._local, deleted)
        if doubt:
            tally.held[self._store.root] = doubt
            return [replacement for replacement in replacements if replacement.new]
        return replacements

    def _as_edits(self, replacements: list[Replacement]) -> Outgoing:
        """Turns replacements into edits, by their paths inside the store. No two files get the same name."""
        edits: Edits = {old.file: None for old, _ in replacements if old}
        taken = {file.casefold() for file in self._remote.blobs if file not in edits}
        changed = 0
        for old, new in replacements:
            if new:
                new = new.with_free_name(taken)
                taken.add(new.file.casefold())
                edits[new.file] = new.content
            elif old and not old.is_handoff:
                edits[tombstone(self._rules, old)] = b""
            is_same_file = old and new and old.file == new.file and old.content == new.content
            if not is_same_file:
                changed += 1
        return Outgoing(edits, changed)

    def _merge(self, tally: Tally) -> None:
        rules = self._rules
        remote = self._remote
        self._read_store()
        theirs = remote.versions(remote.blobs, self._local)
        for file in [file for file, version in theirs.items() if version.is_damaged]:
            del theirs[file]
            remote.set_aside(file)
            tally.refused[self._remote_path(file)] = DAMAGED
        if self._kind == "shared" and was_shared_by_first_release(self._store):
            self._apply(MergePlan(changes=with_later_fields(self._local, theirs)), self._ledger, Tally())
        replacements = rules.before_merge(self._local, theirs)
        if self._missing == "restore":
            replacements += [Replacement(ours, None) for ours in self._local.values() if ours.is_damaged]
        if replacements:
            self._apply(MergePlan(changes=replacements), self._ledger, Tally())

        base = remote.base(self._ledger)
        apart = self._ledger.apart if base.commit else {}
        refetch = self._missing == "restore" or self._ledger.refetch
        merge = Merge(rules, apart, cache(lambda: remote.history(rules, base.commit)), refetch=refetch)
        plan = merge.plan(self._local, remote.versions(base.blobs, theirs), theirs)
        if refetch and self._kind == "shared":
            plan.changes = [Replacement(old, new if old else self._as_it_was_here(new)) for old, new in plan.changes]
        for file, reason in plan.refused.items():
            tally.refused[self._remote_path(file)] = reason

        is_ledger_current = base.commit and base.blobs == remote.blobs and plan.apart == apart and not refetch
        has_synced_anything = theirs or base.blobs or base.commit
        if plan.has_work or (has_synced_anything and not is_ledger_current):
            self._apply(plan, SyncLedger(self._pair.folder, self._tip, apart=plan.apart), tally)
        else:
            self._ledger = SyncLedger(self._pair.folder, base.commit, apart=plan.apart)

    def _as_it_was_here(self, fetched: Version | None) -> Version | None:
        """Returns the journal's last copy of a lost memory if it says the same. That has its pin and authority."""
        if fetched is None:
            return None
        for record in past.records([self._store], memory=fetched.key):
            for file in record.about["memories"].get(fetched.key, ()):
                _, content = record.edits.get(file, (None, None))
                last = Version(file, content or b"")
                if content and self._rules.content_digest(last) == self._rules.content_digest(fetched):
                    return last
        return fetched

    def _merge_import_ledgers(self) -> None:
        """Gives both sides every line of imported.txt, which holds only digests.

        That way, what one machine imported and erased is not imported again on another.
        """
        theirs = _lines_by_id(self._repository.content(self._tip, self._remote_path(IMPORTED_FILE)))
        if not theirs and not os.path.exists(self._store.path(IMPORTED_FILE)):
            return
        with Change(self._ctx, self._store, "sync", keep_record=False) as change:
            ours = _lines_by_id(change.read(IMPORTED_FILE))
            merged = b"".join(sorted((theirs | ours).values()))
            if theirs.keys() - ours.keys():
                change.put(IMPORTED_FILE, merged)
            self._record_identity(change)
        if ours.keys() - theirs.keys():
            self._imported_to_send = merged

    def _read_store(self) -> None:
        with Change(self._ctx, self._store, "sync", keep_record=False) as change:
            self._local = read_local(self._store)
            self._ledger = read_ledger(self._store, self._kind)
            if self._store.exists():
                self._record_identity(change)

    def _apply(self, plan: MergePlan, ledger: SyncLedger, tally: Tally) -> None:
        """Writes the plan and the ledger in one transaction."""
        with Change(self._ctx, self._store, "sync", keep_record=plan.has_work) as change:
            proposals = self._write_plan(change, plan)
            self._record_identity(change)
            write_ledger(change, self._kind, ledger)
        tally.received += len(plan.changes)
        for proposal in proposals:
            if not proposal.is_retired:
                path = self._store.path(proposal.file)
                tally.conflicts.append({"id": proposal.memory.id, "title": proposal.memory.title, "path": path})
        self._ledger = ledger
        if plan.has_work:
            self._read_store()

    def _write_plan(self, change: Change, plan: MergePlan) -> list[Version]:
        """Writes the plan's files, and returns the proposals that are new."""
        replaced = {old.file: old for old, _ in plan.changes if old}
        for file, old in replaced.items():
            if change.read(file) != old.content:
                raise EditedMeanwhile(self._store.path(file))
            change.put(file, None)
        arrivals = [new for _, new in plan.changes if new]
        arriving_keys = {version.key for version in arrivals}
        proposals = []
        for proposal in plan.proposals:
            # A proposal that was made before, and perhaps rejected, is not made again.
            if proposal.key not in arriving_keys and not change.catalog.with_id(proposal.key):
                proposals.append(proposal)
        taken = {file.casefold() for file in (*self._local, INDEX_FILE) if file not in replaced}
        for version in arrivals:
            self._write_version(change, version, taken)
        return [self._write_version(change, proposal, taken) for proposal in proposals]

    def _write_version(self, change: Change, version: Version, taken: set[str]) -> Version:
        """Writes a file under a free name, which it adds to `taken`, and returns the file as written."""
        if self._is_path_blocked(version.file):
            taken.add(version.file.casefold())
            folder = version.file.partition("/")[0]
            name = version.file.rpartition("/")[2]
            version = version.rewritten(version.memory.replace(file=f"{folder}/{name}"))
        version = version.with_free_name(taken)
        if change.read(version.file) is not None:
            raise EditedMeanwhile(self._store.path(version.file))
        taken.add(version.file.casefold())
        change.put(version.file, version.content)
        return version

    def _is_path_blocked(self, file: str) -> bool:
        """True if a folder has the file's name, or one of its subfolders is a link or a file here.

        A file that is written through a linked folder would leave the store, and then look deleted.
        """
        folder, *subfolders, _ = file.split("/")
        for subfolder in subfolders:
            folder = f"{folder}/{subfolder}"
            path = self._store.path(folder)
            if os.path.islink(path) or os.path.isfile(path):
                return True
        return os.path.isdir(self._store.path(file))

    def _record_identity(self, change: Change) -> None:
        """A colleague's remote has no say in what the project is."""
        if self._kind == "personal":
            record_identity(change, self._pair)

    def _remote_path(self, file: str) -> str:
        return f"{self._pair.folder}/{file}"


def _lines_by_id(import_ledger: bytes | None) -> dict[bytes, bytes]:
    return {line["id"]: line[0] + b"\n" for line in _IMPORTED_LINE.finditer(import_ledger or b"")}
