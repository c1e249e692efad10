"""A skill's name is its title, and a store has one active skill of each name."""

from __future__ import annotations

from crumbs.model.memory import title_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.model.memory import Memory
    from crumbs.store.catalog import Catalog


def replaced_by_name(catalog: Catalog, fields: dict[str, Any], now: str) -> list[Memory]:
    """The active skills that a new memory with these fields replaces. A first line that was cut short is no name."""
    if fields.get("type") != "skill":
        return []
    name = fields.get("title") or title_from(fields["body"])
    if name.endswith("…") and not fields.get("title"):
        return []
    return [
        memory for memory in catalog.with_title(name) if memory.type == "skill" and memory.status_at(now) == "active"
    ]
