"""Records that a hook gave standing instructions to a conversation, and has the agent ask about those that are due."""

from __future__ import annotations

from crumbs.base.errors import Unreachable
from crumbs.core.conversation import Conversation
from crumbs.core.doubts import ladder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.base.context import Context
    from crumbs.core.doubts.ladder import Backlog, ConsentEntry
    from crumbs.core.doubts.marks import Doubts
    from crumbs.model.claim import Claim

MOST_ASKED = 8
_LOCK_SECONDS = 0.2


def note_given(ctx: Context, doubts: Doubts, claims: Sequence[Claim]) -> None:
    """Counts a use of each instruction, and notes each due one that an unattended run applied or skipped."""
    if ctx.door != "hook":
        return
    conversation = Conversation(ctx).key
    changes = {}
    for claim in claims:
        backlog: Backlog = ""
        if ctx.is_unattended and doubts.is_due(claim):
            backlog = "skipped" if doubts.is_withheld(claim) else "applied"
        change = _change_for(claim, conversation, backlog)
        entry: ConsentEntry = doubts.consent(claim)
        if change(entry) != entry:
            changes[claim.id] = change
    if not changes:
        return
    try:
        ladder.consent_of(ctx).update(changes, _LOCK_SECONDS)
    except Unreachable:
        pass  # A hook does not wait or fail for this.


def _change_for(claim: Claim, conversation: str, backlog: Backlog) -> Callable[[ConsentEntry], ConsentEntry]:
    def change(entry: ConsentEntry) -> ConsentEntry:
        entry = ladder.current(entry, claim)
        uses = entry["uses"]
        if ladder.counts_uses(entry) and conversation not in uses:
            uses = [*uses, conversation]
        return entry | {"uses": uses, "backlog": backlog or entry["backlog"]}

    return change


def request(due: Sequence[Claim], room: int) -> str:
    """Returns the text that has the agent ask the user about due instructions, if it fits in `room` bytes."""
    asked = due[:MOST_ASKED]
    if not asked:
        return ""
    ordinary = [claim.id for claim in asked if claim.risk != "sensitive"]
    sensitive = [claim.id for claim in asked if claim.risk == "sensitive"]
    questions = []
    if ordinary:
        questions.append(f"whether these still hold: {', '.join(ordinary)}")
    if sensitive:
        questions.append(f"in a question of its own for each, whether these do: {', '.join(sensitive)}")
    text = (
        f"Follow the instructions marked as due, and at a natural pause ask the user {'; and, '.join(questions)}. "
        "Record their answer, never their silence, with `crumbs consent confirm ID --confirmed` or "
        "`crumbs consent reject ID --confirmed`. Offer not to ask again, which is --always."
    )
    return text if len(text.encode()) <= room else ""
