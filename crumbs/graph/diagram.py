"""A graph's JSON as Mermaid or Graphviz source. Nodes are numbered, so stored text appears only in escaped labels."""

from __future__ import annotations

import re
from typing import Any

from crumbs.base.text import one_line, shorten
from crumbs.model.edge import SYMMETRIC

Data = dict[str, Any]
_LONGEST_LABEL = 60
# Any mark, but for those that mean nothing where they stand, as in `depends_on`, `read-only` and `v1.2`.
_MARKS = r"(?<![^\W_])[-_.]|_(?![^\W_])|(?<=\d)[.)](?= )|[^-\w .,'/?=()\x80-\U0010ffff]"
# Mermaid also finds its `direction` statement inside a label.
_MERMAID_MARKUP = re.compile(_MARKS + "|(?<=direction) ")


def mermaid(data: Data) -> str:
    names, lines = _numbered(data), ["flowchart LR"]
    for node in data["nodes"]:
        label = _for_mermaid(_node_label(node))
        lines.append("  " + names[node["id"]] + (f"([{label}])" if node["kind"] == "entity" else f"[{label}]"))
    for edge in data["edges"]:
        arrow = ("---", "-->", "-.-", "-.->")[2 * _is_weak(edge) + _is_directed(edge)]
        lines.append(f"  {names[edge['from']]} {arrow}|{_for_mermaid(_edge_label(edge))}| {names[edge['to']]}")
    return "\n".join(lines)


def dot(data: Data) -> str:
    names, lines = _numbered(data), ["digraph crumbs {", "  rankdir=LR;", "  node [shape=box];"]
    for node in data["nodes"]:
        looks = ["shape=ellipse"] if node["kind"] == "entity" else ["style=dashed"] * (node["status"] != "active")
        texts = [f"label={_for_dot(_node_label(node))}", f"id={_for_dot(_printable(node['id']))}"]
        lines.append(f"  {names[node['id']]} [{', '.join(texts + looks)}];")
    for edge in data["edges"]:
        looks = [f"label={_for_dot(_edge_label(edge))}", *["dir=none"] * (not _is_directed(edge))]
        looks += ["style=dotted" if edge["kind"] == "hint" else "style=dashed"] * _is_weak(edge)
        lines.append(f"  {names[edge['from']]} -> {names[edge['to']]} [{', '.join(looks)}];")
    return "\n".join([*lines, "}"])


def _numbered(data: Data) -> dict[str, str]:
    return {node["id"]: f"n{number}" for number, node in enumerate(data["nodes"], 1)}


def _is_weak(edge: Data) -> bool:
    return bool(edge["kind"] != "relation" or edge["inferred"])


def _is_directed(edge: Data) -> bool:
    return edge["kind"] != "hint" and edge["predicate"] not in SYMMETRIC


def _node_label(node: Data) -> str:
    state = node["status"] if node["status"] != "active" else {True: "open", False: "solved", None: ""}[node["open"]]
    return (_printable(node["title"]) or "untitled") + (f" ({state})" if state else "")


def _edge_label(edge: Data) -> str:
    return _printable(edge["predicate"]) + (" (proposed)" if edge["proposal"] else " (inferred)" * edge["inferred"])


def _printable(text: str) -> str:
    kept = (c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)  # Scripts and emoji need the joiners.
    return shorten(one_line("".join(kept)), _LONGEST_LABEL)


def _for_mermaid(text: str) -> str:
    """Even between quotes, Mermaid reads HTML, Markdown, entities, formulas, icons and its own comments."""
    return '"' + _MERMAID_MARKUP.sub(lambda mark: f"#{ord(mark[0])};", text) + '"'


def _for_dot(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
