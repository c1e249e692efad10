"""Prepares a tool's JSON for `structuredContent`, which some hosts hand to their model as it is."""

from __future__ import annotations

from typing import Any

from crumbs.base.hidden import without_hidden
from crumbs.base.text import cut_to_bytes, encode

_MOST_BYTES_OF_BODIES = 100_000


def for_a_model(value: Any) -> Any:
    """Returns the JSON without hidden characters, and with the bodies in a long list of memories cut short."""
    if isinstance(value, str):
        return without_hidden(value)
    if isinstance(value, dict):
        return {key: for_a_model(item) for key, item in value.items()}
    if isinstance(value, list):
        return [for_a_model(item) for item in _with_short_bodies(value)]
    return value


def _with_short_bodies(items: list[Any]) -> list[Any]:
    """A memory whose body is cut gets `body_is_cut`, and `show` has all of it."""
    sizes = [len(encode(_body_of(item))) for item in items]
    if sum(sizes) <= _MOST_BYTES_OF_BODIES:
        return items
    share = _MOST_BYTES_OF_BODIES // len(items)
    shortened = []
    for item, size in zip(items, sizes, strict=True):
        if size > share:
            item = {**item, "body": cut_to_bytes(item["body"], share), "body_is_cut": True}
        shortened.append(item)
    return shortened


def _body_of(item: Any) -> str:
    body = item.get("body") if isinstance(item, dict) else None
    return body if isinstance(body, str) else ""
