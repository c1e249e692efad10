"""What is wrong with the stores, the settings, or the work that ran in the background."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from crumbs.base import fastjson, files, log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.redact import redact
from crumbs.base.settings import SETTINGS, setting_named
from crumbs.base.text import count, decode
from crumbs.core.stores import store_for, stores_in_view
from crumbs.model import index, times
from crumbs.model.finding import Finding
from crumbs.store.catalog import Catalog
from crumbs.store.layout import IDENTITY_FILE, INDEX_FILE, MAX_FILE_BYTES, Store
from crumbs.store.projects import find_project
from crumbs.store.scan import Listing

_OTHER_FOLDERS = ("tasks", "handoffs", "secrets", "documents")
_CONFLICT_COPY = re.compile(r"(?i)conflicted copy|\.sync-conflict-|[ _-]\(?(case )?conflict[ _-]\d|\(conflict")


def check_settings(ctx: Context) -> Iterator[Finding]:
    try:
        keys = dict.fromkeys([*ctx.settings.written(), *SETTINGS])
    except CrumbsError as error:
        yield Finding("problem", "settings", str(error))
        return
    for key in keys:
        try:
            ctx.settings[setting_named(key).key]
        except CrumbsError as error:
            is_known = key in SETTINGS
            yield Finding(
                "problem" if is_known else "warning",
                "settings",
                str(error),
                None if is_known else ctx.settings.path,
            )


def check_stores(ctx: Context) -> Iterator[Finding]:
    try:
        for store in stores_in_view(ctx, peers="none"):
            yield from _check_store(ctx, store) if store.is_own else ()
        if find_project(ctx) and (team := store_for(ctx, "team")).exists():
            team.check_format()
            yield from _check_store(ctx, team)
    except CrumbsError as error:
        yield Finding("problem", "store", str(error))


def check_log(ctx: Context) -> Iterator[Finding]:
    lines = log.recent(ctx, times.stamp(ctx.clock() - 7 * times.DAY))
    if lines:
        message = f"{count(len(lines), 'failure')} logged this week, most recently: {lines[-1]}"
        yield Finding("warning", "log", message, log.log_path(ctx))


def _check_store(ctx: Context, store: Store) -> Iterator[Finding]:
    listing, now, area = Listing(store), times.stamp(ctx.clock()), f"{store.scope} store"
    catalog = Catalog(ctx, store, listing)
    memories = catalog.everything()
    yield Finding("ok", area, f"{count(len(memories), 'memory', 'memories')} read", store.root)
    if not os.access(store.root, os.W_OK):
        yield Finding("warning", area, "it is read-only, so nothing can be saved", store.root)
    problems = catalog.problems()
    by_id = defaultdict(list)
    for memory in memories:
        by_id[memory.id].append(memory.file)
        if _CONFLICT_COPY.search(memory.name):
            problems.append((memory.file, "it looks like a sync tool's conflict copy; merge it and delete one"))
        if kinds := redact(f"{memory.title}\n{memory.description}\n{memory.body}")[1]:
            problems.append((memory.file, f"it seems to hold a credential ({kinds[0]}); remove that"))
    for id, (first, *copies) in by_id.items():
        problems += [(copy, f"it has the same id, {id}, as {first}; delete one's `id:` line") for copy in copies]
    problems += [*_identity_problems(store), *_oversized(store)]
    yield from (Finding("problem", area, message, os.path.join(store.root, file)) for file, message in sorted(problems))

    warnings = [
        (file, "it is not read: only .md files are, and no link out of a team store")
        for file in sorted(listing.ignored)
    ]
    warnings += [(m.file, f"it is {m.status_at(now)}; `crumbs index` moves it") for m in catalog.astray(now)]
    written = files.read(store.path(INDEX_FILE))
    if index.is_foreign(written):
        remedy = "rename it to keep its facts as a memory, and crumbs writes its own"
        warnings.append((INDEX_FILE, f"crumbs did not write this index and leaves it alone; {remedy}"))
    elif memories and store.is_own and written != index.render_index(catalog.index_lines(now)):
        warnings.append((INDEX_FILE, "it is behind the files; `crumbs index` rewrites it"))
    catalog.close()
    yield from (Finding("warning", area, message, os.path.join(store.root, file)) for file, message in warnings)


def _oversized(store: Store) -> Iterator[tuple[str, str]]:
    """Outside the folders of memories, whose catalog reports its own."""
    for top in _OTHER_FOLDERS if store.is_own else ():
        for folder, _, names in os.walk(store.path(top)):
            for path in (os.path.join(folder, name) for name in names if name.lower().endswith(".md")):
                if os.path.isfile(path) and os.path.getsize(path) > MAX_FILE_BYTES:
                    yield os.path.relpath(path, store.root), "it is skipped because it is larger than 1 MB; shorten it"


def _identity_problems(store: Store) -> list[tuple[str, str]]:
    try:
        fastjson.loads(decode(files.read(store.path(IDENTITY_FILE)) or b"{}"))
    except ValueError as error:
        return [(IDENTITY_FILE, f"it is not valid JSON ({error}); `crumbs index` writes it anew")]
    return []
