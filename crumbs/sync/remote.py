"""Runs a whole sync with one remote: fetch, merge each store, push, and start again if someone else pushed first."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from functools import partial

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, EditedMeanwhile, Unreachable
from crumbs.store.layout import Store
from crumbs.sync import layout, pairing
from crumbs.sync.connections import Connection
from crumbs.sync.exchange import Exchange
from crumbs.sync.pairing import Pair
from crumbs.sync.profiles import ProfileSync
from crumbs.sync.repository import Damaged, Edits, Repository, TreeEntry, blob_of
from crumbs.sync.results import Missing
from crumbs.sync.round import Outgoing, Round, Tally
from crumbs.sync.rules import Rules
from crumbs.sync.team import TeamRules
from crumbs.sync.work.documents import DocumentSync
from crumbs.sync.work.links import LinkSync
from crumbs.sync.work.part import Part
from crumbs.sync.work.tasks import TaskSync

_StartPart = Callable[[], Exchange | Part]

_MOST_ROUNDS = 8
_MOST_PUSHES_ON_ONE_TIP = 2
_MOST_MERGES = 5  # A merge starts again when someone writes to the store meanwhile.
_BACK_OFF_SECONDS = 0.1


def synchronise(
    ctx: Context, connection: Connection, shared: Store | None, author: str, missing: Missing | None
) -> Tally:
    """Syncs with one remote. It needs the sync lock. `shared` is the store of a shared remote."""
    tally = Tally()
    try:
        _RemoteSync(ctx, connection, shared, author, tally, missing).run()
    except Damaged:
        Repository(ctx, connection).discard()
        _RemoteSync(ctx, connection, shared, author, tally, missing).run()
    return tally


class _RemoteSync:
    def __init__(
        self,
        ctx: Context,
        connection: Connection,
        shared: Store | None,
        author: str,
        tally: Tally,
        missing: Missing | None,
    ) -> None:
        self._missing = missing
        self._ctx = ctx
        self._connection = connection
        self._shared = shared
        self._author = author
        self._tally = tally
        self._repository = Repository(ctx, connection)
        self._rules = TeamRules(author) if shared else Rules()

    def run(self) -> None:
        tips: list[str] = []
        refusal = ""
        for attempt in range(1, _MOST_ROUNDS + 1):
            tip = self._repository.fetch()
            if tips.count(tip) >= _MOST_PUSHES_ON_ONE_TIP:
                break  # Nobody got ahead of us, so the remote itself refuses.
            tips.append(tip)
            refusal = self._merge_and_push(tip)
            if not refusal:
                self._repository.collect_garbage()
                return
            time.sleep(random.uniform(0, _BACK_OFF_SECONDS * attempt))
        raise Unreachable(
            f"{self._repository.name} did not take the push ({refusal}); check that you may write to its main branch."
        )

    def _merge_and_push(self, tip: str) -> str:
        """Runs one round. Returns why the push failed, or nothing when all is done."""
        repository = self._repository
        kind = self._connection.kind
        edits: Edits = {}
        if tip:
            layout.check_marker(repository.content(tip, layout.MARKER_FILE), kind, repository.name)
        else:
            edits[layout.MARKER_FILE] = layout.marker(kind)
        self._tally.held.clear()
        round = Round(self._ctx, repository, tip, kind, self._missing, self._tally)
        profiles = ProfileSync(round)
        changed = 0
        if self._shared:
            pairs = [pairing.shared_pair(self._ctx, self._shared, repository, tip)]
        else:
            profile_edits, changed = profiles.exchange()
            edits.update(profile_edits)
            pairs = pairing.personal_pairs(self._ctx, repository, tip)

        senders = []
        for pair in pairs:
            for start_part in self._parts(round, pair, pairs):
                part, outgoing = self._exchange(pair, start_part)
                if outgoing.edits:
                    edits.update(outgoing.edits | pair.project_file())
                if part and outgoing.changed:
                    senders.append(part)
                    changed += outgoing.changed

        edits = _real_changes(edits, repository.tree(tip))
        if not edits:
            return ""
        commit = repository.commit(tip, edits, self._author)
        for sender in senders:
            sender.note_sent(commit)
        refusal = repository.push(commit)
        if not refusal:
            profiles.note_pushed()
            self._tally.sent += changed
        return refusal

    def _parts(self, round: Round, pair: Pair, pairs: list[Pair]) -> list[_StartPart]:
        """Returns a way to start on each part of a store that this remote carries."""
        parts: list[_StartPart] = [partial(Exchange, round, pair, self._rules)]
        if self._connection.tasks:
            parts.append(partial(TaskSync, round, pair))
        if self._connection.documents:
            parts.append(partial(DocumentSync, round, pair))
        if not self._shared and pair.store.scope == "project":
            parts.append(partial(LinkSync, round, pair, pairs))
        return parts

    def _exchange(self, pair: Pair, start_part: _StartPart) -> tuple[Exchange | Part | None, Outgoing]:
        """Runs one part's exchange. A part in trouble is reported, and does not stop the others."""
        problem = "it kept changing during the sync; try again"
        for _ in range(_MOST_MERGES):
            part = None
            try:
                part = start_part()
                return part, part.exchange()
            except EditedMeanwhile:
                continue
            except CrumbsError as error:
                is_all_of_it = self._shared and not isinstance(part, Part)
                if isinstance(error, Damaged) or is_all_of_it or not self._ctx.seconds_left():
                    raise
                problem = str(error)
                break
        self._tally.held.setdefault(pair.store.root, problem)
        return None, Outgoing({}, 0)


def _real_changes(edits: Edits, tree: dict[str, TreeEntry]) -> Edits:
    """Leaves out the edits that write what the remote has already."""
    changes: Edits = {}
    for path, content in edits.items():
        if content is None or tree.get(path) != TreeEntry(blob_of(content), is_plain=True):
            changes[path] = content
    return changes
