"""Records what a store last agreed with each remote, which is the base of the next merge.

The ledger lies in the store and changes in one transaction with the memories, so the two cannot disagree: losing state/
loses no base, and a store that is put back from a copy brings its own.
"""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field, replace

from crumbs.base import fastjson, files
from crumbs.store.change import Change
from crumbs.store.layout import Store
from crumbs.sync.layout import WORK

LEDGER_FILE = "synced.json"
_KNOWS_LATER_FIELDS = "shared with later fields"  # The first release does not write this key.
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


def read_ledger(store: Store, name: str) -> SyncLedger:
    """Returns a ledger. A damaged one is empty, and the remote's history stands in for it.

    The ledger of the memories is named for the kind of remote, and the others like "personal tasks".
    """
    ledgers = fastjson.from_file(files.read(store.path(LEDGER_FILE)))
    try:
        ledger = SyncLedger(**ledgers.get(name, {}))
        has_commits = _COMMIT_OR_EMPTY.fullmatch(ledger.commit) and _COMMIT_OR_EMPTY.fullmatch(ledger.sent)
    except TypeError:
        return SyncLedger()
    if has_commits and isinstance(ledger.folder, str) and isinstance(ledger.apart, dict):
        return ledger
    return SyncLedger()


def write_ledger(change: Change, name: str, ledger: SyncLedger) -> None:
    ledgers = fastjson.from_file(change.read(LEDGER_FILE))
    ledgers[name] = asdict(ledger)
    if name == "shared":
        ledgers[_KNOWS_LATER_FIELDS] = {}
    if not ledger.refetch:
        del ledgers[name]["refetch"]  # Releases without that key take a ledger that has it for damaged.
    change.put(LEDGER_FILE, fastjson.to_file(ledgers))


def was_shared_by_first_release(store: Store) -> bool:
    ledgers = fastjson.from_file(files.read(store.path(LEDGER_FILE)))
    return "shared" in ledgers and _KNOWS_LATER_FIELDS not in ledgers


def note_restore(change: Change) -> None:
    """Tells the next sync with each remote that the store has been put back from a backup."""
    for name in fastjson.from_file(change.read(LEDGER_FILE)):
        ledger = read_ledger(change.store, name)
        if ledger.folder:
            write_ledger(change, name, replace(ledger, refetch=True))


def last_folder(store: Store) -> str:
    """Returns the store's folder in the personal remote when any part of it last synced, or nothing."""
    if folder := read_ledger(store, "personal").folder:
        return folder
    for name in fastjson.from_file(files.read(store.path(LEDGER_FILE))):
        if name.startswith("personal "):
            return read_ledger(store, name).folder.removeprefix(WORK + "/").rpartition("/")[0]
    return ""
