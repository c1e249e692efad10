"""Words the results of `relate` and `graph`, for the CLI and MCP alike."""

from __future__ import annotations

from crumbs.base.text import count
from crumbs.graph.results import (
    AroundResult,
    DoctorResult,
    Drawing,
    EdgeData,
    EntityList,
    GraphResult,
    Node,
    PathResult,
    RelateResult,
)
from crumbs.memories.wording import redactions
from crumbs.model.edge import SYMMETRIC

_PROBLEMS_NAMED = 10
# Any other outcome is its own verb.
_VERBS = {"unchanged": "Already related", "pending": "Proposed"}


def related(result: RelateResult, now: float) -> str:
    """Says what a write did to an edge, also to one that was accepted or rejected. The first line is for the user."""
    edge = result["edge"]
    outcome = result["outcome"]
    nodes = result["nodes"]
    if outcome == "unchanged" and not nodes:
        return f"Dropped the proposal {result['memory']['id']}, since a memory that it relates has been retired."

    verb = _VERBS.get(outcome, outcome.title())
    source = _named(nodes[0]) if nodes else edge["from"]
    target = _named(nodes[1]) if nodes else edge["to"]
    lines = [f"{verb}: {source} {edge['predicate']} {target}{_consequence(result)}."]
    if edge["inferred"] and outcome in ("related", "updated"):
        lines.append(f"As an agent's edge it has confidence {edge['confidence']:g}, and paths skip it by default.")
    lines += redactions(result["redacted"])
    return "\n".join(lines)


def _consequence(result: RelateResult) -> str:
    """Returns the end of the first line, which says what follows from the write."""
    edge = result["edge"]
    if result["outcome"] == "pending":
        return f"; nothing changes until the user runs `crumbs inbox accept {result['memory']['id']}`"
    if result["superseded"]:
        return f", which is now retired; `crumbs restore {edge['to']}` brings it back"
    if result["contested"]:
        return ", which is in another store and so cannot be retired from here"
    if result["outcome"] in ("related", "accepted") and edge["predicate"] == "solves":
        source, target = result["nodes"]
        if target["type"] == "problem" and source["scope"] != "parent":
            return ", which is no longer open"
    return ""


def whole(result: GraphResult, now: float) -> str:
    """Lists each node with the edges that leave it."""
    if not result["nodes"]:
        return "No relations to show; `crumbs relate A PREDICATE B` adds one."
    nodes = _nodes_by_id(result)
    leaving: dict[str, list[EdgeData]] = {}
    for edge in result["edges"]:
        leaving.setdefault(edge["from"], []).append(edge)
    targets = {edge["to"] for edge in result["edges"]}

    lines = []
    for id in nodes:
        is_only_a_target = id in targets and id not in leaving
        if not is_only_a_target:
            lines += _node_with_edges(id, leaving.get(id, []), nodes)
    lines.append("")
    lines.append(f"{count(len(nodes), 'node')}, {count(len(result['edges']), 'edge')}.")
    lines += _left_out(result)
    return "\n".join(lines)


def around(result: AroundResult, now: float) -> str:
    """Lists each edge once, under the end that is nearer to the centre."""
    nodes = _nodes_by_id(result)
    positions = {id: position for position, id in enumerate(nodes)}
    edges_under: dict[str, list[EdgeData]] = {result["center"]: []}
    for edge in result["edges"]:
        nearer_end = edge["from"] if positions[edge["from"]] <= positions[edge["to"]] else edge["to"]
        edges_under.setdefault(nearer_end, []).append(edge)

    lines = []
    for id in nodes:
        if id in edges_under:
            lines += _node_with_edges(id, edges_under[id], nodes)
    if result["more_hints"]:
        lines.append(f"{count(result['more_hints'], 'more memory shares', 'more memories share')} two tags with it.")
    if result["total"] == 1:
        lines.append("  No relation, link or hint.")
    lines += _left_out(result)
    return "\n".join(lines)


def path(result: PathResult, now: float) -> str:
    if result["from"] is None:
        return _what_comes_first(result)
    nodes = _nodes_by_id(result)
    if result["outcome"] == "found":
        lines = [f"Found, in {count(len(result['edges']), 'step')}:", _headline(result["nodes"][0])]
        for edge, start in zip(result["edges"], result["nodes"], strict=False):
            lines += _edge_lines(edge, start["id"], nodes)
        return "\n".join(lines)

    ends = f"from {_named(nodes[result['from']])} to {_named(nodes[result['to']])}"
    if result["outcome"] == "truncated":
        steps = count(result["depth"] or 0, "step")
        text = f"Truncated: no path of up to {steps} leads {ends}; a greater --depth may find one."
    else:
        text = f"Not found: no path leads {ends}."
    if result["needs_inferred"]:
        text += "\nThere is one over inferred edges; --include-inferred shows it."
    return text


