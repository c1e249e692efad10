"""The rules for memory that other people see or wrote: a team store, a shared remote, a peer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.model.memory import Memory


def why_private(memory: Memory) -> str:
    """Returns why a memory must stay with this user, or the empty text if it may be shared."""
    if memory.type == "preference":
        return "a preference is personal"
    if memory.imported and memory.source.partition("#")[0].lower().endswith(".local.md"):
        return "it comes from a personal file"
    if memory.status == "pending" or memory.forgets:
        return "it is only a proposal"
    return ""


def as_foreign(memory: Memory, origin: str) -> Memory:
    """Labels someone else's memory. It cannot have the user's authority, be pinned, or forget other memories."""
    return memory.replace(origin=origin, authority="import", pinned=False, forgets=())
