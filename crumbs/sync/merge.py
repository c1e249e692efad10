"""The three-way merge of one store, a whole memory at a time. It decides, and touches no file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from crumbs.base.digest import digest
from crumbs.sync import proposals
from crumbs.sync.rules import Rules
from crumbs.sync.version import Version, Versions

# The meanings that the remote has held since the base, by `trace` of their key.
Past = Mapping[str, set[str]]


def trace(key: str) -> str:
    return digest(key).hex()


@dataclass
class Plan:
    """`changes` pair a local file with what replaces it; either may be missing.

    `apart` has the mark of each local copy that differs from the remote's on purpose, and so is not an edit to send.
    """

    changes: list[tuple[Version | None, Version | None]] = field(default_factory=list)
    proposals: list[Version] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    apart: dict[str, str] = field(default_factory=dict)


class Merge:
    """Brings the remote's changes in. Whatever then still differs, and is not `apart`, is ours to send."""

    def __init__(self, rules: Rules, apart: Mapping[str, str], past: Callable[[], Past]) -> None:
        self._rules, self._apart, self._past = rules, apart, past
        self._plan = Plan()

    def plan(self, local: Versions, base: Versions, remote: Versions) -> Plan:
        mine, old, theirs = self._rules.keyed(local, base, remote)
        self._present = {version.key for version in theirs.values()}
        for key in sorted({*mine, *old, *theirs}):
            self._merge(key, mine.get(key), old.get(key), theirs.get(key))
        return self._plan

    def _merge(self, key: str, mine: Version | None, base: Version | None, theirs: Version | None) -> None:
        mark = self._rules.mark
        if mark(mine) == mark(theirs):
            return
        is_edited = mark(mine) != self._apart.get(key, mark(base))
        if mark(theirs) == mark(base):
            if not is_edited:
                self._plan.apart[key] = mark(mine)
                return
            # What looks new here may have come by another way, and been deleted there since.
            if theirs or not mine or mine.key in self._present or trace(mine.key) not in self._past():
                return
        if theirs and (reason := self._rules.why_refused(theirs)):
            self._plan.refused[theirs.file] = reason
            self._plan.apart |= {} if is_edited else {key: mark(mine)}
        elif not is_edited or self._adds_nothing(mine, base, theirs) or self._is_outdated(mine):
            self._take(key, mine, theirs)
        elif not self._adds_nothing(theirs, base):
            self._resolve(key, mine, base, theirs)

    def _adds_nothing(self, version: Version | None, *others: Version | None) -> bool:
        meaning = self._rules.meaning
        return version is not None and any(other and meaning(other) == meaning(version) for other in others)

    def _is_outdated(self, mine: Version | None) -> bool:
        return mine is not None and self._rules.meaning(mine) in self._past().get(trace(mine.key), ())

    def _take(self, key: str, mine: Version | None, theirs: Version | None) -> None:
        rules = self._rules
        arrived = theirs and rules.arriving(theirs, mine)
        if mine and rules.is_guarded(mine):
            if theirs and arrived and not theirs.is_retired:
                proposal = proposals.set_aside(arrived, rules.meaning(theirs), proposals.THEIR_EDIT)
            else:
                proposal = proposals.ask_to_forget(mine, rules.meaning(mine))
            self._plan.proposals.append(proposal)
            self._plan.apart[key] = rules.mark(mine)
            return
        self._plan.changes.append((mine, arrived))
        if rules.mark(arrived) != rules.mark(theirs):
            self._plan.apart[key] = rules.mark(arrived)

    def _resolve(self, key: str, mine: Version | None, base: Version | None, theirs: Version | None) -> None:
        """Both sides changed it. The outcome is the same whichever side finds that out."""
        rules = self._rules
        arrived = theirs and rules.arriving(theirs, mine)
        if (mine and mine.is_handoff) or (theirs and theirs.is_handoff):
            # Handoffs age out by themselves, so a deletion says less than an edit.
            if theirs and (not mine or (theirs.memory.updated, theirs.blob) > (mine.memory.updated, mine.blob)):
                self._take(key, mine, theirs)
            return
        if self._rank(arrived) > self._rank(mine, is_held=bool(mine and rules.why_held(mine))):
            self._take(key, mine, theirs)
            winner, loser, as_sent = arrived, mine, mine
            if mine and rules.is_guarded(mine):
                return
        else:
            winner, loser, as_sent = mine, arrived, theirs
        if loser and as_sent and _is_worth_keeping(loser, winner, base):
            why = proposals.BOTH_EDITED if winner and not winner.is_retired else proposals.EDITED_AND_REMOVED
            self._plan.proposals.append(proposals.set_aside(loser, rules.meaning(as_sent), why))

    def _rank(self, version: Version | None, *, is_held: bool = False) -> tuple[object, ...]:
        """Deletions do not come back, people outrank models, and then the later edit wins."""
        if version is None:
            return (3,)
        memory = version.memory
        removal = 2 if memory.status == "deleted" else int(version.is_retired)
        standing = (memory.status == "active", memory.authority == "user", not memory.origin)
        return (removal, not is_held, *standing, memory.updated or memory.created, self._rules.meaning(version))


def _is_worth_keeping(loser: Version, winner: Version | None, base: Version | None) -> bool:
    """Not if it was only retired, nor if it is a shared remote's echo of the winner."""

    def repeats(other: Version | None) -> bool:
        return other is not None and (other.memory.title, other.memory.body) == (loser.memory.title, loser.memory.body)

    if loser.is_retired:
        return not (repeats(winner) or repeats(base))
    return not (base is None and loser.memory.origin and repeats(winner))
