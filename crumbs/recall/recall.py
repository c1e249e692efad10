"""Reads memories: those that answer a question, a list of them, or one in full."""

from __future__ import annotations

from crumbs.base.errors import NotFound, UsageError, check_positive
from crumbs.base.text import without_surrogates
from crumbs.core.stores import stores_in_view, with_conversations
from crumbs.core.view import View
from crumbs.documents.catalogs import SEARCHED_FOLDERS, ExtraCatalogs
from crumbs.model import times
from crumbs.model.memory import type_named
from crumbs.search.answered import is_answered
from crumbs.search.excerpt import excerpt, spelling
from crumbs.search.rank import HITS_JUDGED, Ranking, rank
from crumbs.store.family import linked_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.base.context import Context
    from crumbs.memories.results import MemoryList
    from crumbs.model.memory import Memory
    from crumbs.model.types import Scope
    from crumbs.recall.about_files import Anchors
    from crumbs.recall.results import FoundDetails, FoundMemory, RecallResult, ShownDetails, ShownMemory, ShowResult
    from crumbs.search.rank import Hit, Meaning
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store

_MOST_ABOUT_A_FILE = 500
# A memory that names only a symbol, a folder or a commit of the file needs this score.
_LEAST_FOR_A_LOOSER_TIE = 0.5
_FEWEST_DOCUMENTS_RANKED = 10
# What is found besides memories.
_WHERE_LISTED = {
    "document": "`crumbs ingest --list` lists them",
    "task": "`crumbs task list` lists them",
    "conversation": "`crumbs recall WORDS --type conversation` finds them",
}


def recall(
    ctx: Context,
    query: str = "",
    *,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
    until: str | None = None,
    agent: str | None = None,
    history: bool = False,
    explain: bool = False,
    path: str | None = None,
    connected: bool = False,
    related: bool = False,
    conversations: bool = True,
) -> RecallResult:
    """Finds memories, documents and tasks, and after them the best few past `conversations`.

    `history` adds retired memories, and `path` keeps what is about that file. With `connected`, the project's live
    sources are asked as well, and their results are kept apart. `until` and `agent` are for conversations alone.
    With `related`, the memories of the related projects follow the project's own.
    """
    query = without_surrogates(query).strip()
    if not query and (connected or related):
        raise UsageError("The question is empty; say what to look for.")
    other_type = _non_memory_type(type)
    if not query and not path and other_type != "conversation":
        raise UsageError("The question is empty; say what to look for, or name a file.")
    if (until or agent) and other_type != "conversation":
        raise UsageError("Only conversations are filtered by agent or by an end date; ask for the type conversation.")
    check_positive("limit", limit)

    passes_filters = memory_filter(ctx, None if other_type else type, tags, since)
    result: RecallResult = {"memories": [], "unmatched_terms": [], "corrections": {}}
    if other_type == "conversation":
        stores = stores_in_view(ctx, scope, peers="none")
    else:
        searched_types = _non_memory_types_searched(type, path)
        with View(ctx, scope) as view, ExtraCatalogs(ctx, view, searched_types) as other_catalogs:
            search = _Search(ctx, view, passes_filters, history=history, explain=explain)
            if path:
                search.about_file = {} if other_type else _memories_about(ctx, view, path)
            result = search.run(query, [] if other_type else view.catalogs, other_catalogs, limit)
            if related or not (other_type or path or scope):
                search.add_related(result, query, limit, is_asked_for=related)
        stores = [catalog.store for catalog in view.catalogs] if conversations and not type else []

    stores = with_conversations(stores)
    if stores and not tags:
        from crumbs.recall.conversations import add_conversations

        add_conversations(
            ctx, result, stores, query, limit, since, path, explain=explain, alone=bool(type), until=until, agent=agent
        )
    if connected:
        from crumbs.sources import search as sources

        result["connected"] = sources.search_for_recall(ctx, query, limit or ctx.settings["recall.limit"])
    return result


