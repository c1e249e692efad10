"""One run of `recall`: decides which memories it may return, ranks them, and makes their JSON."""

from __future__ import annotations

from crumbs.base.errors import NotFound
from crumbs.core.view import View
from crumbs.documents.catalogs import SEARCHED_FOLDERS
from crumbs.search.answered import is_answered
from crumbs.search.excerpt import excerpt, spelling
from crumbs.search.rank import HITS_JUDGED, Ranking, rank
from crumbs.store.family import linked_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.recall.about_files import Anchors
    from crumbs.recall.results import FoundDetails, FoundMemory, RecallResult
    from crumbs.search.rank import Hit, Meaning
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store

_MOST_ABOUT_A_FILE = 500
# A memory that names only a symbol, a folder or a commit of the file needs this score.
_LEAST_FOR_A_LOOSER_TIE = 0.5
_FEWEST_DOCUMENTS_RANKED = 10


class _AboutFile:
    """A memory about the file that `recall` was asked for. `reasons` are what its text names of that file."""

    def __init__(self, memory: Memory, reasons: list[str]) -> None:
        self.memory = memory
        self.reasons = reasons


class Search:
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
        store = store_with_related(self._view)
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
            details["anchors"] = anchors_in(self._view, memory)
        if self.about_file is not None:
            details["tied_by"] = self.about_file[memory.path].reasons
        return details


def store_with_related(view: View) -> Store | None:
    """Returns the project's store, if it is linked to related projects."""
    for catalog in view.own:
        if linked_names(catalog.store.root, "related"):
            return catalog.store
    return None


def memories_about(ctx: Context, view: View, path: str) -> dict[str, _AboutFile]:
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


def anchors_in(view: View, memory: Memory) -> Anchors:
    # Most recalls need none, so the module is loaded late.
    from crumbs.recall.about_files import anchors_of

    return anchors_of(view, memory)
