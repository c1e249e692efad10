"""An edge, and what a stored record means."""

from __future__ import annotations

from typing import Any, NamedTuple

from crumbs.model.edge import AGENT_CONFIDENCE, SYMMETRIC, proposed_edge, statement
from crumbs.model.fields import AUTHORITIES
from crumbs.model.memory import Memory

RELATION, LINK, HINT = "relation", "link", "hint"
_LINK_CONFIDENCE, _HINT_CONFIDENCE = 0.3, 0.1


class Edge(NamedTuple):
    """`source` and `target` are node ids. `proposal` is the id under which it waits in the inbox."""

    source: str
    predicate: str
    target: str
    kind: str = RELATION
    authority: str = ""
    confidence: float = 1.0
    is_inferred: bool = False
    evidence: str = ""
    proposal: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for edges that say the same."""
        ends = (self.source, self.target)
        return (self.predicate, *(sorted(ends) if self.predicate in SYMMETRIC else ends))

    def other_end(self, node: str) -> str:
        return self.target if node == self.source else self.source

    def data(self) -> dict[str, Any]:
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


def edge_of(memory: Memory, record: dict[str, str]) -> Edge:
    """A record that states no authority has its memory's. In someone else's file, none has the user's."""
    stated = "agent" if record.get("provenance") in ("agent", "inferred") else record.get("authority", "").lower()
    authority = stated if stated in AUTHORITIES else memory.authority
    if authority == "user" and memory.scope in ("team", "peer"):
        authority = "import"
    proposal = memory.id if record == proposed_edge(memory) else ""
    is_inferred = authority == "agent" or bool(proposal)
    confidence = _fraction(record.get("confidence", ""), 1.0 if authority == "user" else 0.8)
    confidence = min(confidence, AGENT_CONFIDENCE) if is_inferred else confidence
    source, evidence = record["from"] if proposal else memory.id, record.get("evidence", "")
    return Edge(source, *statement(record), RELATION, authority, confidence, is_inferred, evidence, proposal)


def records_of(memory: Memory) -> list[dict[str, str]]:
    """Its `relations`, and a record for each id in `supersedes` that they say nothing about."""
    stated = set(map(statement, memory.relations))
    bare = (id for id in memory.supersedes if ("supersedes", id) not in stated)
    return [*memory.relations, *({"predicate": "supersedes", "to": id} for id in bare)]


def link(memory: Memory, target: str) -> Edge:
    return Edge(memory.id, "links_to", target, LINK, memory.authority, _LINK_CONFIDENCE)


def hint(one: str, other: str, tags: frozenset[str]) -> Edge:
    return Edge(one, "shares_tags", other, HINT, "", _HINT_CONFIDENCE, evidence=", ".join(sorted(tags)))


def _fraction(text: str, default: float) -> float:
    try:
        return float(text) if 0 <= float(text) <= 1 else default
    except ValueError:
        return default
