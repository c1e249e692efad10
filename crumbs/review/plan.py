"""A plan: steps that do not get in each other's way, for a store in one exact state."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.review.steps import PlanStep
from crumbs.store.layout import Store

_LAYOUT = 1


@dataclass(frozen=True)
class Plan:
    """`version` is the store's. `more` counts the steps that wait for the next plan."""

    version: str
    steps: tuple[PlanStep, ...]
    more: int = 0
    instruction: str = ""
    backend: str = ""
    considered: int = 0
    dropped: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return derived_id(repr((self.version, self.steps)))

    def items(self, memories: Mapping[str, Memory]) -> dict[str, PlanStep]:
        return {step.id([memories[file] for file in step.files]): step for step in self.steps}


def version_of(memories: Iterable[Memory], now: str) -> str:
    """Changes with any memory's content, place or expiry, and not with a file's time."""
    ordered = sorted(memories, key=lambda memory: memory.file)
    return digest(b"".join(digest(repr((vars(memory), memory.is_expired(now)))) for memory in ordered)).hex()


def compatible(steps: Iterable[PlanStep]) -> tuple[list[PlanStep], int]:
    """Those that can be approved in any order, and how many cannot. A merge or a split has its memories to itself."""
    kept: list[PlanStep] = []
    rewritten: set[str] = set()
    retyped: set[str] = set()
    ordered = sorted(dict.fromkeys(steps), key=lambda step: not step.rewrites)
    for step in ordered:
        if rewritten.isdisjoint(step.files) and (step.action != "retype" or retyped.isdisjoint(step.files)):
            kept.append(step)
            rewritten.update(step.files if step.rewrites else ())
            retyped.update(step.files if step.action == "retype" else ())
    return kept, len(ordered) - len(kept)


def save_plan(store: Store, plan: Plan) -> bool:
    return files.save_state(_path(store), (_LAYOUT, asdict(plan)))


def saved_plan(store: Store) -> Plan | None:
    try:
        layout, saved = files.load_state(_path(store))
        fields: dict[str, Any] = saved | {"steps": tuple(PlanStep(**step) for step in saved["steps"])}
        return Plan(**fields) if layout == _LAYOUT else None
    except (TypeError, ValueError, KeyError):
        return None


def _path(store: Store) -> str:
    """A plan may quote a memory, and a hard forget empties this folder."""
    return os.path.join(store.cache_folder, "plan")
