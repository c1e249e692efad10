"""Decides what holds when several stores are seen together: which memory gives way, and which is disputed."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.text import decode, one_line, shorten
from crumbs.core.copies import Copies
from crumbs.core.doubts.marks import Doubts
from crumbs.core.reads import Reads
from crumbs.core.stores import checkout_top
from crumbs.model.claim import claim_of
from crumbs.model.memory import imported_text_digest, text_digest
from crumbs.store.layout import IMPORT_LEDGER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store

_HOSTS_INDEX = "MEMORY.md"
_LONGEST_QUOTED = 160


def overruling(theirs: Memory) -> dict[str, str]:
    """Returns the relation by which one of the user's memories hides another store's, until that one is reworded."""
    return {"predicate": "contradicts", "to": theirs.id, "overrules": text_digest(theirs.body)}


class Overlay:
    """The catalogs come nearest first. `reads` has the files besides them that its answers have depended on."""

    def __init__(self, ctx: Context, catalogs: Sequence[Catalog], now: str, *, thorough: bool = False) -> None:
        self._ctx = ctx
        self._catalogs = catalogs
        self._now = now
        self._position = {catalog.store.root: number for number, catalog in enumerate(catalogs)}
        self._copies = Copies(ctx, catalogs)
        self.reads = Reads()
        self.doubts = Doubts(ctx, [catalog.store for catalog in catalogs], now, thorough=thorough, reads=self.reads)
        # These are worked out when they are first needed.
        self._top = ""
        self._existing_sources: dict[str, bool] = {}
        self._proposals: list[Memory] | None = None
        self._imported: set[str] | None = None
        self._incoming: dict[tuple[str, str], list[Memory]] | None = None

    def admits(self, memory: Memory) -> bool:
        """True if the memory is seen here. Another store's gives way to a nearer one with its text or its subject."""
        store = self._store_of(memory)
        if store.is_own:
            return not self._copies.has_fallen_behind(memory) and not self.has_team_copy(memory)
        if store.scope == "parent" and (self._stays_with_parent(memory) or self._has_nearer_on_subject(memory)):
            return False
        if store.is_flat:
            memory = self._without_known_facts(memory)
            if not memory.body and memory.file == _HOSTS_INDEX:
                return False
        if self._is_known(memory.body, store) or self._is_overruled(memory):
            return False
        return not (store.is_flat and self._copies.has_reworded_copy(memory))

    def has_team_copy(self, memory: Memory) -> bool:
        """True if the user shared this memory and this checkout has the team's file, even if the team retired it."""
        if not memory.shared_as or memory.scope != "project":
            return False
        return any(catalog.with_id(memory.shared_as) for catalog in self._catalogs if catalog.store.scope == "team")

    def may_come_up(self, memory: Memory) -> bool:
        """True if a hook may give the memory to this agent without being asked."""
        if memory.manual or not self._is_active(memory) or not self._ctx.is_in_role(memory.role):
            return False
        if memory.written_for and self._ctx.agent not in memory.written_for:
            return False
        return not self.is_loaded_by_host(memory) and self.admits(memory)

    def is_loaded_by_host(self, memory: Memory) -> bool:
        """True if the agent's host loads this text by itself. No host loads a parent's file, or one that is gone."""
        if self._is_agents_own_index(memory):
            return not self._without_known_facts(memory.replace(body=memory.unloaded)).body
        if not memory.is_loaded_by(self._ctx.agent) or self._store_of(memory).scope == "parent":
            return False
        # The first release took the notes beside a host's MEMORY.md to be loaded with it.
        live = self._copies.live_file(memory)
        if live and live.file != _HOSTS_INDEX:
            return False
        # A source may have a section after a `#`, and the file's own name may have one too.
        file = memory.source.partition("#")[0]
        longer_name = memory.source.rpartition("#")[0] or file
        return not file or self._source_exists(file) or self._source_exists(longer_name)

    def marked(self, memory: Memory, *, with_doubts: bool = True, as_given: bool = False) -> Memory:
        """Returns the memory with the `marks` that a reader should know of.

        Doubts take a look at the code, so a caller can put them off. With `as_given`, the MEMORY.md of the agent's own
        host has only the facts that the host does not load.
        """
        store = self._store_of(memory)
        if as_given and self._is_agents_own_index(memory):
            memory = memory.replace(body=memory.unloaded, title="The end of MEMORY.md", description="")
        if store.is_flat:
            memory = self._without_known_facts(memory)
        is_active = self._is_active(memory)
        marks = []
        if is_active and with_doubts:
            marks += self.doubts.about(memory)
        if is_active:
            marks += [f"contested by {other.id}" for other in self._pointing_at(memory, "contradicts")]
            marks += self._enforcement(memory) + self._waiting_changes(memory) + self._before_its_branch(memory)
        if solvers := self.solvers(memory):
            marks.append(f"solved by {solvers[0].id}")
        for rival in self.rivals(memory):
            marks.append(f"conflicts with {rival.id} of {rival.origin}; ask the user")
        if is_active and store.is_own and self._copies.has_fallen_behind(memory):
            marks.append("its source has changed, and is given in its place until the next import")
        if store.is_unreachable:
            marks.append("as last seen; its root is unreachable")
        return memory.replace(marks=tuple(marks)) if marks else memory

    def solvers(self, memory: Memory) -> list[Memory]:
        """Returns the memories that solve a problem or complete a goal."""
        if memory.type not in ("problem", "goal"):
            return []
        return self._pointing_at(memory, "solves")

    def rivals(self, memory: Memory) -> list[Memory]:
        """Returns the memories of equally near parents that say something else on the same subject."""
        if memory.scope != "parent":
            return []
        hops = self._store_of(memory).hops
        found = []
        for other in self._on_subject(memory):
            if self._store_of(other).hops == hops and other.body != memory.body and not self._is_overruled(other):
                found.append(other)
        return found

    def _enforcement(self, memory: Memory) -> list[str]:
        if not memory.enforce:
            return []
        from crumbs.store.enforced import is_in_force

        self.reads.note(self._ctx.state("approved"))
        if is_in_force(self._ctx, memory):
            return [f"enforced: {memory.enforce}"]
        return ["not enforced"]

    def _before_its_branch(self, memory: Memory) -> list[str]:
        """What a branch's memory has replaced may still hold where that branch is not merged."""
        if not (memory.saved_on and memory.supersedes and self.doubts.unmerged_branch(claim_of(memory))):
            return []
        catalog = self._catalogs[self._position[memory.root]]
        return [f"until it is merged: {_quoted(old.body)}" for old in catalog.with_id(memory.supersedes[0])]

    def _waiting_changes(self, memory: Memory) -> list[str]:
        """The user may have said what a proposal says, so the agent should know of it, and that it is not in force."""
        if self._proposals is None:
            self._proposals = []
            for catalog in self._catalogs:
                if catalog.store.is_own or catalog.store.scope == "parent":
                    self._proposals += catalog.with_status("pending", self._now)
        for proposal in self._proposals:
            if proposal.root != memory.root:
                continue
            if memory.id in proposal.forgets:
                return ["an unconfirmed request to forget it waits for the user"]
            if memory.id in proposal.supersedes and proposal.body != memory.body:
                return [f"an unconfirmed change waits for the user, and is not in force: {_quoted(proposal.body)}"]
        return []

    def _store_of(self, memory: Memory) -> Store:
        return self._catalogs[self._position[memory.root]].store

    def _is_active(self, memory: Memory) -> bool:
        return memory.status_at(self._now) == "active"

    def _is_overruled(self, memory: Memory) -> bool:
        """Only the user's own stores can overrule, so a repository's text hides nothing."""
        for other in self._pointing_at(memory, "contradicts"):
            if other.scope not in ("project", "global"):
                continue
            wanted = overruling(memory).items()
            if any(wanted <= relation.items() for relation in other.relations):
                return True
        return False

    def _source_exists(self, file: str) -> bool:
        if file not in self._existing_sources:
            self._top = self._top or checkout_top(self._ctx)
            path = self._ctx.user_home + file[1:] if file.startswith("~/") else os.path.join(self._top, file)
            self.reads.note(path)
            self._existing_sources[file] = _has_text(path)
        return self._existing_sources[file]

    def _is_agents_own_index(self, memory: Memory) -> bool:
        agent = self._ctx.agent
        return memory.file == _HOSTS_INDEX and bool(agent) and agent == self._store_of(memory).loaded_by

    def _without_known_facts(self, memory: Memory) -> Memory:
        """Import takes another tool's MEMORY.md fact by fact, so that file gives way fact by fact too."""
        if memory.file != _HOSTS_INDEX:
            return memory
        from crumbs.model.native import without_known

        store = self._store_of(memory)
        rest = without_known(memory.body, lambda text: self._is_known(text, store))
        if rest == memory.body:
            return memory
        return memory.replace(body=rest, title=_HOSTS_INDEX)  # Its title may be one of the facts that were cut.

    def _is_known(self, text: str, store: Store) -> bool:
        """True if a nearer store has this text. A peer's note that was imported stays hidden even once it is erased."""
        duplicates = []
        for nearer in self._catalogs[: self._position[store.root]]:
            duplicates += nearer.with_text(text)
        if store.scope != "peer":
            return any(self._is_active(duplicate) and not self.has_team_copy(duplicate) for duplicate in duplicates)
        if any(duplicate.status != "pending" for duplicate in duplicates):
            return True
        return store.is_flat and text_digest(text) in self._imported_texts()

    def _imported_texts(self) -> set[str]:
        """Returns the digest of each text that was ever imported, as its source had it."""
        if self._imported is None:
            self._imported = set()
            for catalog in self._catalogs:
                if catalog.store.is_own:
                    self._imported |= self._digests_in(catalog.store.path(IMPORT_LEDGER))
        return self._imported

    def _digests_in(self, ledger: str) -> set[str]:
        self.reads.note(ledger)
        lines = decode(files.read(ledger) or b"").split("\n")
        return {imported_text_digest(line.rpartition(" ")[2]) for line in lines}

    def _has_nearer_on_subject(self, memory: Memory) -> bool:
        hops = self._store_of(memory).hops
        return any(self._store_of(other).hops < hops for other in self._on_subject(memory))

    def _on_subject(self, memory: Memory) -> list[Memory]:
        """Returns the memories on the same subject in the project's store and those of its other parents."""
        if not memory.subject:
            return []
        found = []
        for catalog in self._catalogs:
            if catalog.store.scope in ("project", "parent") and catalog.store.root != memory.root:
                found += catalog.with_subject(memory.subject)
        return [other for other in found if self._is_active(other) and not self._stays_with_parent(other)]

    def _stays_with_parent(self, memory: Memory) -> bool:
        """A parent's preference passes down only to the projects that its `passes_to` names."""
        if memory.scope != "parent" or memory.type != "preference":
            return False
        child = self._catalogs[0].store
        folder = os.path.basename(child.root)
        names = ["all", folder, folder.rpartition("-")[0]]
        if child.project:
            names += [child.project.name, os.path.basename(child.project.folder)]
        passes_to = {name.casefold() for name in memory.passes_to}
        return not any(name.casefold() in passes_to for name in names)

    def _pointing_at(self, target: Memory, predicate: str) -> list[Memory]:
        """Returns the active memories that have this relation to the target."""
        if self._incoming is None:
            self._incoming = self._read_relations()
        found = self._incoming.get((predicate, target.id), [])
        if target.scope in ("team", "peer"):
            return found
        # A repository's text cannot cast doubt on the user's own, nor close their problems.
        return [memory for memory in found if memory.scope != "team"]

    def _read_relations(self) -> dict[tuple[str, str], list[Memory]]:
        """Groups the user's and the team's memories by the predicate and the target of each relation."""
        incoming: dict[tuple[str, str], list[Memory]] = {}
        for catalog in self._catalogs:
            if not (catalog.store.is_own or catalog.store.scope == "team"):
                continue
            for memory in filter(self._is_active, catalog.linking()):
                for relation in memory.relations:
                    key = (relation.get("predicate", ""), relation.get("to", ""))
                    incoming.setdefault(key, []).append(memory)
        return incoming


def _quoted(text: str) -> str:
    line = shorten(one_line(text), _LONGEST_QUOTED).replace('"', "'")
    return f'"{line}"'


def _has_text(path: str) -> bool:
    """An emptied file is as good as gone."""
    try:
        return os.stat(path).st_size > 1
    except (OSError, ValueError):
        return False
