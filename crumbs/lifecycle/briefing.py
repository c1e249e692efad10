"""Builds the briefing: the part of the start context that stays the same for as long as the stores do."""

from __future__ import annotations

from crumbs.anchors.checkout import version_of_checkout
from crumbs.base.errors import Unreachable
from crumbs.core.overlay import Overlay
from crumbs.core.stores import project_root
from crumbs.lifecycle.outline import Outline
from crumbs.lifecycle.rule_changes import rules_in
from crumbs.lifecycle.selection import OTHERS, PEERS, TEAM, Selection, guidance, is_of_own_role, is_rule
from crumbs.model import block, times
from crumbs.model.claim import claim_of
from crumbs.model.entry import entry
from crumbs.model.fields import TYPES
from crumbs.model.index import TYPE_RANKS
from crumbs.model.memory import newest_first
from crumbs.records.digest import digest
from crumbs.sharing.retiring import archive_shared
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change
from crumbs.store.rows import NEVER
from crumbs.store.triggers import note_if_none, publish_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from crumbs.base.context import Context
    from crumbs.core.reads import Stamps
    from crumbs.lifecycle.briefing_cache import BriefingRequest
    from crumbs.lifecycle.rule_changes import Rules
    from crumbs.model.claim import ClaimFields
    from crumbs.model.memory import Memory
    from crumbs.model.types import MemoryType
    from crumbs.store.layout import Store
    from crumbs.store.scan import Listing

    Entries = list[tuple[str, str]]  # Each memory's id and line.

    # A memory whose marks can change while the stores do not, and those marks. They are None if it is withheld.
    MarkedClaim = tuple[ClaimFields, list[str] | None]

    class Briefing(TypedDict):
        text: str
        shown: list[str]  # The ids of the memories in the text.
        # The next memories in line, for the room that the changing parts leave.
        more_rules: Entries
        shortened_rules: Entries  # The text has only the titles of these.
        more: Entries
        from_peers: Entries
        total: int  # How many memories this agent could be given.
        pending: int  # How many proposals wait for the user.
        challenged: list[str]  # The ids of the shown memories that one of them would replace or retire.
        rules: Rules  # All of them, shown or not, so that a later change can be told.
        # The rest is for the cache.
        claims: list[MarkedClaim]
        # Those that only name files of this checkout are kept apart. Their marks hold while it has this version.
        file_claims: list[MarkedClaim]
        checkout: list[object]
        reads: Stamps  # The files that were read besides the memories.
        until: str  # When the first memory expires.
        may_be_cached: bool
        is_cold: bool  # The caches could not be searched yet when it was built.
        version: bytes  # A digest of all that it was built from.


_UNFINISHED = "Some memory files have not been read yet; `crumbs index` reads them all."
_MOST_IN_LINE = 40
_MOST_CHALLENGED = 5
_DIGESTED = ("session", "goal", "problem")
# Shares of the room below the guidance.
_DIGEST_SHARE = 0.2
_MAP_SHARE = 0.3
_ROLE_SHARE = 0.4
_KEPT_FROM_RULES = 0.15  # However many rules there are, the agent learns that there is more.
# No more than this many of one type could fit, except that the user's old rules outrank new ones.
_MOST_RULES = 1000
_MOST_OF_A_TYPE = 200
_MOST_PAGES = 25
_MOST_FOR_SUBAGENT = 9300  # With the lines around it, this stays within the largest budget that can be set.


