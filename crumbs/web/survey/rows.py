"""The short lists of the dashboard. A row names its file and leaves the text there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten

Data = dict[str, Any]
Item = TypeVar("Item")
MOST_ROWS = 8


def brief(text: str | None, limit: int = 200) -> str:
    """A file that was edited by hand may hold a credential, and a page gets shown around."""
    return shorten(one_line(redact(text or "")[0]), limit)


def row(memory: Data, note: str = "") -> Data:
    kept = {key: memory.get(key) for key in ("id", "type", "scope", "status", "path", "created")}
    return kept | {"title": brief(memory["title"]), "note": brief(note) or None}


def listing(items: Sequence[Item], describe: Callable[[Item], Data], most: int = MOST_ROWS) -> Data:
    return {"total": len(items), "rows": [describe(item) for item in items[:most]]}


def newest_first(memories: list[Data]) -> list[Data]:
    return sorted(memories, key=lambda memory: memory["created"] or "", reverse=True)
