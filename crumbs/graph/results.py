"""The JSON of `relate` and `graph`. docs/trust.md describes each key."""

from typing import Literal, NotRequired, TypedDict

from crumbs.memories.results import WriteResult
from crumbs.model.shapes import MemoryData
from crumbs.model.types import Authority, Scope, SearchedType, Status

EdgeKind = Literal["relation", "link", "hint"]
PathOutcome = Literal["found", "not_found", "truncated"]
FaultLevel = Literal["problem", "warning"]
FaultKind = Literal[
    "malformed",
    "dangling",
    "loop",
    "unknown_predicate",
    "retired_target",
    "not_retired",
    "cycle",
    "tension",
    "broken_link",
    "similar_entities",
]


class Node(TypedDict):
    id: str
    kind: Literal["memory", "entity"]
    title: str
    type: SearchedType | Literal["entity"]
    scope: Scope | Literal[""] | None
    status: Status | None
    path: str | None
    tags: list[str]
    open: bool | None  # None except for an active problem.
    distance: NotRequired[int]  # Only in the result of `around`.


# It is declared by a call because `from` is a keyword.
EdgeData = TypedDict(
    "EdgeData",
    {
        "from": str,
        "predicate": str,
        "to": str,
        "kind": EdgeKind,
        "authority": Authority | None,
        "confidence": float,
        "inferred": bool,
        "evidence": str | None,
        "proposal": str | None,
        "direction": NotRequired[Literal["forward", "backward"]],  # Only in the result of `path`.
    },
)


class EdgeWithEnds(TypedDict):
    edge: EdgeData
    nodes: list[Node]  # Its source and its target. It is empty if one of them is gone.


class RelateResult(WriteResult, EdgeWithEnds):
    """The result of writing an edge. `memory` is the edge's source, or the proposal."""


class ProposedEdge(MemoryData, EdgeWithEnds):
    """A proposed edge as the inbox lists it."""

    awaiting: list[MemoryData]  # The memory that accepting it would retire, if any.
    proposed_by: str | None  # The agent that made it, if that is known.


class Drawing(TypedDict):
    """What every result that can be drawn has."""

    nodes: list[Node]
    edges: list[EdgeData]
    format: NotRequired[str]  # The CLI adds the value of --format.


class GraphResult(Drawing):
    total: int  # The number of nodes before the limit.
    truncated: bool


class AroundResult(GraphResult):
    center: str
    more_hints: int


_PathEnds = TypedDict("_PathEnds", {"from": str | None, "to": str})


class PathResult(Drawing, _PathEnds):
    """A path, or without a `from`, all that leads to its end."""

    outcome: PathOutcome
    depth: int | None
    needs_inferred: bool  # True if there is a path only over inferred edges.


class Fault(TypedDict):
    level: FaultLevel
    kind: FaultKind
    ids: list[str]  # The nodes that it concerns.
    message: str  # It ends with the remedy.


class LinkTarget(TypedDict):
    id: str | None


class DoctorResult(TypedDict):
    ok: bool  # False if any finding has the level "problem".
    findings: list[Fault]
    checked: int
    open_problems: list[Node]  # The memories of the type "problem" that nothing solves.


class EntityName(TypedDict):
    id: str
    name: str


class EntityData(EntityName):
    mentioned_by: list[str]


class EntityList(TypedDict):
    entities: list[EntityData]
    groups: list[list[str]] | None  # With `similar`: the ids that may be one thing.


class RenameResult(TypedDict):
    outcome: Literal["renamed", "unchanged"]
    entity: EntityName
    memories: list[MemoryData]
