"""A whole sync with one remote: fetch, merge each store, push, and go round again if someone else pushed first."""

from __future__ import annotations

import random
import time

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.store.layout import Store
from crumbs.sync import layout, pairing
from crumbs.sync.connections import Connection
from crumbs.sync.exchange import Exchange, Tally
from crumbs.sync.repository import Damaged, Repository, blob_of
from crumbs.sync.rules import Rules
from crumbs.sync.team import TeamRules

_ROUNDS = 8


def synchronise(ctx: Context, connection: Connection, shared: Store | None, author: str) -> Tally:
    """Needs the sync lock. `shared` is the store of a shared connection."""
    tally = Tally()
    try:
        _Sync(ctx, connection, shared, author, tally).run()
    except Damaged:
        Repository(ctx, connection).discard()
        _Sync(ctx, connection, shared, author, tally).run()
    return tally


class _Sync:
    def __init__(self, ctx: Context, connection: Connection, shared: Store | None, author: str, tally: Tally) -> None:
        self._ctx, self._kind, self._shared, self._author, self._tally = ctx, connection.kind, shared, author, tally
        self._repository = Repository(ctx, connection)
        self._rules = TeamRules(author) if shared else Rules()

    def run(self) -> None:
        tips, complaint = [], ""
        for attempt in range(_ROUNDS):
            tips.append(self._repository.fetch())
            if tips.count(tips[-1]) > 2:
                break  # Nobody got ahead of us: the remote itself refuses.
            if not (complaint := self._round(tips[-1])):
                return self._repository.tidy()
            time.sleep(random.uniform(0, 0.1 * (attempt + 1)))
        raise Unreachable(
            f"{self._repository.name} did not take the push ({complaint}); check that you may write to its main branch."
        )

    def _round(self, tip: str) -> str:
        """Why the push failed; empty when all is done."""
        ctx, repository, tally = self._ctx, self._repository, self._tally
        edits: dict[str, bytes | None] = {}
        if tip:
            layout.check_marker(repository.content(tip, layout.MARKER_FILE), self._kind, repository.name)
        else:
            edits[layout.MARKER_FILE] = layout.marker(self._kind)
        if self._shared:
            pairs = [pairing.shared_pair(self._shared, repository, tip)]
        else:
            edits |= pairing.exchange_profiles(ctx, repository, tip)
            pairs = pairing.personal_pairs(ctx, repository, tip)
        tally.held.clear()
        senders, sent = [], 0
        for pair in pairs:
            exchange = Exchange(ctx, repository, tip, pair, self._kind, self._rules)
            try:
                exchange.pull(tally)
                its_edits, number = exchange.outgoing(tally)
            except CrumbsError as error:
                if isinstance(error, Damaged) or self._shared or not ctx.seconds_left():
                    raise
                tally.held[pair.store.root] = str(error)  # One store in trouble does not stop the others.
                continue
            edits |= its_edits
            senders += [exchange] * bool(number)
            sent += number
        tree = repository.tree(tip)
        edits = {
            path: content
            for path, content in edits.items()
            if content is None or path not in tree or tree[path] != (blob_of(content), True)
        }
        if not edits:
            return ""
        commit = repository.commit(tip, edits, self._author)
        for exchange in senders:
            exchange.note_sent(commit)
        complaint = repository.push(commit)
        tally.sent += 0 if complaint else sent
        return complaint
