"""Words the results of `relate` and `graph`, for the CLI and MCP alike."""

from __future__ import annotations

from typing import Any

from crumbs.base.text import count
from crumbs.memories.wording import redactions
from crumbs.model.edge import SYMMETRIC

Data = dict[str, Any]
_PROBLEMS_NAMED = 10


def related(data: Data, now: float) -> str:
    """What a write did to an edge, also one that was accepted or rejected. Its first line is the one for the user."""
    edge, outcome, nodes = data["edge"], data["outcome"], data["nodes"]
    if outcome == "unchanged" and not nodes:
        return f"Dropped the proposal {data['memory']['id']}, since a memory that it relates has been retired."
    source, target = map(_named, nodes) if nodes else (edge["from"], edge["to"])
    verb = {"updated": "Updated", "unchanged": "Already related", "pending": "Proposed"}.get(outcome, outcome.title())
    first = f"{verb}: {source} {edge['predicate']} {target}"
    if outcome == "pending":
        first += f"; nothing changes until the user runs `crumbs inbox accept {data['memory']['id']}`"
    elif data["superseded"]:
        first += f", which is now retired; `crumbs restore {edge['to']}` brings it back"
    elif data["contested"]:
        first += ", which is in another store and so cannot be retired from here"
    elif outcome in ("related", "accepted") and edge["predicate"] == "solves" and nodes[1]["type"] == "problem":
        first += ", which is no longer open" * (nodes[0]["scope"] != "parent")
    lines = [first + "."]
    if edge["inferred"] and outcome in ("related", "updated"):
        lines.append(f"As an agent's edge it has confidence {edge['confidence']:g}, and paths skip it by default.")
    lines += redactions(data["redacted"])
    return "\n".join(lines)


def whole(data: Data, now: float) -> str:
    """Each node with the edges that leave it."""
    if not data["nodes"]:
        return "No relations to show; `crumbs relate A PREDICATE B` adds one."
    nodes = _by_id(data)
    leaving: dict[str, list[Data]] = {}
    for edge in data["edges"]:
        leaving.setdefault(edge["from"], []).append(edge)
    reached, lines = {edge["to"] for edge in data["edges"]}, []
    for id in (id for id in nodes if id in leaving or id not in reached):
        lines += [_headline(nodes[id]), *(line for edge in leaving.get(id, ()) for line in _step(edge, id, nodes))]
    total = f"{count(len(nodes), 'node')}, {count(len(data['edges']), 'edge')}."
    return "\n".join([*lines, "", total, *_left_out(data)])


def around(data: Data, now: float) -> str:
    """Each edge once, under its end that is nearer to the centre."""
    nodes, lines = _by_id(data), []
    place = {id: number for number, id in enumerate(nodes)}
    under: dict[str, list[Data]] = {data["center"]: []}
    for edge in data["edges"]:
        under.setdefault(min(edge["from"], edge["to"], key=place.__getitem__), []).append(edge)
    for id in sorted(under, key=place.__getitem__):
        lines += [_headline(nodes[id]), *(line for edge in under[id] for line in _step(edge, id, nodes))]
    if data["more_hints"]:
        lines.append(f"{count(data['more_hints'], 'more memory shares', 'more memories share')} two tags with it.")
    return "\n".join([*lines, *["  No relation, link or hint."] * (data["total"] == 1), *_left_out(data)])


def path(data: Data, now: float) -> str:
    nodes = _by_id(data)
    if data["outcome"] == "found":
        steps = zip(data["edges"], data["nodes"], strict=False)
        lines = [line for edge, start in steps for line in _step(edge, start["id"], nodes)]
        return "\n".join([f"Found, in {count(len(data['edges']), 'step')}:", _headline(data["nodes"][0]), *lines])
    ends = f"{_named(nodes[data['from']])} and {_named(nodes[data['to']])}"
    text = f"Not found: no path joins {ends}."
    if data["outcome"] == "truncated":
        text = (
            f"Truncated: no path of up to {count(data['depth'], 'step')} joins {ends}; a greater --depth may find one."
        )
    return text + "\nThere is one over inferred edges; --include-inferred shows it." * bool(data["needs_inferred"])


def doctor(data: Data, now: float) -> str:
    lines = [f"{finding['level']}: {finding['message']}" for finding in data["findings"]]
    lines = lines or [f"Nothing is wrong with {count(data['checked'], 'edge')}."]
    if problems := data["open_problems"]:
        lines.append(f"{count(len(problems), 'problem is', 'problems are')} open, until a memory `solves` each:")
        lines += [f"  {_named(node)}" for node in problems[:_PROBLEMS_NAMED]]
        lines += ["  …"] * (len(problems) > _PROBLEMS_NAMED)
    return "\n".join(lines)


def entities(data: Data, now: float) -> str:
    rows = {e["id"]: f"{e['name']} ({count(len(e['mentioned_by']), 'memory', 'memories')})" for e in data["entities"]}
    if data["groups"] is None:
        return "\n".join(rows.values()) or "No entities; `crumbs relate A PREDICATE --to-entity NAME` adds one."
    if not data["groups"]:
        return "No two entities have similar names."
    groups = ["  ~  ".join(rows[id] for id in group) for group in data["groups"]]
    return "\n".join([*groups, "", "Where they are one thing, join them with `crumbs graph rename OLD NEW`."])


def _step(edge: Data, start: str, nodes: dict[str, Data]) -> list[str]:
    """An edge as it looks from `start`."""
    is_forward, word = edge["from"] == start, edge["predicate"]
    arrow = f"-{word}->" if is_forward else f"<-{word}-"
    arrow = f"-{word}-" if word in SYMMETRIC or edge["kind"] == "hint" else arrow
    line = f"  {arrow} {_headline(nodes[edge['to' if is_forward else 'from']])}"
    if edge["kind"] != "relation":
        return [f"{line}  [{'weak' if edge['kind'] == 'link' else 'hint: ' + edge['evidence']}]"]
    notes = [f"proposed as {edge['proposal']}"] if edge["proposal"] else ["inferred"] * edge["inferred"]
    notes += [f"confidence {edge['confidence']:g}"] * (edge["confidence"] < 1)
    evidence = [f"      evidence: {edge['evidence']}"] if edge["evidence"] else []
    return [line + f"  [{', '.join(notes)}]" * bool(notes), *evidence]


def _headline(node: Data) -> str:
    if node["kind"] == "entity":
        return f"{node['title']}  (entity)"
    notes = [node["type"], *[node["scope"]] * (node["scope"] != "project")]
    notes += (
        [node["status"]] if node["status"] != "active" else {True: ["open"], False: ["solved"]}.get(node["open"], [])
    )
    return f"{node['id']}  {node['title']}  ({', '.join(notes)})"


def _named(node: Data) -> str:
    if node["kind"] == "entity":
        return node["id"] if node["id"] == node["title"] else f'the entity "{node["title"]}"'
    return f'{node["id"]} "{node["title"]}"'


def _left_out(data: Data) -> list[str]:
    more = data["total"] - len(data["nodes"])
    return [f"… and {count(more, 'more node')}; a greater --limit shows them."] * bool(more)


def _by_id(data: Data) -> dict[str, Data]:
    return {node["id"]: node for node in data["nodes"]}
