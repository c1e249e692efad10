"""What users and agents have reported of a store's memories. Being retrieved is not being used."""

from __future__ import annotations

from crumbs.core.doubts.ledger import MemoryLedger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.core.doubts.ledger import LedgerEntry
    from crumbs.model.claim import Claim
    from crumbs.store.layout import Store

VERDICTS = ("used", "wrong", "stale")
# `doubt` is "wrong", "stale" or "failed", said of the text with that `wording`. `passed` is when its check last did.
_BLANK = {"used": 0, "last_used": "", "doubt": "", "note": "", "doubted": "", "wording": "", "passed": ""}
_PENALTIES = {"wrong": -2.0, "stale": -1.0, "failed": -1.0}


def use_of(store: Store) -> MemoryLedger:
    return MemoryLedger(store.use_path, _BLANK)


def last_used(store: Store) -> dict[str, str]:
    """When each memory was last reported as used, or passed its check."""
    ledger = use_of(store)
    return {id: time for id in ledger.entries if (time := max(ledger[id]["last_used"], ledger[id]["passed"]))}


def current(entry: LedgerEntry, claim: Claim) -> LedgerEntry:
    """Without what was said of an earlier text."""
    if entry["wording"] == claim.wording:
        return entry
    return entry | {"doubt": "", "note": "", "doubted": "", "passed": "", "wording": claim.wording}


def worth(entry: LedgerEntry) -> float:
    """For ranking. Use approaches 1, so that repeating it never outweighs a better match or a doubt."""
    used: int = max(0, entry["used"])
    return _PENALTIES.get(entry["doubt"], used / (used + 1))
