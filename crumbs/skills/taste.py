"""Writes the user's preferences as one skill file, for hosts and people without crumbs."""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.text import one_line
from crumbs.core.view import View
from crumbs.model.fields import ASPECTS
from crumbs.model.memory import Memory
from crumbs.skills.placing import write_skill
from crumbs.skills.results import TasteResult

_DESCRIPTION = "The user's taste, personality and way of judging. Use it whenever a choice is a matter of preference."
_OPENING = (
    "# The user's preferences\n\nFollow these unless the user now says otherwise. Where two differ, the first wins."
)
_WHO = {"user": "the user said so", "agent": "an agent inferred it", "import": "imported"}
_NEAREST_FIRST = ("project", "parent", "global")


def taste(
    ctx: Context, *, write: bool = False, out: str | None = None, agents: Sequence[str] = (), local: bool = False
) -> TasteResult:
    # One project's preferences stay out of a file that every project loads.
    is_for_every_project = (write or bool(agents)) and not (local or out)
    with View(ctx, "global" if is_for_every_project else None) as view:
        preferences = _without_overridden(_preferences(view))
    if not (out or write or agents or local):
        out = "-"
    body = _body(preferences)
    skill = write_skill(ctx, name="taste", description=_DESCRIPTION, body=body, out=out, agents=agents, local=local)
    return {**skill, "memories": [memory.data(view.now) for memory in preferences]}


def taste_text(ctx: Context) -> str:
    """Returns the skill's text without its front matter."""
    with View(ctx) as view:
        return _body(_without_overridden(_preferences(view))) + "\n"


def _preferences(view: View) -> list[Memory]:
    """Returns the nearest store's first, and within a store those that the user stated."""
    found = []
    for catalog in view.catalogs:
        if catalog.store.is_foreign:
            continue
        for memory in catalog.newest("preference", view.now, -1):
            if view.is_current(memory) and not memory.role:
                found.append(view.overlay.marked(memory))
    return sorted(found, key=lambda memory: (_NEAREST_FIRST.index(memory.scope), memory.authority != "user"))


def _without_overridden(memories: list[Memory]) -> list[Memory]:
    """Keeps each text once, and on each subject only what the nearest store says."""
    nearest_scope: dict[str, str] = {}
    seen_texts = set()
    kept = []
    for memory in memories:
        is_overridden = False
        if memory.subject:
            is_overridden = nearest_scope.setdefault(memory.subject.casefold(), memory.scope) != memory.scope
        text = one_line(memory.body)
        if not is_overridden and text not in seen_texts:
            kept.append(memory)
        seen_texts.add(text)
    return kept


def _body(preferences: list[Memory]) -> str:
    parts = [_OPENING]
    for aspect in ASPECTS:
        lines = [_line(memory) for memory in preferences if (memory.aspect or ASPECTS[0]) == aspect]
        if lines:
            parts.append(f"## {aspect.capitalize()}")
            parts.append("\n".join(lines))
    if not preferences:
        parts.append("None is saved yet.")
    return "\n\n".join(parts)


def _line(memory: Memory) -> str:
    notes = [memory.origin or memory.scope, _WHO[memory.authority]]
    if memory.applies_to:
        notes.append(f"only for {memory.applies_to}")
    notes += memory.marks
    text = f"{memory.title}: {memory.body}" if memory.has_own_title else memory.body
    return f"- {one_line(text)} ({'; '.join(notes)})"
