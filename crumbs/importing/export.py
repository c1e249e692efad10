"""Writing every personal store to one file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from crumbs import __version__
from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.digest import digest
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.locks import Lock
from crumbs.base.text import encode
from crumbs.core.stores import personal_roots, store_for
from crumbs.importing import exported
from crumbs.importing.source import is_inside
from crumbs.model import times
from crumbs.model.names import slug
from crumbs.secret_pointers import file as secret
from crumbs.store.change import Change
from crumbs.store.layout import Store


def export(ctx: Context, *, out: str | None = None, scope: str | None = None) -> dict[str, Any]:
    """With `out` as "-", the export itself is the result."""
    now = times.stamp(ctx.clock())
    roots, about = personal_roots(ctx), {"created": now, "crumbs": __version__}
    if ctx.store_dir and os.path.isdir(ctx.store_dir) and ctx.store_dir not in roots.values():
        about["crumbs_dir"] = f"projects/{slug(os.path.basename(ctx.store_dir))}-{digest(ctx.store_dir, 4).hex()}"
        roots[about["crumbs_dir"]] = ctx.store_dir
    if scope:
        roots = {name: root for name, root in roots.items() if root == store_for(ctx, scope).root}
    contents = _descriptions(ctx, list(roots) if scope else None)
    skipped: list[dict[str, str]] = []
    for name, root in roots.items():
        contents.update(store_contents(ctx, Store(ctx, root, "project"), name, skipped))
    if not contents:
        raise NotFound(f"There is nothing to export in {ctx.home}; check --home and --scope, or save a memory first.")
    document = exported.document(contents, about)
    if out == "-":
        return document
    path = ctx.absolute(out or "~")
    if os.path.isdir(path):
        path = os.path.join(path, f"crumbs-export-{now.replace('-', '').replace(':', '')}.json")
    _write(os.path.realpath(path), document, list(roots.values()))
    return {
        "path": path,
        "sha256": document["sha256"],
        "stores": list(roots),
        "files": len(contents),
        "skipped": skipped,
    }


def _descriptions(ctx: Context, only: list[str] | None) -> dict[str, bytes]:
    """A profile's stores are of no use without the file that says what kind of profile it is."""
    contents = {}
    for profile in files.names_in(os.path.join(ctx.home, "profiles")):
        folder = os.path.join(ctx.home, "profiles", profile)
        if only is None or any(name.startswith(f"profiles/{profile}/") for name in only):
            for name in files.names_in(folder):
                if exported.is_allowed(inside := f"profiles/{profile}/{name}"):
                    contents[inside] = files.read(os.path.join(folder, name)) or b""
    return contents


def store_contents(
    ctx: Context, store: Store, name: str, skipped: list[dict[str, str]], *, secrets: bool = False
) -> Iterator[tuple[str, bytes]]:
    """Under its lock, so that no change is caught half way. Nobody can be writing to a read-only home."""
    is_writable = os.access(ctx.home, os.W_OK)
    with Lock(store.lock_path, ctx.settings["store.lock_wait"]) if is_writable else nullcontext():
        if is_writable and os.path.exists(store.pending_path):
            Change(ctx, store, "recover").recover()
        for file in store_files(store, name, skipped, secrets=secrets):
            yield f"{name}/{file}", files.read(store.path(file)) or b""


def store_files(store: Store, name: str, skipped: list[dict[str, str]], *, secrets: bool) -> Iterator[str]:
    """The files that can be put back. The others are added to `skipped`."""
    waiting = files.names_in(store.root)
    for file in waiting:
        path = store.path(file)
        if file.endswith(files.STAGED_SUFFIX):
            continue
        if file == secret.FOLDER and not secrets:
            if not files.names_in(path):
                continue
            reason = "secret pointers are never copied out of their store"
        elif not exported.is_allowed(f"{name}/{file}"):
            reason = "it is git's own" if file.endswith(".git") else "its name cannot be restored; rename it"
        elif os.path.isdir(path) and not (os.path.islink(path) and "/" in file):
            waiting += [f"{file}/{inside}" for inside in files.names_in(path)]
            continue
        elif not os.path.isfile(path) or (os.path.islink(path) and not file.endswith(".md")):
            reason = "it is a link or a special file"
        elif files.is_huge(path):
            reason = "it is larger than 100 MB; move it out of the store"
        else:
            yield file
            continue
        skipped.append({"path": path, "reason": reason})


def _write(path: str, document: dict[str, Any], roots: list[str]) -> None:
    if any(is_inside(path, os.path.realpath(root)) for root in roots):
        raise CrumbsError(f"{path} is inside a store; choose another --out.")
    is_free = not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path))
    if not (is_free or exported.is_export(path)):
        raise CrumbsError(f"{path} exists and is not an export; choose another --out.")
    # By way of a new file, since one that is overwritten would keep its mode.
    fresh = f"{path}.{os.urandom(4).hex()}{files.STAGED_SUFFIX}"
    files.write(fresh, encode(json.dumps(document, indent=1, ensure_ascii=False) + "\n"))
    try:
        files.rename(fresh, path)
    finally:
        files.discard(fresh)
