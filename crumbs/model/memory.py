"""A memory, its types and its statuses."""

from __future__ import annotations

import os

from crumbs.base.digest import digest
from crumbs.base.errors import UsageError
from crumbs.base.text import one_line, shorten
from crumbs.model.fields import FIELDS, TYPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, Unpack

    from crumbs.model.shapes import MemoryAttributes, MemoryData, MemoryFields
    from crumbs.model.types import MemoryType, Scope, Status
else:
    MemoryAttributes = object

TYPE_BY_WORD = {word: name for name, others in TYPES.items() for word in (name, *others)}
SCOPES: tuple[Scope, ...] = ("project", "global", "team")
SCOPES_IN_VIEW: tuple[Scope, ...] = (*SCOPES, "parent", "peer")

MAX_TEXT_BYTES = 64 * 1024
TITLE_LENGTH = 100


class Memory(MemoryAttributes):
    """Has an attribute for each row of `fields.FIELDS`, and is treated as immutable.

    The class holds the defaults, so an instance holds only what differs from them.
    """

    # Where it was found: the path inside its store (with forward slashes), the store and its scope.
    file = ""
    root = ""
    scope: Scope | Literal[""] = ""
    marks: tuple[str, ...] = ()  # What a reader should know besides, such as that it is contested.

    # What the cache derives from its file. None of it is ever written there.
    named_files: tuple[str, ...] = ()  # The files that its text names, as it spells them.
    unloaded = ""  # Of a host's MEMORY.md: the facts beyond the point where that host stops reading.

    def __init__(self, **fields: Unpack[MemoryFields]) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"Memory({vars(self)})"

    def replace(self, **changes: Unpack[MemoryFields]) -> Memory:
        """A copy with these fields changed."""
        copy = Memory()
        vars(copy).update(vars(self), **changes)
        return copy

    def fields(self) -> MemoryFields:
        """Those that were set, as `replace` takes them."""
        fields: Any = vars(self).copy()
        result: MemoryFields = fields
        return result

    @property
    def path(self) -> str:
        return os.path.join(self.root, *self.file.split("/"))

    @property
    def name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def has_own_title(self) -> bool:
        """False when the title only repeats the start of the text."""
        return self.title.rstrip(".") != title_from(self.body).rstrip(".")

    @property
    def attached_paths(self) -> tuple[str, ...]:
        """The patterns of the files that bring it up. A cited file is one."""
        return (*self.paths, *("/" + cite["file"] for cite in self.cites if cite.get("file")))

    @property
    def is_reworded(self) -> bool:
        """Whether it was imported, and its text has been edited since. See `importing.stamp` for the digests."""
        digests = self.imported.split("-")
        return len(digests) > 1 and digests[1] != text_digest(self.body)

    def is_loaded_by(self, agent: str) -> bool:
        """Whether that host has these words from their source. Words edited by hand since the import it has not."""
        return agent in self.loaded_by and not self.is_reworded

    def is_expired(self, now: str) -> bool:
        return bool(self.expires) and self.expires < now

    def status_at(self, now: str) -> Status:
        return "archived" if self.status in ("active", "pending") and self.is_expired(now) else self.status

    def data(self, now: str) -> MemoryData:
        """The JSON form. Every key is always present, and `status` takes expiry into account."""
        # These come first, for a person who reads the JSON.
        data: Any = dict.fromkeys(("id", "title", "type", "scope", "status", "path", "body"))
        for field in FIELDS.values():
            if field.in_json:
                value = getattr(self, field.name)
                if isinstance(value, tuple):
                    value = list(value)
                elif value == "":
                    value = None
                data[field.name] = value
        data.update(id=self.id, title=self.title, body=self.body, scope=self.scope, path=self.path)
        data.update(status=self.status_at(now), marks=list(self.marks))
        if self.confidence is None:
            data["confidence"] = 1.0 if self.authority == "user" else 0.8
        result: MemoryData = data
        return result


for _field in FIELDS.values():
    setattr(Memory, _field.name, _field.default)


def type_named(word: str) -> MemoryType:
    if word.strip().lower() not in TYPE_BY_WORD:
        raise UsageError(f"There is no type {word!r}; use one of {', '.join(TYPES)}.")
    return TYPE_BY_WORD[word.strip().lower()]


def title_from(body: str) -> str:
    """The first heading or line; of a long line, its first sentence or its start."""
    lines = body.lstrip().split("\n", 8)[:8]
    prose = (one_line(line[:2000]) for line in lines if not _is_markup(line))
    line = next((line for line in prose if line.strip(" -=*_#+")), "") or one_line(lines[0][:2000])
    if line.startswith("#") and line.lstrip("#").startswith(" "):
        line = line.lstrip("#").strip()
    if len(line) > TITLE_LENGTH:
        ends = [line.find(mark, 20, TITLE_LENGTH) for mark in (". ", "! ", "? ", "。")]
        line = line[: min((end for end in ends if end > 0), default=len(line)) + 1]
    return shorten(line, TITLE_LENGTH)


def _is_markup(line: str) -> bool:
    return line.startswith(("```", "<<<<<<< ")) or (line.startswith("<!--") and line.rstrip().endswith("-->"))


def newest_first(memories: list[Memory]) -> list[Memory]:
    """The order within a type everywhere: newest, then by title. An undated memory comes last."""
    by_title = sorted(memories, key=lambda memory: (memory.title, memory.body, memory.id, memory.file))
    return sorted(by_title, key=lambda memory: memory.created, reverse=True)


def text_digest(text: str) -> str:
    """Stored files hold it, so it may not change."""
    return digest(one_line(text), 6).hex()
