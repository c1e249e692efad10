"""Connected sources, of which a browser sees no definition and starts no program."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.base.text import shorten
from crumbs.sources.manage import check_sources, list_sources
from crumbs.sources.mirror import sync_sources

_SHOWN = ("name", "kind", "mode", "key_is_set", "documents", "synced", "last_error")


def sources(ctx: Context) -> dict[str, Any]:
    return {
        "sources": [
            {key: source[key] for key in _SHOWN} | {"is_program": "command" in source["settings"]}
            for source in list_sources(ctx)["sources"]
        ]
    }


def check(ctx: Context, name: str) -> dict[str, Any]:
    return check_sources(ctx, _without_program(ctx, name, "check"))


def sync(ctx: Context, name: str) -> dict[str, Any]:
    return sync_sources(ctx, _without_program(ctx, name, "sync"))


def _without_program(ctx: Context, name: str, action: str) -> str:
    source = next((source for source in sources(ctx)["sources"] if source["name"] == name), None)
    if source is None:
        raise NotFound(f"There is no source {shorten(name, 80)!r}; `crumbs source list` shows them.")
    if source["is_program"]:
        raise CrumbsError(f"{name} starts a program, which a browser may not; run `crumbs source {action} {name}`.")
    return name
