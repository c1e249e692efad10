"""The part of the start context that says where earlier sessions left the work."""

from __future__ import annotations

from crumbs.model.block import size
from crumbs.model.entry import entry
from crumbs.model.memory import newest_first
from crumbs.records.wording import NEXT_STEP_TAG, is_open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.core.overlay import Overlay
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog

_LATEST_SESSIONS = 3
_MOST_READ = 2000  # Of one type in one store. Solved problems are among them.
_MOST_LISTED = 12
# Each heading, with the longest text that is given in full.
_SECTIONS = (
    ("## Latest sessions, newest first", 600),
    ("## Open next steps", 300),
    ("## Goals", 300),
    ("## Unsolved problems", 300),
)


def digest(catalogs: Sequence[Catalog], overlay: Overlay, now: str, room: int) -> tuple[str, list[Memory]]:
    """At most `room` bytes, and the memories in them. Pinned ones are left to the section that has them."""

    def newest(type: str) -> list[Memory]:
        found = (m for catalog in catalogs if catalog.store.is_own for m in catalog.newest(type, now, _MOST_READ))
        return newest_first([m for m in found if not m.pinned and overlay.is_for_start(m)])

    def still_open(type: str) -> list[Memory]:
        return [memory for memory in newest(type) if is_open(memory, overlay.solvers(memory), now)]

    sessions, goals = newest("session"), still_open("goal")
    groups = (
        sessions[:_LATEST_SESSIONS],
        _as_planned([goal for goal in goals if NEXT_STEP_TAG in goal.tags], sessions),
        [goal for goal in goals if NEXT_STEP_TAG not in goal.tags],
        still_open("problem"),
    )
    return _fit([[overlay.marked(memory) for memory in group[:_MOST_LISTED]] for group in groups], room)


def _as_planned(steps: list[Memory], sessions: list[Memory]) -> list[Memory]:
    """The latest session's steps first, each session's in the order that it gave them."""
    planned = dict.fromkeys(relation.get("to") for session in sessions for relation in session.relations)
    places = {id: place for place, id in enumerate(planned)}
    return sorted(steps, key=lambda step: places.get(step.id, len(places)))


def _fit(groups: list[list[Memory]], room: int) -> tuple[str, list[Memory]]:
    """The sections take turns, so each has its first entry before any has its second.

    A text that does not fit gives way to its title. If that does not either, the section ends: an older
    conclusion must never pass for the latest.
    """
    lines: list[list[str]] = [[] for _ in groups]
    for turn in range(max(map(len, groups))):
        for (heading, limit), group, taken in zip(_SECTIONS, groups, lines, strict=True):
            if len(taken) == turn < len(group):
                free = room - 1 - (0 if taken else len(heading) + 2)
                forms = (entry(group[turn], longest) for longest in (limit, 0))
                if line := next((form for form in forms if size(form) <= free), ""):
                    taken.append(line)
                    room = free - size(line)
    parts = ["\n".join([heading, *taken]) for (heading, _), taken in zip(_SECTIONS, lines, strict=True) if taken]
    return "\n\n".join(parts), [m for group, taken in zip(groups, lines, strict=True) for m in group[: len(taken)]]
