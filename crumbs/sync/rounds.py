"""Runs a whole sync with one remote: fetch, merge each store, push, and start again if someone else pushed first."""

from __future__ import annotations

import random
import time

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.store.layout import Store
from crumbs.sync import layout, pairing
from crumbs.sync.connections import Connection
from crumbs.sync.exchange import Exchange, Tally
from crumbs.sync.repository import Damaged, Edits, Repository, TreeEntry, blob_of
from crumbs.sync.results import Missing
from crumbs.sync.rules import Rules
from crumbs.sync.team import TeamRules

_MOST_ROUNDS = 8
_MOST_PUSHES_ON_ONE_TIP = 2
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
        if self._shared:
            pairs = [pairing.shared_pair(self._ctx, self._shared, repository, tip)]
        else:
            edits.update(pairing.exchange_profiles(self._ctx, repository, tip))
            pairs = pairing.personal_pairs(self._ctx, repository, tip)

        self._tally.held.clear()
        senders = []
        changed = 0
        for pair in pairs:
            exchange = Exchange(self._ctx, repository, tip, pair, kind, self._rules, self._missing)
            try:
                exchange.pull(self._tally)
                outgoing = exchange.outgoing(self._tally)
            except CrumbsError as error:
                if isinstance(error, Damaged) or self._shared or not self._ctx.seconds_left():
                    raise
                self._tally.held[pair.store.root] = str(error)  # One store in trouble does not stop the others.
                continue
            edits.update(outgoing.edits)
            if outgoing.changed:
                senders.append(exchange)
                changed += outgoing.changed

        edits = _real_changes(edits, repository.tree(tip))
        if not edits:
            return ""
        commit = repository.commit(tip, edits, self._author)
        for exchange in senders:
            exchange.note_sent(commit)
        refusal = repository.push(commit)
        if not refusal:
            self._tally.sent += changed
        return refusal


def _real_changes(edits: Edits, tree: dict[str, TreeEntry]) -> Edits:
    """Leaves out the edits that write what the remote has already."""
    changes: Edits = {}
    for path, content in edits.items():
        if content is None or tree.get(path) != TreeEntry(blob_of(content), is_plain=True):
            changes[path] = content
    return changes
