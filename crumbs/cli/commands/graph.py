"""relate and graph"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from crumbs.base import fastjson
from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import count
from crumbs.cli import terminal
from crumbs.cli.command import Command, Operand, Option
from crumbs.cli.options import CONFIRMED, SCOPE
from crumbs.graph import diagram, entities, relate
from crumbs.graph import queries as graph
from crumbs.graph import wording as relations
from crumbs.model.edge import PREDICATES
from crumbs.model.fields import TYPES

Data = dict[str, Any]

_DRAWINGS: dict[str, Callable[[Data], str]] = {
    "mermaid": diagram.mermaid,
    "dot": diagram.dot,
    "json": lambda data: fastjson.dumps(data, 2),
}
_FORMAT = Option("--format", "By default, text.", "FORMAT", choices=("text", *_DRAWINGS, "html"))
_NODES_ON_A_PAGE = 300
_HISTORY = Option("--history", "Also the edges of retired memories.")
_NO_HINTS = Option("--no-hints", "Leave out the hints from shared tags.", key="hints", const=False)
_NODE = "A memory, or an entity's name."


def _relate(ctx: Context, remove: bool = False, confidence: str | None = None, **values: Any) -> Data:
    if remove:
        if confidence is not None or "evidence" in values:
            raise UsageError("--remove takes the whole relation away; leave out --evidence and --confidence.")
        values.pop("confirmed", None)
        return relate.unrelate(ctx, **values)
    try:
        number = None if confidence is None else float(confidence)
    except ValueError:
        raise UsageError(f"--confidence takes a number from 0 to 1, not {confidence!r}.") from None
    return relate.relate(ctx, **values, confidence=number)


def _with_format(operation: Callable[..., Data]) -> Callable[..., Data]:
    return lambda ctx, format="text", **values: operation(ctx, **values) | {"format": format}


def _whole(ctx: Context, format: str = "text", **values: Any) -> Data:
    usual: Data = {"limit": _NODES_ON_A_PAGE} if format == "html" else {}
    return graph.graph(ctx, **usual | values) | {"format": format}


def _page(data: Data, ctx: Context) -> str:
    """Nobody wants HTML in their terminal, so there it is saved and opened."""
    from crumbs.web.dashboard.graphpage import graph_page

    page = graph_page(data, ctx.clock())
    if not terminal.is_terminal(sys.stdout):
        return page.removesuffix("\n")
    from crumbs.web.dashboard.run import publish

    return str(publish(ctx, "graph", page)["path"])


def _drawing(as_text: Callable[[Data, float], str]) -> Callable[[Data, Context], str]:
    def show(data: Data, ctx: Context) -> str:
        if data["format"] == "html":
            return _page(data, ctx)
        return as_text(data, ctx.clock()) if data["format"] == "text" else _DRAWINGS[data["format"]](data)

    return show


def _show_renamed(data: Data, ctx: Context) -> str:
    return f'Renamed it to "{data["entity"]["name"]}" in {count(len(data["memories"]), "memory", "memories")}.'


COMMANDS = (
    Command(
        "relate",
        "Say how a memory relates to another, or to a named thing.",
        _relate,
        lambda data, ctx: relations.related(data, ctx.clock()),
        [
            Operand("source", "The memory that the relation starts from.", name="A"),
            Operand("predicate", f"One of: {', '.join(PREDICATES)}."),
            Operand("target", "The other memory.", optional=True, name="B"),
            Option("--to-entity", "In place of B: a service, library, person or other thing.", "NAME", key="entity"),
            Option("--evidence", "The quote or command that shows it.", "TEXT"),
            Option("--confidence", "From 0 to 1. An agent's is at most 0.5.", "NUMBER"),
            Option("--remove", "Take this relation away."),
            CONFIRMED,
        ],
        details="`A supersedes B` retires B, as `supersede` does. A problem is open until an active memory solves it.",
        examples=[
            'crumbs relate k3f9a2 solves p81c0d --evidence "No task lost in 40 deploys"',
            "crumbs relate k3f9a2 depends_on --to-entity Redis",
            "crumbs relate k3f9a2 solves p81c0d --remove",
        ],
    ),
    Command(
        "graph",
        "Show how memories relate.",
        _whole,
        _drawing(relations.whole),
        [
            _FORMAT,
            SCOPE,
            Option("--type", "Only the edges of memories of this type.", "TYPE", usual=TYPES),
            Option("--tag", "Only the edges of memories with this tag.", "TAG", key="tags", repeats=True),
            Option("--limit", "At most this many nodes, the best connected first.", "N"),
            Option("--isolated", "Also the memories that have no edge."),
            _NO_HINTS,
            _HISTORY,
        ],
        details="A [[link]] in a memory's text is a weak edge, and two shared tags are a hint. As html it "
        f"has at most {_NODES_ON_A_PAGE} nodes unless --limit is given, and at a terminal it opens in a browser.",
        examples=["crumbs graph", "crumbs graph --format mermaid --tag jobs", "crumbs graph --format html"],
    ),
    Command(
        "graph around",
        "Show what a memory or an entity is related to.",
        _with_format(graph.around),
        _drawing(relations.around),
        [
            Operand("ref", _NODE, takes="words"),
            Option("--depth", "How many edges to follow outwards. By default, 1.", "N"),
            Option("--limit", f"At most this many nodes, the nearest first. By default, {graph.AROUND_LIMIT}.", "N"),
            _FORMAT,
            _NO_HINTS,
            _HISTORY,
        ],
        examples=["crumbs graph around k3f9a2 --depth 2", "crumbs graph around Redis"],
    ),
    Command(
        "graph path",
        "Find the shortest chain of edges between two memories or entities.",
        _with_format(graph.path),
        _drawing(relations.path),
        [
            Operand("source", _NODE, name="A"),
            Operand("target", _NODE, name="B"),
            Option("--depth", f"The most edges to follow. By default, {graph.PATH_DEPTH}.", "N"),
            Option("--include-inferred", "Also follow agents' edges and proposed ones."),
            _FORMAT,
            _HISTORY,
        ],
        details="It follows edges either way, and never a hint. The answer is found, not found, or truncated "
        "when the search stopped at --depth. The last two exit 1.",
        examples=["crumbs graph path k3f9a2 p81c0d --include-inferred"],
        failed=lambda data: data["outcome"] != "found",
    ),
    Command(
        "graph doctor",
        "Find broken, circular and outdated edges, and list the open problems.",
        graph.doctor,
        lambda data, ctx: relations.doctor(data, ctx.clock()),
        details="It exits 1 for an edge that is malformed, leads nowhere or leads to its own source.",
        examples=["crumbs graph doctor"],
        failed=lambda data: not data["ok"],
    ),
    Command(
        "graph entities",
        "List the things that relations name.",
        entities.entities,
        lambda data, ctx: relations.entities(data, ctx.clock()),
        [Option("--similar", "Only names that may be spellings of one thing.")],
        examples=["crumbs graph entities --similar"],
    ),
    Command(
        "graph rename",
        "Rename an entity, or join it to another.",
        entities.rename_entity,
        _show_renamed,
        [Operand("old", "The entity's name."), Operand("new", "Its new name, or that of the entity to join.")],
        examples=["crumbs graph rename postgres PostgreSQL"],
    ),
)
