"""Registering the places whose memory is seen here, read-only."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.hosts import claude_config_folder
from crumbs.base.locks import Lock
from crumbs.base.text import one_line
from crumbs.core.roots import KINDS as KINDS
from crumbs.core.roots import read_registry, registry_path, roots_in_view
from crumbs.core.view import View
from crumbs.model.finding import Finding
from crumbs.store.layout import PROFILE_FILE
from crumbs.store.projects import find_project


def list_roots(ctx: Context) -> dict[str, Any]:
    """Each with the store that it has for this project, if any."""
    roots = roots_in_view(ctx)
    with View(ctx, "peer") as view:
        here = {
            c.store.origin: {"store": c.store.root, "active": c.counts(view.now)["active"]}
            | {"reachable": not c.store.is_unreachable}
            for c in view.catalogs
        }
    absent = {"store": None, "active": 0, "reachable": None}
    return {"roots": [{"project": None} | root | here.get(root["name"], absent) for root in roots]}


def add_root(ctx: Context, path: str, *, name: str | None = None, kind: str | None = None) -> dict[str, Any]:
    path = os.path.realpath(ctx.absolute(path))
    if not os.path.isdir(path):
        raise NotFound(f"There is no folder {path}; name a crumbs home, a Claude Code config folder or a store.")
    if (path + os.sep).startswith(os.path.realpath(ctx.home) + os.sep):
        raise CrumbsError(f"{path} is part of this crumbs home, whose profiles see each other already.")
    root = {"name": one_line(name or ""), "kind": kind or _kind_of(path), "path": path}
    if root["kind"] == "folder":
        project = find_project(ctx)
        if project is None:
            raise CrumbsError("A single store is about one project; run this in that project's folder.")
        has_subfolder = os.path.isdir(os.path.join(path, "memory"))
        root |= {"project": project.folder, "path": os.path.join(path, "memory") if has_subfolder else path}
    return {"root": _edit(ctx, lambda registry: _register(registry, root))}


def remove_root(ctx: Context, root: str) -> dict[str, Any]:
    """It stays removed: `install` does not register it again."""
    path = os.path.realpath(ctx.absolute(root)) if os.sep in root or root.startswith((".", "~")) else ""

    def remove(registry: dict[str, list[Any]]) -> dict[str, str]:
        found: dict[str, str] | None = next(
            (r for r in registry["roots"] if root == r["name"] or path == r["path"]), None
        )
        if found is None:
            raise NotFound(f"No registered root is called {root!r}; `crumbs roots` lists them.")
        registry["roots"].remove(found)
        registry["removed"].append(found["path"])
        return found

    return {"root": _edit(ctx, remove)}


def register_found(ctx: Context, *, dry_run: bool = False) -> list[dict[str, str]]:
    """Registers the usual places that exist and are new, and returns them."""
    project, folder = find_project(ctx), ctx.env.get("FOLDCRUMBS_DIR")
    usual = [
        {"kind": "claude", "path": claude_config_folder(ctx)},
        {"kind": "claude", "path": ctx.absolute("~/.claude")},
    ]
    usual += [{"kind": "crumbs", "path": ctx.default_home}] * (ctx.default_home != ctx.home)
    usual += [{"kind": "folder", "path": ctx.absolute(folder), "project": project.folder}] if folder and project else []
    registry = read_registry(ctx)
    known = {*registry["removed"], *(root["path"] for root in registry["roots"]), os.path.realpath(ctx.home)}
    found = {os.path.realpath(root["path"]): root for root in usual if os.path.isdir(root["path"])}
    new = [{"name": ""} | root | {"path": path} for path, root in found.items() if path not in known]
    if dry_run:
        return [_register(registry, root) for root in new]
    return [_edit(ctx, lambda registry, root=root: _register(registry, root)) for root in new]  # type: ignore[misc]


def check_roots(ctx: Context) -> Iterator[Finding]:
    for root in list_roots(ctx)["roots"]:
        if root["reachable"] is False:
            remedy = "reconnect it, or run `crumbs roots remove`"
            yield Finding(
                "warning", "roots", f"{root['name']} is unreachable and shown as last seen; {remedy}", root["path"]
            )


def _kind_of(path: str) -> str:
    names = set(files.names_in(path))
    has_stores = any(
        os.path.exists(os.path.join(path, "projects", n, "store.json"))
        for n in files.names_in(os.path.join(path, "projects"))
    )
    if has_stores or PROFILE_FILE in names or {"global", "roots.json"} & names or {"state", "bin"} <= names:
        return "crumbs"
    if {"projects", "settings.json", ".claude.json"} & names:
        return "claude"
    if "memory" in names or any(name.lower().endswith(".md") for name in names):
        return "folder"
    raise CrumbsError(f"{path} holds no memory that crumbs knows; if it will, say which kind with --kind.")


def _register(registry: dict[str, list[Any]], root: dict[str, str]) -> dict[str, str]:
    others = [other for other in registry["roots"] if other["path"] != root["path"]]
    taken = {other["name"] for other in others}
    if root["name"] in taken:
        raise CrumbsError(f"Another root is called {root['name']!r}; choose another name.")
    folder = root["path"].removesuffix(os.sep + "memory")
    base = name = root["name"] or os.path.basename(folder).lstrip(".") or root["kind"]
    number = 1
    while name in taken:
        name = f"{base}-{(number := number + 1)}"
    registry["roots"] = [*others, root | {"name": name}]
    registry["removed"] = [path for path in registry["removed"] if path != root["path"]]
    return root | {"name": name}


def _edit(ctx: Context, change: Callable[[dict[str, list[Any]]], dict[str, str]]) -> dict[str, str]:
    with Lock(ctx.state("locks", "roots"), ctx.settings["store.lock_wait"]):
        registry = read_registry(ctx)
        result = change(registry)
        files.write(registry_path(ctx), fastjson.to_file(registry))
    return result
