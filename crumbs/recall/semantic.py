"""Measures how near in meaning each memory is to a question. It is optional, and a failure only switches it off."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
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
_BYTES_PER_NUMBER = 4
_QUESTION_SECONDS = 5
_FILLING_SECONDS = 20
# After a failure the endpoint is left alone for this long, so that a dead one does not slow every recall.
_REST_SECONDS = 60
# With fewer memories than this, the spread of their cosines cannot be measured, and the usual one is assumed.
_FEWEST_TO_MEASURE = 10
_USUAL_SPREAD = 0.08


def nearness(
    ctx: Context, question: str, catalogs: Sequence[Catalog], keep: Callable[[Memory], bool]
) -> list[tuple[Memory, float]]:
    """Returns each memory's cosine in standard deviations above the mean, since each model has its own range."""
    url = ctx.settings["embeddings.url"]
    failure_path = ctx.state("cache", "embeddings-failed")
    failed_url, failed_at = files.load_state(failure_path) or ("", 0)
    if failed_url == url and abs(ctx.clock() - failed_at) < _REST_SECONDS:
        return []
    try:
        cosines = _cosines(ctx, question, catalogs, keep)
    except CrumbsError as problem:
        log(ctx, "embeddings", problem)
        files.save_state(failure_path, (url, ctx.clock()))
        return []
    if not cosines:
        return []

    values = [cosine for _, cosine in cosines]
    if len(values) < _FEWEST_TO_MEASURE:
        lower_quartile = (len(values) - 1) // 4
        middle = sorted(values)[lower_quartile]
        spread = _USUAL_SPREAD
    else:
        middle = fmean(values)
        spread = pstdev(values) or 1.0
    return [(memory, (cosine - middle) / spread) for memory, cosine in cosines]


def _cosines(
    ctx: Context, question: str, catalogs: Sequence[Catalog], keep: Callable[[Memory], bool]
) -> list[tuple[Memory, float]]:
    question_vector = embed(ctx, [question], _QUESTION_SECONDS)[0]
    deadline = time.monotonic() + _FILLING_SECONDS
    cosines = []
    for catalog in catalogs:
        memories = [memory for memory in catalog.everything() if keep(memory)]
        texts = [_text_to_embed(memory) for memory in memories]
        vectors = _vectors_by_digest(ctx, catalog, texts, len(question_vector), deadline)
        for memory, text in zip(memories, texts, strict=True):
            vector = vectors.get(digest(text))
            if vector is not None:
                # Both have length 1, so their dot product is the cosine.
                cosine = sum(map(mul, question_vector, memoryview(vector).cast("f")))
                cosines.append((memory, cosine))
    return cosines


def _vectors_by_digest(
    ctx: Context, catalog: Catalog, texts: list[str], dimensions: int, deadline: float
) -> dict[bytes, bytes]:
    """Returns the cached vectors, and fetches missing ones until the deadline. The next recall goes on from there."""
    cache = Vectors(catalog.store, ctx.settings["embeddings.model"] or ctx.settings["embeddings.url"])
    try:
        size = _BYTES_PER_NUMBER * dimensions
        known = {key: vector for key, vector in cache.all().items() if len(vector) == size}
        missing = [text for text in dict.fromkeys(texts) if digest(text) not in known]
        for start in range(0, len(missing), _BATCH):
            if time.monotonic() >= deadline:
                break
            batch = missing[start : start + _BATCH]
            fetched = {}
            for text, vector in zip(batch, embed(ctx, batch, _FILLING_SECONDS), strict=True):
                if len(vector) == dimensions:
                    fetched[digest(text)] = vector.tobytes()
            cache.add(fetched)
            known |= fetched
    finally:
        cache.close()
    return known


def _text_to_embed(memory: Memory) -> str:
    title = memory.title if memory.has_own_title else ""
    parts = [title, ", ".join(memory.keywords), memory.body or memory.description]
    return "\n".join(part for part in parts if part) or memory.title
