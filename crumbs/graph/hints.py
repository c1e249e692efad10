"""Finds hints: the weak edges between memories that share two tags. All such pairs would be too many to show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

from crumbs.graph.edges import Edge, hint_edge
from crumbs.model.memory import Memory

_LARGEST_FULLY_JOINED = 4  # In a larger group with the same two tags, each memory is joined only to the next.
_TAGS_COMPARED = 6
_MOST_FOR_ONE_MEMORY = 6


def hints_among(memories: Iterable[Memory], existing: Sequence[Edge]) -> list[Edge]:
    """Returns a selection of hints between memories that no `existing` edge joins. Its cost grows linearly."""
    tags_by_id = {memory.id: _tags(memory) for memory in memories if len(memory.tags) > 1}
    joined = _joined_pairs(existing)
    hint_counts: Counter[str] = Counter()
    hints = []
    for group in sorted(_groups_with_two_tags(tags_by_id), key=len):
        pairs = combinations(group, 2) if len(group) <= _LARGEST_FULLY_JOINED else pairwise(group)
        for one, other in pairs:
            have_room = hint_counts[one] < _MOST_FOR_ONE_MEMORY and hint_counts[other] < _MOST_FOR_ONE_MEMORY
            if have_room and (one, other) not in joined:
                joined.add((one, other))
                hint_counts[one] += 1
                hint_counts[other] += 1
                hints.append(hint_edge(one, other, tags_by_id[one] & tags_by_id[other]))
    return hints


def hints_of(memory: Memory, others: Iterable[Memory], existing: Sequence[Edge]) -> list[Edge]:
    """Returns all of one memory's hints, those with the most shared tags first."""
    tags = _tags(memory)
    joined = _joined_pairs(existing)
    candidates = []
    for other in others:
        if len(other.tags) < 2 or other.id == memory.id:
            continue
        if len(tags & _tags(other)) >= 2 and (memory.id, other.id) not in joined:
            candidates.append(other)
    candidates.sort(key=lambda other: -len(tags & _tags(other)))
    return [hint_edge(memory.id, other.id, tags & _tags(other)) for other in candidates]


def _groups_with_two_tags(tags_by_id: dict[str, frozenset[str]]) -> list[list[str]]:
    """Returns, for each pair of tags, the ids that have both. Only a memory's rarest shared tags count."""
    uses: Counter[str] = Counter()
    for tags in tags_by_id.values():
        uses.update(tags)
    groups: dict[tuple[str, str], list[str]] = {}
    for id, tags in tags_by_id.items():
        shared = [tag for tag in tags if uses[tag] > 1]
        shared.sort(key=lambda tag: (uses[tag], tag))
        for pair in combinations(shared[:_TAGS_COMPARED], 2):
            groups.setdefault(pair, []).append(id)
    return list(groups.values())


def _tags(memory: Memory) -> frozenset[str]:
    return frozenset(tag.casefold() for tag in memory.tags)


def _joined_pairs(edges: Sequence[Edge]) -> set[tuple[str, str]]:
    pairs = set()
    for edge in edges:
        pairs.add((edge.source, edge.target))
        pairs.add((edge.target, edge.source))
    return pairs
