"""A small file of the memories that are attached to paths and commands, so that tool hooks need no database."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.store.layout import edition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.catalog import Catalog
    from crumbs.store.layout import Store

    # Each pattern comes with its `globs.literal`.
    Patterns = list[tuple[str, str]]
    # A memory's id, its path patterns, its command patterns, its expiry, its line for the model,
    # the agents that load it by themselves, and the fields of its `Claim`.
    Trigger = tuple[str, Patterns, Patterns, str, str, tuple[str, ...], dict[str, Any]]

_LONGEST_TEXT = 2000


def read_triggers(ctx: Context, store: Store) -> list[Trigger]:
    """As of the last start or write."""
    cached = files.load_state(_path(store))
    if cached and cached[0] == edition():
        triggers: list[Trigger] = cached[2]
        return triggers
    from crumbs.store.catalog import Catalog

    return publish_triggers(Catalog(ctx, store, None))


def publish_triggers(catalog: Catalog) -> list[Trigger]:
    version, cached = catalog.triggers_version(), files.load_state(_path(catalog.store))
    if cached and cached[:2] == (edition(), version):
        return list(cached[2])
    triggers = _collect(catalog) if version else []
    files.save_state(_path(catalog.store), (edition(), version, triggers))
    return triggers


def _collect(catalog: Catalog) -> list[Trigger]:
    from crumbs.model.claim import claim_of
    from crumbs.model.entry import entry
    from crumbs.model.globs import alternatives, literal, path_patterns

    return [
        (
            memory.id,
            [(one, literal(one)) for one in path_patterns(memory.attached_paths)],
            [(one, literal(one)) for pattern in memory.commands for one in alternatives(pattern)],
            memory.expires,
            entry(memory, _LONGEST_TEXT, standalone=True),
            () if memory.scope == "parent" else tuple(filter(memory.is_loaded_by, memory.loaded_by)),
            vars(claim_of(memory.replace(root=""))),
        )
        for memory in catalog.triggered()
        # Whether these pass down from a parent depends on the child, so they come only with the start context.
        if memory.scope != "parent" or not (memory.subject or memory.type == "preference")
    ]


def _path(store: Store) -> str:
    return os.path.join(store.cache_folder, f"triggers-{store.scope}")
