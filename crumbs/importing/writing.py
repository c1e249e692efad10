"""Writes the steps of an import to a store, and keeps its ledger of all that was ever imported."""

from __future__ import annotations

import os
from collections.abc import Mapping

from crumbs.base.text import decode, encode
from crumbs.importing.plan import ImportStep
from crumbs.importing.stamp import fields_digest
from crumbs.memories.validation import vouching_reset
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.store.change import Change
from crumbs.store.layout import IMPORT_LEDGER


def parse_ledger(content: bytes | None) -> dict[str, str]:
    """Returns each imported memory's stamp by its id. The file holds digests alone, so an erased text stays erased."""
    ledger = {}
    for line in decode(content or b"").split("\n"):
        match line.split():
            case [id, stamp]:
                ledger[id] = stamp
    return ledger


def write_steps(change: Change, steps: list[ImportStep], memories: list[Memory], ledger: dict[str, str]) -> None:
    """Writes each step that has fields, and sets its `shown` to the memory as it was written."""
    to_write = [step for step in steps if step.fields]
    if not to_write:
        return
    taken_ids = {*ledger, *(memory.id for memory in memories)}
    for step in to_write:
        if step.old:
            step.shown = _update(change, step, step.old)
        else:
            step.shown = _add(change, step, taken_ids)
        if step.extra is not None:
            _set_source_fields(change, step.shown, step.extra)

    stamps = dict(ledger)
    written = [step.shown for step in to_write]
    for memory in (*memories, *written):
        if memory.imported:
            stamps[memory.id] = memory.imported
    lines = [f"{id} {stamp}\n" for id, stamp in sorted(stamps.items())]
    change.put(IMPORT_LEDGER, encode("".join(lines)))


def _add(change: Change, step: ImportStep, taken_ids: set[str]) -> Memory:
    assert step.stamp
    # Redaction is the costliest step, and `Change.add` does it, so the body does not go through it here as well.
    fields = step.fields.copy()
    body = fields.pop("body")
    draft = Memory(**change.clean_fields(fields)).replace(body=body)
    stamp = step.stamp._replace(written=fields_digest(draft))

    # Two machines that import the same file make the same id, so sync has the memory once.
    store_name = os.path.basename(change.store.root)
    id = draft.id or derived_id(f"{store_name} {stamp._replace(delivery=(), hint='')}")
    while id in taken_ids:
        id = derived_id(id)
    taken_ids.add(id)

    memory = change.add(draft.replace(id=id, authority="import", imported=str(stamp)))
    if memory.body != draft.body:  # A secret was removed, which must not look like the user's edit.
        memory = change.update(memory, imported=str(stamp._replace(written=fields_digest(memory))))
    return memory


def _update(change: Change, step: ImportStep, old: Memory) -> Memory:
    fields = step.fields.copy()
    if fields.get("body") == old.body:
        del fields["body"]
    fields = change.clean_fields(fields)
    if step.stamp:
        written = fields_digest(old.replace(**fields))
        fields["imported"] = str(step.stamp._replace(written=written))
    if "body" in fields and fields["body"] != old.body:
        fields.update(vouching_reset(old))
        fields["authority"] = "import"
        if "created" not in fields:  # Otherwise it is being given its source's dates.
            fields["updated"] = change.now
    return change.update(old, **fields)


def _set_source_fields(change: Change, memory: Memory, extra: Mapping[str, str]) -> None:
    """Keeps the front matter that crumbs has no field for in the memory's file."""
    document = Document(decode(change.read(memory.file) or b""))
    if extra:
        document.set("source_fields", [{key: change.clean(text) for key, text in extra.items()}])
    else:
        document.remove("source_fields")
    change.put(memory.file, encode(document.render()))
