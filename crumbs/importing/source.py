"""What a source is: it names files and how to read them, and reading one gives items."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from crumbs.base.context import Context
from crumbs.base.text import encode
from crumbs.importing.layout import Layout
from crumbs.model.memory import Memory


@dataclass(frozen=True)
class ImportItem:
    """A draft of a memory. `part` tells it from its file's other items, and outlasts changes to its text.

    A loose item, such as one bullet of a list, has nothing of the kind. `extra` is the front matter that
    crumbs has no field for. Without `is_typed`, the draft's type is only a guess.
    `cited` is the FILE:A-B that it rests on. Without `is_loaded`, the agents that load its file's folder leave it out.
    `not_loaded_by` are the agents that are known not to load it from this file.
    """

    draft: Memory
    part: str = ""
    is_loose: bool = False
    is_typed: bool = False
    extra: Mapping[str, str] = field(default_factory=dict)
    cited: str = ""
    is_bare: bool = False  # Whether it is a heading with nothing under it.
    is_loaded: bool = True
    not_loaded_by: frozenset[str] = frozenset()

    def replace(self, **changes: object) -> ImportItem:
        return replace(self, draft=self.draft.replace(**changes))


@dataclass(frozen=True)
class Remark:
    """Something to tell the user about a file: why it is skipped, or what in it was not understood."""

    path: str
    reason: str
    is_skip: bool = True


@dataclass(frozen=True)
class Hint:
    """An index's own words for the note at `path`: the link's `name`, and the `text` around it."""

    path: str
    name: str
    text: str


class Cut(NamedTuple):
    """Where a host stops reading a file."""

    size: int | None = None
    characters: int | None = None
    lines: int | None = None

    def head(self, text: str) -> str:
        start = encode(text)[: self.size].decode("utf-8", "ignore")[: self.characters]
        return "\n".join(start.split("\n")[: self.lines])


Said = ImportItem | Remark | Hint
Reader = Callable[["File", str], Iterator[Said]]


@dataclass(frozen=True)
class File:
    """`within` is the folder that a symlink may not lead out of. `type` and `paths` hold unless it has its own.

    `loaded_by` are the agents that load it by themselves; `cuts` has where one stops.
    `kept_by` are those in whose memory folder it lies, whether or not they load it.
    """

    path: str
    within: str
    read: Reader
    scope: str = "project"
    type: str = "fact"
    paths: tuple[str, ...] = ()
    loaded_by: tuple[str, ...] = ()
    cuts: Mapping[str, Cut] = field(default_factory=dict)
    kept_by: tuple[str, ...] = ()

    @cached_property
    def real(self) -> str:
        return os.path.realpath(self.path)


class ImportSite:
    """Where to look. `checkout` is this worktree's top and `project` the main one's; both empty outside one."""

    def __init__(self, ctx: Context, checkout: str, project: str) -> None:
        self.ctx, self.checkout, self.project = ctx, checkout, project
        self.home = os.path.realpath(ctx.user_home)
        self.crumbs_home = os.path.realpath(ctx.home)
        self.layout = Layout(ctx.env, checkout)

    def portable(self, path: str, scope: str) -> str:
        """A path that is the same on another machine: from the project's top, or from `~`."""
        for top, start in ((self.checkout if scope == "project" else "", ""), (self.home, "~/")):
            if top and is_inside(path, top):
                return start + path[len(top) + 1 :].replace(os.sep, "/")
        return path.replace(os.sep, "/")

    def located(self, portable: str) -> str:
        return self.ctx.at(self.checkout or self.home).absolute(portable)

    def in_checkout(self, *relative: str) -> str:
        """The full path of one that is given from the checkout's top, with forward slashes."""
        return os.path.join(self.checkout, *filter(None, "/".join(relative).split("/")))


class Source(Protocol):
    def find(self, site: ImportSite) -> Iterator[File | Remark]:
        """The files of this source that exist for this project and this user."""


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
