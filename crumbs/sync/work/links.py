"""Syncs a project's links to its parents and to related projects.

In the remote a link is an empty file, such as `parents/NAME`, named for the other project's folder there.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from crumbs.model.types import LinkKind
from crumbs.store.change import Change
from crumbs.store.family import LINK_KINDS, linked_names
from crumbs.sync import layout
from crumbs.sync.pairing import Pair, record_identity
from crumbs.sync.repository import Edits
from crumbs.sync.round import Outgoing, Round
from crumbs.sync.work.part import Part


class LinkSync(Part):
    name = "links"

    def __init__(self, round: Round, pair: Pair, pairs: Sequence[Pair]) -> None:
        super().__init__(round, pair)
        self._targets: dict[str, tuple[LinkKind, Pair]] = {}  # What each possible link stands for, by its file.
        siblings = pair.folder.rpartition("/")[0]
        for other in pairs:
            folder, _, name = other.folder.rpartition("/")
            if folder == siblings and other.store.scope == "project" and other is not pair:
                for kind in LINK_KINDS:
                    self._targets[f"{kind}/{name}"] = (kind, other)

    def allows(self, file: str) -> bool:
        kind, _, name = file.partition("/")
        return kind in LINK_KINDS and layout.is_plain_name(name) and "/" not in name

    def exchange(self) -> Outgoing:
        ours = self._read_links()
        theirs = self.remote.blobs.keys() & self._targets.keys()
        base = self.base.keys() & self._targets.keys()
        removed = base - (ours & theirs)
        merged = (ours | theirs) - removed
        if merged == ours:
            self.note_agreement()
        else:
            self._take_in(added=merged - ours, removed=ours - merged)

        edits: Edits = {}
        for file in merged - theirs:
            edits[file] = b""
        for file in theirs - merged:
            edits[file] = None
        outgoing = self.outgoing(edits, len(edits))
        for file in merged - theirs:
            _, target = self._targets[file]
            outgoing.edits.update(target.project_file())  # It may have nothing else in the remote yet.
        return outgoing

    def _read_links(self) -> set[str]:
        names = {kind: linked_names(self.store.root, kind) for kind in LINK_KINDS}
        return {file for file, (kind, target) in self._targets.items() if _local_name(target) in names[kind]}

    def _take_in(self, added: set[str], removed: set[str]) -> None:
        for file in added:
            _, target = self._targets[file]
            if not target.store.exists():
                with Change(self.round.ctx, target.store, "sync", keep_record=False) as change:
                    record_identity(change, target)
        with Change(self.round.ctx, self.store, "sync") as change:
            self.note_received(change)
            identity = change.identity()
            for file in sorted(added | removed):
                kind, target = self._targets[file]
                names = identity.get(kind, linked_names(self.store.root, kind))
                others = [name for name in names if name != _local_name(target)]
                identity[kind] = [*others, _local_name(target)] if file in added else others
            change.record_identity(identity)
        self.round.tally.received += len(added | removed)


def _local_name(pair: Pair) -> str:
    return os.path.basename(pair.store.root)
