"""Defines an edge, and reads one from a record in a memory's `relations`."""

from __future__ import annotations

from typing import Literal, NamedTuple

from crumbs.graph.results import EdgeData, EdgeKind
from crumbs.model.edge import AGENT_CONFIDENCE, SYMMETRIC, proposed_edge, statement
from crumbs.model.fields import AUTHORITIES
from crumbs.model.memory import Memory
from crumbs.model.types import Authority

# An edge as it is stored in its source's front matter.
Record = dict[str, str]

_USER_CONFIDENCE = 1.0
_OTHERS_CONFIDENCE = 0.8
_LINK_CONFIDENCE = 0.3
_HINT_CONFIDENCE = 0.1


class Edge(NamedTuple):
    source: str  # A node's id, like `target`.
    predicate: str
    target: str
    kind: EdgeKind = "relation"
    authority: Authority | Literal[""] = ""
    confidence: float = _USER_CONFIDENCE
    is_inferred: bool = False
    evidence: str = ""
    proposal: str = ""  # The id under which it waits in the inbox.

    @property
    def key(self) -> tuple[str, str, str]:
        """Returns a value that is equal for edges that say the same."""
        if self.predicate in SYMMETRIC and self.target < self.source:
            return self.predicate, self.target, self.source
        return self.predicate, self.source, self.target

    def other_end(self, node: str) -> str:
        return self.target if node == self.source else self.source

    def data(self) -> EdgeData:
        return {
            "from": self.source,
            "predicate": self.predicate,
            "to": self.target,
            "kind": self.kind,
            "authority": self.authority or None,
            "confidence": self.confidence,
            "inferred": self.is_inferred,
            "evidence": self.evidence or None,
            "proposal": self.proposal or None,
        }


def edge_of(memory: Memory, record: Record) -> Edge:
    """Returns the edge that one of this memory's records states."""
    predicate, target = statement(record)
    authority = _authority_of(memory, record)
    is_proposal = record == proposed_edge(memory)
    is_inferred = authority == "agent" or is_proposal
    confidence = _confidence_of(record, authority)
    if is_inferred:
        confidence = min(confidence, AGENT_CONFIDENCE)
    return Edge(
        source=record["from"] if is_proposal else memory.id,
        predicate=predicate,
        target=target,
        authority=authority,
        confidence=confidence,
        is_inferred=is_inferred,
        evidence=record.get("evidence", ""),
        proposal=memory.id if is_proposal else "",
    )


def target_of(record: Record) -> str:
    """Returns the id of the node that a record points at, which is empty if it names none."""
    _, target = statement(record)
    return target


def records_of(memory: Memory) -> list[Record]:
    """Returns its `relations`, and a record for each id in `supersedes` that they do not state."""
    records = list(memory.relations)
    stated = {statement(record) for record in records}
    for id in memory.supersedes:
        if ("supersedes", id) not in stated:
            records.append({"predicate": "supersedes", "to": id})
    return records


def link_edge(memory: Memory, target: str) -> Edge:
    return Edge(memory.id, "links_to", target, "link", memory.authority, _LINK_CONFIDENCE)


def hint_edge(one: str, other: str, shared_tags: frozenset[str]) -> Edge:
    evidence = ", ".join(sorted(shared_tags))
    return Edge(one, "shares_tags", other, "hint", confidence=_HINT_CONFIDENCE, evidence=evidence)


def _authority_of(memory: Memory, record: Record) -> Authority:
    """Returns the record's own authority, or else its memory's. Someone else's file cannot claim the user's."""
    if record.get("provenance") in ("agent", "inferred"):
        return "agent"
    authority = memory.authority
    for known in AUTHORITIES:
        if known == record.get("authority", "").lower():
            authority = known
    if authority == "user" and memory.scope in ("team", "peer"):
        return "import"
    return authority


def _confidence_of(record: Record, authority: Authority) -> float:
    default = _USER_CONFIDENCE if authority == "user" else _OTHERS_CONFIDENCE
    try:
        stated = float(record.get("confidence", ""))
    except ValueError:
        return default
    return stated if 0 <= stated <= 1 else default