class _AboutFile:
    """A memory about the file that `recall` was asked for. `reasons` are what its text names of that file."""

    def __init__(self, memory: Memory, reasons: list[str]) -> None:
        self.memory = memory
        self.reasons = reasons


class _Search:
    """Decides which memories one `recall` may return, ranks them, and makes their JSON."""

    def __init__(
        self, ctx: Context, view: View, passes_filters: Callable[[Memory], bool], *, history: bool, explain: bool
    ) -> None:
        self._ctx = ctx
        self._view = view
        self._passes_filters = passes_filters
        self._history = history
        self._explain = explain
        self._warnings: list[str] = []
        self._hits: list[Hit] = []
        # If a file was named: the only memories that may be returned, by their own paths.
        self.about_file: dict[str, _AboutFile] | None = None

    def is_wanted(self, memory: Memory) -> bool:
        if self._history:
            is_visible = memory.status != "pending" and self._view.overlay.admits(memory)
        else:
            is_visible = self._view.is_current(memory)
        if not is_visible or not self._passes_filters(memory):
            return False
        return self.about_file is None or memory.path in self.about_file

    def run(
        self, query: str, memory_catalogs: Sequence[Catalog], other_catalogs: Sequence[Catalog], limit: int | None
    ) -> RecallResult:
        if not query:
            return {"memories": self.without_question(limit), "unmatched_terms": [], "corrections": {}}
        ranking = self.rank(query, memory_catalogs, other_catalogs, limit or self._ctx.settings["recall.limit"])
        self._hits = ranking.hits
        result: RecallResult = {
            "memories": self.describe(ranking.hits),
            "unmatched_terms": ranking.question.unmatched,
            "corrections": _corrections(ranking),
        }
        if self._warnings:
            result["warnings"] = self._warnings
        return result

    def add_related(self, result: RecallResult, query: str, limit: int | None, *, is_asked_for: bool) -> None:
        """Adds what the related projects have, or else says which of them have much more than was found here."""
        store = _store_with_related(self._view)
        if store is None:
            if is_asked_for:
                raise NotFound("This project has no related project; `crumbs project link FOLDER --related` adds one.")
            return
        from crumbs.recall.related import RelatedSearch

        limit = limit or self._ctx.settings["recall.limit"]
        search = RelatedSearch(self._ctx, store, query, self._passes_filters, limit, self._view.now)
        if is_asked_for:
            found = search.results(limit)
            result["memories"] += found
            result["unmatched_terms"] = [] if found else result["unmatched_terms"]
        elif better := search.better_than(self._hits):
            result["related"] = better

    def without_question(self, limit: int | None) -> list[FoundMemory]:
        """Returns the memories about the file, in the order in which they were found."""
        about_file = self.about_file or {}
        memories = [about.memory for about in about_file.values() if self.is_wanted(about.memory)]
        results: list[FoundMemory] = []
        for memory in memories[:limit]:
            opening = excerpt(memory.body, set())
            results.append({**self._view.data(memory), "excerpt": opening, **self._file_details(memory)})
        return results

    def rank(
        self, query: str, memory_catalogs: Sequence[Catalog], other_catalogs: Sequence[Catalog], limit: int
    ) -> Ranking:
        """Ranks the memories together with the documents and tasks of `other_catalogs`."""
        now = self._view.now
        standing = self._view.overlay.doubts.standing
        near: list[Meaning] = []
        if self._ctx.settings["embeddings.url"] and self._ctx.door != "hook" and memory_catalogs:
            from crumbs.recall.semantic import nearness

            near, self._warnings = nearness(self._ctx, query, memory_catalogs, self.is_wanted)
        if not other_catalogs:
            most = max(limit, HITS_JUDGED)
            ranking = rank(query, memory_catalogs, self.is_wanted, most, now, nearness=near, standing=standing)
            return Ranking(ranking.question, self._unless_by_chance(ranking)[:limit])

        from crumbs.documents import search

        # Several pages of each document are ranked, and only the best of them is returned.
        most = max(limit, _FEWEST_DOCUMENTS_RANKED) * search.PAGES_RANKED
        keep = search.with_few_pages(self.is_wanted)
        ranking = rank(query, [*memory_catalogs, *other_catalogs], keep, most, now, nearness=near, standing=standing)
        return Ranking(ranking.question, search.fair_share(self._unless_by_chance(ranking), limit))

    def _unless_by_chance(self, ranking: Ranking) -> list[Hit]:
        """A memory about a file that was named is never there by chance."""
        if self.about_file is not None or is_answered(ranking):
            return ranking.hits
        return []

    def describe(self, hits: Sequence[Hit]) -> list[FoundMemory]:
        successors = self._view.successors() if self._history else {}
        results = []
        for hit in hits:
            details: FoundDetails = {"score": round(hit.score, 3)}
            details |= self._file_details(hit.memory)
            if self._history:
                details["replaced_by"] = [newer.data(self._view.now) for newer in successors.get(hit.memory.id, ())]
            if self._explain:
                details["why"] = hit.explanation()
            results.append(self._found(hit, details))
        return results

    def _found(self, hit: Hit, details: FoundDetails) -> FoundMemory:
        if hit.memory.type == "document":
            from crumbs.documents.search import hit_data

            return {**hit_data(hit.memory, hit.terms, self._view.now), **details}
        data = hit.memory.data(self._view.now) if hit.memory.type == "task" else self._view.data(hit.memory)
        text = data["body"] or data["description"] or ""
        return {**data, "excerpt": excerpt(text, hit.terms), **details}

    def _file_details(self, memory: Memory) -> FoundDetails:
        """Returns the memory's anchors and what it names of the file, where those were asked for."""
        details: FoundDetails = {}
        wants_anchors = self._explain or self.about_file is not None
        if wants_anchors and memory.type not in SEARCHED_FOLDERS:
            details["anchors"] = _anchors(self._view, memory)
        if self.about_file is not None:
            details["tied_by"] = self.about_file[memory.path].reasons
        return details


