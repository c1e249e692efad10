"""One side's copy of a file, which is most often a memory."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property
from typing import NamedTuple

from crumbs.base.digest import digest
from crumbs.base.text import decode, encode, is_misread, unix_lines
from crumbs.model import codec, names
from crumbs.model.fields import FOLDERS
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory
from crumbs.sync.layout import HANDOFFS
from crumbs.sync.repository import blob_of


class Version:
    """A file's content, with its path inside the store."""

    def __init__(self, file: str, content: bytes, *, is_link: bool = False) -> None:
        self.file = file
        self.content = content
        self.is_link = is_link
        self.is_handoff = file.startswith(HANDOFFS + "/")

    @classmethod
    def of(cls, memory: Memory) -> Version:
        """Returns a new file for the memory."""
        memory = with_standard_path(memory)
        return cls(memory.file, encode(codec.render(memory)))

    @cached_property
    def blob(self) -> str:
        return blob_of(self.content)

    @cached_property
    def text(self) -> str:
        return decode(self.content)

    @cached_property
    def memory(self) -> Memory:
        return codec.parse(self.text, self.file)[0]

    @property
    def key(self) -> str:
        """Names it on every side: a handoff by its path, and a memory by its id, which outlasts a move."""
        return self.file if self.is_handoff else self.memory.id

    @property
    def is_damaged(self) -> bool:
        """True for what a crash or a cloud drive leaves in a file's place."""
        is_cut_off = self.text.startswith("---\nid:") and "\n---" not in self.text
        return not self.text.strip() or "\0" in self.text or is_cut_off

    @property
    def is_retired(self) -> bool:
        return FOLDERS[self.memory.status] == "archive"

    @cached_property
    def content_digest(self) -> str:
        """Digests the file without what crumbs changes in passing: its place, its id line and its dates."""
        document = Document(self.text)
        for key in ("id", "status", "created", "updated"):
            document.remove(key)
        return digest("\n".join([self.memory.status, *document.lines, unix_lines(document.body)])).hex()

    def has_words_of(self, other: Version | None) -> bool:
        """True if the two have the same title and text."""
        if other is None:
            return False
        return self.memory.title == other.memory.title and self.memory.body == other.memory.body

    def rewritten(self, memory: Memory) -> Version:
        """Returns this file with that memory's fields and path. Comments and unknown keys stay."""
        if is_misread(self.content):  # It can be moved, and no more.
            return Version(memory.file, self.content)
        return Version(memory.file, encode(codec.render(memory, self.text)))

    def free_name(self, taken: Container[str]) -> str:
        """Returns its path, numbered if it is taken. `taken` is case-folded, since some file systems ignore case."""
        stem, _, suffix = self.file.rpartition(".")
        file = self.file
        number = 1
        while file.casefold() in taken:
            number += 1
            file = f"{stem}-{number}.{suffix}"
        return file

    def with_free_name(self, taken: Container[str]) -> Version:
        """Returns the memory or the handoff under a name that is not taken."""
        file = self.free_name(taken)
        if file == self.file:
            return self
        if self.is_handoff:
            return Version(file, self.content)
        return self.rewritten(self.memory.replace(file=file))


# One side of a store, by path inside the store or by key.
Versions = Mapping[str, Version]


class Replacement(NamedTuple):
    """A file and what takes its place. An addition has no `old`, and a deletion no `new`."""

    old: Version | None
    new: Version | None


def with_standard_path(memory: Memory) -> Memory:
    """Returns the memory with the folder and the file name that crumbs would give it."""
    return memory.replace(file=f"{FOLDERS[memory.status]}/{names.file_name(memory)}")
