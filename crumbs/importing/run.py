"""Importing what other tools remember."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.text import decode, encode
from crumbs.core.githistory import read_history
from crumbs.core.overlay import IMPORT_LEDGER
from crumbs.core.stores import store_for
from crumbs.importing import exported
from crumbs.importing.classify import Classifier
from crumbs.importing.find import SOURCES, find
from crumbs.importing.harvest import Harvest, harvest
from crumbs.importing.plan import ACTIONS, ImportStep, plan
from crumbs.importing.source import File, ImportItem, ImportSite, Remark
from crumbs.importing.stamp import fields_digest
from crumbs.importing.unpack import unpack
from crumbs.memories.citations import citation, for_store
from crumbs.memories.validation import withdrawn
from crumbs.model.frontmatter import Document
from crumbs.model.memory import Memory
from crumbs.model.names import derived_id
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.store.layout import Store
from crumbs.store.projects import find_project
from crumbs.store.scan import Listing, stamp_of

SOURCE_NAMES = tuple(SOURCES)
_Part = tuple[Store, list[ImportItem]]


def import_from(
    ctx: Context,
    origin: str = "",
    *,
    apply: bool = False,
    scope: str | None = None,
    classify: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """`origin` is a source, a path, or empty for all. `scope` picks one store; a path's memories all go there."""
    ctx, is_path = as_one_change(ctx), bool(origin) and origin.lower() not in SOURCES
    if is_path and exported.is_export(os.path.realpath(ctx.absolute(origin))):
        if classify:
            raise UsageError("An export is restored just as it is; leave out --classify.")
        return unpack(ctx, ctx.absolute(origin), apply=apply, scope=scope)
    classifier, site = Classifier(ctx, classify), _site(ctx)
    found = harvest(site, find(site, origin, scope))
    parts = _by_store(ctx, found, scope, is_path)
    origin = origin if is_path else origin.lower()
    plans = [_planned(site, found, part, origin) if classify or not apply else [] for part in parts]
    classifier.consider([step for steps in plans for step in steps])
    if apply:
        classifier.run(on_progress)
        plans = [_applied(site, found, part, origin, classifier) for part in parts]
    rows = [_row(step, store) for (store, _), steps in zip(parts, plans, strict=True) for step in steps]
    if apply:
        read_history(ctx)
    remarks = list(dict.fromkeys(found.remarks))
    counts, model = {action: sum(row["action"] == action for row in rows) for action in ACTIONS}, classifier.data()
    has_work = any(step.fields for steps in plans for step in steps) or (model and model["calls"])
    return {
        "outcome": "unchanged" if not has_work else "imported" if apply else "planned",
        "counts": counts,
        "items": rows,
        "skipped": [{"path": remark.path, "reason": remark.reason} for remark in remarks if remark.is_skip],
        "warnings": [{"path": remark.path, "reason": remark.reason} for remark in remarks if not remark.is_skip],
        "redacted": found.redacted,
        "classify": model,
    }


def watch(
    ctx: Context, origin: str = "", *, every: int, scope: str | None = None, classify: bool = False
) -> Iterator[dict[str, Any] | CrumbsError]:
    """Imports now, and again whenever a source has changed. After the first round, a failure is tried again."""
    if origin and origin.lower() not in SOURCES and exported.is_export(os.path.realpath(ctx.absolute(origin))):
        raise UsageError("An export is restored once; leave out --watch.")
    last: object = None
    while True:
        ctx = ctx.at(ctx.cwd)
        try:
            if (state := [_state(found) for found in find(_site(ctx), origin, scope)]) != last:
                yield import_from(ctx, origin, apply=True, scope=scope, classify=classify)
                last = state
        except CrumbsError as error:
            if last is None:
                raise
            yield error
        time.sleep(every)


def _state(found: File | Remark) -> object:
    try:
        return (found.real, found.loaded_by, stamp_of(os.stat(found.path))) if isinstance(found, File) else found
    except OSError:
        return found.path


def _site(ctx: Context) -> ImportSite:
    project = find_project(ctx)
    if project is None:
        return ImportSite(ctx, "", "")
    return ImportSite(ctx, project.top, project.folder)


def _by_store(ctx: Context, found: Harvest, scope: str | None, is_path: bool) -> list[_Part]:
    """A dedicated profile has one store for both scopes."""
    parts: dict[str, _Part] = {}
    for name in [scope] if scope else ["project", "global"]:
        items = [item for item in found.items if item.draft.scope == name or (is_path and scope)]
        if items or scope or name == "global" or find_project(ctx):
            store = store_for(ctx, name)
            parts.setdefault(store.root, (store, []))[1].extend(_citing(ctx, store, item) for item in items)
    return list(parts.values())


