"""The JSON of `graph`, `graph around` or `graph path` as a page."""

from __future__ import annotations

from collections import Counter

from crumbs.base.text import count
from crumbs.model.fields import TYPES
from crumbs.web.dashboard import charts
from crumbs.web.dashboard.drawing import box, drawing, stroke, words
from crumbs.web.dashboard.frame import document
from crumbs.web.dashboard.islands import islands
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.dashboard.parts import Data, card, group, link, rows, sentence
from crumbs.web.survey.rows import brief, listing

_MOST_LISTED = 500
_LINES = {"": "stated", "weak": "inferred, proposed or a link", "hint": "shared tags"}
_EMPTY = "Nothing is related yet. `crumbs relate A depends_on B` adds an edge, and so does a [[link]] in a text."
_NO_PATH = {"not_found": "No chain of edges joins the two.", "truncated": "No path within this depth; raise `--depth`."}


def graph_page(data: Data, now: float) -> str:
    nodes = {node["id"]: node | {"title": brief(node["title"])} for node in data["nodes"]}
    start = data.get("center") or data.get("from")
    marked = {id for id in (start, data.get("to")) if id}
    pieces = islands(list(nodes), data["edges"], start)
    placed = {id for piece in pieces for id in piece.places}
    alone = [box(node, id in marked) for id, node in nodes.items() if id not in placed]
    title = "How memories relate"
    if start:
        title = f"Around “{nodes[start]['title']}”" if "center" in data else f"A path from “{nodes[start]['title']}”"
    return document(
        "graph",
        title,
        f"{count(len(nodes), 'node')} and {count(len(data['edges']), 'edge')}",
        now,
        (notice := _notice(data)) and h("p.notice", sentence(notice)),
        bool(pieces) and _key(data),
        h("div.islands", (h("figure.card", drawing(piece, nodes, marked), tabindex=0) for piece in pieces)),
        alone and group("Without an edge", h("div.alone", alone)),
        data["edges"] and group("As a list", _edges(data["edges"], nodes)),
    )


def _notice(data: Data) -> str:
    if data.get("truncated"):
        return f"This is {len(data['nodes']):,} of {data['total']:,} nodes. Raise `--limit`, or ask for less."
    if data.get("needs_inferred"):
        return "Only inferred edges join the two; `--include-inferred` follows them."
    if data.get("outcome", "found") != "found":
        return _NO_PATH["truncated" if data["outcome"] == "truncated" else "not_found"]
    return "" if data["nodes"] else _EMPTY


def _key(data: Data) -> Markup:
    counts = Counter(node["type"] for node in data["nodes"])
    used = set(map(stroke, data["edges"]))
    lines = (
        h("li", h("svg.graph", h(f"g.edge.{looks}", h("path", d="M0,5H24")), width=24, height=10), meaning)
        for looks, meaning in _LINES.items()
        if looks in used
    )
    types = charts.legend((type.capitalize(), type, counts[type]) for type in (*TYPES, "entity"))
    return h("div.key", types, h("ul.legend", lines))


def _edges(edges: list[Data], nodes: dict[str, Data]) -> Markup:
    def one(edge: Data) -> Markup:
        middle = h("span.muted", words(edge), edge["evidence"] and h("small", brief(edge["evidence"])))
        return h("li.said", link(nodes[edge["from"]]), middle, link(nodes[edge["to"]]))

    listed = listing(sorted(edges, key=lambda edge: edge["kind"] == "hint"), dict, _MOST_LISTED)
    return card("edges", "Edges", rows(listed, one, "graph"), total=len(edges))
