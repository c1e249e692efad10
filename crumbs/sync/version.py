"""One side's copy of a memory or a handoff."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property

from crumbs.base.digest import digest
from crumbs.base.text import decode, encode, unix_lines
from crumbs.model import codec, names
from crumbs.model.fields import FOLDERS
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory
from crumbs.sync.layout import HANDOFFS
from crumbs.sync.repository import blob_of

# One side of a store, by path inside the store or by key.
Versions = Mapping[str, "Version"]


def in_its_place(memory: Memory) -> Memory:
    """With the folder and the file name that crumbs would give it."""
    return memory.replace(file=f"{FOLDERS[memory.status]}/{names.file_name(memory)}")


class Version:
    def __init__(self, file: str, content: bytes, *, is_link: bool = False) -> None:
        self.file, self.content, self.is_link = file, content, is_link
        self.is_handoff = file.startswith(HANDOFFS + "/")

    @classmethod
    def of(cls, memory: Memory) -> Version:
        """A new file."""
        memory = in_its_place(memory)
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
        """What stays the same when the file is renamed or moved."""
        return self.file if self.is_handoff else self.memory.id

    @property
    def is_retired(self) -> bool:
        return FOLDERS[self.memory.status] == "archive"

    @cached_property
    def meaning(self) -> str:
        """A digest that ignores what crumbs changes in passing: the file's place, its id line and its dates."""
        document = Document(self.text)
        for key in ("id", "status", "created", "updated"):
            document.remove(key)
        return digest("\n".join([self.memory.status, *document.lines, unix_lines(document.body)])).hex()

    def rewritten(self, memory: Memory) -> Version:
        """With that memory's fields and place. Comments and unknown keys stay."""
        return Version(memory.file, encode(codec.render(memory, self.text)))

    def apart_from(self, taken: Container[str]) -> Version:
        """Under a name that is free. `taken` holds folded names, since some file systems ignore case."""
        stem, _, suffix = self.file.rpartition(".")
        file, attempt = self.file, 1
        while file.casefold() in taken:
            file = f"{stem}-{(attempt := attempt + 1)}.{suffix}"
        if file == self.file:
            return self
        return Version(file, self.content) if self.is_handoff else self.rewritten(self.memory.replace(file=file))
