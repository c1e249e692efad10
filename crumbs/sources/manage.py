"""Adds, lists, checks and removes sources."""

from __future__ import annotations

import os
import shlex
from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, UsageError
from crumbs.core.project import store_named
from crumbs.core.stores import project_only
from crumbs.documents import shelf
from crumbs.documents.manage import discard
from crumbs.sources import outside
from crumbs.sources.kinds import KINDS as KINDS
from crumbs.sources.kinds import check_definition, opened
from crumbs.sources.protocol import Source
from crumbs.sources.registry import Binding, Registry, editing, is_name, project_key, store_of
from crumbs.sources.state import State, forget_source
from crumbs.sources.wording import MODES, POLICIES
from crumbs.store.change import Change
from crumbs.store.layout import Store
from crumbs.store.projects import project_store


def list_sources(ctx: Context) -> dict[str, Any]:
    """Every source, with its `mode`, `documents`, `synced`, `cursor` and `last_error` in this project. No request."""
    registry, store = Registry(ctx), project_store(ctx)
    project, keys = project_key(ctx, store), list(shelf.kept(store)) if store else []
    sources = [_described(ctx, registry.binding(name, project), keys) for name in sorted(registry.sources)]
    return {"sources": sources, "policy": registry.policy(project), "path": registry.path}


def add_source(
    ctx: Context,
    name: str,
    *,
    kind: str | None = None,
    mode: str | None = None,
    projects: list[str] | None = None,
    **given: Any,
) -> dict[str, Any]:
    """Defines a source and binds it. For a known name, it changes what is given; an empty value takes a key away."""
    if not is_name(name):
        raise UsageError("A source's name has up to 40 letters, digits, dots, hyphens and underscores; choose another.")
    stores = [store_named(ctx, project) for project in projects or ()] or [project_only(ctx)]
    with editing(ctx) as registry:
        old = registry.sources.get(name, {})
        definition = _defined(name, kind, old, _parsed(ctx, given))
        check_definition(definition, ctx.env)
        modes = definition["projects"]
        for key in (project_key(ctx, store) for store in stores):
            is_asked_to_mirror = modes.get(key) == "live" and any(given.get("queries") or ())
            modes[key] = mode or ("hybrid" if is_asked_to_mirror else modes.get(key)) or _usual_mode(definition)
        _check_modes(definition)
        for store in stores:
            _establish(ctx, store)
        if _address(old) != _address(definition):
            forget_source(ctx, name)  # Its cursors and cache are those of another place.
        registry.sources[name] = definition
    described = _described(ctx, registry.binding(name, project_key(ctx, stores[0])), list(shelf.kept(stores[0])))
    return {"outcome": "unchanged" if old == definition else "updated" if old else "created", "source": described}


def check_sources(ctx: Context, name: str | None = None) -> dict[str, Any]:
    """One real request to the named source, or to each of this project's."""
    registry, project = Registry(ctx), project_key(ctx, project_store(ctx))
    checked = []
    for binding in [registry.binding(name, project)] if name else registry.bound(project):
        found = error = None
        try:
            with opened(binding.definition, ctx.env, ctx.deadline) as source:
                found = source.check()
        except Exception as failure:
            error = outside.explained(ctx, binding, failure)
        outside.note_outcome(ctx, binding, "check", error)
        about = {"name": binding.name, "kind": binding.definition["kind"]}
        checked.append(about | {"ok": not error, "found": found, "error": error})
    return {"sources": checked}


def remove_source(ctx: Context, name: str, *, everywhere: bool = False, purge: bool = False) -> dict[str, Any]:
    """Its definition goes with its last project. Its documents stay until a `purge`, which may come later."""
    here = project_key(ctx, project_store(ctx))
    with editing(ctx) as registry:
        is_left_over = purge and here and _documents(store_of(ctx, here), name)
        definition = registry.sources.get(name) or ({} if is_left_over else registry.binding(name, here).definition)
        modes = definition.get("projects", {})
        if modes and not (everywhere or here in modes or is_left_over):
            raise CrumbsError(f"{name} is bound to other projects only; add --everywhere to remove it from those.")
        projects = list(filter(None, dict.fromkeys([here, *(modes if everywhere else ())])))
        for project in projects:
            modes.pop(project, None)
            State(ctx, Binding(name, definition, project, None)).forget()
        if not modes:
            registry.sources.pop(name, None)
            forget_source(ctx, name)
    documents = 0
    for store in (store_of(ctx, project) for project in projects):
        keys = _documents(store, name)
        documents += len(keys)
        if purge and keys:
            discard(ctx, store, keys)
    return {"name": name, "still_bound": sorted(modes), "documents": documents, "purged": purge}


