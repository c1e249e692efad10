"""Memories a page at a time, narrowed as the user types."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.core.view import RETIRED, View
from crumbs.memories.revise import locate, revision_of
from crumbs.model.fields import FOLDERS, TYPES
from crumbs.model.memory import SCOPES_IN_VIEW, Memory
from crumbs.recall.recall import memory_filter, show
from crumbs.search.excerpt import excerpt
from crumbs.search.rank import rank

_STATUSES = {status: (status,) for status in FOLDERS} | {"retired": RETIRED, "all": tuple(FOLDERS)}
_LONGEST_PAGE = 500
_MOST_RANKED = 100
_MOST_TAGS = 100


def browse(
    ctx: Context,
    *,
    query: str = "",
    scope: str | None = None,
    status: str = "active",
    type: str | None = None,
    tags: Sequence[str] = (),
    since: str | None = None,
    offset: int = 0,
    limit: int = 50,
) -> dict[str, Any]:
    """Pinned first, then the latest. A query gives what `recall` ranks, then whatever else contains its words.

    `types` and `tags` count what the scope and the status hold, before the other filters.
    """
    _check(scope, status, offset, limit)
    is_wanted = memory_filter(ctx, type, tags, since)
    with View(ctx, scope) as view:
        held = [
            memory
            for catalog in view.catalogs
            for memory in (catalog.with_status(status, view.now) if status == "active" else catalog.everything())
            if memory.status_at(view.now) in _STATUSES[status] and (status != "active" or view.overlay.admits(memory))
        ]
        found = list(filter(is_wanted, held))
        found.sort(key=lambda memory: (memory.pinned, max(memory.created, memory.updated)), reverse=True)
        matches = _search(view, query, found) if query.strip() else [(memory, set[str]()) for memory in found]
        page = [view.data(m) | {"excerpt": excerpt(m.body, terms)} for m, terms in matches[offset : offset + limit]]
    by_type, by_tag = Counter(m.type for m in held), Counter(tag for m in held for tag in m.tags)
    return {
        "memories": page,
        "total": len(matches),
        "types": {name: by_type[name] for name in TYPES if by_type[name]},
        "tags": dict(by_tag.most_common(_MOST_TAGS)),
    }


def open_memory(ctx: Context, ref: str) -> dict[str, Any]:
    """What `show` gives, and the `revision` to hand to `edit`.

    The revision is taken first, so that a change between the two reads is caught and not overwritten.
    """
    memory = locate(ctx, ref)[1]
    revision = revision_of(files.read(memory.path))
    return show(ctx, memory.path) | {"revision": revision, "has_own_title": memory.has_own_title}


def _search(view: View, query: str, memories: list[Memory]) -> list[tuple[Memory, set[str]]]:
    """Ranking knows whole words only, and the word that is being typed is not whole yet."""
    rest, words = {(memory.root, memory.file): memory for memory in memories}, query.casefold().split()
    hits = rank(query, view.catalogs, lambda memory: (memory.root, memory.file) in rest, _MOST_RANKED, view.now).hits
    ranked = [(rest.pop((hit.memory.root, hit.memory.file), hit.memory), set(hit.terms)) for hit in hits]
    return ranked + [(memory, set()) for memory in rest.values() if _contains(memory, words)]


def _contains(memory: Memory, words: list[str]) -> bool:
    text = " ".join((memory.id, memory.title, memory.description, memory.body, *memory.tags, *memory.keywords))
    return all(map(text.casefold().__contains__, words))


def _check(scope: str | None, status: str, offset: int, limit: int) -> None:
    if scope not in (None, *SCOPES_IN_VIEW):
        raise UsageError(f"There is no scope {scope!r}; use one of {', '.join(SCOPES_IN_VIEW)}.")
    if status not in _STATUSES:
        raise UsageError(f"There is no status {status!r}; use one of {', '.join(_STATUSES)}.")
    if offset < 0 or not 1 <= limit <= _LONGEST_PAGE:
        raise UsageError(f"That page cannot be given; use an offset of 0 or more, and a limit of 1 to {_LONGEST_PAGE}.")