def _store_with_related(view: View) -> Store | None:
    """Returns the project's store, if it is linked to related projects."""
    for catalog in view.own:
        if linked_names(catalog.store.root, "related"):
            return catalog.store
    return None


def _memories_about(ctx: Context, view: View, path: str) -> dict[str, _AboutFile]:
    """Returns the memories with a trigger for the file, and then those whose text is about it, best first."""
    from crumbs.core.action import Action, attached_to
    from crumbs.recall.about_files import FileSearch

    action = Action(ctx, [path])
    found = {memory.path: _AboutFile(memory, []) for memory in attached_to(action, view.catalogs)}
    for file in action.files():
        for match in FileSearch(ctx, view).matches(file, lambda memory: True, _MOST_ABOUT_A_FILE):
            if match.names_the_file or match.score >= _LEAST_FOR_A_LOOSER_TIE:
                found.setdefault(match.memory.path, _AboutFile(match.memory, match.tie.reasons))
    return found


def _corrections(ranking: Ranking) -> dict[str, str]:
    """Returns each mistyped word of the question, with what it was read as, spelled as in the results."""
    texts = [hit.text for hit in ranking.hits]
    corrections = {}
    for typed, term in ranking.question.corrections.items():
        meant = spelling(term, texts)
        if meant:
            corrections[typed] = meant
    return corrections


def list_memories(
    ctx: Context,
    *,
    all: bool = False,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
) -> MemoryList:
    """Lists memories store by store, in the index's order. Parents and peers are listed only if `scope` names them."""
    other_type = _non_memory_type(type)
    if other_type:
        raise UsageError(f"A {other_type} is not a memory; {_WHERE_LISTED[other_type]}.")
    check_positive("limit", limit)
    passes_filters = memory_filter(ctx, type, tags, since)

    with View(ctx, scope) as view:
        memories = []
        for catalog in view.catalogs:
            if not scope and catalog.store.scope in ("parent", "peer"):
                continue
            stored = catalog.everything() if all else catalog.with_status("active", view.now)
            for memory in stored:
                is_always_listed = catalog.store.is_own and not memory.shared_as
                if passes_filters(memory) and (all or is_always_listed or view.overlay.admits(memory)):
                    memories.append(memory)
        return {"memories": [view.data(memory) for memory in memories[:limit]], "total": len(memories)}


