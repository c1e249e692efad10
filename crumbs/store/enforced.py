"""Says whether a memory's `enforce` is in force.

The user's own memory is in force as it stands. Any other is once they have approved its exact terms on this machine.
"""

from __future__ import annotations

from crumbs.base import files
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.model.memory import Memory

_APPROVED = b"yes"
_DECLINED = b"no"


def terms_of(memory: Memory) -> str:
    """Returns a digest of what the memory enforces and says, or "" if it enforces nothing."""
    if not memory.enforce or not (memory.paths or memory.commands):
        return ""
    wording = (memory.title, memory.description, memory.body)
    reach = (memory.enforce, memory.paths, memory.commands, memory.expires, memory.written_for)
    terms = (wording, reach, memory.role) if memory.role else (wording, reach)
    return digest(repr(terms), 32).hex()


def needs_approval(memory: Memory) -> bool:
    return memory.authority != "user" or memory.scope in ("team", "peer")


def is_in_force(ctx: Context, memory: Memory) -> bool:
    terms = terms_of(memory)
    if not terms or memory.status != "active":
        return False
    return not needs_approval(memory) or is_approved(ctx, terms)


def is_approved(ctx: Context, terms: str) -> bool:
    return files.read(_path(ctx, terms)) == _APPROVED


def is_undecided(ctx: Context, memory: Memory) -> bool:
    """True if it asks to be enforced, and the user has said neither yes nor no."""
    terms = terms_of(memory)
    return bool(terms) and needs_approval(memory) and files.read(_path(ctx, terms)) is None


def decide(ctx: Context, memory: Memory, *, approves: bool) -> None:
    files.write(_path(ctx, terms_of(memory)), _APPROVED if approves else _DECLINED)


def _path(ctx: Context, terms: str) -> str:
    return ctx.state("approved", f"rule-{terms}")