def _citing(ctx: Context, store: Store, item: ImportItem) -> ImportItem:
    try:
        return item.replace(cites=for_store(ctx, store, [citation(ctx, item.cited)])) if item.cited else item
    except CrumbsError:  # The file has changed since it was read; the next import cites it.
        return item


def _planned(site: ImportSite, found: Harvest, part: _Part, origin: str) -> list[ImportStep]:
    store, items = part
    memories: list[Memory] = []
    if store.exists():
        store.check_format()
        catalog = Catalog(site.ctx, store, Listing(store))
        memories = catalog.everything()
        catalog.close()
    return plan(site, found, items, memories, _ledger(files.read(store.path(IMPORT_LEDGER))), origin)


def _applied(site: ImportSite, found: Harvest, part: _Part, origin: str, classifier: Classifier) -> list[ImportStep]:
    """Plans again under the lock, since the user may have edited a memory meanwhile."""
    store, items = part
    if not (items or store.exists()):
        return []
    with Change(site.ctx, store, "import") as change:
        memories, ledger = change.catalog.everything(), _ledger(change.read(IMPORT_LEDGER))
        steps, taken = plan(site, found, items, memories, ledger, origin), {*ledger, *(m.id for m in memories)}
        for step in steps:
            classifier.label(step)
            if step.fields:
                step.shown = _write(change, step, taken)
        ledger |= {memory.id: memory.imported for memory in memories if memory.imported}
        ledger |= {step.shown.id: step.shown.imported for step in steps if step.fields and step.shown.imported}
        if any(step.fields for step in steps):
            change.put(IMPORT_LEDGER, encode("".join(f"{id} {word}\n" for id, word in sorted(ledger.items()))))
    found.redacted += change.redacted
    return steps


def _write(change: Change, step: ImportStep, taken: set[str]) -> Memory:
    memory = _update(change, step, step.old) if step.old else _add(change, step, taken)
    if step.extra is not None:
        document = Document(decode(change.read(memory.file) or b""))
        if step.extra:
            document.set("source_fields", [{key: change.clean(text) for key, text in step.extra.items()}])
        else:
            document.remove("source_fields")
        change.put(memory.file, encode(document.render()))
    return memory


def _add(change: Change, step: ImportStep, taken: set[str]) -> Memory:
    """Redaction is the costliest step, and `Change.add` does it, so the body does not go through it here as well."""
    assert step.stamp
    fields = change.cleaned({name: value for name, value in step.fields.items() if name != "body"})
    draft = Memory(**fields, body=step.fields["body"])
    stamp = step.stamp._replace(written=fields_digest(draft))
    # Two machines that import the same file make the same memory, which sync then has once.
    id = draft.id or derived_id(f"{os.path.basename(change.store.root)} {stamp._replace(reach=(), hint='')}")
    while id in taken:
        id = derived_id(id)
    taken.add(id)
    memory = change.add(draft.replace(id=id, authority="import", imported=str(stamp)))
    if memory.body != draft.body:
        memory = change.update(memory, imported=str(stamp._replace(written=fields_digest(memory))))
    return memory


def _update(change: Change, step: ImportStep, old: Memory) -> Memory:
    is_same_body = step.fields.get("body") == old.body
    fields = change.cleaned({name: value for name, value in step.fields.items() if name != "body" or not is_same_body})
    if step.stamp:
        fields["imported"] = str(step.stamp._replace(written=fields_digest(old.replace(**fields))))
    if fields.get("body", old.body) != old.body:
        fields |= withdrawn(old) | {"authority": "import"}
        if "created" not in fields:  # Otherwise it is being given its source's dates.
            fields["updated"] = change.now
    return change.update(old, **fields)


def _ledger(content: bytes | None) -> dict[str, str]:
    """Each imported memory's stamp by its id. It holds digests alone, so an erased text stays erased."""
    lines = (line.split() for line in decode(content or b"").split("\n"))
    return {words[0]: words[1] for words in lines if len(words) == 2}


def _row(step: ImportStep, store: Store) -> dict[str, Any]:
    shown = step.shown
    memory = shown if shown.root else step.old
    return {
        "action": step.action,
        "id": memory.id if memory else None,
        "title": shown.title,
        "type": shown.type,
        "scope": store.scope,
        "status": (step.old if step.old and not step.fields else shown).status,
        "path": memory.path if memory else None,
        "source": shown.source,
        "paths": list(shown.paths),
        "loaded_by": list(shown.loaded_by),
        "manual": shown.manual,
        "written_for": list(shown.written_for),
    }
