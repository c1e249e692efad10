"""The types of an import. A source finds files, each file has a reader, and a reader yields items."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, Unpack

from crumbs.base.context import Context
from crumbs.base.text import cut_to_bytes
from crumbs.importing.layout import CheckoutLayout
from crumbs.model.memory import Memory
from crumbs.model.shapes import MemoryFields
from crumbs.model.types import MemoryType

ImportScope = Literal["project", "global"]


@dataclass(frozen=True)
class ImportItem:
    """A draft of a memory, with what is known of its place in its source."""

    draft: Memory
    part: str = ""  # Tells it from its file's other items, and outlasts changes to its text.
    is_loose: bool = False  # Whether it has no fixed place, as one bullet of a list has none.
    is_typed: bool = False  # Whether the source states its type. Otherwise the draft's type is a guess.
    extra: Mapping[str, str] = field(default_factory=dict)  # The front matter that crumbs has no field for.
    cited: str = ""  # The lines that it rests on, as FILE:A-B.
    is_bare: bool = False  # Whether it is a heading with nothing under it.
    is_loaded: bool = True  # False if the agents that load its file's folder leave it out.
    not_loaded_by: frozenset[str] = frozenset()  # The agents that are known not to load it from this file.

    def replace(self, **changes: Unpack[MemoryFields]) -> ImportItem:
        """Returns a copy whose draft has these fields changed."""
        return replace(self, draft=self.draft.replace(**changes))


@dataclass(frozen=True)
class Remark:
    """Something to tell the user about a file: why it is skipped, or what in it was not understood."""

    path: str
    reason: str
    is_skip: bool = True


@dataclass(frozen=True)
class Hint:
    """What an index says of the note at `path`: the link's `name`, and the `text` around it."""

    path: str
    name: str
    text: str


class LoadLimit(NamedTuple):
    """Where a host stops reading a file. `size` is in bytes, and None means no limit."""

    size: int | None = None
    characters: int | None = None
    lines: int | None = None

    def loaded_part(self, text: str) -> str:
        if self.size is not None:
            text = cut_to_bytes(text, self.size)
        lines = text[: self.characters].split("\n")
        return "\n".join(lines[: self.lines])


ReaderOutput = ImportItem | Remark | Hint
Reader = Callable[["File", str], Iterator[ReaderOutput]]


@dataclass(frozen=True)
class File:
    """A file that a source found, and how to read it."""

    path: str
    within: str  # The folder that a symlink may not lead out of.
    read: Reader
    scope: ImportScope = "project"
    type: MemoryType = "fact"  # Holds unless the file states its own.
    paths: tuple[str, ...] = ()  # Path triggers, which hold unless the file states its own.
    loaded_by: tuple[str, ...] = ()  # The agents that load it by themselves.
    limits: Mapping[str, LoadLimit] = field(default_factory=dict)  # Where each of those stops reading.
    kept_by: tuple[str, ...] = ()  # The agents in whose memory folder it lies, whether or not they load it.

    @cached_property
    def real(self) -> str:
        return os.path.realpath(self.path)


# A source finds a file to read, or a reason to leave one out.
Found = File | Remark


class ImportSite:
    """Where to look. `checkout` is this worktree's top and `project` the main one's. Both are empty outside one."""

    def __init__(self, ctx: Context, checkout: str, project: str) -> None:
        self.ctx = ctx
        self.checkout = checkout
        self.project = project
        self.home = os.path.realpath(ctx.user_home)
        self.crumbs_home = os.path.realpath(ctx.home)
        self.layout = CheckoutLayout(ctx.env, checkout)

    def portable(self, path: str, scope: str) -> str:
        """Returns the path as it is on another machine too: from the project's top, or from `~`."""
        if scope == "project" and self.checkout and is_inside(path, self.checkout):
            path = path[len(self.checkout) + 1 :]
        elif is_inside(path, self.home):
            path = "~/" + path[len(self.home) + 1 :]
        return path.replace(os.sep, "/")

    def full_path(self, portable: str) -> str:
        """Returns where a portable path is on this machine."""
        return self.ctx.at(self.checkout or self.home).absolute(portable)

    def in_checkout(self, *relative: str) -> str:
        """Returns the full path of one that is given from the checkout's top, with forward slashes."""
        names = "/".join(relative).split("/")
        return os.path.join(self.checkout, *filter(None, names))


class Source(Protocol):
    def find(self, site: ImportSite) -> Iterator[Found]:
        """Yields the files of this source that exist for this project and this user."""


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