def _what_comes_first(result: PathResult) -> str:
    """Numbers the nodes, and lists each edge under its later end."""
    nodes = _nodes_by_id(result)
    positions = {id: position for position, id in enumerate(nodes)}
    edges_under: dict[str, list[EdgeData]] = {id: [] for id in nodes}
    for edge in sorted(result["edges"], key=lambda edge: positions[edge["from"]] + positions[edge["to"]]):
        edges_under[max(edge["from"], edge["to"], key=positions.__getitem__)].append(edge)

    lines = []
    if result["outcome"] == "not_found":
        lines.append(f"Not found: nothing leads to {_named(nodes[result['to']])}.")
    else:
        for number, id in enumerate(nodes, 1):
            headline, *edge_lines = _node_with_edges(id, edges_under[id], nodes)
            lines += [f"{number}. {headline}", *edge_lines]
    if result["outcome"] == "truncated":
        lines.append("Truncated: more comes before these; a greater --depth shows it.")
    if result["needs_inferred"]:
        lines.append("More leads to it over inferred edges; --include-inferred shows that.")
    return "\n".join(lines)


def doctor(result: DoctorResult, now: float) -> str:
    lines = [f"{finding['level']}: {finding['message']}" for finding in result["findings"]]
    if not lines:
        lines.append(f"Nothing is wrong with {count(result['checked'], 'edge')}.")
    problems = result["open_problems"]
    if problems:
        lines.append(f"{count(len(problems), 'problem is', 'problems are')} open, until a memory `solves` each:")
        lines += [f"  {_named(node)}" for node in problems[:_PROBLEMS_NAMED]]
    if len(problems) > _PROBLEMS_NAMED:
        lines.append("  …")
    return "\n".join(lines)


def entities(result: EntityList, now: float) -> str:
    labels = {}
    for entity in result["entities"]:
        mentions = count(len(entity["mentioned_by"]), "memory", "memories")
        labels[entity["id"]] = f"{entity['name']} ({mentions})"
    if result["groups"] is None:
        return "\n".join(labels.values()) or "No entities; `crumbs relate A PREDICATE --to-entity NAME` adds one."
    if not result["groups"]:
        return "No two entities have similar names."

    lines = []
    for group in result["groups"]:
        lines.append("  ~  ".join(labels[id] for id in group))
    lines.append("")
    lines.append("Where they are one thing, join them with `crumbs graph rename OLD NEW`.")
    return "\n".join(lines)


def state_of(node: Node) -> str:
    """Returns a retired memory's status, "open" or "solved" for an active problem, and otherwise nothing."""
    if node["status"] != "active":
        return node["status"] or ""
    if node["open"] is None:
        return ""
    return "open" if node["open"] else "solved"


def _node_with_edges(id: str, edges: list[EdgeData], nodes: dict[str, Node]) -> list[str]:
    lines = [_headline(nodes[id])]
    for edge in edges:
        lines += _edge_lines(edge, id, nodes)
    return lines


def _edge_lines(edge: EdgeData, start: str, nodes: dict[str, Node]) -> list[str]:
    """Words an edge as it looks from the node `start`: an arrow, the other end, and any evidence."""
    is_forward = edge["from"] == start
    predicate = edge["predicate"]
    if predicate in SYMMETRIC or edge["kind"] == "hint":
        arrow = f"-{predicate}-"
    elif is_forward:
        arrow = f"-{predicate}->"
    else:
        arrow = f"<-{predicate}-"
    other_end = edge["to"] if is_forward else edge["from"]
    line = f"  {arrow} {_headline(nodes[other_end])}"

    notes = _edge_notes(edge)
    if notes:
        line += f"  [{', '.join(notes)}]"
    if edge["kind"] == "relation" and edge["evidence"]:
        return [line, f"      evidence: {edge['evidence']}"]
    return [line]


def _edge_notes(edge: EdgeData) -> list[str]:
    if edge["kind"] == "link":
        return ["weak"]
    if edge["kind"] == "hint":
        return [f"hint: {edge['evidence']}"]
    notes = []
    if edge["proposal"]:
        notes.append(f"proposed as {edge['proposal']}")
    elif edge["inferred"]:
        notes.append("inferred")
    if edge["confidence"] < 1:
        notes.append(f"confidence {edge['confidence']:g}")
    return notes


def _headline(node: Node) -> str:
    if node["kind"] == "entity":
        return f"{node['title']}  (entity)"
    notes: list[str] = [node["type"]]
    if node["scope"] and node["scope"] != "project":
        notes.append(node["scope"])
    state = state_of(node)
    if state:
        notes.append(state)
    return f"{node['id']}  {node['title']}  ({', '.join(notes)})"


def _named(node: Node) -> str:
    if node["kind"] == "memory":
        return f'{node["id"]} "{node["title"]}"'
    if node["id"] == node["title"]:  # It is a target that is gone, and only its id is known.
        return node["id"]
    return f'the entity "{node["title"]}"'


def _left_out(result: GraphResult) -> list[str]:
    more = result["total"] - len(result["nodes"])
    if not more:
        return []
    return [f"… and {count(more, 'more node')}; a greater --limit shows them."]


def _nodes_by_id(drawing: Drawing) -> dict[str, Node]:
    return {node["id"]: node for node in drawing["nodes"]}
