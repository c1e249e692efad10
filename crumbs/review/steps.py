"""One item of a plan, and what it makes of its memories. No step writes words of its own into a fact."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crumbs.model.frontmatter import trim
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.review.merging import merged

ACTIONS = ("merge", "split", "retype", "retag")
_PASSED_TO_SKILL = ("tags", "authority", "confidence", "expires", "volatility", "source", "origin", "applies_to")


@dataclass(frozen=True)
class PlanStep:
    """`files` name its memories; a merge keeps the first. `lines` are the first and last that become a skill."""

    action: str
    files: tuple[str, ...]
    reason: str
    type: str = ""
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    title: str = ""
    lines: tuple[int, ...] = ()

    @property
    def rewrites(self) -> bool:
        return self.action in ("merge", "split")

    def id(self, memories: Sequence[Memory]) -> str:
        """The same proposal for the same texts has the same id in every plan."""
        texts = sorted((memory.id, memory.body) for memory in memories)
        return derived_id(repr((self.action, self.type, self.add, self.remove, self.title, self.lines, texts)))[:6]

    def summary(self, memories: Sequence[Memory]) -> str:
        first = memories[0]
        if self.action == "merge":
            return f"Merge {', '.join(memory.id for memory in memories[1:])} into {first.id}"
        if self.action == "split":
            return f'Split the skill "{self.title}" out of {first.id}'
        which = first.id if len(memories) == 1 else f"{len(memories):,} memories"
        if self.action == "retype":
            return f"Retype {which} as {self.type}"
        return f"Retag {which}: " + " ".join([*(f"+{tag}" for tag in self.add), *(f"-{tag}" for tag in self.remove)])

    def effect(self, memories: Sequence[Memory]) -> tuple[list[dict[str, Any]], list[Memory]]:
        """The fields that change in each memory, and the memories to add."""
        if self.action == "merge":
            return [merged(memories), *({"status": "superseded"} for _ in memories[1:])], []
        if self.action == "split":
            return self._split(memories[0])
        if self.action == "retype":
            return [{"type": self.type} for _ in memories], []
        kept = ((tag for tag in memory.tags if tag not in self.remove) for memory in memories)
        return [{"tags": tuple(dict.fromkeys((*tags, *self.add)))} for tags in kept], []

    def _split(self, memory: Memory) -> tuple[list[dict[str, Any]], list[Memory]]:
        lines, (first, last) = memory.body.split("\n"), self.lines
        passed = {key: getattr(memory, key) for key in _PASSED_TO_SKILL}
        skill = Memory(type="skill", title=self.title, body=trim("\n".join(lines[first - 1 : last])), **passed)
        rest = [*lines[: first - 1], f"See the skill [[{self.title}]].", *lines[last:]]
        return [{"body": trim("\n".join(rest))}], [skill]
