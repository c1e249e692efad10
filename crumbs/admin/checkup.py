"""Doctor's checks of the settings, the stores, and the log of work that ran in the background."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from crumbs.base import fastjson, files, log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.hidden import hides_something
from crumbs.base.redact import credential_warning
from crumbs.base.settings import SETTINGS, setting_named
from crumbs.base.text import count, decode
from crumbs.core.stores import store_for, stores_in_view
from crumbs.core.switch import why_off
from crumbs.core.wording import off_with_remedy
from crumbs.model import index, times
from crumbs.model.finding import Finding
from crumbs.model.memory import Memory
from crumbs.store.catalog import Catalog
from crumbs.store.layout import IDENTITY_FILE, INDEX_FILE, MAX_FILE_BYTES, Store
from crumbs.store.projects import find_project
from crumbs.store.scan import Listing

_OTHER_FOLDERS = ("tasks", "handoffs", "secrets", "documents")
_CONFLICT_COPY = re.compile(r"(?i)conflicted copy|\.sync-conflict-|[ _-]\(?(case )?conflict[ _-]\d|\(conflict")


class _Fault(NamedTuple):
    file: str  # It is relative to the store.
    message: str


def check_settings(ctx: Context) -> Iterator[Finding]:
    try:
        keys = dict.fromkeys([*ctx.settings.written(), *SETTINGS])
    except CrumbsError as error:
        yield Finding("problem", "settings", str(error))
        return
    for key in keys:
        try:
            ctx.settings[setting_named(key).key]  # This raises for an unknown name or a bad value.
        except CrumbsError as error:
            if key in SETTINGS:
                yield Finding("problem", "settings", str(error))
            else:
                yield Finding("warning", "settings", str(error), ctx.settings.path)


def check_switch(ctx: Context) -> Iterator[Finding]:
    if off := why_off(ctx):
        yield Finding("warning", "off", off_with_remedy(off))


def check_stores(ctx: Context) -> Iterator[Finding]:
    try:
        for store in stores_in_view(ctx, peers="none"):
            if store.is_own:
                yield from _check_store(ctx, store)
        if find_project(ctx):
            team = store_for(ctx, "team")
            if team.exists():
                team.check_format()
                yield from _check_store(ctx, team)
    except CrumbsError as error:
        yield Finding("problem", "store", str(error))


def check_log(ctx: Context) -> Iterator[Finding]:
    week_ago = times.stamp(ctx.clock() - 7 * times.DAY)
    lines = log.recent(ctx, week_ago)
    if lines:
        message = f"{count(len(lines), 'failure')} logged this week, most recently: {lines[-1]}"
        yield Finding("warning", "log", message, log.log_path(ctx))


def _check_store(ctx: Context, store: Store) -> Iterator[Finding]:
    area = f"{store.scope} store"
    now = times.stamp(ctx.clock())
    listing = Listing(store)
    catalog = Catalog(ctx, store, listing)
    memories = catalog.everything()
    yield Finding("ok", area, f"{count(len(memories), 'memory', 'memories')} read", store.root)
    if not os.access(store.root, os.W_OK):
        yield Finding("warning", area, "it is read-only, so nothing can be saved", store.root)

    problems = [_Fault(file, message) for file, message in catalog.problems()]
    problems += _suspect_memories(memories)
    problems += _repeated_ids(memories)
    problems += _broken_identity(store)
    if store.is_own:
        problems += _oversized_files(store)
    for fault in sorted(problems):
        yield Finding("problem", area, fault.message, os.path.join(store.root, fault.file))

    warnings = []
    for file in sorted(listing.ignored):
        warnings.append(_Fault(file, "it is not read: only .md files are, and no link out of a team store"))
    for memory in catalog.misplaced(now):
        warnings.append(_Fault(memory.file, f"it is {memory.status_at(now)}; `crumbs index` moves it"))
    warnings += _wrong_index(store, catalog, now, has_memories=bool(memories))
    catalog.close()
    for fault in warnings:
        yield Finding("warning", area, fault.message, os.path.join(store.root, fault.file))


def _suspect_memories(memories: list[Memory]) -> Iterator[_Fault]:
    for memory in memories:
        if _CONFLICT_COPY.search(memory.name):
            yield _Fault(memory.file, "it looks like a sync tool's conflict copy; merge it and delete one")
        if hides_something(memory.body):
            yield _Fault(memory.file, "it has invisible or control characters, which agents are not given; remove them")
        if warning := credential_warning([memory.title, memory.description, memory.body], memory.not_secret):
            yield _Fault(memory.file, warning)


def _repeated_ids(memories: list[Memory]) -> Iterator[_Fault]:
    first_files: dict[str, str] = {}
    for memory in memories:
        if memory.id in first_files:
            first = first_files[memory.id]
            yield _Fault(memory.file, f"it has the same id, {memory.id}, as {first}; delete one's `id:` line")
        else:
            first_files[memory.id] = memory.file


def _broken_identity(store: Store) -> Iterator[_Fault]:
    try:
        fastjson.loads(decode(files.read(store.path(IDENTITY_FILE)) or b"{}"))
    except ValueError as error:
        yield _Fault(IDENTITY_FILE, f"it is not valid JSON ({error}); `crumbs index` writes it anew")


def _oversized_files(store: Store) -> Iterator[_Fault]:
    """Looks outside the folders of memories, since the catalog reports the oversized files in those."""
    for top in _OTHER_FOLDERS:
        for folder, _, names in os.walk(store.path(top)):
            for name in names:
                path = os.path.join(folder, name)
                is_markdown = name.lower().endswith(".md") and os.path.isfile(path)
                if is_markdown and os.path.getsize(path) > MAX_FILE_BYTES:
                    file = os.path.relpath(path, store.root)
                    yield _Fault(file, "it is skipped because it is larger than 1 MB; shorten it")


def _wrong_index(store: Store, catalog: Catalog, now: str, *, has_memories: bool) -> Iterator[_Fault]:
    written = files.read(store.path(INDEX_FILE))
    if index.is_foreign(written):
        remedy = "rename it to keep its facts as a memory, and crumbs writes its own"
        yield _Fault(INDEX_FILE, f"crumbs did not write this index and leaves it alone; {remedy}")
    elif has_memories and store.is_own and written != index.render_index(catalog.index_lines(now)):
        yield _Fault(INDEX_FILE, "it is behind the files; `crumbs index` rewrites it")
