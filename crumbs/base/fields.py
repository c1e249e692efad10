"""Takes values from foreign JSON, which may have any shape. A value of the wrong type is read as empty."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # An object in JSON or TOML that another program or a person wrote, before anything has checked it.
    Record = dict[str, Any]


def text(record: Record, *keys: str) -> str:
    """Returns the first text that is not empty under one of these keys."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def number(record: Record, *keys: str) -> int:
    """Returns the sum of the positive whole numbers under these keys."""
    total = 0
    for key in keys:
        value = record.get(key)
        if type(value) is int and value > 0:
            total += value
    return total


def table(record: Record, *path: str) -> Record:
    """Returns the object that is reached by following these keys, one level each."""
    for key in path:
        value = record.get(key)
        record = value if isinstance(value, dict) else {}
    return record


def tables(record: Record, key: str) -> list[Record]:
    """Returns the objects in the list under this key."""
    value = record.get(key)
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]
