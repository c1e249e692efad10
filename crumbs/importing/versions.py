"""Finds the sections that several hosts' files have in different versions.

GEMINI.md often starts as a copy of CLAUDE.md, and then falls behind. An agent whose host loads one version of a section
should not be told to follow the other as well.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict

from crumbs.importing.listing import words
from crumbs.importing.source import ImportItem

_LEAST_SHARED = 0.75

# The folder of a section's file, and its headings.
_Place = tuple[str, str]


def with_other_versions(items: list[ImportItem]) -> list[ImportItem]:
    """Counts each section as loaded by the agents that load another version of it from a file beside its own."""
    by_place: dict[_Place, list[ImportItem]] = defaultdict(list)
    for item in filter(_is_loaded_section, items):
        by_place[_place(item)].append(item)
    return [_with_agents_of(by_place[_place(item)], item) if _is_loaded_section(item) else item for item in items]


def _is_loaded_section(item: ImportItem) -> bool:
    return bool(item.part and item.draft.loaded_by) and item.draft.type == "rule"


def _place(item: ImportItem) -> _Place:
    return posixpath.dirname(item.draft.file), item.part


def _with_agents_of(neighbours: list[ImportItem], item: ImportItem) -> ImportItem:
    agents = set(item.draft.loaded_by)
    for other in neighbours:
        if not agents.issuperset(other.draft.loaded_by) and _is_version_of(item, other):
            agents.update(other.draft.loaded_by)
    if len(agents) == len(item.draft.loaded_by):
        return item
    return item.replace(loaded_by=tuple(sorted(agents)))


def _is_version_of(item: ImportItem, other: ImportItem) -> bool:
    """True if the other has most of this one's words. A common heading such as "Testing" is not enough."""
    own_words = set(words(item.draft.body))
    shared_words = own_words.intersection(words(other.draft.body))
    return item.draft.paths == other.draft.paths and len(shared_words) > _LEAST_SHARED * len(own_words)
