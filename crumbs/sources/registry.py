"""Reads and writes sources.json: the user's sources, the projects that each is bound to, and each project's policy.

The file is in the home or in the profile's folder, so no repository can bring one along.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, closest
from crumbs.base.locks import Lock
from crumbs.base.text import decode
from crumbs.sources.definition import DEFAULT_POLICY, MODES, POLICIES, Definition, DisagreementPolicy, Mode
from crumbs.store.layout import Store, is_dedicated

_FORMAT = 1


class _SourcesFile(TypedDict):
    format: int
    sources: dict[str, Definition]  # By the source's name.
    policies: dict[str, DisagreementPolicy]  # By the project's key.


@dataclass(frozen=True)
class Binding:
    """A source as one project uses it."""

    name: str
    definition: Definition
    project: str
    mode: Mode | None  # None when that project does not use it.


class Registry:
    def __init__(self, ctx: Context) -> None:
        is_dedicated(ctx)  # This raises if the profile does not exist.
        self.path = os.path.join(ctx.data, "sources.json")
        self._content: _SourcesFile = {"format": _FORMAT, "sources": {}, "policies": {}}
        data = files.read(self.path)
        if not data or not data.strip():
            return
        try:
            self._content.update(fastjson.loads(decode(data)))
            self._check()
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CrumbsError(f"{self.path} is damaged; correct it, or delete it and add the sources again.") from None

    @property
    def sources(self) -> dict[str, Definition]:
        return self._content["sources"]

    def policy(self, project: str) -> DisagreementPolicy:
        return self._content["policies"].get(project, DEFAULT_POLICY)

    def set_policy(self, project: str, policy: DisagreementPolicy) -> None:
        self._content["policies"][project] = policy

    def definition(self, name: str) -> Definition:
        """Returns a source's definition, or raises `NotFound`."""
        if name not in self.sources:
            meant = closest(name, list(self.sources))
            remedy = f"did you mean {meant}?" if meant else "`crumbs source list` shows them."
            raise NotFound(f"There is no source {name!r}; {remedy}")
        return self.sources[name]

    def binding(self, name: str, project: str) -> Binding:
        definition = self.definition(name)
        return Binding(name, definition, project, definition["projects"].get(project))

    def bound_to(self, project: str) -> list[Binding]:
        """Returns the sources that a project uses, in the order of their names."""
        bindings = [self.binding(name, project) for name in sorted(self.sources)]
        return [binding for binding in bindings if binding.mode]

    def save(self) -> None:
        files.write(self.path, fastjson.to_file(self._content))

    def _check(self) -> None:
        """Checks what every command relies on. A source's settings are checked only when it is used."""
        if self._content["format"] > _FORMAT:
            raise CrumbsError(f"{self.path} was written by a newer crumbs; upgrade to use it.")
        for name, definition in self.sources.items():
            if not is_source_name(name) or not isinstance(definition["kind"], str):
                raise ValueError(name)
            modes = definition.setdefault("projects", {})
            if any(mode not in MODES for mode in modes.values()):
                raise ValueError(name)
        if any(policy not in POLICIES for policy in self._content["policies"].values()):
            raise ValueError


@contextmanager
def editing_registry(ctx: Context) -> Iterator[Registry]:
    """Reads the registry under a lock, and saves it when the block ends without an error."""
    with Lock(ctx.state("locks", "sources"), ctx.settings["store.lock_wait"]):
        registry = Registry(ctx)
        yield registry
        registry.save()


def is_source_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]{0,39}", name) is not None


def project_key(ctx: Context, store: Store | None) -> str:
    """Returns the name of a project in sources.json, which is the path of its store.

    The path is relative to the home if the store is inside it, so that the home can move.
    """
    if store is None:
        return ""
    root = os.path.realpath(store.root)
    home = os.path.realpath(ctx.data) + os.sep
    if root.startswith(home):
        return root.removeprefix(home).replace(os.sep, "/")
    return root


def store_of(ctx: Context, project: str) -> Store:
    """Returns the store that a project's key names."""
    return Store(ctx, os.path.normpath(os.path.join(ctx.data, project)), "project")
