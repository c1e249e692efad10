"""Makes the proposals that a merge puts in the inbox.

Their ids are derived from their content, so every machine makes the same file, and makes it once.
"""

from __future__ import annotations

from crumbs.model import names
from crumbs.model.memory import Memory
from crumbs.sync.version import Version, with_standard_path

BOTH_EDITED = "Sync conflict: both sides edited this memory, and the other edit was kept."
EDITED_AND_REMOVED = "Sync conflict: one side edited this memory while the other retired or deleted it."
THEIR_EDIT = "A colleague's edit of a memory that has your authority."


def proposal_id(id: str, content_digest: str) -> str:
    return names.derived_id(f"sync {id} {content_digest}")


def without_reason(description: str) -> str:
    """Returns the description that a memory had before `set_aside` put a reason in front of it."""
    for reason in (BOTH_EDITED, EDITED_AND_REMOVED, THEIR_EDIT):
        description = description.removeprefix(reason).strip()
    return description


def set_aside(loser: Version, content_digest: str, reason: str) -> Version:
    """Returns a proposal to replace the memory with this copy of it. A retired copy goes to the archive instead."""
    old = loser.memory
    memory = old.replace(
        id=proposal_id(old.id, content_digest),
        description=f"{reason} {old.description}".strip(),
        authority="import" if old.authority == "import" else "agent",
    )
    if not loser.is_retired:
        supersedes = tuple(dict.fromkeys((old.id, *old.supersedes)))
        memory = memory.replace(status="pending", supersedes=supersedes)
    return loser.rewritten(with_standard_path(memory))


def ask_to_forget(ours: Version, content_digest: str) -> Version:
    """Returns a proposal to forget a memory of the user's that a colleague has retired."""
    memory = Memory(
        id=proposal_id(ours.key, f"forget {content_digest}"),
        title=f"Forget: {ours.memory.title}",
        body=f"The {ours.memory.type} {ours.key} was retired in the shared remote, and has your authority here.",
        status="pending",
        authority="import",
        origin="shared by a colleague",
        forgets=(ours.key,),
    )
    return Version.of(memory)
