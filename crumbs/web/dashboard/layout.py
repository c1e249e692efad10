"""Splits a graph into its connected pieces, and lays each out in levels by distance from one node.

A page without scripts cannot be zoomed or untangled, so no two nodes may overlap. Every edge joins nodes of one
level or of two that are next to each other, so it never passes under a node.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from crumbs.graph.results import EdgeData

# A level may spread over this many slots, even if no level has that many nodes.
_LEAST_SLOTS = 5


class Place(NamedTuple):
    level: int
    slot: float  # The position within the level. Those of two nodes differ by at least 1.


class Piece(NamedTuple):
    """One connected part of the graph."""

    places: dict[str, Place]
    edges: list[EdgeData]


def lay_out(ids: list[str], edges: Sequence[EdgeData], start: str | None = None) -> list[Piece]:
    """Returns the pieces, the largest first. A node that has no edge is in none.

    A piece's first level is `start` if that is in it, or else its node with the most edges.
    """
    edges = _edges_to_draw(edges)
    neighbours: dict[str, list[str]] = defaultdict(list)
    for edge in edges:
        neighbours[edge["from"]].append(edge["to"])
        neighbours[edge["to"]].append(edge["from"])
    pieces = []
    piece_of: dict[str, Piece] = {}
    best_roots_first = sorted(ids, key=lambda id: (id != start, -len(neighbours[id])))
    for root in best_roots_first:
        if root in piece_of or not neighbours[root]:
            continue
        piece = Piece(_place_nodes(root, neighbours), edges=[])
        pieces.append(piece)
        for id in piece.places:
            piece_of[id] = piece
    for edge in edges:
        piece_of[edge["from"]].edges.append(edge)
    return sorted(pieces, key=lambda piece: len(piece.places), reverse=True)


def _edges_to_draw(edges: Sequence[EdgeData]) -> list[EdgeData]:
    """Keeps a hint only if it reaches a node that no other edge does. All hints together would be one tangle."""
    kept = [edge for edge in edges if edge["kind"] != "hint"]
    hints = [edge for edge in edges if edge["kind"] == "hint"]
    reached = {edge["from"] for edge in kept} | {edge["to"] for edge in kept}
    for hint in hints:
        ends = {hint["from"], hint["to"]}
        if not reached.issuperset(ends):
            reached.update(ends)
            kept.append(hint)
    return kept


def _place_nodes(root: str, neighbours: dict[str, list[str]]) -> dict[str, Place]:
    """Puts each node as near to its parent's slot as the other nodes of its level allow."""
    levels, children = _breadth_first(root, neighbours)
    slot_count = max(_LEAST_SLOTS, max(len(level) for level in levels))
    slots = {root: (_LEAST_SLOTS - 1) / 2}
    for level in levels:
        wanted = {}
        for parent in level:
            middle = (len(children[parent]) - 1) / 2
            for index, child in enumerate(children[parent]):
                wanted[child] = slots[parent] + index - middle
        slots.update(_spread(wanted, slot_count))
    lowest_slot = min(slots.values())
    places = {}
    for depth, level in enumerate(levels):
        for id in level:
            places[id] = Place(depth, slots[id] - lowest_slot)
    return places


def _breadth_first(root: str, neighbours: dict[str, list[str]]) -> tuple[list[list[str]], dict[str, list[str]]]:
    """Returns the nodes at each distance from the root, and for each node those that were first reached from it."""
    levels = []
    children: dict[str, list[str]] = {}
    seen = {root}
    level = [root]
    while level:
        levels.append(level)
        next_level = []
        for id in level:
            children[id] = []
            for other in neighbours[id]:
                if other not in seen:
                    seen.add(other)
                    children[id].append(other)
            next_level += children[id]
        level = next_level
    return levels, children


def _spread(wanted: dict[str, float], slot_count: int) -> dict[str, float]:
    """Gives each node, in order, the slot nearest to its wanted one that leaves room for those before and after it."""
    slots = {}
    first_free = 0.0
    unplaced = len(wanted)
    for id, wanted_slot in wanted.items():
        last_possible = slot_count - unplaced
        slots[id] = min(max(wanted_slot, first_free), last_possible)
        first_free = slots[id] + 1
        unplaced -= 1
    return slots
