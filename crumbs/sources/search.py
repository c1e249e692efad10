"""Searches a project's sources all at once, and keeps their answers apart."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field
from typing import Literal

from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, NotFound, UsageError, check_positive
from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten
from crumbs.core.stores import project_only
from crumbs.documents import storage
from crumbs.documents.swap import Swap
from crumbs.model.times import stamp
from crumbs.sources.definition import DEFAULT_POLICY, DEFAULT_TIMEOUT, LONGEST_TIMEOUT, DisagreementPolicy
from crumbs.sources.failures import failure_message
from crumbs.sources.items import mirror_prefix, save_as_document, saved_prefix, screen, short_title
from crumbs.sources.kinds import KINDS, class_of, open_source
from crumbs.sources.matching import best_excerpt, best_matches
from crumbs.sources.protocol import SourceItem, join_passages
from crumbs.sources.registry import Binding, Registry, project_key
from crumbs.sources.results import FoundItem, ItemRemark, SearchResult, SourceAnswer
from crumbs.sources.state import BindingState, WebCache
from crumbs.store.layout import Store
from crumbs.store.projects import project_store

# When earlier web searches are used: `first` if there is a fresh one, `only` with no request, or `never`.
CacheUse = Literal["first", "only", "never"]

_RECALL_SECONDS = 10  # A source that has a timeout of its own gets that long instead.
_GRACE_SECONDS = 2  # A source is waited for this long past its deadline.
_MOST_RESULTS = 100
_LONGEST_ADDRESS = 2000


@dataclass(frozen=True)
class _Request:
    query: str  # It is redacted, so it is safe to send.
    limit: int
    cache: CacheUse


@dataclass
class _Answer:
    binding: Binding
    items: list[SourceItem] = field(default_factory=list)
    cached_at: float | None = None
    error: str | None = None
    note: str | None = None
    saved_paths: dict[str, str] = field(default_factory=dict)  # By the item's id.


def search_for_recall(ctx: Context, query: str, limit: int | None = None) -> SearchResult:
    """Searches the live sources for `recall`. Any failure is part of the result, so that it cannot break `recall`."""
    try:
        registry = Registry(ctx)
        project = project_key(ctx, project_store(ctx))
        request = _request(ctx, query, limit, "first")
        answers = _ask_all(ctx, _live_bindings(registry, project), request, _RECALL_SECONDS)
        return _result(query, registry.policy(project), answers)
    except CrumbsError as error:
        result = _result(query, DEFAULT_POLICY, [])
        result["error"] = str(error)
        return result


def search_sources(
    ctx: Context,
    query: str,
    *,
    sources: list[str] | None = None,
    limit: int | None = None,
    cache: CacheUse = "first",
    save: bool = False,
) -> SearchResult:
    """Searches this project's live sources, or the named ones, which need not be bound to it."""
    registry = Registry(ctx)
    store = project_only(ctx) if save else project_store(ctx)
    project = project_key(ctx, store)
    if sources:
        bindings = [registry.binding(name, project) for name in dict.fromkeys(sources)]
    elif cache == "only":
        bindings = registry.bound_to(project)
    else:
        bindings = _live_bindings(registry, project)

    if cache == "only":
        bindings = [binding for binding in bindings if _is_web(binding)]
        if not bindings:
            raise NotFound("Only web searches are cached, and no such source is here; leave out --cached.")
        request = _request(ctx, query, limit, cache)
        answers = [_search_cache(ctx, binding, request) for binding in bindings]
    else:
        answers = _ask_all(ctx, bindings, _request(ctx, query, limit, cache), DEFAULT_TIMEOUT)
    if save:
        _save(ctx, answers)
    return _result(query, registry.policy(project), answers)


def _live_bindings(registry: Registry, project: str) -> list[Binding]:
    return [binding for binding in registry.bound_to(project) if binding.mode != "mirror"]


def _is_web(binding: Binding) -> bool:
    return class_of(binding.definition["kind"]).is_web


def _request(ctx: Context, query: str, limit: int | None, cache: CacheUse) -> _Request:
    if not query.strip():
        raise UsageError("There is nothing to search for; give a few words.")
    check_positive("limit", limit)
    limit = limit or int(ctx.settings["recall.limit"])
    redacted_query, _ = redact(query)
    return _Request(one_line(redacted_query), min(limit, _MOST_RESULTS), cache)