def build_briefing(
    ctx: Context, stores: list[tuple[Store, Listing | None]], request: BriefingRequest, *, settle: bool
) -> Briefing:
    now = times.stamp(ctx.clock())
    settled = [_settle(ctx, store, listing) for store, listing in stores if store.is_own and settle]
    catalogs = [Catalog(ctx, store, listing) for store, listing in stores]
    overlay = Overlay(ctx, catalogs, now)
    for store, listing in stores:
        if not listing:  # A peer that was not listed is read as it was last cached.
            overlay.reads.note(store.catalog_path)
    candidates = _Candidates(catalogs, overlay, now)
    doubt_check = _DoubtCheck(overlay)
    names_files = any(memory.named_files for memory in candidates.memories)
    checkout = version_of_checkout(ctx, project_root(ctx)) if names_files else []

    opening = _opening(catalogs, request, candidates.memories)
    sections = _Sections(ctx, catalogs, overlay, now, candidates)
    room = request.room - block.size(opening) - 2
    extra_room = _extra_room_for_role(request)
    # A mark takes room, which can change what is shown, and so what must be checked.
    while True:
        entries, shown = sections.fill(room, extra_room)
        if doubt_check.leaves_unchanged([memory for memory in shown if memory not in sections.in_digest]):
            break
        candidates.memories = doubt_check.replace_checked(candidates.memories)
    shown = doubt_check.check_each(shown)
    text = f"{opening}\n\n{entries}" if entries else opening
    is_too_long = block.size(opening) > request.room or block.size(text) > request.room + extra_room
    if is_too_long or (request.subagent and not candidates.total):
        text = ""
        shown = []

    left_out = sections.own_left_out()
    more_rules = [memory for memory in left_out if is_rule(memory)]
    more = newest_first([memory for memory in left_out if not is_rule(memory)])
    is_fully_read = all(catalog.store.is_unreachable or catalog.is_in_step() for catalog in catalogs)
    result: Briefing = {
        "text": text,
        "shown": [memory.id for memory in shown],
        "more_rules": _entries(doubt_check, more_rules),
        "shortened_rules": sections.selection.shortened_rules()[:_MOST_IN_LINE],
        "more": _entries(doubt_check, more),
        "from_peers": _entries(doubt_check, sections.peers_left_out(shown)),
        "total": candidates.total,
        "claims": doubt_check.claims,
        "file_claims": doubt_check.file_claims,
        "checkout": checkout,
        "reads": overlay.reads.stamps,
        "pending": sum(catalog.counts(now)["pending"] for catalog in catalogs if catalog.store.is_own),
        "challenged": _challenged(catalogs, shown, now),
        "rules": rules_in(catalogs, now),
        "until": min((catalog.next_expiry(now) for catalog in catalogs), default=NEVER),
        "may_be_cached": all(settled) and is_fully_read,
        "is_cold": any(catalog.unread or catalog.lacks_postings() for catalog in catalogs),
        "version": b"",
    }
    overlay.doubts.save()
    for catalog in catalogs:
        if catalog.store.scope in ("team", "parent"):
            publish_triggers(ctx, catalog)
        catalog.close()
    if settle and all(settled):
        note_if_none(ctx)
    return result


def _extra_room_for_role(request: BriefingRequest) -> int:
    """A template alone would fill a subagent's small budget, so its role's memories come on top of that."""
    if not request.subagent:
        return 0
    return max(0, min(2 * request.room, _MOST_FOR_SUBAGENT - request.room))


