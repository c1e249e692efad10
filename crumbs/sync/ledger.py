"""What a store last agreed with each remote: the base of the next merge.

It lies in the store and changes in one transaction with the memories, so the two cannot disagree: losing state/ loses
no base, and a store that is put back from a copy brings its own.
"""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field

from crumbs.base import fastjson, files
from crumbs.store.change import Change
from crumbs.store.layout import Store

LEDGER_FILE = "synced.json"


@dataclass(frozen=True)
class SyncLedger:
    """The store holds all that the remote's `folder` did at `commit`, except for what is `apart`.

    `sent` is written before a push, and becomes the base if the remote turns out to have it.
    """

    folder: str = ""
    commit: str = ""
    sent: str = ""
    apart: dict[str, str] = field(default_factory=dict)


def read_ledger(store: Store, kind: str) -> SyncLedger:
    """A damaged one is empty, and the remote's history stands in for it."""
    try:
        ledger = SyncLedger(**fastjson.from_file(files.read(store.path(LEDGER_FILE))).get(kind, {}))
        is_sound = all(re.fullmatch("(?:[0-9a-f]{40})?", commit) for commit in (ledger.commit, ledger.sent))
    except TypeError:
        return SyncLedger()
    return ledger if is_sound and isinstance(ledger.folder, str) and isinstance(ledger.apart, dict) else SyncLedger()


def write_ledger(change: Change, kind: str, ledger: SyncLedger) -> None:
    change.put(LEDGER_FILE, fastjson.to_file(fastjson.from_file(change.read(LEDGER_FILE)) | {kind: asdict(ledger)}))