def _ask_all(ctx: Context, bindings: list[Binding], request: _Request, usual_seconds: int) -> list[_Answer]:
    """Asks each source in a thread of its own. A source stops itself at its deadline, or else is left behind."""
    finished: dict[str, _Answer] = {}

    def ask(binding: Binding, deadline: float) -> None:
        finished[binding.name] = _ask(ctx, binding, request, deadline)

    deadlines: dict[threading.Thread, float] = {}
    for binding in bindings:
        deadline = min(ctx.deadline, time.monotonic() + _seconds_allowed(binding, usual_seconds))
        thread = threading.Thread(target=ask, args=(binding, deadline), daemon=True)
        thread.start()
        deadlines[thread] = deadline
    for thread, deadline in deadlines.items():
        thread.join(max(0, deadline + _GRACE_SECONDS - time.monotonic()))

    answers = []
    for binding in bindings:
        answer = finished.get(binding.name)
        if answer is None:
            answer = _Answer(binding, error="It did not answer in time; raise its --timeout, or mirror it.")
        if answer.error or not answer.cached_at:  # An answer from the cache alone says nothing of the service.
            BindingState(ctx, binding).record_outcome("search", answer.error)
        answers.append(answer)
    return answers


def _seconds_allowed(binding: Binding, usual_seconds: int) -> int:
    timeout = binding.definition.get("timeout")
    if isinstance(timeout, int):  # The definition has not been checked yet.
        return min(timeout, LONGEST_TIMEOUT)
    return usual_seconds


def _ask(ctx: Context, binding: Binding, request: _Request, deadline: float) -> _Answer:
    """Asks one source. If a web search fails, an earlier answer to the same query is given beside the error."""
    cache = WebCache(ctx, binding.name)
    earlier = None
    if _is_web(binding) and request.cache != "never":
        earlier = cache.get(request.query)
    if earlier and earlier.is_fresh(ctx.clock()) and earlier.limit >= request.limit:
        return _Answer(binding, earlier.items[: request.limit], cached_at=earlier.time)

    answer = _Answer(binding)
    try:
        with open_source(binding.definition, ctx.env, deadline) as source:
            for item in join_passages(source.search(request.query, request.limit)):
                try:
                    item = source.with_text(item)
                except CrumbsError as error:  # Its title and address are still worth having.
                    answer.error = answer.error or failure_message(ctx, binding, error)
                answer.items.append(screen(source, item))
        answer.note = source.note
        if source.is_web:
            cache.put(request.query, request.limit, answer.items)
    except Exception as error:
        answer.error = failure_message(ctx, binding, error)
        if earlier:
            answer.items = earlier.items[: request.limit]
            answer.cached_at = earlier.time
    return answer


def _search_cache(ctx: Context, binding: Binding, request: _Request) -> _Answer:
    """Matches the query against the results of all earlier searches. It makes no request."""
    last_seen = WebCache(ctx, binding.name).last_seen()
    found = best_matches(request.query, last_seen, request.limit)
    oldest = min((last_seen[item] for item in found), default=None)
    return _Answer(binding, found, cached_at=oldest)


def _save(ctx: Context, answers: list[_Answer]) -> None:
    store = project_only(ctx)
    with Swap(ctx, store) as swap:
        for answer in answers:
            for item in answer.items:
                if item.text and not item.skip:
                    key = _key_for_saving(ctx, store, answer.binding, item)
                    saved = save_as_document(swap, answer.binding.name, key, item)
                    answer.saved_paths[item.id] = saved.document.path


def _key_for_saving(ctx: Context, store: Store, binding: Binding, item: SourceItem) -> str:
    """An extract is saved beside the others of its page. A whole document replaces its copy, in the mirror too."""
    saved_key = saved_prefix(binding.name) + item.id
    source = KINDS[binding.definition["kind"]](binding.definition, ctx.env)
    if source.gives_extracts:
        return f"{saved_key} {digest(item.text or '', 4).hex()}"
    mirror_key = mirror_prefix(binding.name) + item.id
    if storage.look_up(store, mirror_key):
        return mirror_key
    return saved_key


def _result(query: str, policy: DisagreementPolicy, answers: list[_Answer]) -> SearchResult:
    redacted_query, _ = redact(query)
    sources = [_answer_data(query, answer) for answer in answers]
    return {"query": redacted_query, "policy": policy, "sources": sources, "error": None}


def _answer_data(query: str, answer: _Answer) -> SourceAnswer:
    results: list[FoundItem] = []
    skipped: list[ItemRemark] = []
    for item in answer.items:
        if item.skip == "credentials":
            skipped.append({"title": item.title, "reason": item.skip})
        else:
            results.append(_item_data(query, item, answer.saved_paths.get(item.id)))
    return {
        "name": answer.binding.name,
        "kind": answer.binding.definition["kind"],
        "mode": answer.binding.mode,
        "results": results,
        "skipped": skipped,
        "cached": stamp(answer.cached_at) if answer.cached_at else None,
        "note": answer.note,
        "error": answer.error,
    }


def _item_data(query: str, item: SourceItem, saved_path: str | None) -> FoundItem:
    id, _ = redact(item.id)
    return {
        "id": shorten(id, _LONGEST_ADDRESS),
        "title": short_title(item),
        "url": shorten(item.url, _LONGEST_ADDRESS) or None,
        "excerpt": best_excerpt(query, item.text or ""),
        "saved": saved_path,
    }
