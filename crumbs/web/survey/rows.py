"""Makes the short lists that the dashboard's panels hold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from crumbs.base.redact import redact
from crumbs.base.text import one_line, shorten
from crumbs.model.shapes import MemoryData
from crumbs.web.survey.results import Listing, MemoryRow, Row

Item = TypeVar("Item")
SomeMemory = TypeVar("SomeMemory", bound=MemoryData)

MOST_ROWS = 8
FEW_ROWS = 5  # This is the limit for a panel whose rows are tall, or that shares its card.
LONGEST_MESSAGE = 400


def brief(text: str | None, limit: int = 200) -> str:
    """Returns the text as one short line without secrets.

    A file that was edited by hand may hold a credential, and people show a page to others.
    """
    redacted, _ = redact(text or "")
    return shorten(one_line(redacted), limit)


def memory_row(memory: MemoryData, note: str = "") -> MemoryRow:
    return {
        "id": memory["id"],
        "type": memory["type"],
        "scope": memory["scope"],
        "status": memory["status"],
        "path": memory["path"],
        "created": memory["created"],
        "title": brief(memory["title"]),
        "note": brief(note) or None,
    }


def listing(items: Sequence[Item], make_row: Callable[[Item], Row], most: int = MOST_ROWS) -> Listing[Row]:
    return {"total": len(items), "rows": [make_row(item) for item in items[:most]]}


def newest_first(memories: Sequence[SomeMemory]) -> list[SomeMemory]:
    return sorted(memories, key=lambda memory: memory["created"] or "", reverse=True)
