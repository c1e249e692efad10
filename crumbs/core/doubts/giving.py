"""What giving a standing instruction to a conversation does: it counts as a use, or joins the backlog."""

from __future__ import annotations

from crumbs.base.errors import Unreachable
from crumbs.core.conversation import Conversation
from crumbs.core.doubts import ladder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.core.doubts.ledger import LedgerEntry
    from crumbs.core.doubts.marks import Doubts
    from crumbs.model.claim import Claim

MOST_ASKED = 8


def note_given(ctx: Context, doubts: Doubts, claims: Sequence[Claim]) -> None:
    """Takes the instructions that were given, and those that were withheld. A hook never waits for this."""
    if ctx.door != "hook":
        return
    key, changes = Conversation(ctx).key, {}
    for claim in claims:
        backlog = ("skipped" if doubts.is_withheld(claim) else "applied") * (ctx.is_unattended and doubts.is_due(claim))

        def changed(entry: LedgerEntry, claim: Claim = claim, backlog: str = backlog) -> LedgerEntry:
            entry = ladder.current(entry, claim)
            is_new_use = ladder.counts_uses(entry) and key not in entry["uses"]
            return entry | {"uses": entry["uses"] + [key] * is_new_use, "backlog": backlog or entry["backlog"]}

        if changed(doubts.consent(claim)) != doubts.consent(claim):
            changes[claim.id] = changed
    try:
        if changes:
            ladder.consent_of(ctx).update(changes, 0.2)
    except Unreachable:
        pass


def request(due: Sequence[Claim], room: int) -> str:
    """Has the agent put the due instructions to the user."""
    asked = due[:MOST_ASKED]
    together, alone = ([c.id for c in asked if (c.risk == "sensitive") == is_alone] for is_alone in (False, True))
    questions = [f"whether these still hold: {', '.join(together)}"] * bool(together)
    questions += [f"in a question of its own for each, whether these do: {', '.join(alone)}"] * bool(alone)
    text = (
        f"Follow the instructions marked as due, and at a natural pause ask the user {'; and, '.join(questions)}. "
        "Record their answer, never their silence, with `crumbs consent confirm ID --confirmed` or "
        "`crumbs consent reject ID --confirmed`. Offer not to ask again, which is --always."
    )
    return text if asked and len(text.encode()) <= room else ""
