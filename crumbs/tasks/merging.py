"""Merges two copies of a task that were both changed since they were last alike."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator

from crumbs.tasks.states import TRANSITIONS
from crumbs.tasks.task import Task
from crumbs.tasks.timeline import ERASED, TimelineEntry

# The keys of each group make sense only together, so they all come from one side.
_STATE = ("state", "reason", "closed", "commit", "pr", "files")
_FITNESS = ("fitness", "fitness_reason", "fitness_for", "fitness_by")
# What somebody chose or wrote, with what a note calls it. When both sides changed one, the timeline keeps the loser.
_CHOSEN = {
    "title": "title",
    "description": "description",
    "priority": "priority",
    "parent": "parent",
    "appendix": "text below the timeline",
}
_MOVES = tuple(transition.logged_as for transition in TRANSITIONS.values())


def merge_tasks(ours: Task, base: Task | None, theirs: Task) -> Task:
    """Returns a task with what each side changed. With no `base`, whatever differs counts as changed on both."""
    earlier, later = sorted((ours, theirs), key=lambda task: (task.updated, task.text))
    # The copy whose text is rewritten brings its comments and unknown keys along.
    carrier = _changed_side(("other_keys",), earlier, base, later) or later
    merged = carrier.as_read()
    merged.id = ours.id
    merged.updated = later.updated
    merged.started = min(filter(None, (ours.started, theirs.started)), default="")
    merged.criteria = _merged_list(earlier.criteria, base.criteria if base else (), later.criteria)
    merged.blocked_by = _merged_list(earlier.blocked_by, base.blocked_by if base else (), later.blocked_by)
    merged.timeline = _merged_timeline(earlier.timeline, base.timeline if base else [], later.timeline)

    winners_of_a_conflict = {
        _STATE: max(later, earlier, key=_state_rank),
        _FITNESS: max(later, earlier, key=_label_rank),
        ("base",): later,
    }
    for keys, winner in winners_of_a_conflict.items():
        side = _changed_side(keys, earlier, base, later)
        _take(merged, keys, side or winner)
    for key, noun in _CHOSEN.items():
        side = _changed_side((key,), earlier, base, later)
        _take(merged, (key,), side or later)
        if side is None:
            _note_loser(merged, noun, getattr(earlier, key))
    if _changed_side(("other_keys",), earlier, base, later) is None:
        _note_loser(merged, "front matter", earlier.other_keys)
    return merged


def _changed_side(keys: tuple[str, ...], one: Task, base: Task | None, other: Task) -> Task | None:
    """Returns the side whose values of these keys hold, or None if each side changed them in its own way."""
    if _values(one, keys) == _values(other, keys):
        return other
    if base and _values(one, keys) == _values(base, keys):
        return other
    if base and _values(other, keys) == _values(base, keys):
        return one
    return None


def _values(task: Task, keys: tuple[str, ...]) -> list[object]:
    return [getattr(task, key) for key in keys]


def _take(merged: Task, keys: tuple[str, ...], side: Task) -> None:
    for key in keys:
        setattr(merged, key, getattr(side, key))


def _state_rank(task: Task) -> tuple[bool, str]:
    """A task that was closed stays closed, whatever a machine that did not know of that did later."""
    last_move = task.last(*_MOVES)
    return not task.is_open, task.timeline[last_move].time if last_move >= 0 else ""


def _label_rank(task: Task) -> tuple[bool, bool]:
    """A person's label beats a computed one, and of two the one that keeps runners away."""
    return bool(task.fitness_by), task.fitness != "machine"


def _note_loser(merged: Task, noun: str, value: str) -> None:
    text = f"Two machines changed the {noun}. The earlier change was: {value}"
    if value and not any(entry.text == text for entry in merged.timeline):
        merged.timeline.append(TimelineEntry(merged.updated or merged.created, "conflict", text))


def _merged_list(one: tuple[str, ...], base: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the items that either side has, but for those that the other has removed."""
    removed = set(base) - (set(one) & set(other))
    return tuple(item for item in dict.fromkeys((*one, *other)) if item not in removed)


def _merged_timeline(
    one: list[TimelineEntry], base: list[TimelineEntry], other: list[TimelineEntry]
) -> list[TimelineEntry]:
    """Returns the lines of both by their times. Each side's lines keep their order, whatever its clock said."""
    in_one = Counter(entry.source for entry in one)
    in_base = Counter(entry.source for entry in base)
    in_other = Counter(entry.source for entry in other)
    kept = _timed(one, without=in_base - in_other)
    added = _timed(other, without=in_base | in_one)
    entries = [entry for _, entry in heapq.merge(kept, added, key=lambda timed: timed[0])]
    erased = {entry.memory for entry in entries if entry.memory and entry.text == ERASED}
    return [entry for entry in entries if entry.memory not in erased or entry.text == ERASED]


def _timed(timeline: list[TimelineEntry], without: Counter[str]) -> Iterator[tuple[str, TimelineEntry]]:
    """Yields each entry with the latest time so far, since a line may have no time or come from a slow clock."""
    latest = ""
    for entry in timeline:
        latest = max(latest, entry.time)
        if without[entry.source] > 0:
            without[entry.source] -= 1
        else:
            yield latest, entry
