"""Gets vectors for texts from an OpenAI-compatible endpoint."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence

from crumbs.base.context import Context
from crumbs.base.http import proxy_in
from crumbs.base.redact import redact
from crumbs.llm.errors import BackendError
from crumbs.llm.http import api_key, api_url, post_json

_LONGEST_TEXT = 2000  # In characters.


def embed(ctx: Context, texts: Sequence[str], timeout: float) -> list[array[float]]:
    """Returns one unit vector for each text."""
    url = api_url(ctx.settings["embeddings.url"], "embeddings")
    inputs = []
    for text in texts:
        redacted, _ = redact(text)  # A file that was written by hand may hold a secret.
        inputs.append(redacted[:_LONGEST_TEXT])
    body = {"model": ctx.settings["embeddings.model"], "input": inputs}
    key = api_key(ctx.env, ctx.settings["embeddings.key_variable"])
    reply = post_json(url, body, key=key, timeout=timeout, attempts=1, proxy=proxy_in(ctx.env, url))
    try:
        rows = sorted(reply["data"], key=lambda row: row.get("index", 0))
        vectors = [_unit_vector(row["embedding"]) for row in rows]
    except (KeyError, TypeError, AttributeError, ArithmeticError):
        vectors = []
    dimensions = {len(vector) for vector in vectors}
    if len(vectors) != len(texts) or len(dimensions) != 1:
        raise BackendError("The embeddings endpoint did not answer with one vector for each text; check its URL.")
    return vectors


def _unit_vector(numbers: list[float]) -> array[float]:
    length = math.hypot(*numbers)
    if length == 0 or not math.isfinite(length):
        raise ArithmeticError
    return array("f", (number / length for number in numbers))
