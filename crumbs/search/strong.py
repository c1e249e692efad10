"""Tells a match that is worth interrupting for from one that merely ranks first."""

from __future__ import annotations

from crumbs.search.rank import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


def strong(prompt: str, catalogs: Sequence[Catalog], now: str, limit: int) -> list[Memory]:
    hits = rank(prompt, catalogs, lambda memory: memory.status_at(now) == "active", limit, now).hits
    return [hit.memory for hit in hits if len(hit.matched) > 1]
