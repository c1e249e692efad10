"""Questions about the graph. docs/relations.md describes a node and an edge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import NotFound, check_positive, closest
from crumbs.core.view import View
from crumbs.graph.checks import faults
from crumbs.graph.edges import Edge
from crumbs.graph.hints import hints_among, hints_of
from crumbs.graph.network import Network
from crumbs.graph.walk import rings, shortest
from crumbs.model.edge import ENTITY, entity_id, proposed_edge
from crumbs.model.memory import Memory, type_named

PATH_DEPTH, AROUND_LIMIT = 6, 50
_HINTS_AROUND = 5


def graph(
    ctx: Context,
    *,
    scope: str | None = None,
    type: str | None = None,
    tags: Sequence[str] = (),
    history: bool = False,
    hints: bool = True,
    isolated: bool = False,
    limit: int | None = None,
) -> dict[str, Any]:
    """The edges that touch a memory which passes the filters. `isolated` adds the memories that have none.

    `limit` keeps that many of the `total` nodes, those with the most relations and links first.
    """
    check_positive("limit", limit)
    kind, labels = type and type_named(type), {tag.casefold() for tag in tags}

    def passes(memory: Memory) -> bool:
        has_tags = not labels or labels <= set(map(str.casefold, memory.tags))
        return scope in (None, memory.scope) and kind in (None, "", memory.type) and has_tags

    with View(ctx) as view:
        network = network_of(view, history=history)
    chosen = {id: m for id, m in (network.memories if history else network.current).items() if passes(m)}
    edges = [edge for edge in network.edges if edge.source in chosen or edge.target in chosen]
    degrees = Counter(_ends(edges))
    edges += hints_among(chosen.values(), edges) if hints else []
    ids = list(dict.fromkeys([*_ends(edges), *(chosen if isolated else ())]))
    if limit is None or len(ids) <= limit:
        return _drawn(network, ids, edges, len(ids))
    # An edge's ends are taken together, so that a cut leaves no node alone.
    ranked = sorted(edges, key=lambda edge: -degrees[edge.source] - degrees[edge.target])
    return _drawn(network, list(dict.fromkeys([*_ends(ranked), *ids]))[:limit], edges, len(ids))


def around(
    ctx: Context, ref: str, *, depth: int = 1, history: bool = False, hints: bool = True, limit: int = AROUND_LIMIT
) -> dict[str, Any]:
    """The nodes within `depth` edges of `center`, nearest first, each with its `distance`. Hints lead no further."""
    check_positive("depth", depth)
    check_positive("limit", limit)
    network, (center,) = _located(ctx, [ref], history)
    distances = {center: 0}
    for distance, ring in enumerate(islice(rings(network.edges, center), depth), 1):
        distances |= dict.fromkeys(ring, distance)
    edges = [e for e in network.edges if min(distances.get(e.source, depth), distances.get(e.target, depth)) < depth]
    hinted = []
    if hints and center in network.memories:
        hinted = hints_of(network.memories[center], network.current.values(), edges)
    distances |= {edge.target: distances.get(edge.target, 1) for edge in hinted[:_HINTS_AROUND]}
    data = _drawn(network, list(distances)[:limit], edges + hinted[:_HINTS_AROUND], len(distances))
    nodes = [node | {"distance": distances[node["id"]]} for node in data["nodes"]]
    return {"center": center} | data | {"nodes": nodes, "more_hints": len(hinted[_HINTS_AROUND:])}


def path(
    ctx: Context,
    source: str,
    target: str,
    *,
    depth: int = PATH_DEPTH,
    include_inferred: bool = False,
    history: bool = False,
) -> dict[str, Any]:
    """The shortest way, as `nodes` and `edges` in order. `needs_inferred` says that only inferred edges give one."""
    check_positive("depth", depth)
    network, (start, end) = _located(ctx, [source, target], history)
    usable = [edge for edge in network.edges if include_inferred or not edge.is_inferred]
    outcome, steps = shortest(usable, start, end, depth)
    ids, edges = [start], []
    for edge in steps:
        edges.append(edge.data() | {"direction": "forward" if edge.source == ids[-1] else "backward"})
        ids.append(edge.other_end(ids[-1]))
    return {
        "outcome": outcome,
        "from": start,
        "to": end,
        "depth": depth,
        "nodes": list(map(network.node, ids if outcome == "found" else [start, end])),
        "edges": edges,
        "needs_inferred": outcome != "found" and shortest(network.edges, start, end, depth)[0] == "found",
    }


def doctor(ctx: Context) -> dict[str, Any]:
    """`ok` is false when a finding is a problem. `open_problems` are the memories of that type which nothing solves."""
    with View(ctx) as view:
        network = network_of(view)
    found = faults(network)
    problems = (network.node(id) for id, memory in network.current.items() if memory.type == "problem")
    return {
        "ok": not any(fault.level == "problem" for fault in found),
        "findings": [fault._asdict() for fault in found],
        "checked": len(network.edges),
        "open_problems": [node for node in problems if node["open"]],
    }


def network_of(view: View, *, history: bool = False) -> Network:
    stored = (memory for catalog in view.catalogs for memory in catalog.everything())
    # Another tool's notes may hold secrets, which marking takes out.
    memories = (view.overlay.marked(m, with_doubts=False) if m.scope == "peer" else m for m in stored)
    return Network(memories, view.is_current, lambda m: bool(view.overlay.solvers(m)), view.now, history=history)


def no_such_entity(name: str, known: Iterable[str]) -> NotFound:
    meant = closest(name, list(known))
    remedy = f"did you mean {meant!r}?" if meant else "`crumbs graph entities` lists them."
    return NotFound(f"No relation names the entity {name[:80]!r}; {remedy}")


def _located(ctx: Context, refs: Sequence[str], history: bool) -> tuple[Network, list[str]]:
    """A name that no memory has may be an entity's. Asking about a retired memory brings in the history."""
    with View(ctx) as view:
        found = [_memory(view, ref) for ref in refs]
        is_past = any(isinstance(one, Memory) and not view.is_current(one) for one in found)
        network = network_of(view, history=history or is_past)
    ids = []
    for ref, one in zip(refs, found, strict=True):
        name = ref.removeprefix(ENTITY)
        ids.append(one.id if isinstance(one, Memory) else entity_id(name))
        if ids[-1] not in network.memories and ids[-1] not in network.entities:
            raise one if isinstance(one, NotFound) else no_such_entity(name, network.entities.values())
    return network, ids


def _memory(view: View, ref: str) -> Memory | NotFound | None:
    try:
        memory = None if ref.startswith(ENTITY) else view.find(ref, ("active",))
    except NotFound as error:
        return error
    if memory and (memory.status_at(view.now) == "pending" or proposed_edge(memory)):
        return NotFound(f"{memory.id} is only a proposal, so it is not in the graph; `crumbs inbox` shows what waits.")
    return memory


def _drawn(network: Network, ids: Sequence[str], edges: Iterable[Edge], total: int) -> dict[str, Any]:
    shown = set(ids)
    return {
        "nodes": list(map(network.node, ids)),
        "edges": [edge.data() for edge in edges if edge.source in shown and edge.target in shown],
        "total": total,
        "truncated": total > len(ids),
    }


def _ends(edges: Iterable[Edge]) -> list[str]:
    return [id for edge in edges for id in (edge.source, edge.target)]
