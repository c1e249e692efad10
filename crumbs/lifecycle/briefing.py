"""Builds the parts of the start context that stay the same for as long as the stores do."""

from __future__ import annotations

from crumbs.base.errors import Unreachable
from crumbs.core.overlay import Overlay
from crumbs.lifecycle import selection as briefing
from crumbs.lifecycle.outline import Outline
from crumbs.model import block, times
from crumbs.model.claim import claim_of
from crumbs.model.entry import entry
from crumbs.model.fields import TYPES
from crumbs.model.memory import newest_first
from crumbs.records.digest import digest
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.rows import NEVER
from crumbs.store.triggers import publish_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.store.layout import Store
    from crumbs.store.scan import Listing

    Entries = list[tuple[str, str]]  # Each memory's id and line.

    class Briefing(TypedDict):
        text: str
        shown: list[str]  # The ids of the memories in the text.
        # The next memories in line, for the room that the changing parts leave.
        more_rules: Entries
        more: Entries
        from_peers: Entries
        total: int  # How many memories this agent could be given.
        claims: list[tuple[dict[str, Any], list[str] | None]]
        sources: dict[str, bool]
        pending: int
        challenged: list[str]
        until: str  # When the first memory expires.
        is_lasting: bool  # Whether it may be cached.


class Request:
    """What the start context is built from, besides the stores. All of it is part of the cache's key."""

    def __init__(self, room: int, shelves: list[str], *, subagent: bool, reads_hosts_memory: bool) -> None:
        self.room = room
        self.shelves = shelves
        self.subagent = subagent
        self.reads_hosts_memory = reads_hosts_memory


_UNFINISHED = "Some memory files have not been read yet; `crumbs index` reads them all."
_MOST_IN_LINE = 40
_MOST_CHALLENGED = 5
_DIGESTED = ("session", "goal", "problem")
# Shares of the room below the guidance.
_DIGEST_SHARE = 0.2
_MAP_SHARE = 0.3
_KEPT_FROM_RULES = 0.15  # However many rules there are, the agent learns that there is more.
# No more than this many of one type could fit, except that the user's old rules outrank new ones.
_MOST_RULES = 1000
_MOST_OF_A_TYPE = 200
_MOST_PAGES = 25


def brief(ctx: Context, stores: list[tuple[Store, Listing | None]], request: Request, *, settle: bool) -> Briefing:
    now = times.stamp(ctx.clock())
    settled = [_settle(ctx, store, listing) for store, listing in stores if store.is_own and settle]
    catalogs = [Catalog(ctx, store, listing) for store, listing in stores]
    overlay = Overlay(ctx, catalogs, now)
    candidates = _Candidates(catalogs, overlay, now)
    scrutiny = _Scrutiny(overlay)

    opening = _opening(catalogs, request)
    sections = _Sections(ctx, catalogs, overlay, now, candidates)
    # A mark takes room, which can change what is shown, and so what must be checked.
    while True:
        entries, shown = sections.fill(request.room - block.size(opening) - 2)
        if scrutiny.leaves_unchanged([memory for memory in shown if memory not in sections.in_digest]):
            break
        candidates.memories = scrutiny.replace_checked(candidates.memories)
    shown = scrutiny.check_each(shown)
    text = f"{opening}\n\n{entries}" if entries else opening
    if block.size(text) > request.room or (request.subagent and not candidates.total):
        text = ""
        shown = []

    more_rules, more, from_peers = sections.next_in_line(shown)
    result: Briefing = {
        "text": text,
        "shown": [memory.id for memory in shown],
        "more_rules": _entries(scrutiny, more_rules),
        "more": _entries(scrutiny, more),
        "from_peers": _entries(scrutiny, from_peers),
        "total": candidates.total,
        "claims": scrutiny.claims,
        "sources": overlay.sources,
        "pending": sum(catalog.counts(now)["pending"] for catalog in catalogs if catalog.store.is_own),
        "challenged": _challenged(catalogs, shown, now),
        "until": min((catalog.next_expiry(now) for catalog in catalogs), default=NEVER),
        "is_lasting": all(settled) and all(c.store.is_unreachable or c.is_in_step() for c in catalogs),
    }
    overlay.doubts.save()
    for catalog in catalogs:
        if catalog.store.scope in ("team", "parent"):
            publish_triggers(catalog)
        catalog.close()
    return result


