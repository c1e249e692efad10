"""Reads the files of a foldcrumbs store, which can lie among any other notes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from crumbs.base.text import one_line
from crumbs.importing.readers import note
from crumbs.importing.source import File, ImportItem, Remark

_HANDOFF = "<!-- foldcrumbs handoff -->"
_OWN_KEYS = {"id", "provenance", "validation_count"}
_LONGEST_ID = 100
_INDEX_TITLE_BYTES = 100


def any_note(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """Reads a note. One that foldcrumbs wrote keeps its id, which its relations and its successor refer to."""
    if text.lstrip().startswith(_HANDOFF):
        file = replace(file, type="session")
        text = text.replace(_HANDOFF, "", 1)
    for output in note(file, text):
        if isinstance(output, ImportItem) and _OWN_KEYS.issubset(output.extra):
            yield from _with_id_and_relations(file, output)
        else:
            yield output


def with_supersedes(items: list[ImportItem]) -> list[ImportItem]:
    """Turns foldcrumbs' `superseded_by` on an old memory into `supersedes` on the new one."""
    replaced: dict[str, list[str]] = {}
    for item in items:
        if item.draft.id and item.draft.status == "superseded" and "superseded_by" in item.extra:
            replaced.setdefault(item.extra["superseded_by"], []).append(item.draft.id)
    linked = []
    for item in items:
        if item.draft.id in replaced:
            item = item.replace(supersedes=tuple(replaced[item.draft.id]))
        linked.append(item)
    return linked


def is_store(folder: str) -> bool:
    try:
        with open(os.path.join(folder, "MEMORY.md"), "rb") as index:
            return b"foldcrumbs index" in index.read(_INDEX_TITLE_BYTES)
    except OSError:
        return False


def _with_id_and_relations(file: File, item: ImportItem) -> Iterator[ImportItem | Remark]:
    extra = dict(item.extra)
    if extra["id"].replace("-", "").isalnum() and len(extra["id"]) <= _LONGEST_ID:
        item = item.replace(id=extra.pop("id"))
    try:
        relations = tuple(_relation(written) for written in json.loads(extra.get("relations_json", "[]")))
    except (ValueError, KeyError, TypeError, RecursionError):
        yield Remark(file.path, "its relations_json cannot be read, and is kept as text", is_skip=False)
    else:
        item = item.replace(relations=relations)
        extra.pop("relations_json", None)
    yield replace(item, extra=extra)


def _relation(written: dict[str, Any]) -> dict[str, str]:
    """Translates a relation from the short keys of foldcrumbs."""
    target = written["t"]
    relation = {"predicate": written["p"]}
    is_to_memory = target["k"] == "m"
    if is_to_memory:
        relation["to"] = target["id"]
    else:
        relation["entity"] = target["l"]
    relation["evidence"] = written.get("e")
    relation["confidence"] = written.get("c")
    relation["created"] = written.get("d")
    relation["provenance"] = written.get("prov")
    relation["namespace"] = target.get("ns")
    return {key: one_line(str(value)) for key, value in relation.items() if value not in (None, "")}