def source_policy(ctx: Context, policy: str | None = None) -> dict[str, Any]:
    """Shows or sets what an agent does when this project's sources disagree."""
    store = project_only(ctx)
    if policy is not None:
        if policy not in POLICIES:
            raise UsageError(f"There is no policy {policy!r}; use {' or '.join(POLICIES)}.")
        with editing(ctx) as registry:
            _establish(ctx, store)
            registry.set_policy(project_key(ctx, store), policy)
    return {"policy": Registry(ctx).policy(project_key(ctx, store))}


def _parsed(ctx: Context, given: dict[str, Any]) -> dict[str, Any]:
    parsed = {key: list(filter(None, value)) if isinstance(value, list) else value for key, value in given.items()}
    if given.get("command"):
        try:
            words = shlex.split(given["command"].replace("\\", "\\\\") if os.name == "nt" else given["command"])
        except ValueError:
            raise UsageError("--command has a quote that is not closed; close it.") from None
        parsed["command"] = [
            ctx.absolute(word) if _is_path(ctx, word, n == 0) else word for n, word in enumerate(words)
        ]
    if pairs := parsed.get("arguments"):
        if not all(pair.find("=") > 0 for pair in pairs):
            raise UsageError("--argument takes NAME=VALUE; add the missing part.")
        parsed["arguments"] = dict(pair.split("=", 1) for pair in pairs)
    return parsed


def _is_path(ctx: Context, word: str, is_program: bool) -> bool:
    """The program runs in an empty folder, so the paths that the user meant are fixed now."""
    if word in (".", "..", "~") or word.startswith(("./", "../", "~/")):
        return True
    if "/" in word or os.sep in word:
        return os.path.exists(ctx.absolute(word))
    return not is_program and os.path.isfile(ctx.absolute(word))


def _defined(name: str, kind: str | None, old: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    if old and kind not in (None, old["kind"]):
        raise CrumbsError(f"{name} is a {old['kind']} source; remove it first, or choose another name.")
    if not (kind := kind or old.get("kind") or (name if name in KINDS else None)):
        raise UsageError(f"A new source needs --kind; use one of {', '.join(KINDS)}.")
    defaults = KINDS.get(kind, Source).defaults
    usual = {"key_variable": defaults["key_variable"]} if "key_variable" in defaults else {}
    merged = {"kind": kind} | usual | old | given
    return {key: value for key, value in merged.items() if value not in ("", [], None)} | {
        "projects": dict(old.get("projects", {}))
    }


def _usual_mode(definition: dict[str, Any]) -> str:
    lists = KINDS[definition["kind"]].can_list and "search_tool" not in definition
    return "hybrid" if lists or "queries" in definition else "live"


def _check_modes(definition: dict[str, Any]) -> None:
    modes = set(definition["projects"].values())
    if not modes <= set(MODES):
        raise UsageError(f"There is no such mode; use one of {', '.join(MODES)}.")
    if modes != {"live"} and not (KINDS[definition["kind"]].can_list or "queries" in definition):
        raise UsageError(f"A {definition['kind']} source cannot list what it holds; give a --query to mirror.")


def _address(definition: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in definition.items() if key not in ("projects", "timeout")}


def _establish(ctx: Context, store: Store) -> None:
    """A binding names a store, which finds its project again after a move only once it has an identity."""
    if not store.exists():
        with Change(ctx, store, "source add", keep_record=False) as change:
            change.record_identity(store.project.recorded_in({}) if store.project else {})


def _documents(store: Store, name: str) -> list[str]:
    return _of_source(list(shelf.kept(store)), name)


def _of_source(keys: list[str], name: str) -> list[str]:
    return [key for key in keys if key.startswith((outside.mirror_prefix(name), outside.saved_prefix(name)))]


def _described(ctx: Context, binding: Binding, keys: list[str]) -> dict[str, Any]:
    state, definition = State(ctx, binding), binding.definition
    settings = {**KINDS.get(definition["kind"], Source).defaults, **definition}
    variable = settings.get("key_variable")
    return {
        "name": binding.name,
        "kind": settings.pop("kind"),
        "mode": binding.mode,
        "projects": settings.pop("projects"),
        "settings": settings,
        "key_is_set": bool(ctx.env.get(str(variable), "").strip()) if variable else None,
        "documents": len(_of_source(keys, binding.name)),
        "synced": state.read("sync").get("time"),
        "cursor": state.read("sync").get("cursor") or None,
        "last_error": state.last_error(),
    }
