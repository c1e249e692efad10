"""The import operations: find the sources, read them, plan the changes to each store, and apply them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Literal, NamedTuple, get_args

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.conversations import following
from crumbs.conversations.gather import Gathering, conversation_counts, empty_report
from crumbs.core.githistory import ReadingHistory
from crumbs.core.stores import store_for
from crumbs.importing import conversations, exported
from crumbs.importing.classify import Classifier
from crumbs.importing.collect import Collected, collect
from crumbs.importing.find import SOURCES, find
from crumbs.importing.plan import ImportStep, plan
from crumbs.importing.report import revision_of, row_for
from crumbs.importing.results import FileRemark, ImportAction, ImportResult, UnpackResult
from crumbs.importing.source import Found, ImportItem, ImportScope, ImportSite, Remark
from crumbs.importing.unpack import unpack
from crumbs.importing.writing import parse_ledger, write_steps
from crumbs.memories.citations import citation, for_store
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.change import Change, as_one_change
from crumbs.store.layout import IMPORT_LEDGER, Store
from crumbs.store.projects import find_project
from crumbs.store.scan import Listing, stamp_of
from crumbs.store.seen import Changed

SOURCE_NAMES = (*SOURCES, *conversations.SOURCE_NAMES)

# It is told what is being done, how many of its steps are done, and how many there are.
OnProgress = Callable[[str, int, int], None]

_MANY_NOTES = 100  # Among so many, some will name a file.


class _Destination(NamedTuple):
    """A store and the items that are meant for it."""

    store: Store
    items: list[ImportItem]


def import_from(
    ctx: Context,
    origin: str = "",
    *,
    apply: bool = False,
    scope: ImportScope | None = None,
    classify: bool = False,
    all_projects: bool = False,
    revision: str = "",
    on_progress: OnProgress = lambda what, done, total: None,
) -> ImportResult | UnpackResult:
    """Imports notes, or conversations, or both from a path. The path of an export restores that.

    With the `revision` of a plan, nothing is applied unless the plan is still the same.
    """
    name = origin.lower()
    if all_projects and not (name in conversations.SOURCE_NAMES or _is_path(origin)):
        raise UsageError("--all-projects goes with --from conversations; notes are imported in each project.")
    if _is_export(ctx, origin):
        if classify:
            raise UsageError("An export is restored just as it is; leave out --classify.")
        return unpack(as_one_change(ctx), ctx.absolute(origin), apply=apply, scope=scope)
    if name == conversations.HOSTS:
        return _import_from_hosts(
            ctx, scope, apply=apply, all_projects=all_projects, revision=revision, on_progress=on_progress
        )

    gathering = Gathering(ctx)
    taken: set[str] = set()
    if name in conversations.SOURCE_NAMES:
        origin = conversations.path_of(ctx, name)
    if _is_path(origin):
        path = os.path.realpath(ctx.absolute(origin))
        gathering, taken = conversations.from_path(ctx, path, scope, all_projects=all_projects)
    check = partial(_require_same_plan, revision, gathering) if revision else None
    result = import_sources(
        ctx, origin, apply=apply, scope=scope, classify=classify, taken=taken, check=check, on_progress=on_progress
    )
    _add_conversations(result, gathering, apply=apply, on_progress=on_progress)
    if not _is_path(origin) and scope != "global":
        counts = conversation_counts(ctx)
        result["conversations"]["waiting"] = counts["waiting"]
    return result


def _import_from_hosts(
    ctx: Context, scope: ImportScope | None, *, apply: bool, all_projects: bool, revision: str, on_progress: OnProgress
) -> ImportResult:
    gathering = conversations.from_hosts(ctx, scope, all_projects=all_projects)
    store = None if all_projects else store_for(ctx, "project")
    if revision:
        _require_same_plan(revision, gathering, _result(Collected(), [], [], None, is_applied=False))
    if apply:
        following.follow(ctx, store)
    result = _result(Collected(), [], [], None, is_applied=apply)
    _add_conversations(result, gathering, apply=apply, on_progress=on_progress)
    result["conversations"]["is_followed"] = following.is_followed(ctx, store or store_for(ctx, "global"))
    return result


def _require_same_plan(revision: str, gathering: Gathering, plan: ImportResult) -> None:
    """`plan` is that for the notes, to which the conversations are added here."""
    _add_conversations(plan, gathering, apply=False, on_progress=lambda what, done, total: None)
    if plan["revision"] != revision:
        raise Changed("The plan", plan["revision"], plan=plan)


def _add_conversations(result: ImportResult, gathering: Gathering, *, apply: bool, on_progress: OnProgress) -> None:
    report = conversations.carry_out(gathering, apply=apply, on_progress=partial(on_progress, "Keeping conversations"))
    result["conversations"] = report
    result["revision"] = conversations.revision_with(result["revision"], report)
    result["redacted"] += gathering.redacted
    result["skipped"] += [{"path": path, "reason": reason} for path, reason in gathering.problems.items()]
    if report["items"] or report["removed"]:
        result["outcome"] = "imported" if apply else "planned"


def import_sources(
    ctx: Context,
    origin: str = "",
    *,
    apply: bool = False,
    scope: ImportScope | None = None,
    classify: bool = False,
    taken: Collection[str] = (),
    check: Callable[[ImportResult], None] | None = None,
    on_progress: OnProgress = lambda what, done, total: None,
) -> ImportResult:
    """Plans an import, and with `apply` carries it out.

    `origin` is a source's name, a path, or empty for all sources. `scope` limits the run to one store, and all the
    memories from a path go there. The files that are `taken` hold conversations, and are not read as notes.
    `check` is given the plan before anything is written. The sources are not read again after that.
    """
    ctx = as_one_change(ctx)
    classifier = Classifier(ctx) if classify else None
    if not _is_path(origin):
        origin = origin.lower()
    site = _site(ctx)
    collected = collect(site, [found for found in find(site, origin, scope) if found.path not in taken])
    destinations = _destinations(ctx, collected, scope, _is_path(origin))

    plans: list[list[ImportStep]] = []
    if classifier or check or not apply:
        plans = [_preview(site, collected, destination, origin) for destination in destinations]
    if check:
        check(_result(collected, destinations, plans, None, is_applied=False))
    if classifier:
        for steps in plans:
            classifier.consider(steps)
    if apply:
        if classifier:
            classifier.ask_model(partial(on_progress, "Classifying"))
        with ReadingHistory(ctx, is_surely_needed=len(collected.items) >= _MANY_NOTES):
            plans = [_apply(site, collected, destination, origin, classifier) for destination in destinations]
    return _result(collected, destinations, plans, classifier, is_applied=apply)


def watch(
    ctx: Context, origin: str = "", *, every: int, scope: ImportScope | None = None, classify: bool = False
) -> Iterator[ImportResult | CrumbsError]:
    """Imports now, and again whenever a source has changed. After the first round, it yields a failure and goes on."""
    if _is_export(ctx, origin):
        raise UsageError("An export is restored once; leave out --watch.")
    if origin.lower() in conversations.SOURCE_NAMES:
        raise UsageError("The hooks keep conversations current once they are imported; leave out --watch.")
    last_state = None
    while True:
        ctx = ctx.at(ctx.cwd)  # This reads the settings afresh.
        try:
            state = [_state_of(found) for found in find(_site(ctx), origin, scope)]
            if state != last_state:
                yield import_sources(ctx, origin, apply=True, scope=scope, classify=classify)
                last_state = state
        except CrumbsError as error:
            if last_state is None:
                raise
            yield error
        time.sleep(every)


def _state_of(found: Found) -> object:
    """Returns a value that changes when the file does, or who loads it."""
    if isinstance(found, Remark):
        return found
    try:
        return found.real, found.loaded_by, stamp_of(os.stat(found.path))
    except OSError:
        return found.path


def _is_path(origin: str) -> bool:
    return bool(origin) and origin.lower() not in SOURCE_NAMES


def _is_export(ctx: Context, origin: str) -> bool:
    return _is_path(origin) and exported.is_export(os.path.realpath(ctx.absolute(origin)))


def _site(ctx: Context) -> ImportSite:
    project = find_project(ctx)
    if project is None:
        return ImportSite(ctx, "", "")
    return ImportSite(ctx, project.top, project.folder)


def _destinations(ctx: Context, collected: Collected, only: ImportScope | None, is_path: bool) -> list[_Destination]:
    """Sorts the items by store. A dedicated profile has one store for both scopes."""
    scopes: list[ImportScope] = [only] if only else ["project", "global"]
    sends_all_to_one = is_path and only is not None
    by_root: dict[str, _Destination] = {}
    for scope in scopes:
        items = collected.items
        if not sends_all_to_one:
            items = [item for item in collected.items if item.draft.scope == scope]
        if scope == "project" and not items and not only and not find_project(ctx):
            continue
        store = store_for(ctx, scope)
        destination = by_root.setdefault(store.root, _Destination(store, []))
        destination.items.extend(_with_citation(ctx, store, item) for item in items)
    return list(by_root.values())


def _with_citation(ctx: Context, store: Store, item: ImportItem) -> ImportItem:
    if not item.cited:
        return item
    try:
        return item.replace(cites=for_store(ctx, store, [citation(ctx, item.cited)]))
    except CrumbsError:  # The file has changed since it was read; the next import cites it.
        return item


def _preview(site: ImportSite, collected: Collected, destination: _Destination, origin: str) -> list[ImportStep]:
    """Plans without the store's lock, and writes nothing."""
    store = destination.store
    memories: list[Memory] = []
    if store.exists():
        store.check_format()
        catalog = Catalog(site.ctx, store, Listing(store))
        memories = catalog.everything()
        catalog.close()
    ledger = parse_ledger(files.read(store.path(IMPORT_LEDGER)))
    return plan(site, collected, destination.items, memories, ledger, origin)


