"""The memories of the stores in view, and finding one by what a user calls it."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.text import shorten, without_surrogates
from crumbs.core.overlay import Overlay
from crumbs.core.stores import stores_in_view
from crumbs.model import times
from crumbs.model.names import SHORTEST_PREFIX, slug
from crumbs.store.catalog import Catalog
from crumbs.store.scan import listing_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.model.shapes import MemoryData
    from crumbs.store.layout import Store

CURRENT = ("active", "pending")
RETIRED = ("superseded", "archived", "deleted")


class View:
    """Reads every store in view. With `trust_cache`, hand edits since the last start or write go unseen.

    A `thorough` one checks citations afresh, however long that takes.
    """

    def __init__(
        self, ctx: Context, scope: str | None = None, *, trust_cache: bool = False, thorough: bool = False
    ) -> None:
        self._ctx, self.now = ctx, times.stamp(ctx.clock())
        # What another store's memory yields to is in the stores that are nearer, so those are opened too.
        wanted = scope if scope in ("project", "global") else None
        stores = stores_in_view(ctx, wanted, peers="as last seen" if trust_cache else "live")
        self._open = [Catalog(ctx, store, None if trust_cache else listing_of(store)) for store in stores]
        self.overlay = Overlay(ctx, self._open, self.now, thorough=thorough)
        self.catalogs = [catalog for catalog in self._open if wanted or scope in (None, catalog.store.scope)]
        self.own = [catalog for catalog in self.catalogs if catalog.store.is_own]

    def __enter__(self) -> View:
        return self

    def __exit__(self, *exception: object) -> None:
        self.overlay.doubts.save()
        for catalog in self._open:
            catalog.close()

    def data(self, memory: Memory) -> MemoryData:
        return self.overlay.marked(memory).data(self.now)

    def is_current(self, memory: Memory) -> bool:
        return memory.status_at(self.now) == "active" and self.overlay.admits(memory)

    def find(self, ref: str, prefer: Sequence[str] = CURRENT) -> Memory:
        return find(self._ctx, self.catalogs, ref, prefer)

    def find_each(self, refs: Sequence[str]) -> list[Memory]:
        """Each once. An active memory wins over a proposal of the same title."""
        return list({memory.path: memory for memory in (self.find(ref, ("active",)) for ref in refs)}.values())

    def store_of(self, memory: Memory) -> Store:
        return next(catalog.store for catalog in self.catalogs if catalog.store.root == memory.root)

    def successors(self) -> dict[str, list[Memory]]:
        """For each superseded id, the memories that replaced it."""
        found: dict[str, list[Memory]] = {}
        for memory in (m for catalog in self.catalogs for m in catalog.linking() if m.status != "pending"):
            for id in memory.supersedes:
                found.setdefault(id, []).append(memory)
        return found


def find(ctx: Context, catalogs: Sequence[Catalog], ref: str, prefer: Sequence[str] = CURRENT) -> Memory:
    """By id, file name, exact title or id prefix. Among several, one with a preferred status wins alone."""
    ref, now = without_surrogates(ref).strip(), times.stamp(ctx.clock())
    if not ref:
        raise UsageError("The reference is empty; give a memory's id, file name or exact title.")
    path, name = ctx.absolute(ref), ref.replace(os.sep, "/")
    ways: tuple[Callable[[Catalog], list[Memory]], ...] = (
        lambda catalog: catalog.with_id(ref),
        lambda catalog: [m for m in catalog.with_file_name(os.path.basename(path)) if m.path == path],
        lambda catalog: catalog.with_file_name(name),
        lambda catalog: catalog.with_title(ref),
        lambda catalog: catalog.with_id_prefix(ref) if len(ref) >= SHORTEST_PREFIX else [],
    )
    for way in ways:
        matches = [memory for catalog in catalogs for memory in way(catalog)]
        matches = [memory for memory in matches if memory.status_at(now) in prefer] or matches
        matches = [memory for memory in matches if memory.scope != "peer"] or matches
        matches = _without_copies(matches)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise CrumbsError(
                f"{shorten(ref, 80)!r} names {len(matches)} memories; give the id or file name of one.",
                candidates=[memory.data(now) for memory in matches[:20]],
            )
    if mistake := _mistake(catalogs, ref):
        raise NotFound(mistake)
    from crumbs.search.rank import rank

    ranking = rank(ref, catalogs, lambda memory: memory.status_at(now) in prefer, 5, now)
    remedy = "give the id of one of these" if ranking.hits else "`crumbs list --all` shows them all"
    raise NotFound(
        f"No memory has the id, file name or title {shorten(ref, 80)!r}; {remedy}.",
        candidates=[hit.memory.data(now) for hit in ranking.hits],
    )


def _mistake(catalogs: Sequence[Catalog], ref: str) -> str:
    """What is wrong with a reference that names no memory, where that can be told."""

    def names(shelf: str) -> list[str]:
        return [name for c in catalogs if c.store.is_own for name in files.names_in(os.path.join(c.store.root, shelf))]

    first, _, rest = ref.partition(" ")
    if any(name[-11:] == f"_{ref}" or name[:-11] == slug(ref) for name in names("documents")):
        return f"{ref} is a document; ingest its original again, or run `crumbs ingest --remove {ref}`."
    if len(ref) >= SHORTEST_PREFIX and any(name[-10:].startswith(f"_{ref[:6]}") for name in names("tasks")):
        return f"{ref} is a task, not a memory; `crumbs task --help` has the commands for those."
    if rest and len(first) >= SHORTEST_PREFIX and any(catalog.with_id_prefix(first) for catalog in catalogs):
        return f"{first} is a memory, but {shorten(rest, 40)!r} follows it; give one REF, and any text after a flag."
    return ""


def _without_copies(matches: list[Memory]) -> list[Memory]:
    """Another store's file with the id or the text of the user's own memory must not put that out of reach."""
    own = [memory for memory in matches if memory.scope in ("project", "global")]
    return [m for m in matches if m in own or not any(m.id == ours.id or m.body == ours.body for ours in own)]


def reload(catalog: Catalog, memory: Memory) -> Memory:
    """A memory that was found before the store was locked, as it is now."""
    same = catalog.with_id(memory.id)
    if found := [other for other in same if other.file == memory.file] or same:
        return found[0]
    raise NotFound(f"{memory.path} has just been deleted; `crumbs list` shows what remains.")
