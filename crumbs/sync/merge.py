"""Plans the three-way merge of one store, a whole memory at a time. It touches no file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from crumbs.base.digest import digest
from crumbs.sync import proposals
from crumbs.sync.rules import Rules
from crumbs.sync.version import Replacement, Version, Versions

# The content digests that each memory has had in the remote since the base, by `key_digest`.
RemoteHistory = dict[str, set[str]]

# How far a copy is removed. In a conflict, the one that is further removed wins.
_IN_USE = 0
_RETIRED = 1
_FORGOTTEN = 2
_ERASED = 3


def key_digest(key: str) -> str:
    """Returns what stands for a memory's id in a tombstone and in the remote's history."""
    return digest(key).hex()


@dataclass
class MergePlan:
    """What a merge does to the local store. `refused` gives the reason for each remote file that is not taken in.

    `apart` has the fingerprint of each local copy that differs from the remote's on purpose, and so is no edit to send.
    """

    changes: list[Replacement] = field(default_factory=list)
    proposals: list[Version] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    apart: dict[str, str] = field(default_factory=dict)

    @property
    def has_work(self) -> bool:
        return bool(self.changes or self.proposals)


class _Rank(NamedTuple):
    """Decides a conflict, field by field. Deletions do not come back, people outrank models, and later edits win."""

    removal: int
    can_be_sent: bool = False
    is_active: bool = False
    has_user_authority: bool = False
    is_own: bool = False
    edited: str = ""
    content_digest: str = ""  # Breaks a tie the same way on every machine.


class Merge:
    """Brings the remote's changes in. Whatever then still differs, and is not `apart`, is ours to send.

    In each method, a copy is None on a side that does not have the memory.
    """

    def __init__(
        self, rules: Rules, apart: Mapping[str, str], read_history: Callable[[], RemoteHistory], *, refetch: bool
    ) -> None:
        self._rules = rules
        self._refetch = refetch  # Whether a memory that is missing here is taken as lost, and not as deleted.
        self._apart = apart
        self._read_history = read_history
        self._plan = MergePlan()
        self._remote_keys: set[str] = set()

    def plan(self, local: Versions, base: Versions, remote: Versions) -> MergePlan:
        ours, old, theirs = self._rules.by_key(local, base, remote)
        self._remote_keys = {version.key for version in theirs.values()}
        for key in sorted({*ours, *old, *theirs}):
            self._merge(key, ours.get(key), old.get(key), theirs.get(key))
        return self._plan

    def _merge(self, key: str, ours: Version | None, base: Version | None, theirs: Version | None) -> None:
        fingerprint = self._rules.fingerprint
        if fingerprint(ours) == fingerprint(theirs):
            return
        if self._refetch and ours is None and theirs and not self._rules.why_refused(theirs):
            self._take_theirs(key, None, theirs)
            return
        is_edited_here = fingerprint(ours) != self._apart.get(key, fingerprint(base))
        if fingerprint(theirs) == fingerprint(base):
            if not is_edited_here:
                self._plan.apart[key] = fingerprint(ours)
                return
            # What looks new here may have come by another way, and been deleted there since.
            if theirs or not self._was_deleted_there(ours):
                return
        if theirs and (reason := self._rules.why_refused(theirs)):
            self._plan.refused[theirs.file] = reason
            if not is_edited_here:
                self._plan.apart[key] = fingerprint(ours)
            return
        if not is_edited_here:
            self._take_theirs(key, ours, theirs)
            return
        is_nothing_new = self._says_the_same(ours, base) or self._says_the_same(ours, theirs) or self._is_outdated(ours)
        if is_nothing_new:
            self._take_theirs(key, ours, theirs)
        elif not self._says_the_same(theirs, base):
            self._resolve_conflict(key, ours, base, theirs)

    def _was_deleted_there(self, ours: Version | None) -> bool:
        if ours is None or ours.key in self._remote_keys:
            return False
        return key_digest(ours.key) in self._read_history()

    def _says_the_same(self, one: Version | None, other: Version | None) -> bool:
        if one is None or other is None:
            return False
        return self._rules.content_digest(one) == self._rules.content_digest(other)

    def _is_outdated(self, ours: Version | None) -> bool:
        """True if the remote once held this very content, and has moved on."""
        if ours is None:
            return False
        earlier = self._read_history().get(key_digest(ours.key), set())
        return self._rules.content_digest(ours) in earlier

    def _take_theirs(self, key: str, ours: Version | None, theirs: Version | None) -> None:
        """Replaces our copy with theirs, or proposes that if the change needs the user's consent."""
        rules = self._rules
        received = rules.as_received(theirs, ours) if theirs else None
        if ours and rules.needs_consent(ours):
            if theirs and received and not theirs.is_retired:
                proposal = proposals.set_aside(received, rules.content_digest(theirs), proposals.THEIR_EDIT)
            else:
                proposal = proposals.ask_to_forget(ours, rules.content_digest(ours))
            self._plan.proposals.append(proposal)
            self._plan.apart[key] = rules.fingerprint(ours)
            return
        self._plan.changes.append(Replacement(ours, received))
        if rules.fingerprint(received) != rules.fingerprint(theirs):
            self._plan.apart[key] = rules.fingerprint(received)

    def _resolve_conflict(self, key: str, ours: Version | None, base: Version | None, theirs: Version | None) -> None:
        """Picks a winner when both sides changed a memory. The outcome is the same whichever side finds that out."""
        rules = self._rules
        either = ours or theirs
        if either and either.is_handoff:
            if _is_later_handoff(theirs, ours):
                self._take_theirs(key, ours, theirs)
            return
        received = rules.as_received(theirs, ours) if theirs else None
        is_held = bool(ours and rules.why_held(ours))
        if self._rank(received) > self._rank(ours, is_held=is_held):
            self._take_theirs(key, ours, theirs)
            if ours and not rules.needs_consent(ours):
                self._keep_loser(ours, rules.content_digest(ours), received, base)
        elif theirs and received:
            self._keep_loser(received, rules.content_digest(theirs), ours, base)

    def _keep_loser(self, loser: Version, content_digest: str, winner: Version | None, base: Version | None) -> None:
        """Makes a proposal of the copy that lost a conflict, so that no edit is lost."""
        if not _is_worth_keeping(loser, winner, base):
            return
        reason = proposals.BOTH_EDITED
        if winner is None or winner.is_retired:
            reason = proposals.EDITED_AND_REMOVED
        self._plan.proposals.append(proposals.set_aside(loser, content_digest, reason))

    def _rank(self, version: Version | None, *, is_held: bool = False) -> _Rank:
        if version is None:
            return _Rank(_ERASED)
        memory = version.memory
        removal = _IN_USE
        if memory.status == "deleted":
            removal = _FORGOTTEN
        elif version.is_retired:
            removal = _RETIRED
        return _Rank(
            removal,
            can_be_sent=not is_held,
            is_active=memory.status == "active",
            has_user_authority=memory.authority == "user",
            is_own=not memory.origin,
            edited=memory.updated or memory.created,
            content_digest=self._rules.content_digest(version),
        )


def _is_later_handoff(theirs: Version | None, ours: Version | None) -> bool:
    """True if their handoff wins. Handoffs age out by themselves, so an edit wins over a deletion."""
    if theirs is None:
        return False
    if ours is None:
        return True
    return (theirs.memory.updated, theirs.blob) > (ours.memory.updated, ours.blob)


def _is_worth_keeping(loser: Version, winner: Version | None, base: Version | None) -> bool:
    """False if the loser was only retired, or if it is the winner's own text come back through a shared remote."""
    if loser.is_retired:
        return not loser.has_words_of(winner) and not loser.has_words_of(base)
    came_back = base is None and loser.memory.origin and loser.has_words_of(winner)
    return not came_back
