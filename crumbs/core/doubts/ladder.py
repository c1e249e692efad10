"""Decides when the user is asked about a standing instruction again. Each yes moves it up a level, to a longer wait."""

from __future__ import annotations

from crumbs.base.text import count
from crumbs.core.doubts.ledger import MemoryLedger
from crumbs.model import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from crumbs.base.context import Context
    from crumbs.model.claim import Claim

    Backlog = Literal["", "applied", "skipped"]
    OverrideReason = Literal["exception", "too-broad", "outdated", "badly-worded"]
    Answer = Literal["", "confirmed", "rejected", OverrideReason]

    class ConsentEntry(TypedDict):
        wording: str  # A digest of the text that the rest is about.
        level: int
        confirmed: str  # When the user last confirmed it.
        uses: list[str]  # The conversations that were given it since then.
        backlog: Backlog  # What an unattended run did with it while it was due.
        answer: Answer  # The user's last one.


class _Wait:
    """After how many uses, or else days, an instruction is due again."""

    def __init__(self, *, uses: int = 0, days: int = 0) -> None:
        self.uses = uses
        self.days = days


_WAIT_BY_LEVEL = (_Wait(), _Wait(uses=1), _Wait(uses=3), _Wait(days=7), _Wait(days=30), _Wait(days=90))
_TOP_LEVEL = len(_WAIT_BY_LEVEL) - 1
_TRUSTED_LEVEL = 2
_BLANK: ConsentEntry = {"wording": "", "level": 0, "confirmed": "", "uses": [], "backlog": "", "answer": ""}


def consent_of(ctx: Context) -> MemoryLedger[ConsentEntry]:
    name = f"profile-{ctx.profile}.json" if ctx.profile else "global.json"
    return MemoryLedger(ctx.state("consent", name), _BLANK)


def current(entry: ConsentEntry, claim: Claim) -> ConsentEntry:
    """Returns the entry that applies now. An instruction whose text has changed starts again from the bottom."""
    if entry["wording"] != claim.wording:
        return _BLANK | {"wording": claim.wording}
    return entry | {"level": min(max(entry["level"], 0), _TOP_LEVEL)}


def is_due(claim: Claim, entry: ConsentEntry, now: str, conversation: str = "") -> bool:
    """True if the user is to be asked again. The current `conversation` does not count as a use yet."""
    if claim.policy != "ladder":
        return claim.policy == "always_ask"
    confirmed = entry["confirmed"]
    if not confirmed:
        return True
    wait = _WAIT_BY_LEVEL[entry["level"]]
    if wait.days:
        # A confirmation that is dated in the future does not count.
        return now < confirmed or now >= times.after(confirmed, wait.days)
    earlier_uses = [key for key in entry["uses"] if key != conversation]
    return len(earlier_uses) >= wait.uses


def counts_uses(entry: ConsentEntry) -> bool:
    """True if one more use would bring the instruction nearer to being due."""
    return bool(entry["confirmed"]) and len(entry["uses"]) < _WAIT_BY_LEVEL[entry["level"]].uses


def holds_unattended(claim: Claim, entry: ConsentEntry, default: str) -> bool:
    """True if a run with nobody to ask is given this instruction although it is due."""
    usual_choice = "skip" if claim.risk == "sensitive" else default
    choice = claim.unattended or usual_choice
    if choice != "by_trust":
        return choice == "apply"
    if claim.risk == "normal":
        return entry["level"] >= _TRUSTED_LEVEL
    return claim.risk == "harmless"


def climbed(entry: ConsentEntry, now: str) -> ConsentEntry:
    """Returns the entry after the user has confirmed the instruction."""
    level = min(entry["level"] + 1, _TOP_LEVEL)
    return entry | {"level": level, "confirmed": now, "uses": [], "backlog": "", "answer": "confirmed"}


def halved(entry: ConsentEntry, answer: Answer) -> ConsentEntry:
    """Returns the entry after the user has gone against the instruction. It stays due until they confirm it."""
    return entry | {"level": entry["level"] // 2, "confirmed": "", "uses": [], "backlog": "", "answer": answer}


def next_asked(claim: Claim, entry: ConsentEntry) -> str:
    """Says in words when the user is asked again."""
    if claim.policy != "ladder":
        return "every time" if claim.policy else "never"
    wait = _WAIT_BY_LEVEL[entry["level"]]
    if wait.days:
        return f"after {wait.days} days"
    if wait.uses:
        return f"after {count(wait.uses, 'use')}"
    return "every time"
