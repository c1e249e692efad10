"""How near in meaning each memory is to a question. It is optional, and any failure only switches it off."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from operator import mul
from statistics import fmean, pstdev

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.log import log
from crumbs.llm.embeddings import embed
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.vectors import Vectors

_BATCH = 64
_QUESTION_SECONDS, _FILLING_SECONDS = 5, 20
_REST_SECONDS = 60  # After a failure, so that a dead endpoint does not slow every recall.
_USUAL_SPREAD = 0.08  # Of cosines. It stands in where there are too few memories to measure one.


def nearness(
    ctx: Context, question: str, catalogs: Sequence[Catalog], keep: Callable[[Memory], bool]
) -> list[tuple[Memory, float]]:
    """In standard deviations above the mean, since each model has cosines of its own range."""
    failure = ctx.state("cache", "embeddings-failed")
    failed_url, failed_at = files.load_state(failure) or ("", 0)
    if failed_url == ctx.settings["embeddings.url"] and abs(ctx.clock() - failed_at) < _REST_SECONDS:
        return []
    try:
        (asked,), give_up = embed(ctx, [question], _QUESTION_SECONDS), time.monotonic() + _FILLING_SECONDS
        vectors = (pair for catalog in catalogs for pair in _vectors(ctx, catalog, keep, len(asked), give_up))
        cosines = [(memory, sum(map(mul, asked, memoryview(vector).cast("f")))) for memory, vector in vectors]
    except CrumbsError as problem:
        log(ctx, "embeddings", problem)
        files.save_state(failure, (ctx.settings["embeddings.url"], ctx.clock()))
        return []
    values = [cosine for _, cosine in cosines] or [0.0]
    if len(values) < 10:
        middle, spread = sorted(values)[(len(values) - 1) // 4], _USUAL_SPREAD
    else:
        middle, spread = fmean(values), pstdev(values) or 1.0
    return [(memory, (cosine - middle) / spread) for memory, cosine in cosines]


def _vectors(
    ctx: Context, catalog: Catalog, keep: Callable[[Memory], bool], size: int, give_up: float
) -> Iterator[tuple[Memory, bytes]]:
    """Asks for those that are not cached while there is time. The next recall goes on from there."""
    texts = [(memory, _text(memory)) for memory in catalog.everything() if keep(memory)]
    cache = Vectors(catalog.store, ctx.settings["embeddings.model"] or ctx.settings["embeddings.url"])
    try:
        known = {key: vector for key, vector in cache.all().items() if len(vector) == 4 * size}
        missing = list({text: None for _, text in texts if digest(text) not in known})
        while missing and time.monotonic() < give_up:
            batch, missing = missing[:_BATCH], missing[_BATCH:]
            vectors = embed(ctx, batch, _FILLING_SECONDS)
            new = {digest(text): v.tobytes() for text, v in zip(batch, vectors, strict=True) if len(v) == size}
            cache.add(new)
            known |= new
    finally:
        cache.close()
    return ((memory, known[digest(text)]) for memory, text in texts if digest(text) in known)


def _text(memory: Memory) -> str:
    parts = (memory.title * memory.has_own_title, ", ".join(memory.keywords), memory.body or memory.description)
    return "\n".join(filter(None, parts)) or memory.title
