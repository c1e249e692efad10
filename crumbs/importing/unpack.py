"""Restores an export. It only ever adds: files, and links to parent projects."""

from __future__ import annotations

import json
import os
from typing import Literal, get_args

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError
from crumbs.base.text import decode, encode
from crumbs.conversations.folder import is_conversation_file, missing_from
from crumbs.importing import exported
from crumbs.importing.placing import Placing
from crumbs.importing.results import ExportDocument, RestoreAction, RestoredFile, UnpackResult
from crumbs.importing.source import ImportScope, is_inside
from crumbs.model import codec, index
from crumbs.model.fields import FOLDERS
from crumbs.store.change import Change, is_memory_file
from crumbs.store.family import LINK_KINDS, linked_names
from crumbs.store.identity import strings
from crumbs.store.layout import FORMAT, IDENTITY_FILE, INDEX_FILE, Store, read_identity
from crumbs.store.scan import Listing

_ASIDE = "from-export"
_UNREADABLE_JSON = (ValueError, KeyError, TypeError, RecursionError)


def unpack(ctx: Context, path: str, *, apply: bool, scope: ImportScope | None) -> UnpackResult:
    """Restores the export at `path`. A file that differs from ours goes to from-export/, where it is no memory."""
    contents, document = exported.read(path)
    profile_files = {}
    by_store: dict[str, dict[str, bytes]] = {}
    for name, content in contents.items():
        store_name, file = exported.store_and_file(name)
        if not store_name:
            profile_files[file] = content
        elif not scope or scope == _scope_of(store_name):
            by_store.setdefault(store_name, {})[file] = content

    placing = Placing(ctx, {name: its_files.get(IDENTITY_FILE) for name, its_files in by_store.items()})
    stores = {name: _store_named(ctx, name, placing.places[name], document) for name in by_store}
    for name, store in stores.items():  # Every store is checked before the first is written.
        _check(path, store, by_store[name])
    rows = [_restore_profile_file(ctx, name, content, apply) for name, content in profile_files.items()]
    for name, store in stores.items():
        if apply:
            rows += _restore_store(ctx, store, by_store[name])
        else:
            rows += _rows(store, _targets(store, by_store[name]))

    counts: dict[RestoreAction, int] = dict.fromkeys(get_args(RestoreAction), 0)
    for row in rows:
        counts[row["action"]] += 1
    outcome: Literal["unchanged", "planned", "restored"] = "unchanged"
    if counts["add"] or counts["differs"]:
        outcome = "restored" if apply else "planned"
    return {"outcome": outcome, "stores": list(stores), "counts": counts, "files": rows, "unclaimed": placing.unclaimed}


def _restore_store(ctx: Context, store: Store, contents: dict[str, bytes]) -> list[RestoredFile]:
    with Change(ctx, store, "import") as change:
        targets = _targets(store, contents)
        rows = _rows(store, targets)
        identity_target = targets.get(IDENTITY_FILE, "")
        if identity_target.startswith(_ASIDE) and change.read(identity_target) is None:
            _add_links(change, contents[IDENTITY_FILE])
        for file, target in targets.items():
            if is_conversation_file(target):  # It stays out of the journal, so that it can be removed for good.
                files.write(store.path(target), contents[file])
            elif target:
                change.put(target, _as_proposed(target, contents[file]))
    return rows


def _as_proposed(file: str, content: bytes) -> bytes:
    """An export may be anyone's, so a rule in it is enforced only once the user has approved it here."""
    if not is_memory_file(file) or b"enforce" not in content:
        return content
    memory, _ = codec.parse(decode(content), file)
    if not memory.enforce or memory.authority != "user":
        return content
    return encode(codec.render(memory.replace(authority="import"), decode(content)))


def _add_links(change: Change, exported_identity: bytes) -> None:
    """Adds the export's links to other projects to a store that is in use here, and so keeps its own store.json."""
    exported = fastjson.from_file(exported_identity)
    identity = read_identity(change.store.root)
    for kind in LINK_KINDS:
        if theirs := strings(exported.get(kind)):
            identity[kind] = list(dict.fromkeys([*linked_names(change.store.root, kind), *theirs]))
            change.record_identity(identity)


