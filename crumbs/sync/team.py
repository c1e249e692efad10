"""The team rules, for a remote that a colleague shares.

Copies are compared by their shared fields alone. So each side keeps its own marks, such as authority and pins, and a
mark never counts as an edit to send back.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import encode, shorten
from crumbs.model import codec, names
from crumbs.model.fields import FOLDERS
from crumbs.model.memory import Memory
from crumbs.model.sharing import as_foreign, why_private
from crumbs.sync.proposals import proposal_id
from crumbs.sync.rules import Rules
from crumbs.sync.version import Version, Versions, in_its_place

# `source` may quote a conversation, or name a file on this machine.
_LOCAL = {"authority", "confidence", "pinned", "origin", "source", "imported", "loaded_by", "passes_to", "forgets"}
_SHARED = (*(key for key in codec.KEYS if key not in _LOCAL), "body")


class TeamRules(Rules):
    def __init__(self, author: str) -> None:
        self._author = author
        self._private: set[str] = set()
        self._meaning = cache(_shared_meaning)

    def keyed(self, local: Versions, *remote: Versions) -> list[Versions]:
        """A retired memory counts only if the remote has it: the archive also holds rejected proposals."""
        sides = [_by_id(side) for side in remote]
        everything = _by_id(local)
        self._private = {id for id, mine in everything.items() if why_private(mine.memory)}
        mine = {
            id: version
            for id, version in everything.items()
            if id not in self._private and (not version.is_retired or any(id in side for side in sides))
        }
        return [mine, *sides]

    def mark(self, version: Version | None) -> str:
        return self.meaning(version) if version else ""

    def meaning(self, version: Version) -> str:
        return self._meaning(version)

    def why_refused(self, version: Version) -> str:
        if version.key in self._private:
            return "it has the id of a memory that is not shared"
        return why_private(version.memory) or super().why_refused(version)

    def leaving(self, mine: Version, theirs: Version | None) -> Version:
        """The author is whoever wrote its present words."""
        memory = Memory(**_shared_fields(mine.memory), authority="import")
        author = memory.author
        if theirs:
            is_reworded = (theirs.memory.title, theirs.memory.body) != (memory.title, memory.body)
            author = "" if is_reworded else theirs.memory.author
        return Version.of(memory.replace(author=author or self._author))

    def arriving(self, theirs: Version, mine: Version | None) -> Version:
        fields = _shared_fields(theirs.memory)
        origin = f"shared by {shorten(fields['author'], 60) or 'a colleague'}"
        memory = as_foreign(Memory(**fields), origin)
        inside = names.file_name(memory.replace(title=redact(memory.title)[0]))
        if mine and mine.memory.name != names.file_name(mine.memory):
            inside = mine.file.partition("/")[2]
        memory = memory.replace(file=f"{FOLDERS[memory.status]}/{inside}")
        if mine and (mine.memory.title, mine.memory.body) == (memory.title, memory.body):
            memory = memory.replace(source=mine.memory.source)
        return Version(memory.file, encode(redact(codec.render(memory, mine.text if mine else None))[0]))

    def is_guarded(self, mine: Version) -> bool:
        return mine.memory.authority == "user" and mine.memory.status == "active"

    def settle(self, local: Versions, remote: Versions) -> list[tuple[Version, Version]]:
        """Once the user accepts a colleague's edit, the proposal and the memory that it replaced swap ids.

        Otherwise the colleague would get their own words back as a new memory, with a request to retire the old.
        """
        mine, swaps = _by_id(local), []
        for id, theirs in _by_id(remote).items():
            old, new = mine.get(id), mine.get(proposal_id(id, self.meaning(theirs)))
            if old and new and (old.memory.status, new.memory.status) == ("superseded", "active"):
                kept = {key: getattr(theirs.memory, key) for key in ("description", "supersedes")}
                accepted = new.memory.replace(**kept, id=id, pinned=old.memory.pinned)
                replaced = old.memory.replace(id=new.key)
                swaps += [(new, new.rewritten(in_its_place(accepted))), (old, old.rewritten(in_its_place(replaced)))]
        return swaps


def _by_id(side: Versions) -> dict[str, Version]:
    """Of two files with one id, which `doctor` reports, an active one counts."""
    memories = (version for version in side.values() if not version.is_handoff)
    return {v.key: v for v in sorted(memories, key=lambda v: (v.memory.status == "active", v.file))}


def _shared_fields(memory: Memory) -> dict[str, Any]:
    return {key: getattr(memory, key) for key in _SHARED}


def _shared_meaning(version: Version) -> str:
    """Defaults are left out, so that a field added in a later release changes no digest."""
    fields = _shared_fields(version.memory).items()
    told = sorted((key, value) for key, value in fields if value and key not in ("author", "updated"))
    return digest(ascii(told)).hex()
