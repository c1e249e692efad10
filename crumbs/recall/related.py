"""Searches the related projects. No hook does, and `recall` gives their memories only on request."""

from __future__ import annotations

from crumbs.base.errors import Unreachable
from crumbs.core.switch import why_project_is_off
from crumbs.search.answered import is_answered
from crumbs.search.excerpt import excerpt
from crumbs.search.rank import HITS_JUDGED, rank
from crumbs.store.catalog import Catalog
from crumbs.store.family import related_stores
from crumbs.store.identity import Identity
from crumbs.store.scan import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.recall.results import FoundDetails, FoundMemory, RelatedMatches
    from crumbs.search.rank import Hit
    from crumbs.store.layout import Store


class RelatedSearch:
    """The matches for one question in each of the projects that are related to `store`'s."""

    def __init__(
        self, ctx: Context, store: Store, query: str, passes_filters: Callable[[Memory], bool], limit: int, now: str
    ) -> None:
        def is_wanted(memory: Memory) -> bool:
            return _may_be_seen(memory, now) and passes_filters(memory)

        self._now = now
        self._hits: list[tuple[Store, list[Hit]]] = []
        for catalog in _catalogs(ctx, store):
            ranking = rank(query, [catalog], is_wanted, max(limit, HITS_JUDGED), now)
            if is_answered(ranking):
                self._hits.append((catalog.store, ranking.hits[:limit]))

    def results(self, limit: int) -> list[FoundMemory]:
        hits = [hit for _, its_hits in self._hits for hit in its_hits]
        hits.sort(key=lambda hit: hit.score, reverse=True)
        found: list[FoundMemory] = []
        for hit in hits[:limit]:
            data = hit.memory.data(self._now)
            text = data["body"] or data["description"] or ""
            details: FoundDetails = {"score": round(hit.score, 3)}
            found.append({**data, "excerpt": excerpt(text, hit.terms), **details})
        return found

    def better_than(self, hits_here: Sequence[Hit]) -> list[RelatedMatches]:
        """Returns the projects whose memories have at least twice as many of the question's words as any here."""
        most_here = max(map(_words_matched, hits_here), default=0)
        better: list[RelatedMatches] = []
        for store, hits in self._hits:
            good = [hit for hit in hits if _words_matched(hit) >= max(1, 2 * most_here)]
            if good:
                better.append({"project": _project_name(store), "store": store.root, "matches": len(good)})
        return better


def find_in_related(ctx: Context, store: Store, id: str, now: str) -> Memory | None:
    for catalog in _catalogs(ctx, store):
        for memory in catalog.with_id(id):
            if _may_be_seen(memory, now):
                return memory
    return None


def _catalogs(ctx: Context, store: Store) -> Iterator[Catalog]:
    """A project that cannot be read, or in which crumbs is switched off, is passed over."""
    for related in related_stores(ctx, store):
        try:
            related.check_format()
            is_off = any(why_project_is_off(ctx.at(path)) for path in Identity(related.root).paths)
            if is_off or not related.exists():
                continue
            catalog = Catalog(ctx, related, Listing(related))
        except Unreachable:
            continue
        try:
            yield catalog
        finally:
            catalog.close()


def _may_be_seen(memory: Memory, now: str) -> bool:
    """A preference stays in its own project."""
    return memory.status_at(now) == "active" and memory.type != "preference"


def _words_matched(hit: Hit) -> int:
    return len({query.word for query in hit.content_terms})


def _project_name(store: Store) -> str:
    return store.origin.removeprefix("related project ")