def _scope_of(store_name: str) -> ImportScope:
    parent = store_name.rpartition("/")[0]
    return "project" if parent.rpartition("/")[2] == "projects" else "global"


def _store_named(ctx: Context, name: str, place: str, document: ExportDocument) -> Store:
    """Returns the store here for one in the export. One that CRUMBS_DIR named goes where that points now."""
    if ctx.store_dir and name == document.get("crumbs_dir"):
        return Store(ctx, ctx.store_dir, _scope_of(name))
    return Store(ctx, os.path.join(ctx.home, *place.split("/")), _scope_of(name))


def _check(export_path: str, store: Store, contents: dict[str, bytes]) -> None:
    """Raises if either side's format is too new, or if a file would be written outside the store."""
    store.check_format()
    try:
        version = json.loads(decode(contents[IDENTITY_FILE]))["format"]
    except _UNREADABLE_JSON:
        version = FORMAT
    if not isinstance(version, int) or version > FORMAT:
        raise CrumbsError(
            f"{export_path} holds a store of format {version}, newer than this crumbs reads; upgrade crumbs."
        )
    root = os.path.realpath(store.root)
    for target in _targets(store, contents).values():
        if target and not is_inside(os.path.realpath(store.path(target)), root):
            raise CrumbsError(f"{store.path(target)} lies behind a link that leads out of the store; remove the link.")


def _targets(store: Store, contents: dict[str, bytes]) -> dict[str, str]:
    """Returns where each file goes in the store. That is empty for one that is here already.

    A memory that has moved since the export, as a forgotten one has, is put aside and does not come back.
    """
    ids_elsewhere = set()
    for file in Listing(store).stamps:
        if file not in contents:
            ids_elsewhere.add(id_or_path(file, files.read(store.path(file))))
    targets = {}
    missing_conversations = missing_from(store, list(contents))
    for file, content in contents.items():
        if is_conversation_file(file):
            targets[file] = file if file in missing_conversations else ""
            continue
        here = files.read(store.path(file))
        is_generated_index = here and file == INDEX_FILE and index.is_ours(content)
        if here in (content, _as_proposed(file, content)) or is_generated_index:
            targets[file] = ""
        elif here is not None or (ids_elsewhere and id_or_path(file, content) in ids_elsewhere):
            stem, suffix = os.path.splitext(file)
            targets[file] = f"{_ASIDE}/{stem}.{digest(content, 4).hex()}{suffix}"
        else:
            targets[file] = file
    return targets


def id_or_path(file: str, content: bytes | None) -> str:
    """Returns a memory's id, or the path of any other file."""
    if file.partition("/")[0] not in FOLDERS.values() or file == INDEX_FILE:
        return file
    return codec.parse(decode(content or b""), file)[0].id


def _restore_profile_file(ctx: Context, name: str, content: bytes, apply: bool) -> RestoredFile:
    """Restores a file that describes a profile, and so belongs to no store."""
    path = os.path.join(ctx.home, *name.split("/"))
    if not os.path.lexists(path):
        target = path
    elif os.path.exists(path) and files.read(path) == content:
        target = ""
    else:
        target = f"{path}.{digest(content, 4).hex()}.{_ASIDE}"
    if apply and target:
        files.write(target, content)
    return _row(path, target)


def _rows(store: Store, targets: dict[str, str]) -> list[RestoredFile]:
    rows = []
    for file, target in targets.items():
        target_path = store.path(target) if target else ""
        rows.append(_row(store.path(file), target_path))
    return rows


def _row(path: str, target: str) -> RestoredFile:
    if not target:
        return {"action": "unchanged", "path": path, "kept_as": None}
    if target == path:
        return {"action": "add", "path": path, "kept_as": None}
    return {"action": "differs", "path": path, "kept_as": target}
