"""One item of a plan, and what it does to its memories. No step writes words of its own into a fact."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from crumbs.model.frontmatter import trim
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id, new_id
from crumbs.model.shapes import MemoryFields
from crumbs.model.types import MemoryType
from crumbs.review.logs import shortened
from crumbs.review.merging import merged
from crumbs.review.picking import ID_LENGTH
from crumbs.review.results import PlanAction


@dataclass
class Effect:
    changes: list[MemoryFields]  # The fields that change in each of the step's memories, in their order.
    added: list[Memory] = field(default_factory=list)


@dataclass(frozen=True)
class PlanStep:
    action: PlanAction
    files: tuple[str, ...]  # Those of its memories. A merge keeps the first.
    reason: str
    type: MemoryType | Literal[""] = ""  # For a retype.
    add: tuple[str, ...] = ()  # For a retag, as is `remove`.
    remove: tuple[str, ...] = ()
    title: str = ""  # For a split: the skill's title.
    lines: tuple[int, ...] = ()  # For a split: the first and the last line that become the skill, counted from 1.

    @property
    def rewrites_text(self) -> bool:
        """True if it changes which words are in view, and not only how they are labelled."""
        return self.action not in ("retype", "retag")

    def id(self, memories: Sequence[Memory]) -> str:
        """Returns an id that is the same in every plan, as long as the step and its memories' texts are."""
        texts = sorted((memory.id, memory.body) for memory in memories)
        identity = (self.action, self.type, self.add, self.remove, self.title, self.lines, texts)
        return derived_id(repr(identity))[:ID_LENGTH]

    def summary(self, memories: Sequence[Memory]) -> str:
        first, *others = memories
        if self.action == "merge":
            return f"Merge {', '.join(other.id for other in others)} into {first.id}"
        if self.action == "split":
            return f'Split the skill "{self.title}" out of {first.id}'
        if self.action in ("retire", "shorten"):
            return f'{self.action.capitalize()} {first.id}, "{first.title}"'
        which = f"{len(memories):,} memories" if others else first.id
        if self.action == "retype":
            return f"Retype {which} as {self.type}"
        tags = [f"+{tag}" for tag in self.add] + [f"-{tag}" for tag in self.remove]
        return f"Retag {which}: {' '.join(tags)}"

    def effect(self, memories: Sequence[Memory]) -> Effect:
        first, *others = memories
        if self.action == "merge":
            retirements = [MemoryFields(status="superseded") for _ in others]
            return Effect([merged(memories), *retirements])
        if self.action == "split":
            return self._split(first)
        if self.action == "retire":
            return Effect([MemoryFields(status="archived")])
        if self.action == "shorten":
            return _shorten(first)
        if self.action == "retype" and self.type:
            return Effect([MemoryFields(type=self.type) for _ in memories])
        return Effect([MemoryFields(tags=self._new_tags(memory)) for memory in memories])

    def _new_tags(self, memory: Memory) -> tuple[str, ...]:
        kept = [tag for tag in memory.tags if tag not in self.remove]
        return tuple(dict.fromkeys([*kept, *self.add]))

    def _split(self, memory: Memory) -> Effect:
        first, last = self.lines
        lines = memory.body.split("\n")
        skill = Memory(
            type="skill",
            title=self.title,
            body=trim("\n".join(lines[first - 1 : last])),
            tags=memory.tags,
            authority=memory.authority,
            confidence=memory.confidence,
            expires=memory.expires,
            volatility=memory.volatility,
            source=memory.source,
            origin=memory.origin,
            applies_to=memory.applies_to,
            role=memory.role,
        )
        rest = [*lines[: first - 1], f"See the skill [[{self.title}]].", *lines[last:]]
        return Effect([MemoryFields(body=trim("\n".join(rest)))], added=[skill])


def _shorten(memory: Memory) -> Effect:
    """The short text keeps the id, so that links, reports and later imports still find it. A copy has the whole."""
    short = shortened(memory.body)
    if short is None:
        return Effect([MemoryFields()])
    whole = memory.replace(id=new_id(), status="superseded", supersedes=(), imported="", loaded_by=(), shared_as="")
    return Effect([MemoryFields(body=short.text, supersedes=(*memory.supersedes, whole.id))], added=[whole])


def files_of(memories: Sequence[Memory]) -> tuple[str, ...]:
    return tuple(memory.file for memory in memories)
