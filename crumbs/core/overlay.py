"""What holds when several stores are seen together: which memory gives way, and which is disputed."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.text import decode
from crumbs.core.copies import Copies
from crumbs.core.doubts.marks import Doubts
from crumbs.core.stores import checkout_top, source_exists
from crumbs.model.memory import text_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog

IMPORT_LEDGER = "imported.txt"


def overruling(theirs: Memory) -> dict[str, str]:
    """The relation by which a memory of the user's hides another store's, for as long as that has these words."""
    return {"predicate": "contradicts", "to": theirs.id, "overrules": text_digest(theirs.body)}


class Overlay:
    def __init__(self, ctx: Context, catalogs: Sequence[Catalog], now: str, *, thorough: bool = False) -> None:
        self._ctx, self._agent, self._catalogs, self._now = ctx, ctx.agent, catalogs, now
        self.sources: dict[str, bool] = {}  # The imported files that were looked for, and whether each is there.
        self._top = ""
        self._imported: set[str] | None = None
        self._position = {catalog.store.root: number for number, catalog in enumerate(catalogs)}
        self._pointing: dict[tuple[str, str], list[Memory]] | None = None
        self._copies = Copies(ctx, catalogs)
        self.doubts = Doubts(ctx, (catalog.store for catalog in catalogs), now, thorough=thorough)

    def admits(self, memory: Memory) -> bool:
        """Whether a memory is seen here. Another store's gives way to a nearer one with its text or its subject."""
        position = self._position[memory.root]
        store = self._catalogs[position].store
        if store.is_own:
            return not self._copies.has_fallen_behind(memory)
        if store.scope == "parent" and (self._is_withheld(memory) or self._overriding(memory)):
            return False
        if store.is_flat:
            memory = self._without_known_facts(memory)
            if not memory.body and memory.file == "MEMORY.md":
                return False
        if self._is_known(memory.body, position) or self._is_overruled(memory):
            return False
        return not (store.is_flat and self._copies.has_reworded_copy(memory))

    def may_come_up(self, memory: Memory) -> bool:
        """Whether a hook may give it without being asked."""
        if memory.manual or memory.status_at(self._now) != "active":
            return False
        return self.is_news_to_agent(memory) and self.admits(memory)

    def is_for_start(self, memory: Memory) -> bool:
        """Instructions that address one host are no standing rules for another."""
        is_for_others = bool(memory.written_for) and self._agent not in memory.written_for
        return not is_for_others and self.may_come_up(memory)

    def is_news_to_agent(self, memory: Memory) -> bool:
        """False when the agent's host loads this text by itself. It loads no parent's file, nor one that is gone."""
        store = self._catalogs[self._position[memory.root]].store
        if self._is_agents_own_index(memory):
            return bool(self._without_known_facts(memory.replace(body=memory.unloaded)).body)
        if not memory.is_loaded_by(self._agent) or store.scope == "parent":
            return True
        # The first release took the notes beside a host's MEMORY.md to be loaded with it.
        live = self._copies.live_file(memory)
        if live and live[1] != "MEMORY.md":
            return True
        file = memory.source.partition("#")[0]
        return bool(file) and not (self._is_there(file) or self._is_there(memory.source.rpartition("#")[0] or file))

    def marked(self, memory: Memory, *, with_doubts: bool = True, as_given: bool = False) -> Memory:
        """With the `marks` that a reader should know of. Doubts take a look at the code, so they can be put off.

        `as_given` to the agent, its host's own MEMORY.md has only the facts that the host does not load.
        """
        store = self._catalogs[self._position[memory.root]].store
        if as_given and self._is_agents_own_index(memory):
            memory = memory.replace(body=memory.unloaded, title="The end of MEMORY.md", description="")
        if store.is_flat:
            memory = self._without_known_facts(memory)
        is_active = memory.status_at(self._now) == "active"
        marks = self.doubts.about(memory) if with_doubts and is_active else []
        marks += [f"contested by {other.id}" for other in self._pointing_at(memory, "contradicts") if is_active]
        marks += [f"solved by {other.id}" for other in self.solvers(memory)[:1]]
        marks += [f"conflicts with {rival.id} of {rival.origin}; ask the user" for rival in self.rivals(memory)]
        if is_active and store.is_own and self._copies.has_fallen_behind(memory):
            marks.append("its source has changed, and is given in its place until the next import")
        marks += ["as last seen; its root is unreachable"] * store.is_unreachable
        return memory.replace(marks=tuple(marks)) if marks else memory

    def solvers(self, memory: Memory) -> list[Memory]:
        """A problem is open until it has one."""
        return self._pointing_at(memory, "solves") if memory.type in ("problem", "goal") else []

    def rivals(self, memory: Memory) -> list[Memory]:
        """The memories of equally near parents that say something else on the same subject."""
        if memory.scope != "parent":
            return []
        hops = self._hops(memory)
        others = (m for m in self._on_subject(memory) if self._hops(m) == hops and m.body != memory.body)
        return [other for other in others if not self._is_overruled(other)]

    def _is_overruled(self, memory: Memory) -> bool:
        """Only by a store of the user's own, so a repository's text hides nothing."""
        ours = (other for other in self._pointing_at(memory, "contradicts") if other.scope in ("project", "global"))
        return any(overruling(memory).items() <= relation.items() for other in ours for relation in other.relations)

    def _is_there(self, file: str) -> bool:
        if file not in self.sources:
            self._top = self._top or checkout_top(self._ctx)
            self.sources[file] = source_exists(self._ctx, self._top, file)
        return self.sources[file]

    def _is_agents_own_index(self, memory: Memory) -> bool:
        store = self._catalogs[self._position[memory.root]].store
        return bool(self._agent) and self._agent == store.loaded_by and memory.file == "MEMORY.md"

    def _without_known_facts(self, memory: Memory) -> Memory:
        """Import takes another tool's MEMORY.md fact by fact, so that is how it gives way."""
        if memory.file != "MEMORY.md":
            return memory
        from crumbs.model.native import without_known

        rest = without_known(memory.body, lambda text: self._is_known(text, self._position[memory.root]))
        if rest == memory.body:
            return memory
        return memory.replace(body=rest, title="MEMORY.md")  # Its title may be one of the facts that were cut.

    def _is_known(self, text: str, position: int) -> bool:
        """A peer's entry that was imported stays hidden whatever became of it here: edited, retired or erased."""
        store = self._catalogs[position].store
        twins = (twin for nearer in self._catalogs[:position] for twin in nearer.with_text(text))
        if store.scope != "peer":
            return any(twin.status_at(self._now) == "active" for twin in twins)
        if any(twin.status != "pending" for twin in twins):
            return True
        return store.is_flat and text_digest(text) in self._imported_texts()

    def _imported_texts(self) -> set[str]:
        """The digests that import keeps of each text as its source had it; see `importing.stamp`."""
        if self._imported is None:
            ledgers = (files.read(c.store.path(IMPORT_LEDGER)) for c in self._catalogs if c.store.is_own)
            stamps = (line.rpartition(" ")[2] for ledger in ledgers for line in decode(ledger or b"").split("\n"))
            self._imported = {text for stamp in stamps for text in stamp.split("-")[1:2]}
        return self._imported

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
        names = {"all", folder, folder.rpartition("-")[0]}
        names |= {child.project.name, os.path.basename(child.project.folder)} if child.project else set()
        return not {name.casefold() for name in names} & {name.casefold() for name in memory.passes_to}

    def _pointing_at(self, target: Memory, predicate: str) -> list[Memory]:
        """A repository's text cannot cast doubt on the user's own, nor close their problems."""
        if self._pointing is None:
            self._pointing = {}
            ours = (m for c in self._catalogs if c.store.is_own or c.store.scope == "team" for m in c.linking())
            for memory in (m for m in ours if m.status_at(self._now) == "active"):
                for relation in memory.relations:
                    self._pointing.setdefault((relation.get("predicate", ""), relation.get("to", "")), []).append(
                        memory
                    )
        found = self._pointing.get((predicate, target.id), ())
        return [memory for memory in found if memory.scope != "team" or target.scope in ("team", "peer")]
