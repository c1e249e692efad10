"""Asks a project's sources at once, and keeps their answers apart."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field
from typing import Any

from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, NotFound, UsageError, check_positive
from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten
from crumbs.core.stores import project_only
from crumbs.documents import shelf
from crumbs.documents.swap import Swap
from crumbs.model.times import stamp
from crumbs.sources import outside
from crumbs.sources.kinds import KINDS, opened
from crumbs.sources.matching import best, passage
from crumbs.sources.protocol import TIMEOUT, Source, SourceItem, joined
from crumbs.sources.registry import Binding, Registry, project_key
from crumbs.sources.state import FRESH_FOR, WebCache
from crumbs.sources.wording import POLICIES
from crumbs.store.projects import project_store

# A source with a timeout of its own gets that long.
_RECALL_SECONDS = 10
_GRACE = 2


@dataclass
class _Answer:
    binding: Binding
    items: list[SourceItem] = field(default_factory=list)
    cached: float | None = None
    error: str | None = None
    note: str | None = None
    saved: dict[str, str] = field(default_factory=dict)


def connected(ctx: Context, query: str, limit: int | None = None) -> dict[str, Any]:
    """For `recall`, which no source and no damaged sources.json may break."""
    try:
        registry, project = Registry(ctx), project_key(ctx, project_store(ctx))
        live = [binding for binding in registry.bound(project) if binding.mode != "mirror"]
        answers = _ask_all(ctx, live, _sendable(query), _limit(ctx, limit), _RECALL_SECONDS)
        return _described(query, registry.policy(project), answers)
    except CrumbsError as error:
        return _described(query, POLICIES[0], []) | {"error": str(error)}


def search_sources(
    ctx: Context,
    query: str,
    *,
    sources: list[str] | None = None,
    limit: int | None = None,
    cache: str = "first",
    save: bool = False,
) -> dict[str, Any]:
    """`cache` says when earlier web searches are used: "first", "only" or "never". A named source need not be bound."""
    registry, project = Registry(ctx), project_key(ctx, project_only(ctx) if save else project_store(ctx))
    bindings = [registry.binding(name, project) for name in dict.fromkeys(sources or ())]
    bindings = bindings or [b for b in registry.bound(project) if b.mode != "mirror" or cache == "only"]
    if cache == "only":
        if not (bindings := list(filter(_is_web, bindings))):
            raise NotFound("Only web searches are cached, and no such source is here; leave out --cached.")
        answers = [_from_cache(ctx, binding, _sendable(query), _limit(ctx, limit)) for binding in bindings]
    else:
        answers = _ask_all(ctx, bindings, _sendable(query), _limit(ctx, limit), TIMEOUT, is_fresh=cache == "never")
    if save:
        _save(ctx, answers)
    return _described(query, registry.policy(project), answers)


def _sendable(query: str) -> str:
    if not query.strip():
        raise UsageError("There is nothing to search for; give a few words.")
    return one_line(redact(query)[0])


def _limit(ctx: Context, limit: int | None) -> int:
    check_positive("limit", limit)
    return min(limit or int(ctx.settings["recall.limit"]), 100)


def _is_web(binding: Binding) -> bool:
    return KINDS.get(binding.definition["kind"], Source).is_web


def _ask_all(
    ctx: Context, bindings: list[Binding], query: str, limit: int, seconds: int, *, is_fresh: bool = False
) -> list[_Answer]:
    """Each source stops itself at its deadline. One that does not is left behind."""
    answers = {
        b.name: _Answer(b, error="It did not answer in time; raise its --timeout, or mirror it.") for b in bindings
    }

    def ask(binding: Binding, deadline: float) -> None:
        answers[binding.name] = _ask(ctx, binding, query, limit, deadline, is_fresh)

    running = []
    for binding in bindings:
        own = binding.definition.get("timeout")
        deadline = min(ctx.deadline, time.monotonic() + (min(own, 600) if isinstance(own, int) else seconds))
        running.append((threading.Thread(target=ask, args=(binding, deadline), daemon=True), deadline))
        running[-1][0].start()
    for thread, deadline in running:
        thread.join(max(0, deadline + _GRACE - time.monotonic()))
    final = list(answers.values())
    for answer in final:
        if answer.error or not answer.cached:
            outside.note_outcome(ctx, answer.binding, "search", answer.error)
    return final


def _ask(ctx: Context, binding: Binding, query: str, limit: int, deadline: float, is_fresh: bool) -> _Answer:
    """When a web search fails, an old answer to the same query stands in, beside the error."""
    answer, cache = _Answer(binding), WebCache(ctx, binding.name)
    earlier = cache.get(query) if _is_web(binding) and not is_fresh else None
    if earlier and 0 <= ctx.clock() - earlier[0] < FRESH_FOR and earlier[1] >= limit:
        return _Answer(binding, earlier[2][:limit], earlier[0])
    try:
        with opened(binding.definition, ctx.env, deadline) as source:
            for item in joined(source.search(query, limit)):
                try:
                    item = source.fetch(item) if source.wants_fetch(item) and not item.skip else item
                except CrumbsError as error:  # Its title and address are still worth having.
                    answer.error = answer.error or outside.explained(ctx, binding, error)
                answer.items.append(outside.screened(source, item))
        answer.note = source.note
        if source.is_web:
            cache.put(query, limit, answer.items)
    except Exception as error:
        answer.error = outside.explained(ctx, binding, error)
        if earlier:
            answer.cached, answer.items = earlier[0], earlier[2][:limit]
    return answer


def _from_cache(ctx: Context, binding: Binding, query: str, limit: int) -> _Answer:
    seen = {item: asked for asked, item in WebCache(ctx, binding.name).everything()}
    found = best(query, seen, limit)
    return _Answer(binding, found, min((seen[item] for item in found), default=None))


def _save(ctx: Context, answers: list[_Answer]) -> None:
    """A document renews its copy, in the mirror if it is there. An extract is kept beside others of the same page."""
    store = project_only(ctx)
    with Swap(ctx, store) as swap:
        for answer in answers:
            name, definition = answer.binding.name, answer.binding.definition
            for item in (item for item in answer.items if item.text and not item.skip):
                mirrored, key = outside.mirror_prefix(name) + item.id, outside.saved_prefix(name) + item.id
                if KINDS[definition["kind"]](definition, ctx.env).gives_extracts:
                    key += f" {digest(item.text or '', 4).hex()}"
                elif shelf.look_up(store, mirrored):
                    key = mirrored
                answer.saved[item.id] = outside.shelve(swap, answer.binding, key, item)["path"]


def _described(query: str, policy: str, answers: list[_Answer]) -> dict[str, Any]:
    sources = [
        {
            "name": answer.binding.name,
            "kind": answer.binding.definition["kind"],
            "mode": answer.binding.mode,
            "results": [_result(query, item, answer) for item in answer.items if item.skip != outside.CREDENTIALS],
            "skipped": [{"title": i.title, "reason": i.skip} for i in answer.items if i.skip == outside.CREDENTIALS],
            "cached": answer.cached and stamp(answer.cached),
            "note": answer.note,
            "error": answer.error,
        }
        for answer in answers
    ]
    return {"query": redact(query)[0], "policy": policy, "sources": sources, "error": None}


def _result(query: str, item: SourceItem, answer: _Answer) -> dict[str, Any]:
    return {
        "id": shorten(redact(item.id)[0], 2000),
        "title": shorten(one_line(item.title), 200),
        "url": shorten(item.url, 2000) or None,
        "excerpt": passage(query, item.text or ""),
        "saved": answer.saved.get(item.id),
    }
