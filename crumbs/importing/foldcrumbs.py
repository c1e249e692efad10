"""The files of a foldcrumbs store, which can lie among any other notes."""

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


def any_note(file: File, text: str) -> Iterator[ImportItem | Remark]:
    """A note. One that foldcrumbs wrote keeps its id, which its relations and its successor refer to."""
    if text.lstrip().startswith(_HANDOFF):
        file, text = replace(file, type="session"), text.replace(_HANDOFF, "", 1)
    for found in note(file, text):
        if isinstance(found, Remark) or not {"id", "provenance", "validation_count"} <= found.extra.keys():
            yield found
            continue
        extra = dict(found.extra)
        if extra["id"].replace("-", "").isalnum() and len(extra["id"]) <= 100:
            found = found.replace(id=extra.pop("id"))
        try:
            found = found.replace(relations=tuple(map(_relation, json.loads(extra.get("relations_json", "[]")))))
            extra.pop("relations_json", None)
        except (ValueError, KeyError, TypeError, RecursionError):
            yield Remark(file.path, "its relations_json cannot be read, and is kept as text", is_skip=False)
        yield replace(found, extra=extra)


def with_successions(items: list[ImportItem]) -> list[ImportItem]:
    """foldcrumbs notes `superseded_by` on the old memory, and crumbs `supersedes` on the new."""
    replaced: dict[str, list[str]] = {}
    for item in items:
        if item.draft.id and item.draft.status == "superseded" and "superseded_by" in item.extra:
            replaced.setdefault(item.extra["superseded_by"], []).append(item.draft.id)
    return [
        item.replace(supersedes=tuple(replaced[item.draft.id])) if item.draft.id in replaced else item for item in items
    ]


def is_store(folder: str) -> bool:
    try:
        with open(os.path.join(folder, "MEMORY.md"), "rb") as index:
            return b"foldcrumbs index" in index.read(100)
    except OSError:
        return False


def _relation(written: dict[str, Any]) -> dict[str, str]:
    target = written["t"]
    end = {"to": target["id"]} if target["k"] == "m" else {"entity": target["l"]}
    row = {"predicate": written["p"], **end, "evidence": written.get("e"), "confidence": written.get("c")}
    row |= {"created": written.get("d"), "provenance": written.get("prov"), "namespace": target.get("ns")}
    return {key: one_line(str(value)) for key, value in row.items() if value not in (None, "")}