def show(ctx: Context, ref: str, *, page: int | None = None) -> ShowResult:
    """Returns the memory that `ref` names. If there is none, it returns a task, or a page of some other text."""
    with View(ctx) as view:
        try:
            memory = view.find(ref)
        except NotFound:
            other = _show_task_or_document(ctx, view, ref, page) or _show_conversation(ctx, view, ref, page)
            other = other or _show_related(ctx, view, ref)
            if other is None:
                raise
            return {"memory": other}

        _refuse_page(memory, page)
        replaced_by = []
        if memory.status == "superseded":
            replaced_by = [newer.data(view.now) for newer in view.successors().get(memory.id, [])]
        data = view.data(memory)
        details: ShownDetails = {"replaced_by": replaced_by, "anchors": _anchors(view, memory)}
        return {"memory": {**data, **details}}


def _show_task_or_document(ctx: Context, view: View, ref: str, page: int | None) -> ShownMemory | None:
    from crumbs.documents import search

    with ExtraCatalogs(ctx, view) as catalogs:
        found = search.find(ctx, catalogs, ref, view.now)
    if not found:
        return None
    details: ShownDetails = {"replaced_by": []}
    if found[0].type == "task":
        _refuse_page(found[0], page)
        return {**found[0].data(view.now), **details}
    return {**search.page_with_outline(found, page, view.now), **details}


def _show_conversation(ctx: Context, view: View, ref: str, page: int | None) -> ShownMemory | None:
    from crumbs.recall.conversations import show_conversation

    return show_conversation(ctx, with_conversations(catalog.store for catalog in view.catalogs), ref, page)


def _show_related(ctx: Context, view: View, id: str) -> ShownMemory | None:
    store = _store_with_related(view)
    if store is None:
        return None
    from crumbs.recall.related import find_in_related

    memory = find_in_related(ctx, store, id.strip(), view.now)
    details: ShownDetails = {"replaced_by": []}
    return {**memory.data(view.now), **details} if memory else None


def _refuse_page(memory: Memory, page: int | None) -> None:
    if page not in (None, 1):
        raise UsageError(f"{memory.id} is a {memory.type}, and only a document has pages; leave the page out.")


def memory_filter(
    ctx: Context, type: str | None, tags: Sequence[str] | None, since: str | None
) -> Callable[[Memory], bool]:
    """Returns a test for having the type and every one of the tags, and for being saved or changed since a time."""
    wanted_type = type_named(type) if type else None
    wanted_tags: set[str] = set()
    for given in tags or ():
        wanted_tags.update(tag.strip().casefold() for tag in given.split(","))
    earliest = times.parse_since(since, ctx.clock()) if since else ""

    def passes(memory: Memory) -> bool:
        if wanted_type and memory.type != wanted_type:
            return False
        if max(memory.created, memory.updated) < earliest:
            return False
        return not wanted_tags or wanted_tags <= {tag.casefold() for tag in memory.tags}

    return passes


def _non_memory_type(type: str | None) -> str:
    """Returns "document", "task" or "conversation" if `type` names one of those, and otherwise the empty string."""
    word = (type or "").strip().lower().removesuffix("s")
    return word if word in _WHERE_LISTED else ""


def _non_memory_types_searched(type: str | None, path: str | None) -> list[str]:
    if path:
        return []  # Only memories can be about a file.
    if not type:
        return list(SEARCHED_FOLDERS)
    other_type = _non_memory_type(type)
    return [other_type] if other_type else []


def _anchors(view: View, memory: Memory) -> Anchors:
    # Most recalls need none, so the module is loaded late.
    from crumbs.recall.about_files import anchors_of

    return anchors_of(view, memory)
