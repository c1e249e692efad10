"""The rules for a remote that is shared with colleagues.

Copies are compared by their shared fields alone. So each side keeps its own values of the others, such as authority and
pins, and a change to one of those is never sent.
"""

from __future__ import annotations

from functools import cache

from crumbs.base.digest import digest
from crumbs.base.redact import redact
from crumbs.base.text import MISREAD, encode, is_misread, shorten
from crumbs.model import codec, names
from crumbs.model.fields import FIELDS, FOLDERS
from crumbs.model.memory import Memory
from crumbs.model.sharing import as_foreign, why_private
from crumbs.sync.proposals import proposal_id
from crumbs.sync.rules import Rules
from crumbs.sync.version import Replacement, Version, Versions, with_standard_path

# `source` may quote a conversation, or name a file on this machine.
_LOCAL = {"authority", "confidence", "pinned", "origin", "source", "imported", "loaded_by", "passes_to", "forgets"}
_LOCAL |= {"saved_on", "shared_as"}  # These are about this user's checkouts.
_SHARED = tuple(name for name in FIELDS if name not in _LOCAL)
_UNKNOWN_TO_FIRST_RELEASE = ("enforce", "derive", "manual", "not_secret", "written_for", "role")
_LONGEST_AUTHOR = 60


class TeamRules(Rules):
    def __init__(self, author: str) -> None:
        self._author = author
        self._private_ids: set[str] = set()
        self._cached_digest = cache(_shared_digest)

    def by_key(self, local: Versions, *remote: Versions) -> list[Versions]:
        """Returns each side's memories by id, without the local ones that are private."""
        remote_sides = [_by_id(side) for side in remote]
        self._private_ids = set()
        shareable = {}
        for id, ours in _by_id(local).items():
            if why_private(ours.memory):
                self._private_ids.add(id)
            # A retired memory counts only if the remote has it, since the archive also holds rejected proposals.
            elif not ours.is_retired or any(id in side for side in remote_sides):
                shareable[id] = ours
        return [shareable, *remote_sides]

    def fingerprint(self, version: Version | None) -> str:
        return self.content_digest(version) if version else ""

    def content_digest(self, version: Version) -> str:
        return self._cached_digest(version)

    def why_held(self, version: Version) -> str:
        return MISREAD if is_misread(version.content) else super().why_held(version)

    def why_refused(self, version: Version) -> str:
        if version.key in self._private_ids:
            return "it has the id of a memory that is not shared"
        return why_private(version.memory) or super().why_refused(version)

    def as_sent(self, ours: Version, theirs: Version | None) -> Version:
        """Returns the shared fields alone. The author is whoever wrote the present words."""
        if theirs is None:
            author = ours.memory.author
        elif ours.has_words_of(theirs):
            author = theirs.memory.author
        else:
            author = self._author
        return Version.of(_shared_part(ours.memory).replace(authority="import", author=author or self._author))

    def as_received(self, theirs: Version, ours: Version | None) -> Version:
        """Returns their shared fields, labelled with the author's name and without secrets."""
        author = shorten(theirs.memory.author, _LONGEST_AUTHOR) or "a colleague"
        memory = as_foreign(_shared_part(theirs.memory), f"shared by {author}")
        memory = memory.replace(file=f"{FOLDERS[memory.status]}/{_local_name(memory, ours)}")
        if ours and ours.has_words_of(theirs):
            memory = memory.replace(source=ours.memory.source)
        text, _ = redact(codec.render(memory, ours.text if ours else None), memory.not_secret)
        return Version(memory.file, encode(text))

    def needs_consent(self, ours: Version) -> bool:
        return ours.memory.authority == "user" and ours.memory.status == "active"

    def before_merge(self, local: Versions, remote: Versions) -> list[Replacement]:
        """Swaps the ids of each accepted edit of a colleague's and the memory that it replaced.

        Otherwise the colleague would get their own words back as a new memory, with a request to retire the old.
        """
        ours = _by_id(local)
        replacements = []
        for id, theirs in _by_id(remote).items():
            old = ours.get(id)
            new = ours.get(proposal_id(id, self.content_digest(theirs)))
            if old is None or new is None:
                continue
            if old.memory.status == "superseded" and new.memory.status == "active":
                accepted = new.memory.replace(
                    id=id,
                    description=theirs.memory.description,
                    supersedes=theirs.memory.supersedes,
                    pinned=old.memory.pinned,
                )
                replaced = old.memory.replace(id=new.key)
                replacements.append(Replacement(new, new.rewritten(with_standard_path(accepted))))
                replacements.append(Replacement(old, old.rewritten(with_standard_path(replaced))))
        return replacements


def with_later_fields(local: Versions, remote: Versions) -> list[Replacement]:
    """Gives the memories that the first release took in the fields that it left out. Their lack is no edit to send."""
    ours = _by_id(local)
    replacements = []
    for id, theirs in _by_id(remote).items():
        old = ours.get(id)
        if old is None or old.memory.authority != "import":
            continue
        lacking = {}
        for name in _UNKNOWN_TO_FIRST_RELEASE:
            default = FIELDS[name].default
            their_value = getattr(theirs.memory, name)
            if getattr(old.memory, name) == default and their_value != default:
                lacking[name] = their_value
        if lacking:
            replacements.append(Replacement(old, old.rewritten(old.memory.replace(**lacking))))
    return replacements


def _local_name(received: Memory, ours: Version | None) -> str:
    """Returns the path of a received memory below its status's folder. A name that the user chose is kept."""
    if ours and ours.memory.name != names.file_name(ours.memory):
        return ours.file.partition("/")[2]
    title, _ = redact(received.title, received.not_secret)
    return names.file_name(received.replace(title=title))


def _by_id(side: Versions) -> dict[str, Version]:
    """Returns a side's memories by id. Of two files with one id, which `doctor` reports, an active one counts."""
    memories = [version for version in side.values() if not version.is_handoff]
    memories.sort(key=lambda version: (version.memory.status == "active", version.file))
    return {version.key: version for version in memories}


def _shared_part(memory: Memory) -> Memory:
    return Memory(**{name: getattr(memory, name) for name in _SHARED})


def _shared_digest(version: Version) -> str:
    """Digests the shared fields. Unset ones are left out, so that a field added later changes no digest."""
    values = []
    for name in sorted(_SHARED):
        value = getattr(version.memory, name)
        is_on_by_default = FIELDS[name].default is True
        is_set = not value if is_on_by_default else bool(value)
        if is_set and name not in ("author", "updated"):
            values.append((name, value))
    return digest(ascii(values)).hex()
