"""What holds when several stores are seen together: which memory gives way, and which is disputed."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


class Overlay:
    def __init__(self, ctx: Context, catalogs: Sequence[Catalog], now: str) -> None:
        self._agent, self._catalogs, self._now = ctx.agent, catalogs, now
        self._position = {catalog.store.root: number for number, catalog in enumerate(catalogs)}
        self._contests: dict[str, list[str]] | None = None

    def admits(self, memory: Memory) -> bool:
        """Whether another store's memory is seen here. A nearer one with its text or its subject wins."""
        position = self._position[memory.root]
        store = self._catalogs[position].store
        if store.is_own:
            return True
        if store.scope == "parent" and (self._is_withheld(memory) or self._overriding(memory)):
            return False
        # A peer's entry that was imported and then retired here stays retired.
        twins = (twin for nearer in self._catalogs[:position] for twin in nearer.with_text(memory.body))
        return not any(
            twin.status_at(self._now) == "active" or (store.scope == "peer" and twin.status != "pending")
            for twin in twins
        )

    def is_news_to_agent(self, memory: Memory) -> bool:
        """False when the agent's host loads this text by itself."""
        store = self._catalogs[self._position[memory.root]].store
        return not self._agent or self._agent not in (*memory.loaded_by, store.loaded_by)

    def marked(self, memory: Memory) -> Memory:
        """With the `marks` that a reader should know of."""
        store = self._catalogs[self._position[memory.root]].store
        marks = [f"contested by {id}" for id in self._contested().get(memory.id, ())]
        marks += [f"conflicts with {rival.id} of {rival.origin}; ask the user" for rival in self.rivals(memory)]
        marks += ["as last seen; its root is unreachable"] * store.is_unreachable
        return memory.but(marks=tuple(marks)) if marks else memory

    def rivals(self, memory: Memory) -> list[Memory]:
        """The memories of equally near parents that say something else on the same subject."""
        if memory.scope != "parent":
            return []
        hops = self._hops(memory)
        return [m for m in self._on_subject(memory) if self._hops(m) == hops and m.body != memory.body]

    def _overriding(self, memory: Memory) -> list[Memory]:
        return [other for other in self._on_subject(memory) if self._hops(other) < self._hops(memory)]

    def _on_subject(self, memory: Memory) -> list[Memory]:
        lineage = (c for c in self._catalogs if c.store.scope in ("project", "parent") and c.store.root != memory.root)
        found = (
            (other for catalog in lineage for other in catalog.with_subject(memory.subject)) if memory.subject else ()
        )
        return [other for other in found if other.status_at(self._now) == "active" and not self._is_withheld(other)]

    def _hops(self, memory: Memory) -> int:
        return self._catalogs[self._position[memory.root]].store.hops

    def _is_withheld(self, memory: Memory) -> bool:
        """A parent's preference passes down only where it is marked to."""
        if memory.scope != "parent" or memory.type != "preference":
            return False
        child = self._catalogs[0].store
        folder = os.path.basename(child.root)
        names = {"all", folder, folder.rpartition("-")[0], child.project.name.casefold() if child.project else ""}
        return not names & {name.casefold() for name in memory.passes_to}

    def _contested(self) -> dict[str, list[str]]:
        if self._contests is None:
            self._contests = {}
            ours = (m for catalog in self._catalogs if catalog.store.is_own for m in catalog.linking())
            for memory in (m for m in ours if m.status_at(self._now) == "active"):
                for relation in memory.relations:
                    if relation.get("predicate") == "contradicts":
                        self._contests.setdefault(relation.get("to", ""), []).append(memory.id)
        return self._contests
