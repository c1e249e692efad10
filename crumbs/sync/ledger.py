"""Records what a store last agreed with each remote, which is the base of the next merge.

The ledger lies in the store and changes in one transaction with the memories, so the two cannot disagree: losing state/
loses no base, and a store that is put back from a copy brings its own.
"""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field, replace
from typing import get_args

from crumbs.base import fastjson, files
from crumbs.store.change import Change
from crumbs.store.layout import Store
from crumbs.sync.results import RemoteKind

LEDGER_FILE = "synced.json"
_COMMIT_OR_EMPTY = re.compile("(?:[0-9a-f]{40})?")


@dataclass(frozen=True)
class SyncLedger:
    """The store has taken in everything that the remote's `folder` held at `commit`.

    `sent` is written before a push, and becomes the base if the remote turns out to have it.
    `apart` has the fingerprint of each local copy that differs from the remote's on purpose, by its key.
    `refetch` is set by a restore: what the backup lacked is to be fetched again, and not deleted everywhere.
    """

    folder: str = ""
    commit: str = ""
    sent: str = ""
    apart: dict[str, str] = field(default_factory=dict)
    refetch: bool = False


def read_ledger(store: Store, kind: RemoteKind) -> SyncLedger:
    """Returns the ledger for one kind of remote. A damaged one is empty, and the remote's history stands in for it."""
    ledgers = fastjson.from_file(files.read(store.path(LEDGER_FILE)))
    try:
        ledger = SyncLedger(**ledgers.get(kind, {}))
        has_commits = _COMMIT_OR_EMPTY.fullmatch(ledger.commit) and _COMMIT_OR_EMPTY.fullmatch(ledger.sent)
    except TypeError:
        return SyncLedger()
    if has_commits and isinstance(ledger.folder, str) and isinstance(ledger.apart, dict):
        return ledger
    return SyncLedger()


def write_ledger(change: Change, kind: RemoteKind, ledger: SyncLedger) -> None:
    ledgers = fastjson.from_file(change.read(LEDGER_FILE))
    ledgers[kind] = asdict(ledger)
    if not ledger.refetch:
        del ledgers[kind]["refetch"]  # Releases without that key take a ledger that has it for damaged.
    change.put(LEDGER_FILE, fastjson.to_file(ledgers))


def note_restore(change: Change) -> None:
    """Tells the next sync with each remote that the store has been put back from a backup."""
    for kind in get_args(RemoteKind):
        ledger = read_ledger(change.store, kind)
        if ledger.folder:
            write_ledger(change, kind, replace(ledger, refetch=True))