def _opening(catalogs: list[Catalog], request: Request) -> str:
    """Each folder is named once here, since a path on every entry would halve the entries that fit."""
    stores = [catalog.store for catalog in catalogs if catalog.size()[0] or catalog.unread]
    folders = [(store.origin or store.scope, store.memory_folder) for store in stores if store.scope != "peer"]
    peers = [store for store in stores if store.scope == "peer"]
    folders += sorted((store.origin, store.root if store.is_flat else store.memory_folder) for store in peers)
    text = briefing.guidance(
        folders, request.shelves, may_save=not request.subagent, reads_hosts_memory=request.reads_hosts_memory
    )
    if any(catalog.unread for catalog in catalogs):
        return f"{text}\n{_UNFINISHED}"
    return text


class _Candidates:
    """The `memories` that could be shown, out of a `total`. `passed_over` has the paths of those that cannot."""

    def __init__(self, catalogs: list[Catalog], overlay: Overlay, now: str) -> None:
        self._overlay = overlay
        self._kept: dict[str, Memory] = {}
        self.passed_over: set[str] = set()
        for catalog in catalogs:
            self._consider(catalog.pinned(now))
            for type in TYPES:
                self._add_newest(catalog, type, now)
        self.memories = list(self._kept.values())
        self.total = sum(catalog.counts(now)["active"] for catalog in catalogs) - len(self.passed_over)

    def _add_newest(self, catalog: Catalog, type: str, now: str) -> None:
        """Reads on past the memories that this agent is not given, so that those cannot crowd out the others."""
        wanted = _MOST_RULES if type == "rule" else _MOST_OF_A_TYPE
        found = 0
        for number in range(_MOST_PAGES):
            page = catalog.newest(type, now, wanted, skip=number * wanted)
            found += self._consider(page)
            if found >= wanted or len(page) < wanted:
                break

    def _consider(self, memories: list[Memory]) -> int:
        """Returns how many were kept."""
        kept = 0
        for memory in memories:
            if self._overlay.is_for_start(memory):
                self._kept[memory.path] = self._overlay.marked(memory, with_doubts=False, as_given=True)
                kept += 1
            else:
                self.passed_over.add(memory.path)
        return kept


