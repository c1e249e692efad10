"""Writes the part of the start context that says where earlier sessions left the work."""

from __future__ import annotations

from crumbs.model.block import size
from crumbs.model.entry import entry
from crumbs.model.memory import newest_first
from crumbs.records.parts import NEXT_STEP_TAG, is_open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.core.overlay import Overlay
    from crumbs.model.memory import Memory
    from crumbs.model.types import MemoryType
    from crumbs.store.catalog import Catalog

_LATEST_SESSIONS = 3
_MOST_READ = 2000  # This is for one type in one store, and solved problems are among them.
_MOST_LISTED = 12
_LONGEST_SESSION = 600
_LONGEST_OTHER = 300


class _Section:
    """`lines` has a line for each of the first `memories`. A text of up to `longest` bytes is given in full."""

    def __init__(self, heading: str, memories: list[Memory], longest: int, overlay: Overlay) -> None:
        self.heading = heading
        self.memories = [overlay.marked(memory) for memory in memories[:_MOST_LISTED]]
        self.longest = longest
        self.lines: list[str] = []

    def add_next(self, room: int) -> int:
        """Adds the next memory, or else its title, if that fits. Returns the bytes that it took."""
        overhead = 1 if self.lines else len(self.heading) + 3
        memory = self.memories[len(self.lines)]
        for longest in (self.longest, 0):
            line = entry(memory, longest)
            if overhead + size(line) <= room:
                self.lines.append(line)
                return overhead + size(line)
        return 0


def digest(catalogs: Sequence[Catalog], overlay: Overlay, now: str, room: int) -> tuple[str, list[Memory]]:
    """Returns at most `room` bytes, and the memories in them. Pinned ones are left to the section that has them."""
    sessions = _newest(catalogs, overlay, "session", now)
    goals = [goal for goal in _newest(catalogs, overlay, "goal", now) if is_open(goal, overlay.solvers(goal), now)]
    steps = [goal for goal in goals if NEXT_STEP_TAG in goal.tags]
    other_goals = [goal for goal in goals if NEXT_STEP_TAG not in goal.tags]
    problems = [one for one in _newest(catalogs, overlay, "problem", now) if is_open(one, overlay.solvers(one), now)]
    sections = [
        _Section("## Latest sessions, newest first", sessions[:_LATEST_SESSIONS], _LONGEST_SESSION, overlay),
        _Section("## Open next steps", _in_planned_order(steps, sessions), _LONGEST_OTHER, overlay),
        _Section("## Goals", other_goals, _LONGEST_OTHER, overlay),
        _Section("## Unsolved problems", problems, _LONGEST_OTHER, overlay),
    ]
    # The sections take turns, so each has its first entry before any has its second. One that misses a turn ends
    # there, since an older conclusion must never pass for the latest.
    for turn in range(_MOST_LISTED):
        for section in sections:
            if len(section.lines) == turn and turn < len(section.memories):
                room -= section.add_next(room)

    parts = []
    shown = []
    for section in sections:
        if section.lines:
            parts.append("\n".join([section.heading, *section.lines]))
            shown += section.memories[: len(section.lines)]
    return "\n\n".join(parts), shown


def _newest(catalogs: Sequence[Catalog], overlay: Overlay, type: MemoryType, now: str) -> list[Memory]:
    found = []
    for catalog in catalogs:
        if catalog.store.is_own:
            found += catalog.newest(type, now, _MOST_READ)
    without_section = [memory for memory in found if not (memory.pinned or memory.role)]
    return newest_first([memory for memory in without_section if overlay.may_come_up(memory)])


def _in_planned_order(steps: list[Memory], sessions: list[Memory]) -> list[Memory]:
    """Puts the latest session's steps first, and each session's in the order that it gave them."""
    places: dict[str, int] = {}
    for session in sessions:
        for relation in session.relations:
            places.setdefault(relation.get("to", ""), len(places))
    return sorted(steps, key=lambda step: places.get(step.id, len(places)))
