"""Writes a graph as Mermaid or Graphviz source. Nodes are numbered, so stored text appears only in escaped labels."""

from __future__ import annotations

import re

from crumbs.base.text import one_line, shorten
from crumbs.graph.results import Drawing, EdgeData, Node
from crumbs.graph.wording import state_of
from crumbs.model.edge import SYMMETRIC

_LONGEST_LABEL = 60
# These are not printable, but some scripts and emoji need them.
_JOINERS = "\u200c\u200d"
# It matches all punctuation except what means nothing where it stands, as in `depends_on`, `read-only` and `v1.2`.
_MERMAID_MARKUP = re.compile(
    r"(?<![^\W_])[-_.]"  # One of these that does not follow a letter or a digit.
    r"|_(?![^\W_])"  # An underscore that ends a word.
    r"|(?<=\d)[.)](?= )"  # The end of a list item's number.
    r"|[^-\w .,'/?=()\x80-\U0010ffff]"  # Any other ASCII punctuation but the harmless.
    r"|(?<=direction) "  # Mermaid also finds its `direction` statement inside a label.
)


def mermaid(drawing: Drawing) -> str:
    names = _node_names(drawing)
    lines = ["flowchart LR"]
    for node in drawing["nodes"]:
        label = _quoted_for_mermaid(_node_label(node))
        shape = f"([{label}])" if node["kind"] == "entity" else f"[{label}]"
        lines.append(f"  {names[node['id']]}{shape}")
    for edge in drawing["edges"]:
        label = _quoted_for_mermaid(_edge_label(edge))
        lines.append(f"  {names[edge['from']]} {_mermaid_arrow(edge)}|{label}| {names[edge['to']]}")
    return "\n".join(lines)


def dot(drawing: Drawing) -> str:
    names = _node_names(drawing)
    lines = ["digraph crumbs {", "  rankdir=LR;", "  node [shape=box];"]
    for node in drawing["nodes"]:
        attributes = [f"label={_quoted_for_dot(_node_label(node))}", f"id={_quoted_for_dot(_printable(node['id']))}"]
        if node["kind"] == "entity":
            attributes.append("shape=ellipse")
        elif node["status"] != "active":
            attributes.append("style=dashed")
        lines.append(f"  {names[node['id']]} [{', '.join(attributes)}];")
    for edge in drawing["edges"]:
        attributes = [f"label={_quoted_for_dot(_edge_label(edge))}"]
        if not _is_directed(edge):
            attributes.append("dir=none")
        if _is_weak(edge):
            attributes.append("style=dotted" if edge["kind"] == "hint" else "style=dashed")
        lines.append(f"  {names[edge['from']]} -> {names[edge['to']]} [{', '.join(attributes)}];")
    lines.append("}")
    return "\n".join(lines)


def _node_names(drawing: Drawing) -> dict[str, str]:
    return {node["id"]: f"n{number}" for number, node in enumerate(drawing["nodes"], 1)}


def _is_weak(edge: EdgeData) -> bool:
    return edge["kind"] != "relation" or edge["inferred"]


def _is_directed(edge: EdgeData) -> bool:
    return edge["kind"] != "hint" and edge["predicate"] not in SYMMETRIC


def _mermaid_arrow(edge: EdgeData) -> str:
    if _is_weak(edge):
        return "-.->" if _is_directed(edge) else "-.-"
    return "-->" if _is_directed(edge) else "---"


def _node_label(node: Node) -> str:
    title = _printable(node["title"]) or "untitled"
    state = state_of(node)
    return f"{title} ({state})" if state else title


def _edge_label(edge: EdgeData) -> str:
    predicate = _printable(edge["predicate"])
    if edge["proposal"]:
        return f"{predicate} (proposed)"
    if edge["inferred"]:
        return f"{predicate} (inferred)"
    return predicate


def _printable(text: str) -> str:
    kept = [character if character.isprintable() or character in _JOINERS else " " for character in text]
    return shorten(one_line("".join(kept)), _LONGEST_LABEL)


def _quoted_for_mermaid(text: str) -> str:
    """Escapes all markup. Even between quotes, Mermaid reads HTML, Markdown, entities, formulas, icons and comments."""
    escaped = _MERMAID_MARKUP.sub(lambda match: f"#{ord(match[0])};", text)
    return f'"{escaped}"'


def _quoted_for_dot(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