class _Sections:
    """Shares the room out: a line for each rule, then the latest sessions, the map, and whole memories."""

    def __init__(
        self, ctx: Context, catalogs: list[Catalog], overlay: Overlay, now: str, candidates: _Candidates
    ) -> None:
        self._catalogs = catalogs
        self._overlay = overlay
        self._now = now
        self._candidates = candidates
        self._outline = Outline(catalogs, now)
        loaded = [catalog.store.root for catalog in catalogs if ctx.agent and catalog.store.loaded_by == ctx.agent]
        self._own_folder = loaded[0] if loaded else ""
        self._selection = briefing.Selection([])
        self.in_digest: list[Memory] = []

    def fill(self, room: int) -> tuple[str, list[Memory]]:
        """The text below the guidance, and the memories in it."""
        memories = self._candidates.memories
        selection = briefing.Selection([m for m in memories if self._has_section(m)], self._own_folder)
        only_rules = all(briefing.is_rule(memory) for memory in memories)
        selection.add_rules(room if only_rules else int(room * (1 - _KEPT_FROM_RULES)))

        digest_room = min(int(room * _DIGEST_SHARE), (room - selection.size()) // 2)
        work, self.in_digest = digest(self._catalogs, self._overlay, self._now, digest_room)
        free = room - selection.size() - _size_as_part(work)

        map_room = 0
        has_many_elsewhere = sum(not self._has_section(memory) for memory in memories) > _MOST_IN_LINE // 4
        if has_many_elsewhere or selection.size_of_the_rest(free) > free:
            map_room = _size_as_part(self._map(selection, min(free - 2, int(room * _MAP_SHARE))))
        selection.add_bodies(room - _size_as_part(work) - map_room)
        topics = self._map(selection, map_room - 2) if map_room else ""

        self._selection = selection
        text = "\n\n".join(filter(None, [selection.text(), work, topics]))
        return text, selection.shown() + self.in_digest

    def next_in_line(self, shown: list[Memory]) -> tuple[list[Memory], list[Memory], list[Memory]]:
        """The user's rules that found no room, the user's other memories, and those of other stores."""
        foreign = (briefing.TEAM, briefing.PEERS)
        ours = [memory for section, memory in self._selection.left_out() if section not in foreign]
        rules = [memory for memory in ours if briefing.is_rule(memory)]
        others = newest_first([memory for memory in ours if not briefing.is_rule(memory)])
        shown_paths = {memory.path for memory in shown}
        theirs = [m for m in self._candidates.memories if self._is_peers(m) and m.path not in shown_paths]
        # One total order, whichever root an entry is from and whichever was registered first.
        theirs = newest_first(sorted(theirs, key=lambda memory: memory.root))
        theirs.sort(key=lambda memory: list(TYPES).index(memory.type))
        return rules, others, theirs

    def _has_section(self, memory: Memory) -> bool:
        """Sessions, goals and problems have the digest, and of other stores only the rules are in this part."""
        if self._is_peers(memory):
            return briefing.is_rule(memory)
        return memory.pinned or memory.type not in _DIGESTED or memory.scope not in ("project", "global")

    def _is_peers(self, memory: Memory) -> bool:
        return memory.scope == "peer" and memory.root != self._own_folder

    def _map(self, selection: briefing.Selection, room: int) -> str:
        shown = {memory.path for memory in selection.shown() + self.in_digest}
        return self._outline.map(shown | self._candidates.passed_over, room)


class _Scrutiny:
    """Checks only the memories that would be shown.

    `claims` has those whose marks can change while the stores do not: each one's fields, and its marks.
    """

    def __init__(self, overlay: Overlay) -> None:
        self._doubts = overlay.doubts
        self._done: dict[str, Memory | None] = {}
        self.claims: list[tuple[dict[str, Any], list[str] | None]] = []

    def check(self, memory: Memory) -> Memory | None:
        """The memory with its marks, or None when this run goes without it."""
        if memory.path not in self._done:
            claim = claim_of(memory)
            marks = self._doubts.marks_if_given(claim)
            if claim.can_lapse:
                self.claims.append((vars(claim), marks))
            if marks is None:
                self._done[memory.path] = None
            else:
                self._done[memory.path] = memory.replace(marks=(*marks, *memory.marks)) if marks else memory
        return self._done[memory.path]

    def check_each(self, memories: list[Memory]) -> list[Memory]:
        return [checked for memory in memories if (checked := self.check(memory))]

    def leaves_unchanged(self, memories: list[Memory]) -> bool:
        return self.check_each(memories) == memories

    def replace_checked(self, memories: list[Memory]) -> list[Memory]:
        """The same list with the marks that are known by now, and without what is withheld."""
        return [found for memory in memories if (found := self._done.get(memory.path, memory))]


def _entries(scrutiny: _Scrutiny, memories: list[Memory]) -> Entries:
    checked = scrutiny.check_each(memories[:_MOST_IN_LINE])
    return [(memory.id, entry(memory, briefing.OTHERS.longest, with_type=True)) for memory in checked]


def _size_as_part(text: str) -> int:
    return block.size(text) + 2 if text else 0


def _challenged(catalogs: list[Catalog], shown: list[Memory], now: str) -> list[str]:
    """The ids of the memories shown that a proposal would replace or retire. Its own words are never given."""
    proposals = (memory for c in catalogs if c.store.is_own for memory in c.with_status("pending", now))
    targets = {id for proposal in proposals for id in (*proposal.supersedes, *proposal.forgets)}
    return [memory.id for memory in shown if memory.id in targets][:_MOST_CHALLENGED]


def _settle(ctx: Context, store: Store, listing: Listing | None) -> bool:
    """Lets the folders and the index follow hand edits. A busy or read-only store is read as it is."""
    try:
        with Change(ctx, store, "index", wait=0.3, listing=listing) as change:
            change.look_at_memories()
    except Unreachable:
        return False
    return True
