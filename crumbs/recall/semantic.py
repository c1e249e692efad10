"""Measures how near in meaning each memory is to a question. It is optional, so a failure is only a warning."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from operator import mul
from statistics import fmean, pstdev
from typing import NamedTuple

from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.text import count
from crumbs.llm.embeddings import embed, may_take_less
from crumbs.llm.errors import Refusal, TooSlow
from crumbs.model.memory import Memory
from crumbs.recall.endpoint_health import EndpointHealth
from crumbs.search.rank import Meaning
from crumbs.store.catalog import Catalog
from crumbs.store.vectors import Vectors

_BYTES_PER_NUMBER = 4
_QUESTION_SECONDS = 5
_FILLING_SECONDS = 20
# With fewer memories than this, the spread of their cosines cannot be measured, and the usual one is assumed.
_FEWEST_TO_MEASURE = 10
_USUAL_SPREAD = 0.08
# A close memory's cosine is this share of the way from the usual one between two memories to 1.
_CLOSE = 0.15
_PAIRS_SAMPLED = 200


class Nearness(NamedTuple):
    scores: list[Meaning]
    warnings: list[str]


def nearness(ctx: Context, question: str, catalogs: Sequence[Catalog], keep: Callable[[Memory], bool]) -> Nearness:
    """Scores the memories that the endpoint has given vectors for, and says what went wrong with the rest."""
    health = EndpointHealth(ctx)
    if health.is_resting():
        return Nearness([], [_not_working(health.failure)])
    try:
        comparison = _Comparison(ctx, question, health)
        cosines = []
        for catalog in catalogs:
            cosines += comparison.cosines(catalog, keep)
    except CrumbsError as problem:
        is_about_the_question = isinstance(problem, Refusal) and problem.cause in ("length", "filter")
        if not is_about_the_question:
            health.save(failure=str(problem))
        return Nearness([], [_not_working(str(problem))])

    health.save(failure=comparison.failure)
    warnings = []
    if comparison.failure:
        warnings.append(f"Semantic recall covers only the memories that it already knew: {comparison.failure}")
    elif comparison.left_out and (health.has_new_refusals or not cosines):
        left_out = count(comparison.left_out, "memory", "memories")
        warnings.append(f"Semantic recall leaves out {left_out}: {health.refusal}")
    return Nearness(_meanings(cosines, comparison.vectors), warnings)


def _not_working(problem: str) -> str:
    return f"Semantic recall is not working, so only words were matched: {problem}"


def _meanings(cosines: list[tuple[Memory, float]], vectors: list[bytes]) -> list[Meaning]:
    """Measures each cosine against the store's own, since each model has its own range."""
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
    usual = _usual_cosine(vectors)
    close = usual + _CLOSE * (1 - usual)
    return [Meaning(memory, (cosine - middle) / spread, is_close=cosine > close) for memory, cosine in cosines]


def _usual_cosine(vectors: list[bytes]) -> float:
    """Returns the mean cosine between two memories that say different things."""
    # The order of their bytes pairs them up by chance, and alike on every run.
    mixed = sorted(set(vectors))[: _PAIRS_SAMPLED + 1]
    if len(mixed) < 2:
        return 1.0
    return fmean(_cosine(memoryview(one).cast("f"), other) for one, other in pairwise(mixed))


def _cosine(numbers: Iterable[float], vector: bytes) -> float:
    """Both have length 1, so their dot product is the cosine."""
    return float(sum(map(mul, numbers, memoryview(vector).cast("f"))))


class _Comparison:
    """Compares one question with the memories, and fetches their missing vectors until its time is up."""

    def __init__(self, ctx: Context, question: str, health: EndpointHealth) -> None:
        self._ctx = ctx
        self._question = question
        self._health = health
        self._question_vector = embed(ctx, [question], _QUESTION_SECONDS)[0]
        self._deadline = time.monotonic() + _FILLING_SECONDS
        self._batch_size = health.largest_batch
        self._was_last_text_refused = False
        self.failure = ""  # Why the fetching stopped.
        self.vectors: list[bytes] = []  # Those of the memories that were compared.
        self.left_out = 0  # How many memories have a text that the endpoint refuses.

    def cosines(self, catalog: Catalog, keep: Callable[[Memory], bool]) -> list[tuple[Memory, float]]:
        memories = [memory for memory in catalog.everything() if keep(memory)]
        texts = [_text_to_embed(memory) for memory in memories]
        vectors = self._vectors_by_digest(catalog, texts)
        cosines = []
        for memory, text in zip(memories, texts, strict=True):
            vector = vectors.get(digest(text))
            if vector is not None:
                cosines.append((memory, _cosine(self._question_vector, vector)))
                self.vectors.append(vector)
            elif self._health.refuses(text):
                self.left_out += 1
        return cosines

    def _vectors_by_digest(self, catalog: Catalog, texts: list[str]) -> dict[bytes, bytes]:
        """Returns the cached vectors, and those that there is time to fetch. The next recall goes on from there."""
        settings = self._ctx.settings
        cache = Vectors(catalog.store, settings["embeddings.model"] or settings["embeddings.url"])
        try:
            size = _BYTES_PER_NUMBER * len(self._question_vector)
            known = {key: vector for key, vector in cache.all().items() if len(vector) == size}
            missing = [text for text in dict.fromkeys(texts) if digest(text) not in known]
            missing = [text for text in missing if not self._health.refuses(text)]
            while missing and not self.failure and time.monotonic() < self._deadline:
                try:
                    fetched = self._fetch_next(missing)
                except CrumbsError as problem:
                    self.failure = str(problem)
                else:
                    cache.add(fetched)
                    known |= fetched
        finally:
            cache.close()
        return known

    def _fetch_next(self, missing: list[str]) -> dict[bytes, bytes]:
        """Asks for one batch, and takes the texts that are settled off the list. A refused batch is halved."""
        batch = missing[: self._batch_size]
        try:
            vectors = embed(self._ctx, batch, _FILLING_SECONDS)
        except TooSlow:
            self._health.largest_batch = max(1, len(batch) // 2)
            raise
        except Refusal as refusal:
            if not may_take_less(refusal):
                raise
            self._batch_size = max(1, len(batch) // 2)
            if len(batch) == 1:
                self._leave_out(missing.pop(0), refusal)
            return {}

        del missing[: len(batch)]
        if self._was_last_text_refused:  # The batches had shrunk because of that text, and not because of their size.
            self._batch_size = self._health.largest_batch
            self._was_last_text_refused = False
        fetched = {}
        for text, vector in zip(batch, vectors, strict=True):
            if len(vector) == len(self._question_vector):
                fetched[digest(text)] = vector.tobytes()
        return fetched

    def _leave_out(self, text: str, refusal: Refusal) -> None:
        if refusal.cause == "other":
            # This raises if the endpoint has begun to refuse everything, in which case the text is not to blame.
            embed(self._ctx, [self._question], _QUESTION_SECONDS)
        self._health.note_refusal(text, str(refusal))
        self._was_last_text_refused = True


def _text_to_embed(memory: Memory) -> str:
    title = memory.title if memory.has_own_title else ""
    parts = [title, ", ".join(memory.keywords), memory.body or memory.description]
    return "\n".join(part for part in parts if part) or memory.title
