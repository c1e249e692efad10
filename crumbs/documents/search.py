"""Documents and tasks beside the memories: in `recall`, and for `show`."""

from __future__ import annotations

import os

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count, shorten, without_surrogates
from crumbs.documents.pages import SHELF, TRAIL, number_of
from crumbs.documents.passage import passage
from crumbs.model.names import SHORTEST_PREFIX
from crumbs.model.sections import sections
from crumbs.search.excerpt import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.search.rank import Hit
    from crumbs.store.catalog import Catalog

PAGES_WEIGHED = 5  # Of each document, so that a long one leaves room for the others.


def with_few_pages(keep: Callable[[Memory], bool]) -> Callable[[Memory], bool]:
    """The index offers a document's best pages first."""
    taken: dict[tuple[str, str], int] = {}

    def keep_few(memory: Memory) -> bool:
        is_kept = keep(memory)
        if is_kept and memory.type == "document":
            number = taken[memory.root, memory.id] = taken.get((memory.root, memory.id), 0) + 1
            return number <= PAGES_WEIGHED
        return is_kept

    return keep_few


def fair_share(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """The best page of each document. Matching memories keep half of the places, however many documents match."""
    best: dict[object, Hit] = {}
    for hit in hits:
        best.setdefault((hit.memory.root, hit.memory.id) if hit.memory.type == "document" else hit, hit)
    ours = [hit for hit in best.values() if hit.memory.type not in ("document", "task")][: limit // 2]
    chosen = {*ours, *[hit for hit in best.values() if hit not in ours][: limit - len(ours)]}
    return [hit for hit in best.values() if hit in chosen]


def hit_data(page: Memory, terms: set[str], now: str) -> dict[str, Any]:
    """Its `body` is the section that matches, and `section` that one's headings."""
    heading, text = passage(page.body, terms)
    trail = page.description.split(TRAIL) if page.description else []
    section = TRAIL.join(trail) if heading in ("", *trail[-1:]) else heading
    about = {"page": number_of(page.file) or 1, "section": section or None}
    prose = text.partition("\n")[2] if heading and text.startswith("#") else text
    return _data(page.replace(body=text), now) | about | {"excerpt": excerpt(prose or text, terms)}


def find(ctx: Context, catalogs: Sequence[Catalog], ref: str, now: str) -> list[Memory]:
    """The pages of the document, or the one task, that has this id, file, title or source; or nothing."""
    ref = without_surrogates(ref).strip()
    path = ctx.absolute(ref)
    ways: tuple[Callable[[Catalog], list[Memory]], ...] = (
        lambda catalog: catalog.with_id(ref),
        lambda catalog: [m for m in catalog.with_file_name(os.path.basename(path)) if m.path == path],
        lambda catalog: catalog.with_file_name(ref),
        lambda catalog: catalog.with_title(ref),
        lambda catalog: catalog.with_id_prefix(ref) if len(ref) >= SHORTEST_PREFIX else [],
        lambda catalog: _from_source(catalog, ref),
    )
    for way in ways:
        found = {memory.id: (catalog, memory) for catalog in reversed(catalogs) for memory in way(catalog)}
        if len(found) > 1:
            raise CrumbsError(
                f"{shorten(ref, 80)!r} names {len(found)} documents or tasks; give the id of one.",
                candidates=[_data(memory.replace(body=""), now) for _, memory in list(found.values())[:20]],
            )
        for catalog, memory in found.values():
            return sorted(catalog.with_id(memory.id), key=lambda page: number_of(page.file))
    return []


def shown(pages: Sequence[Memory], page: int | None, now: str) -> dict[str, Any]:
    """One page of a document, with the outline unless a page was asked for."""
    numbered = {number_of(one.file) or 1: one for one in pages}
    number, last = min(numbered) if page is None else page, max(numbered)
    if number not in numbered:
        remedy = "it is missing, so ingest the document again" if 0 < number < last else f"it has {count(last, 'page')}"
        raise UsageError(f"There is no page {number} of {pages[0].id}; {remedy}.")
    outline = [
        {"level": section.level, "heading": section.heading, "page": place}
        for place, one in (numbered.items() if page is None else ())
        for section in sections(one.body)
        if section.level
    ]
    return _data(numbered[number], now) | {"page": number, "pages": last, "outline": outline}


def _from_source(catalog: Catalog, ref: str) -> list[Memory]:
    ending = "/" + ref.replace("\\", "/").removeprefix("./").lstrip("/")
    everything = catalog.everything() if catalog.store.shelf == SHELF and "." in ref else ()
    return [page for page in everything if f"/{page.source}".endswith(ending)]


def _data(page: Memory, now: str) -> dict[str, Any]:
    """Its keywords and description only serve the index. A team store labels all that it holds alike."""
    if page.scope == "team" and page.source:
        page = page.replace(origin=f"{shorten(page.source, 200)}, in {page.origin}")
    return page.replace(keywords=(), description="").data(now)
