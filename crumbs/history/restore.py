"""Putting a backup back. The stores in it become what they were; all others stay as they are."""

from __future__ import annotations

import os
from collections import Counter
from typing import Any

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import decode
from crumbs.core.stores import store_for
from crumbs.history.archive import WAY_BACK, Archive, checksum
from crumbs.history.backup import backup_lock, backup_named, make
from crumbs.history.holdings import at_home, store_at
from crumbs.importing import exported
from crumbs.importing.export import store_files
from crumbs.importing.source import is_inside
from crumbs.memories.authority import require_oversight
from crumbs.model import index
from crumbs.store.change import Change, as_one_change
from crumbs.store.layout import FORMAT, IDENTITY_FILE, INDEX_FILE, Store
from crumbs.sync.ledger import LEDGER_FILE

# For each file that has to change: its name in the backup, or nothing when it goes.
_Steps = dict[str, str]


def restore_backup(ctx: Context, name: str = "", *, scope: str | None = None, apply: bool = False) -> dict[str, Any]:
    """`way_back` is the backup of the home as it was just before. With a `scope`, only that store here is put back."""
    require_oversight(ctx, "backup restore")
    with Archive(backup_named(ctx, name)) as archive:
        archive.verify()
        stores, loose = _contents(ctx, archive, scope)
        plans = {place: _steps(archive, store_at(ctx, place), place, its) for place, its in stores.items()}
        loose = {target: source for target, source in loose.items() if _differs(archive, at_home(ctx, target), source)}
        steps = loose | {f"{place}/{file}": source for place, its in plans.items() for file, source in its.items()}
        rows = [_row(at_home(ctx, target), source) for target, source in steps.items()]
        way_back = _apply(ctx, archive, stores, loose) if apply and rows else None
        return {
            "outcome": "unchanged" if not rows else "restored" if apply else "planned",
            "backup": archive.data(),
            "stores": list(stores),
            "counts": {"add": 0, "replace": 0, "remove": 0} | Counter(row["action"] for row in rows),
            "files": rows,
            "synced": any(LEDGER_FILE in its for its in stores.values()),
            "way_back": way_back,
        }


def _contents(ctx: Context, archive: Archive, scope: str | None) -> tuple[dict[str, _Steps], _Steps]:
    """The backup's files by store, and those of no store by their place in this home."""
    stores: dict[str, _Steps] = {place: {} for place in archive.about["stores"]}
    loose: _Steps = {}
    for name in archive.sums:
        place, file = exported.store_and_file(name)
        if place:
            stores.setdefault(place, {})[file] = name
        elif not (scope or name.startswith("state/use/")):
            loose[name] = name
    if scope:
        root = store_for(ctx, scope).root
        stores = {place: its for place, its in stores.items() if at_home(ctx, place) == root}
        if not stores:
            raise NotFound(f"{archive.path} does not hold {root}; choose another backup, or leave out --scope.")
    for place in stores:
        use = f"state/use/{os.path.basename(store_at(ctx, place).use_path)}"
        loose[use] = use if use in archive.sums else ""
    return stores, loose


def _steps(archive: Archive, store: Store, place: str, saved: _Steps) -> _Steps:
    """Also checks that the store can take them. Its identity stays if the backup has none."""
    store.check_format()
    if IDENTITY_FILE in saved:
        _check_format(archive, saved[IDENTITY_FILE])
    wanted = (
        dict.fromkeys((file for file in store_files(store, place, [], secrets=True) if file != IDENTITY_FILE), "")
        | saved
    )
    steps = {file: source for file, source in wanted.items() if _differs(archive, store.path(file), source)}
    if INDEX_FILE in steps:
        theirs = archive.read(steps[INDEX_FILE]) if steps[INDEX_FILE] else None
        if not (index.is_foreign(theirs) or index.is_foreign(files.read(store.path(INDEX_FILE)))):
            del steps[INDEX_FILE]  # It is written anew.
    for file in steps:
        top = os.path.realpath(store.path(file.partition("/")[0]))  # As in a backup, a link there is followed.
        if file.count("/") > 1 and not is_inside(os.path.realpath(os.path.dirname(store.path(file))), top):
            raise CrumbsError(f"{store.path(file)} lies behind a link that leads out of the store; remove the link.")
    return steps


def _check_format(archive: Archive, name: str) -> None:
    try:
        version = fastjson.loads(decode(archive.read(name)))["format"]
    except (ValueError, KeyError, TypeError):
        return
    if not isinstance(version, int) or version > FORMAT:
        raise CrumbsError(f"{archive.path} holds a store of format {version}, which is newer; upgrade crumbs.")


def _differs(archive: Archive, path: str, source: str) -> bool:
    here = files.read(path)
    return (None if here is None else checksum(here)) != archive.sums.get(source)


def _row(path: str, source: str) -> dict[str, str]:
    return {"action": "remove" if not source else "replace" if os.path.exists(path) else "add", "path": path}


def _apply(ctx: Context, archive: Archive, stores: dict[str, _Steps], loose: _Steps) -> dict[str, Any]:
    ctx = as_one_change(ctx)
    files.make_folder(ctx.home)
    with backup_lock(ctx):
        way_back: dict[str, Any] = make(ctx, WAY_BACK)["backup"]
        try:
            for place, saved in stores.items():
                with Change(ctx, store_at(ctx, place), "backup restore") as change:
                    change.notes["way_back"] = way_back["name"]
                    for file, source in _steps(archive, change.store, place, saved).items():
                        change.put(file, archive.read(source) if source else None)
            for target, source in loose.items():
                path = at_home(ctx, target)
                if source:
                    files.write(path, archive.read(source))
                else:
                    files.remove(path)
        except CrumbsError as error:
            remedy = f"The restore stopped part way: run it again, or go back by restoring {way_back['name']}."
            raise type(error)(f"{error} {remedy}", way_back=way_back) from error
    return way_back
