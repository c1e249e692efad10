"""Restoring an export. It only ever adds: files, and links to parent projects."""

from __future__ import annotations

import json
import os
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode
from crumbs.importing import exported
from crumbs.importing.source import is_inside
from crumbs.model import codec, index
from crumbs.model.fields import FOLDERS
from crumbs.store.change import Change
from crumbs.store.family import parent_names
from crumbs.store.layout import FORMAT, IDENTITY_FILE, INDEX_FILE, Store, read_identity
from crumbs.store.scan import Listing

_ASIDE = "from-export"
_ACTIONS = ("add", "unchanged", "differs")


def unpack(ctx: Context, path: str, *, apply: bool, scope: str | None) -> dict[str, Any]:
    """A file that differs from ours is put aside in the store's from-export/, where it is no memory."""
    contents, document = exported.read(path)
    by_store: dict[str, dict[str, bytes]] = {}
    for name, content in contents.items():
        place, file = exported.store_and_file(name)
        if not (scope and place) or scope == _scope(place):
            by_store.setdefault(place, {})[file] = content
    descriptions = by_store.pop("", {})
    stores = {place: _store(ctx, place, document) for place in by_store}
    for place, store in stores.items():
        _check(path, store, by_store[place])
    rows = [_describe(ctx, name, content, apply) for name, content in descriptions.items()]
    for place, store in stores.items():
        if not apply:
            rows += _rows(store, _targets(store, by_store[place]))
            continue
        with Change(ctx, store, "import") as change:
            targets = _targets(store, by_store[place])
            rows += _rows(store, targets)
            if targets.get(IDENTITY_FILE, "").startswith(_ASIDE) and change.read(targets[IDENTITY_FILE]) is None:
                _add_parents(change, by_store[place][IDENTITY_FILE])
            for file, target in targets.items():
                if target:
                    change.put(target, by_store[place][file])
    counts = {action: sum(row["action"] == action for row in rows) for action in _ACTIONS}
    outcome = "unchanged" if not (counts["add"] or counts["differs"]) else "restored" if apply else "planned"
    return {"outcome": outcome, "stores": list(stores), "counts": counts, "files": rows}


def _add_parents(change: Change, exported_identity: bytes) -> None:
    """A store that is in use here keeps its own identity file, which would cost it the parents that it had."""
    try:
        theirs = [name for name in json.loads(decode(exported_identity))["parents"] if isinstance(name, str)]
    except (ValueError, KeyError, TypeError, RecursionError):
        return
    parents = list(dict.fromkeys([*parent_names(change.store.root), *theirs]))
    change.record_identity(read_identity(change.store.root) | {"parents": parents})


def _scope(place: str) -> str:
    return "project" if place.split("/")[-2:-1] == ["projects"] else "global"


def _store(ctx: Context, place: str, document: dict[str, Any]) -> Store:
    """A store that CRUMBS_DIR named goes where that variable points now."""
    is_direct = ctx.store_dir and place == document.get("crumbs_dir")
    return Store(ctx, ctx.store_dir if is_direct else os.path.join(ctx.home, *place.split("/")), _scope(place))


def _check(path: str, store: Store, contents: dict[str, bytes]) -> None:
    """Comes for every store before the first is written."""
    store.check_format()
    try:
        version = json.loads(decode(contents[IDENTITY_FILE]))["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        version = FORMAT
    if not isinstance(version, int) or version > FORMAT:
        raise CrumbsError(f"{path} holds a store of format {version}, newer than this crumbs reads; upgrade crumbs.")
    root = os.path.realpath(store.root)
    for target in filter(None, _targets(store, contents).values()):
        if not is_inside(os.path.realpath(store.path(target)), root):
            raise CrumbsError(f"{store.path(target)} lies behind a link that leads out of the store; remove the link.")


def _targets(store: Store, contents: dict[str, bytes]) -> dict[str, str]:
    """Where each file goes, or nowhere. A memory that has moved since, as a forgotten one has, does not come back."""
    ours = {_id(file, files.read(store.path(file))) for file in Listing(store).stamps if file not in contents}
    targets = {}
    for file, content in contents.items():
        here = files.read(store.path(file))
        if here == content or (here and file == INDEX_FILE and index.is_ours(content)):
            targets[file] = ""
        elif here is not None or (ours and _id(file, content) in ours):
            stem, suffix = os.path.splitext(file)
            targets[file] = f"{_ASIDE}/{stem}.{digest(content, 4).hex()}{suffix}"
        else:
            targets[file] = file
    return targets


def _id(file: str, content: bytes | None) -> str:
    is_memory = file.partition("/")[0] in FOLDERS.values() and file != INDEX_FILE
    return codec.parse(decode(content or b""), file)[0].id if is_memory else file


def _rows(store: Store, targets: dict[str, str]) -> list[dict[str, Any]]:
    return [_row(store.path(file), target and store.path(target)) for file, target in targets.items()]


def _describe(ctx: Context, name: str, content: bytes, apply: bool) -> dict[str, Any]:
    """A profile's description belongs to no store."""
    path = os.path.join(ctx.home, *name.split("/"))
    here = files.read(path) if os.path.exists(path) else b"" if os.path.lexists(path) else None
    target = "" if here == content else path if here is None else f"{path}.{digest(content, 4).hex()}.{_ASIDE}"
    if apply and target:
        files.write(target, content)
    return _row(path, target)


def _row(path: str, target: str) -> dict[str, Any]:
    action = "unchanged" if not target else "add" if target == path else "differs"
    return {"action": action, "path": path, "kept_as": target if action == "differs" else None}
