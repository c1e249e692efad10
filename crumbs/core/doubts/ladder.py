"""How long the user's word on a standing instruction lasts before they are asked again."""

from __future__ import annotations

from crumbs.core.doubts.ledger import MemoryLedger
from crumbs.model import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.core.doubts.ledger import LedgerEntry
    from crumbs.model.claim import Claim

# For each level, the uses or the days after which it is due.
STEPS = ((0, 0), (1, 0), (3, 0), (0, 7), (0, 30), (0, 90))
_TRUSTED_LEVEL = 2
# `uses` are the conversations that were given it since it was `confirmed`. `backlog` says what an unattended
# run did with it while it was due: "applied" or "skipped".
_BLANK = {"wording": "", "level": 0, "confirmed": "", "uses": [], "backlog": "", "answer": ""}


def consent_of(ctx: Context) -> MemoryLedger:
    return MemoryLedger(ctx.state("consent", f"profile-{ctx.profile}.json" if ctx.profile else "global.json"), _BLANK)


def current(entry: LedgerEntry, claim: Claim) -> LedgerEntry:
    """Other words have earned nothing."""
    if entry["wording"] != claim.wording:
        return _BLANK | {"wording": claim.wording}
    return entry | {"level": min(max(entry["level"], 0), len(STEPS) - 1)}


def is_due(claim: Claim, entry: LedgerEntry, now: str, conversation: str = "") -> bool:
    """The conversation at hand is not yet a use, however often it is given the instruction."""
    if claim.policy != "ladder":
        return bool(claim.policy)
    uses, days = STEPS[entry["level"]]
    if not entry["confirmed"] or days:
        return not entry["confirmed"] <= now < times.after(entry["confirmed"], days)
    return sum(key != conversation for key in entry["uses"]) >= uses


def counts_uses(entry: LedgerEntry) -> bool:
    return bool(entry["confirmed"]) and entry["level"] in (1, 2) and len(entry["uses"]) < STEPS[entry["level"]][0]


def holds_unattended(claim: Claim, entry: LedgerEntry, default: str) -> bool:
    """Whether a run with nobody to ask is given a due instruction."""
    choice = claim.unattended or ("skip" if claim.risk == "sensitive" else default)
    is_trusted = claim.risk == "harmless" or (claim.risk == "normal" and entry["level"] >= _TRUSTED_LEVEL)
    return choice == "apply" or (choice == "by_trust" and is_trusted)


def climbed(entry: LedgerEntry, now: str) -> LedgerEntry:
    level = min(entry["level"] + 1, len(STEPS) - 1)
    return entry | {"level": level, "confirmed": now, "uses": [], "backlog": "", "answer": "confirmed"}


def halved(entry: LedgerEntry, answer: str) -> LedgerEntry:
    """It stays due until it is confirmed, since the user's last word was against it."""
    return entry | {"level": entry["level"] // 2, "confirmed": "", "uses": [], "backlog": "", "answer": answer}


def next_asked(claim: Claim, entry: LedgerEntry) -> str:
    if claim.policy != "ladder":
        return "every time" if claim.policy else "never"
    uses, days = STEPS[entry["level"]]
    return f"after {days} days" if days else f"after {uses} use{'s' * (uses > 1)}" if uses else "every time"
