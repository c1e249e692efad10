"""What a merge puts before the user. Ids are derived, so every machine makes the same file, and makes it once."""

from __future__ import annotations

from crumbs.model import names
from crumbs.model.memory import Memory
from crumbs.sync.version import Version, in_its_place

BOTH_EDITED = "Sync conflict: both sides edited this memory, and the other edit was kept."
EDITED_AND_REMOVED = "Sync conflict: one side edited this memory while the other retired or deleted it."
THEIR_EDIT = "A colleague's edit of a memory that has your authority."


def proposal_id(id: str, meaning: str) -> str:
    return names.derived_id(f"sync {id} {meaning}")


def without_reason(description: str) -> str:
    """What a memory's description was before it was set aside."""
    for reason in (BOTH_EDITED, EDITED_AND_REMOVED, THEIR_EDIT):
        description = description.removeprefix(reason).strip()
    return description


def set_aside(loser: Version, meaning: str, why: str) -> Version:
    """A proposal to replace the memory with this copy of it. A retired copy goes to the archive instead."""
    old = loser.memory
    memory = old.replace(
        id=proposal_id(old.id, meaning),
        description=f"{why} {old.description}".strip(),
        authority="import" if old.authority == "import" else "agent",
    )
    if not loser.is_retired:
        memory = memory.replace(status="pending", supersedes=tuple(dict.fromkeys((old.id, *old.supersedes))))
    return loser.rewritten(in_its_place(memory))


def ask_to_forget(mine: Version, meaning: str) -> Version:
    memory = Memory(
        id=proposal_id(mine.key, f"forget {meaning}"),
        title=f"Forget: {mine.memory.title}",
        body=f"The {mine.memory.type} {mine.key} was retired in the shared remote, and has your authority here.",
        status="pending",
        authority="import",
        origin="shared by a colleague",
        forgets=(mine.key,),
    )
    return Version.of(memory)