def _apply(
    site: ImportSite, collected: Collected, destination: _Destination, origin: str, classifier: Classifier | None
) -> list[ImportStep]:
    """Plans under the store's lock, since the user may have edited a memory since the preview, and writes the steps."""
    if not destination.items and not destination.store.exists():
        return []
    with Change(site.ctx, destination.store, "import") as change:
        change.already_clean = collected.clean_bodies
        memories = change.catalog.everything()
        ledger = parse_ledger(change.read(IMPORT_LEDGER))
        steps = plan(site, collected, destination.items, memories, ledger, origin)
        if classifier:
            for step in steps:
                classifier.label(step)
        write_steps(change, steps, memories, ledger)
    collected.redacted += change.redacted
    return steps


def _result(
    collected: Collected,
    destinations: list[_Destination],
    plans: list[list[ImportStep]],
    classifier: Classifier | None,
    *,
    is_applied: bool,
) -> ImportResult:
    classified = classifier.report() if classifier else None
    has_work = bool(classified and classified["calls"])
    counts: dict[ImportAction, int] = dict.fromkeys(get_args(ImportAction), 0)
    rows = []
    for destination, steps in zip(destinations, plans, strict=True):
        for step in steps:
            rows.append(row_for(step, destination.store))
            counts[step.action] += 1
            if step.fields:
                has_work = True
    outcome: Literal["unchanged", "planned", "imported"] = "unchanged"
    if has_work:
        outcome = "imported" if is_applied else "planned"
    remarks = list(dict.fromkeys(collected.remarks))
    return {
        "outcome": outcome,
        "counts": counts,
        "items": rows,
        "skipped": [_remark_data(remark) for remark in remarks if remark.is_skip],
        "warnings": [_remark_data(remark) for remark in remarks if not remark.is_skip],
        "redacted": collected.redacted,
        "classify": classified,
        "conversations": empty_report(),
        "revision": revision_of([step for steps in plans for step in steps]),
        "organize": [],
    }


def _remark_data(remark: Remark) -> FileRemark:
    return {"path": remark.path, "reason": remark.reason}
