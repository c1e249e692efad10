"""What `recall` and `show` need in order to offer documents and tasks beside the memories."""

from __future__ import annotations

import os

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import count, shorten, without_surrogates
from crumbs.documents.pages import FOLDER, HEADING_SEPARATOR, number_of
from crumbs.documents.passage import best_passage
from crumbs.model.names import SHORTEST_PREFIX
from crumbs.model.sections import sections
from crumbs.search.excerpt import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.base.context import Context
    from crumbs.documents.results import DocumentHit, DocumentPage, OutlineHeading
    from crumbs.model.memory import Memory
    from crumbs.model.shapes import MemoryData
    from crumbs.search.rank import Hit
    from crumbs.store.catalog import Catalog

# Only this many pages of each document are ranked, so that a long one leaves room for the others.
PAGES_RANKED = 5
_MOST_CANDIDATES = 20


def with_few_pages(keep: Callable[[Memory], bool]) -> Callable[[Memory], bool]:
    """Narrows a filter to the first few pages of each document that it sees. The index offers the best pages first."""
    pages_seen: dict[tuple[str, str], int] = {}

    def keep_few(memory: Memory) -> bool:
        if not keep(memory):
            return False
        if memory.type != "document":
            return True
        document = (memory.root, memory.id)
        pages_seen[document] = pages_seen.get(document, 0) + 1
        return pages_seen[document] <= PAGES_RANKED

    return keep_few


def fair_share(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """Chooses the hits to show, in their order. Matching memories keep half of the places, whatever else matches."""
    candidates = _one_page_per_document(hits)
    memories = [hit for hit in candidates if hit.memory.type not in ("document", "task")]
    chosen = set(memories[: limit // 2])
    for hit in candidates:
        if len(chosen) >= limit:
            break
        chosen.add(hit)
    return [hit for hit in candidates if hit in chosen]


def _one_page_per_document(hits: Sequence[Hit]) -> list[Hit]:
    kept = []
    documents_seen = set()
    for hit in hits:
        if hit.memory.type == "document":
            document = (hit.memory.root, hit.memory.id)
            if document in documents_seen:
                continue
            documents_seen.add(document)
        kept.append(hit)
    return kept


def hit_data(page: Memory, terms: set[str], now: str) -> DocumentHit:
    """Returns a page as a result of `recall`, cut down to the section that matches the terms."""
    passage = best_passage(page.body, terms)

    # A page's description holds the headings that its start is under.
    last_heading_above = page.description.split(HEADING_SEPARATOR)[-1]
    is_at_page_start = passage.heading in ("", last_heading_above)
    section = page.description if is_at_page_start else passage.heading

    prose = passage.text
    if passage.heading and prose.startswith("#"):
        prose = prose.partition("\n")[2]
    return {
        **_page_data(page.replace(body=passage.text), now),
        "page": _page_number(page),
        "section": section or None,
        "excerpt": excerpt(prose or passage.text, terms),
    }


def find(ctx: Context, catalogs: Sequence[Catalog], ref: str, now: str) -> list[Memory]:
    """Returns the pages of the document, or the one task, that has this id, file, title or source. It may be empty."""
    ref = without_surrogates(ref).strip()
    path = ctx.absolute(ref)
    # The first of these that finds anything decides.
    lookups: tuple[Callable[[Catalog], list[Memory]], ...] = (
        lambda catalog: catalog.with_id(ref),
        lambda catalog: _with_path(catalog, path),
        lambda catalog: catalog.with_file_name(ref),
        lambda catalog: catalog.with_title(ref),
        lambda catalog: _with_id_prefix(catalog, ref),
        lambda catalog: _with_source(catalog, ref),
    )
    for look_up in lookups:
        found: dict[str, Memory] = {}
        catalog_of: dict[str, Catalog] = {}
        for catalog in reversed(catalogs):  # If two catalogs have the same id, the earlier one wins.
            for memory in look_up(catalog):
                found[memory.id] = memory
                catalog_of[memory.id] = catalog
        if len(found) > 1:
            raise _ambiguous(ref, list(found.values()), now)
        if found:
            (id,) = found
            return sorted(catalog_of[id].with_id(id), key=lambda page: number_of(page.file))
    return []


def _with_path(catalog: Catalog, path: str) -> list[Memory]:
    return [memory for memory in catalog.with_file_name(os.path.basename(path)) if memory.path == path]


def _with_id_prefix(catalog: Catalog, ref: str) -> list[Memory]:
    if len(ref) < SHORTEST_PREFIX:
        return []
    return catalog.with_id_prefix(ref)


def _with_source(catalog: Catalog, ref: str) -> list[Memory]:
    """Returns the pages whose original has a path that ends in `ref`."""
    if catalog.store.only_folder != FOLDER or "." not in ref:
        return []
    ending = "/" + ref.replace("\\", "/").removeprefix("./").lstrip("/")
    return [page for page in catalog.everything() if f"/{page.source}".endswith(ending)]


def _ambiguous(ref: str, found: list[Memory], now: str) -> CrumbsError:
    candidates = [_page_data(memory.replace(body=""), now) for memory in found[:_MOST_CANDIDATES]]
    message = f"{shorten(ref, 80)!r} names {len(found)} documents or tasks; give the id of one."
    return CrumbsError(message, candidates=candidates)


def page_with_outline(pages: Sequence[Memory], page: int | None, now: str) -> DocumentPage:
    """Returns the page that was asked for. If none was, it returns the first page and the document's outline."""
    by_number = {_page_number(memory): memory for memory in pages}
    number = min(by_number) if page is None else page
    last = max(by_number)
    if number not in by_number:
        remedy = f"it has {count(last, 'page')}"
        if 0 < number < last:
            remedy = "it is missing, so ingest the document again"
        raise UsageError(f"There is no page {number} of {pages[0].id}; {remedy}.")
    outline = _outline(by_number) if page is None else []
    return {**_page_data(by_number[number], now), "page": number, "pages": last, "outline": outline}


def _outline(pages_by_number: dict[int, Memory]) -> list[OutlineHeading]:
    outline: list[OutlineHeading] = []
    for number, page in pages_by_number.items():
        for section in sections(page.body):
            if section.level:
                outline.append({"level": section.level, "heading": section.heading, "page": number})
    return outline


def _page_number(page: Memory) -> int:
    """A file that is a document by itself counts as page 1."""
    return number_of(page.file) or 1


def _page_data(page: Memory, now: str) -> MemoryData:
    # A team store gives the same origin to all that it holds, so the source is added to tell its documents apart.
    if page.scope == "team" and page.source:
        page = page.replace(origin=f"{shorten(page.source, 200)}, in {page.origin}")
    # A page has keywords and a description only for the search index.
    return page.replace(keywords=(), description="").data(now)
