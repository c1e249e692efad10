"""sources.json: the user's sources, the projects that each is bound to, and each project's policy.

It is in the home or in the profile's folder, so no repository can bring one along.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, closest
from crumbs.base.locks import Lock
from crumbs.base.text import decode, encode
from crumbs.sources.protocol import Data
from crumbs.sources.wording import MODES, POLICIES
from crumbs.store.layout import Store, is_dedicated

_FORMAT = 1


@dataclass(frozen=True)
class Binding:
    """A source as one project uses it. `mode` is None when that project does not."""

    name: str
    definition: Data
    project: str
    mode: str | None


class Registry:
    def __init__(self, ctx: Context) -> None:
        is_dedicated(ctx)  # Refuses a profile that does not exist.
        self.path = os.path.join(ctx.data, "sources.json")
        data = files.read(self.path)
        try:
            self._written = {"format": _FORMAT, "sources": {}, "policies": {}}
            self._written |= fastjson.loads(decode(data)) if data and data.strip() else {}
            self._check()
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CrumbsError(f"{self.path} is damaged; correct it, or delete it and add the sources again.") from None

    _written: Data

    @property
    def sources(self) -> dict[str, Data]:
        sources: dict[str, Data] = self._written["sources"]
        return sources

    def policy(self, project: str) -> str:
        return str(self._written["policies"].get(project, POLICIES[0]))

    def set_policy(self, project: str, policy: str) -> None:
        self._written["policies"][project] = policy

    def binding(self, name: str, project: str) -> Binding:
        if name not in self.sources:
            meant = closest(name, list(self.sources))
            remedy = f"did you mean {meant}?" if meant else "`crumbs source list` shows them."
            raise NotFound(f"There is no source {name!r}; {remedy}")
        return Binding(name, self.sources[name], project, self.sources[name]["projects"].get(project))

    def bound(self, project: str) -> list[Binding]:
        return [binding for name in sorted(self.sources) if (binding := self.binding(name, project)).mode]

    def save(self) -> None:
        files.write(self.path, encode(fastjson.dumps(self._written, 2) + "\n"))

    def _check(self) -> None:
        if self._written["format"] > _FORMAT:
            raise CrumbsError(f"{self.path} was written by a newer crumbs; upgrade to use it.")
        for name, source in self.sources.items():
            if not (is_name(name) and isinstance(source["kind"], str)):
                raise ValueError(name)
            if not set(source.setdefault("projects", {}).values()) <= set(MODES):
                raise ValueError(name)
        if not set(self._written["policies"].values()) <= set(POLICIES):
            raise ValueError


@contextmanager
def editing(ctx: Context) -> Iterator[Registry]:
    with Lock(ctx.state("locks", "sources"), ctx.settings["store.lock_wait"]):
        registry = Registry(ctx)
        yield registry
        registry.save()


def is_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]{0,39}", name))


def project_key(ctx: Context, store: Store | None) -> str:
    """A store's place, from the home if it is inside, so that the home can move."""
    if store is None:
        return ""
    root, data = os.path.realpath(store.root), os.path.realpath(ctx.data) + os.sep
    return root[len(data) :].replace(os.sep, "/") if root.startswith(data) else root


def store_of(ctx: Context, project: str) -> Store:
    return Store(ctx, os.path.normpath(os.path.join(ctx.data, project)), "project")
