"""Reads the JSON that a source sends, which may have any shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from crumbs.sources.protocol import SourceError

# An object that is sent to a remote service or program, or that comes from one.
RemoteJson = dict[str, Any]

_MOST_PAGES = 10_000


def each_page(
    ask: Callable[[str | None], RemoteJson], next_cursor: Callable[[RemoteJson], object]
) -> Iterator[RemoteJson]:
    """Yields each page of a listing.

    `ask` requests the page at a cursor, which is None for the first. `next_cursor` returns None for the last page.
    """
    cursor: str | None = None
    seen: set[str] = set()
    while True:
        page = ask(cursor)
        yield page
        following = next_cursor(page)
        if following is None:
            return
        if not isinstance(following, str) or following in seen or len(seen) >= _MOST_PAGES:
            raise SourceError("Its pages do not come to an end; try again later.")
        seen.add(following)
        cursor = following


def required_objects(reply: RemoteJson, key: str) -> list[RemoteJson]:
    """Returns the list of objects under a key. A missing list is an error, and is not taken for an empty one."""
    found = reply.get(key)
    if not isinstance(found, list) or not all(isinstance(member, dict) for member in found):
        raise SourceError(f"Its reply has no list of {key}; check the source's address and kind.")
    return found


def required_text(parent: RemoteJson, key: str) -> str:
    """Returns the text or whole number under a key. It may be empty, but it is an error if it is missing."""
    if type(parent.get(key)) not in (str, int):
        raise SourceError(f"Its reply has no {key}; check the source's address and kind.")
    return str(parent[key])


def object_at(parent: RemoteJson, key: str) -> RemoteJson:
    """Returns the object under a key, or an empty one."""
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def text_at(parent: RemoteJson, *keys: str) -> str:
    """Returns the first text or number that one of these keys holds, or an empty string."""
    for key in keys:
        value = parent.get(key)
        if type(value) in (str, int, float) and value != "":
            return str(value)
    return ""
