"""Mirrors a source into a project's documents. The store is locked only between requests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Busy, Lock
from crumbs.base.text import count, one_line, shorten
from crumbs.core.stores import project_only
from crumbs.documents import shelf
from crumbs.documents.indexing import refresh
from crumbs.documents.swap import Swap
from crumbs.model.times import stamp
from crumbs.sources import outside
from crumbs.sources.kinds import opened
from crumbs.sources.protocol import Listing, Source, SourceDown, SourceItem, joined
from crumbs.sources.registry import Binding, Registry, project_key, store_of
from crumbs.sources.state import State

Progress = Callable[[str, int, int], None]

_BATCH, _BATCH_CHARACTERS = 50, 4_000_000
_PER_QUERY = 20
_MOST_SILENCES = 3


def sync_sources(
    ctx: Context,
    name: str | None = None,
    *,
    full: bool = False,
    everywhere: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """`full` reads everything again, and believes a listing that is empty. `everywhere` covers every project."""
    registry = Registry(ctx)
    if name:
        registry.binding(name, "")
    projects = {project for source in registry.sources.values() for project in source["projects"]}
    projects = projects if everywhere else {project_key(ctx, project_only(ctx))}
    bound = [binding for project in sorted(projects) for binding in registry.bound(project)]
    mirrored = [binding for binding in bound if binding.mode != "live" and name in (None, binding.name)]
    if name and not mirrored:
        raise CrumbsError(f"{name} is not mirrored here; run `crumbs source add {name} --mode hybrid` first.")
    return {"sources": [_Sync(ctx, binding, full, progress).run() for binding in mirrored]}


class _Sync:
    def __init__(self, ctx: Context, binding: Binding, is_full: bool, progress: Progress | None) -> None:
        self._ctx, self._binding, self._is_full, self._progress = ctx, binding, is_full, progress
        self._store, self._state = store_of(ctx, binding.project), State(ctx, binding)
        self._prefix = outside.mirror_prefix(binding.name)
        self._counts = Counter(dict.fromkeys(("created", "updated", "unchanged", "removed", "unlisted"), 0))
        self._skipped: list[dict[str, str]] = []
        self._failed: list[dict[str, str]] = []
        self._waiting: list[SourceItem] = []
        self._kept: dict[str, dict[str, Any]] = {}

    def run(self) -> dict[str, Any]:
        with ExitStack() as held:
            try:
                held.enter_context(Lock(self._state.lock_path, 0))
            except Busy:
                return self._described("Another sync of it is running; wait for that one.")
            error = None
            try:
                with opened(self._binding.definition, self._ctx.env, self._ctx.deadline) as source:
                    self._mirror(source)
            except Exception as failure:
                error = outside.explained(self._ctx, self._binding, failure)
            if self._failed and not error:
                error = f"{count(len(self._failed), 'document')} could not be read: {self._failed[0]['reason']}"
            outside.note_outcome(self._ctx, self._binding, "sync", error)
            return self._described(error)

    def _mirror(self, source: Source) -> None:
        """The cursor moves only when all was read, so that the next sync meets the rest again."""
        self._kept = shelf.kept(self._store, self._prefix)
        listing = self._listing(source)
        items = {self._key(item.id): item for item in listing.items}
        try:
            self._read(source, items)
        finally:
            self._write()
        gone = self._gone(source, listing, set(items))
        if gone:
            with Swap(self._ctx, self._store) as swap:
                self._counts["removed"] += sum(shelf.drop(swap, key) for key in gone)
        refresh(self._ctx, self._store)
        self._state.note("sync", time=stamp(self._ctx.clock()))
        if not self._failed:
            self._state.note("sync", cursor=listing.cursor, held=sorted(shelf.kept(self._store, self._prefix)))

    def _listing(self, source: Source) -> Listing:
        """A cursor stands for what the mirror held, so it is void once some of that is missing."""
        if queries := self._binding.definition.get("queries"):
            return Listing(joined(item for query in queries for item in source.search(query, _PER_QUERY)))
        last = self._state.read("sync")
        is_intact = all(self._kept.get(key, {}).get("complete") for key in last.get("held", ()))
        return source.listing(last.get("cursor", "") if is_intact and not self._is_full else "")

    def _read(self, source: Source, items: dict[str, SourceItem]) -> None:
        silences = 0
        for done, (key, item) in enumerate(items.items(), 1):
            if item.version and not self._is_full and self._kept.get(key, {}).get("version") == item.version:
                self._counts["unchanged"] += 1
            else:
                try:
                    item = source.fetch(item) if source.wants_fetch(item) and not item.skip else item
                    self._waiting.append(outside.screened(source, item))
                    silences = 0
                except CrumbsError as error:
                    silences += isinstance(error, SourceDown)
                    if silences >= _MOST_SILENCES:
                        raise
                    self._fail(outside.label(source, item), error)
            if len(self._waiting) >= _BATCH or sum(len(item.text or "") for item in self._waiting) > _BATCH_CHARACTERS:
                self._write()
            if self._progress:
                self._progress(self._binding.name, done, len(items))

    def _write(self) -> None:
        """The old copy of what is now skipped goes: it would pass for current."""
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return
        outcomes = []
        with Swap(self._ctx, self._store) as swap:
            for item in waiting:
                item = item if item.skip or (item.text or "").strip() else replace(item, skip="empty")
                if item.skip:
                    self._skipped.append({"title": shorten(one_line(item.title), 200), "reason": item.skip})
                    outcomes += ["removed"] * shelf.drop(swap, self._prefix + item.id)
                else:
                    outcomes.append(outside.shelve(swap, self._binding, self._prefix + item.id, item)["outcome"])
        self._counts.update(outcomes)

    def _gone(self, source: Source, listing: Listing, listed: set[str]) -> list[str]:
        """A token that has lost its access often gets an empty listing, with no error."""
        removed = [key for key in map(self._key, listing.removed) if key in self._kept and key not in listed]
        missing = [key for key in self._kept if key not in listed and key not in removed] if listing.is_whole else []
        is_believed = bool(listed) or self._is_full
        gone = missing if is_believed else []
        if "queries" not in self._binding.definition:
            gone = [key for key in gone if self._is_gone(source, key)]
        self._counts["unlisted"] = len(missing) - len(gone)
        return removed + gone

    def _is_gone(self, source: Source, key: str) -> bool:
        try:
            return source.is_gone(key.removeprefix(self._prefix))
        except SourceDown:
            raise
        except CrumbsError as error:
            self._fail(self._kept[key]["title"], error)
            return False

    def _fail(self, title: str, error: CrumbsError) -> None:
        """The rest go on, unless they would meet the same."""
        if error.details.get("status") in (401, 429):
            raise error
        self._failed.append({"title": title, "reason": outside.explained(self._ctx, self._binding, error)})

    def _key(self, id: str) -> str:
        return shelf.stored_key(self._prefix + id)

    def _described(self, error: str | None) -> dict[str, Any]:
        binding = self._binding
        about = {"name": binding.name, "kind": binding.definition["kind"], "project": binding.project}
        return about | {"counts": dict(self._counts), "skipped": self._skipped, "failed": self._failed, "error": error}
