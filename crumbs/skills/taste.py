"""The user's preferences as one skill file, for hosts and people without crumbs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.context import Context
from crumbs.base.text import one_line
from crumbs.core.view import View
from crumbs.model.fields import ASPECTS
from crumbs.model.memory import Memory
from crumbs.skills.placing import write_skill

_DESCRIPTION = "The user's taste, personality and way of judging. Use it whenever a choice is a matter of preference."
_OPENING = (
    "# The user's preferences\n\nFollow these unless the user now says otherwise. Where two differ, the first wins."
)
_WHO = {"user": "the user said so", "agent": "an agent inferred it", "import": "imported"}
_NEAREST_FIRST = ("project", "parent", "global")


def taste(
    ctx: Context, *, write: bool = False, out: str | None = None, agents: Sequence[str] = (), local: bool = False
) -> dict[str, Any]:
    """One project's preferences stay out of a file that every project loads."""
    is_for_all = (write or bool(agents)) and not (local or out)
    with View(ctx, "global" if is_for_all else None) as view:
        found = [m for c in view.catalogs if not c.store.is_foreign for m in c.newest("preference", view.now, -1)]
        found = [view.overlay.marked(memory) for memory in found if view.is_current(memory)]
        effective = _effective(sorted(found, key=lambda m: (_NEAREST_FIRST.index(m.scope), m.authority != "user")))
        memories = [memory.data(view.now) for memory in effective]
    groups = {aspect: [_line(m) for m in effective if (m.aspect or ASPECTS[0]) == aspect] for aspect in ASPECTS}
    sections = ["\n".join([f"## {aspect.capitalize()}\n", *lines]) for aspect, lines in groups.items() if lines]
    body = "\n\n".join([_OPENING, *(sections or ["None is saved yet."])])
    where = out or (None if write or agents or local else "-")
    skill = write_skill(ctx, name="taste", description=_DESCRIPTION, body=body, out=where, agents=agents, local=local)
    return skill | {"memories": memories}


def _effective(memories: list[Memory]) -> list[Memory]:
    """The nearest store has the last word on a subject, and a text is said once."""
    scopes = {memory.subject.casefold(): memory.scope for memory in reversed(memories) if memory.subject}
    first = {one_line(memory.body): memory for memory in reversed(memories)}
    return [
        m for m in memories if scopes.get(m.subject.casefold(), m.scope) == m.scope and first[one_line(m.body)] is m
    ]


def _line(memory: Memory) -> str:
    notes = [memory.origin or memory.scope, _WHO[memory.authority]]
    notes += [f"only for {memory.applies_to}"] * bool(memory.applies_to)
    text = f"{memory.title}: {memory.body}" if memory.has_own_title else memory.body
    return f"- {one_line(text)} ({'; '.join([*notes, *memory.marks])})"