def _opening(catalogs: list[Catalog], request: BriefingRequest, candidates: list[Memory]) -> str:
    """Each folder is named once here, since a path on every entry would halve the entries that fit."""
    folders = []
    peers_folders = []
    for catalog in catalogs:
        store = catalog.store
        is_for_another_role = store.role and store.role.casefold() not in request.roles
        if is_for_another_role or (catalog.is_empty() and not catalog.unread):
            continue
        if store.scope == "peer":
            peers_folders.append((store.origin, store.root if store.is_flat else store.memory_folder))
        else:
            folders.append((store.origin or store.scope, store.memory_folder))
    folders += sorted(peers_folders)
    text = guidance(
        folders,
        request.document_folders,
        request.conversation_folders,
        may_save=not request.subagent,
        reads_hosts_memory=request.reads_hosts_memory,
        role=next((memory.role for memory in candidates if is_of_own_role(memory)), ""),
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
            self._consider(catalog.pinned(now) + catalog.for_roles(now))
            for type in TYPES:
                self._add_newest(catalog, type, now)
        self.memories = list(self._kept.values())
        self.total = sum(catalog.counts(now)["active"] for catalog in catalogs) - len(self.passed_over)

    def _add_newest(self, catalog: Catalog, type: MemoryType, now: str) -> None:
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
            if self._overlay.may_come_up(memory):
                self._kept[memory.path] = self._overlay.marked(memory, with_doubts=False, as_given=True)
                kept += 1
            else:
                self.passed_over.add(memory.path)
        return kept


class _Sections:
    """Shares the room out: the role's memories, a line for each rule, the latest sessions, the map, and the rest."""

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
        self.selection = Selection([])
        self.in_digest: list[Memory] = []

    def fill(self, room: int, extra_room: int) -> tuple[str, list[Memory]]:
        """Returns the text below the guidance, and the memories in it. Only a role's can use `extra_room`."""
        memories = self._candidates.memories
        selection = Selection([memory for memory in memories if self._has_section(memory)], self._own_folder)
        selection.add_role(max(extra_room, int(room * _ROLE_SHARE)))
        room += min(extra_room, selection.size())
        only_rules = all(is_rule(memory) for memory in memories)
        free = room - selection.size()
        selection.add_rules(room if only_rules else selection.size() + int(free * (1 - _KEPT_FROM_RULES)))

        digest_room = min(int(room * _DIGEST_SHARE), (room - selection.size()) // 2)
        work, self.in_digest = digest(self._catalogs, self._overlay, self._now, digest_room)
        free = room - selection.size() - _size_as_part(work)

        map_room = 0
        has_many_elsewhere = sum(not self._has_section(memory) for memory in memories) > _MOST_IN_LINE // 4
        if has_many_elsewhere or selection.size_of_the_rest(free) > free:
            map_room = _size_as_part(self._map(selection, min(free - 2, int(room * _MAP_SHARE))))
        selection.add_bodies(room - _size_as_part(work) - map_room)
        topics = self._map(selection, map_room - 2) if map_room else ""

        self.selection = selection
        text = "\n\n".join(filter(None, [selection.text(), work, topics]))
        return text, selection.shown() + self.in_digest

    def own_left_out(self) -> list[Memory]:
        """Returns the user's memories that found no room."""
        return [memory for section, memory in self.selection.left_out() if section not in (TEAM, PEERS)]

    def peers_left_out(self, shown: list[Memory]) -> list[Memory]:
        """Returns those of other stores, in an order that does not depend on which root was registered first."""
        shown_paths = {memory.path for memory in shown}
        theirs = [memory for memory in self._candidates.memories if self._is_peers(memory)]
        theirs = [memory for memory in theirs if memory.path not in shown_paths]
        theirs = newest_first(sorted(theirs, key=lambda memory: memory.root))
        return sorted(theirs, key=lambda memory: TYPE_RANKS[memory.type])

    def _has_section(self, memory: Memory) -> bool:
        """Sessions, goals and problems have the digest, and of other stores only the rules are in this part."""
        if self._is_peers(memory):
            return is_rule(memory)
        return (
            memory.pinned
            or bool(memory.role)
            or memory.type not in _DIGESTED
            or memory.scope not in ("project", "global")
        )

    def _is_peers(self, memory: Memory) -> bool:
        return memory.scope == "peer" and memory.root != self._own_folder and not is_of_own_role(memory)

    def _map(self, selection: Selection, room: int) -> str:
        shown = {memory.path for memory in selection.shown() + self.in_digest}
        return self._outline.map(shown | self._candidates.passed_over, room)


class _DoubtCheck:
    """Looks for doubts about a memory only once it would be shown, since that can take a look at the code."""

    def __init__(self, overlay: Overlay) -> None:
        self._doubts = overlay.doubts
        self._done: dict[str, Memory | None] = {}
        self.claims: list[MarkedClaim] = []
        self.file_claims: list[MarkedClaim] = []

    def check(self, memory: Memory) -> Memory | None:
        """Returns the memory with its marks, or None if this run goes without it."""
        if memory.path not in self._done:
            claim = claim_of(memory)
            marks = self._doubts.marks_if_given(claim)
            if claim.only_names_files and memory.scope != "parent":
                self.file_claims.append((claim.fields(), marks))
            elif claim.can_lapse:
                self.claims.append((claim.fields(), marks))
            if marks is None:
                self._done[memory.path] = None
            elif marks:
                self._done[memory.path] = memory.replace(marks=(*marks, *memory.marks))
            else:
                self._done[memory.path] = memory
        return self._done[memory.path]

    def check_each(self, memories: list[Memory]) -> list[Memory]:
        checked = [self.check(memory) for memory in memories]
        return [memory for memory in checked if memory]

    def leaves_unchanged(self, memories: list[Memory]) -> bool:
        return self.check_each(memories) == memories

    def replace_checked(self, memories: list[Memory]) -> list[Memory]:
        """Returns the same list with the marks that are known by now, and without what is withheld."""
        replaced = [self._done.get(memory.path, memory) for memory in memories]
        return [memory for memory in replaced if memory]


def _entries(doubt_check: _DoubtCheck, memories: list[Memory]) -> Entries:
    checked = doubt_check.check_each(memories[:_MOST_IN_LINE])
    return [(memory.id, entry(memory, OTHERS.longest, with_type=True)) for memory in checked]


def _size_as_part(text: str) -> int:
    return block.size(text) + 2 if text else 0


def _challenged(catalogs: list[Catalog], shown: list[Memory], now: str) -> list[str]:
    """Returns the shown ids that a proposal would replace or retire. The proposal's own words are never given."""
    targets: set[str] = set()
    for catalog in catalogs:
        if catalog.store.is_own:
            for proposal in catalog.with_status("pending", now):
                targets.update(proposal.supersedes, proposal.forgets)
    return [memory.id for memory in shown if memory.id in targets][:_MOST_CHALLENGED]


def _settle(ctx: Context, store: Store, listing: Listing | None) -> bool:
    """Lets the folders and the index follow hand edits. A busy or read-only store is read as it is."""
    try:
        with Change(ctx, store, "index", wait=0.3, listing=listing) as change:
            change.look_at_memories()
            archive_shared(ctx, change)
    except Unreachable:
        return False
    return True
