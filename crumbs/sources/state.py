"""What this machine remembers of a source: each binding's cursor and last error, and recent web searches.

All of it is disposable, and on a read-only home none is kept.
"""

from __future__ import annotations

import os
from dataclasses import astuple

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.text import one_line
from crumbs.model.times import DAY
from crumbs.sources.protocol import Data, SourceItem
from crumbs.sources.registry import Binding

FRESH_FOR = DAY
_KEPT_FOR, _MOST_SEARCHES = 30 * DAY, 500
_ACTIVITIES = {"live": ("search", "check"), "mirror": ("sync", "check"), "hybrid": ("sync", "search", "check")}


class State:
    """Each activity has a record of its own, so that a good search does not hide a failed sync."""

    def __init__(self, ctx: Context, binding: Binding) -> None:
        self._folder = os.path.join(_folder(ctx, binding.name), digest(binding.project).hex())
        self._activities = _ACTIVITIES[binding.mode or "hybrid"]  # Nothing would clear another mode's error.
        self.lock_path = ctx.state("locks", f"source-{digest(self._folder).hex()}")

    def read(self, activity: str) -> Data:
        record = files.load_state(os.path.join(self._folder, activity))
        return record if isinstance(record, dict) else {}

    def note(self, activity: str, **facts: object) -> None:
        old = self.read(activity)
        if any(old.get(key) != value for key, value in facts.items()):
            files.save_state(os.path.join(self._folder, activity), old | facts)

    def last_error(self) -> Data | None:
        errors = [error | {"during": name} for name in self._activities if (error := self.read(name).get("error"))]
        return max(errors, key=lambda error: error["time"], default=None)

    def forget(self) -> None:
        files.remove_tree(self._folder)


class WebCache:
    def __init__(self, ctx: Context, name: str) -> None:
        self._folder, self._now = os.path.join(_folder(ctx, name), "web"), ctx.clock()

    def get(self, query: str) -> tuple[float, int, list[SourceItem]] | None:
        """When it was asked, for how many results, and those that came."""
        return self._read(self._path(query))

    def put(self, query: str, limit: int, items: list[SourceItem]) -> None:
        if files.save_state(self._path(query), (self._now, limit, [astuple(item) for item in items])):
            ages = {path: entry[0] if (entry := self._read(path)) else 0 for path in self._paths()}
            for number, path in enumerate(sorted(ages, key=lambda path: -ages[path])):
                if number >= _MOST_SEARCHES or not ages[path]:
                    files.discard(path)

    def everything(self) -> list[tuple[float, SourceItem]]:
        """Each page once, as it was last seen, newest first."""
        entries = sorted(filter(None, map(self._read, self._paths())), key=lambda entry: -entry[0])
        newest: dict[str, tuple[float, SourceItem]] = {}
        for asked, _, items in entries:
            for item in items:
                newest.setdefault(item.id, (asked, item))
        return list(newest.values())

    def _path(self, query: str) -> str:
        return os.path.join(self._folder, digest(one_line(query).casefold()).hex())

    def _paths(self) -> list[str]:
        return [os.path.join(self._folder, name) for name in files.names_in(self._folder) if name.isalnum()]

    def _read(self, path: str) -> tuple[float, int, list[SourceItem]] | None:
        try:
            asked, limit, items = files.load_state(path)
            return (asked, limit, [SourceItem(*item) for item in items]) if self._now - asked < _KEPT_FOR else None
        except (TypeError, ValueError):
            return None


def forget_source(ctx: Context, name: str) -> None:
    files.remove_tree(_folder(ctx, name))


def _folder(ctx: Context, name: str) -> str:
    return ctx.state("sources", f"{name}-{digest(f'{ctx.profile}/{name}', 4).hex()}")
