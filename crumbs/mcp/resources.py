"""Offers the indexes, the handoff, the user's taste and each memory as resources, to attach or to read."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

from crumbs.admin import serving
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.base.text import shorten
from crumbs.core.project import show_project
from crumbs.core.switch import why_off
from crumbs.handoffs.handoff import show_handoff
from crumbs.mcp import rpc, wording
from crumbs.mcp.results import Resource, ResourcePage, ResourceTemplate, ResourceText
from crumbs.mcp.rpc import Fault
from crumbs.recall.recall import list_memories
from crumbs.skills.taste import taste_text

PAGE_SIZE = 500
_MEMORY_PREFIX = "crumbs://memory/"
_INDEX = "crumbs://index"
_GLOBAL_INDEX = "crumbs://global/index"
_HANDOFF = "crumbs://handoff"
_TASTE = "crumbs://taste"
_PROJECT_PREFIX = "crumbs://project/"
_MARKDOWN = "text/markdown"

MEMORY_TEMPLATE: ResourceTemplate = {
    "uriTemplate": _MEMORY_PREFIX + "{id}",
    "name": "memory",
    "description": "One memory's file.",
    "mimeType": _MARKDOWN,
}


def list_all(ctx: Context, *, every_project: bool) -> list[Resource]:
    resources = [_resource(_INDEX, "Memory index")]
    if serving.has_project(ctx):
        resources.append(_resource(_GLOBAL_INDEX, "Global memory index"))
        resources.append(_resource(_HANDOFF, "Handoff"))
    resources.append(_resource(_TASTE, "The user's taste"))
    for name in _projects(ctx, every_project):
        resources.append(_resource(_PROJECT_PREFIX + quote(name, safe=""), f"Project {name}"))
    for memory in list_memories(ctx)["memories"]:
        uri = _MEMORY_PREFIX + quote(memory["id"], safe="")
        resources.append(_resource(uri, memory["title"]))
    return resources


def page(resources: list[Resource], cursor: str | None) -> ResourcePage:
    """Returns one page of the list. A cursor is the index of the page's first resource."""
    if cursor and not re.fullmatch("[0-9]{1,9}", cursor):
        raise Fault(rpc.INVALID_PARAMS, "That cursor is not one of ours; list again without it.")
    start = int(cursor or 0)
    end = start + PAGE_SIZE
    result: ResourcePage = {"resources": resources[start:end]}
    if end < len(resources):
        result["nextCursor"] = str(end)
    return result


def read(ctx: Context, uri: str, *, every_project: bool) -> ResourceText:
    try:
        return {"uri": uri, "mimeType": _MARKDOWN, "text": _text(ctx, uri, every_project)}
    except NotFound:
        message = f"There is no resource {shorten(uri, 200)!r}; resources/list gives them all."
        raise Fault(rpc.RESOURCE_NOT_FOUND, message, {"uri": uri}) from None


def _resource(uri: str, name: str) -> Resource:
    return {"uri": uri, "name": name, "mimeType": _MARKDOWN}


def _projects(ctx: Context, every_project: bool) -> dict[str, str]:
    """Returns the folder of each project that this server may show, by its name."""
    folders = serving.project_folders(ctx)
    if not every_project:
        own = show_project(ctx)["project"]["paths"]
        folders = {name: folder for name, folder in folders.items() if folder in own}
    return {name: folder for name, folder in folders.items() if not why_off(ctx.at(folder))}


def _text(ctx: Context, uri: str, every_project: bool) -> str:
    if uri == _TASTE:
        return taste_text(ctx)
    if uri.startswith(_PROJECT_PREFIX):
        name = unquote(uri.removeprefix(_PROJECT_PREFIX))
        if folder := _projects(ctx, every_project).get(name):
            return serving.project_text(ctx.at(folder), name)
    if uri == _INDEX and serving.has_project(ctx):
        return serving.index_text(ctx, "project")
    if uri in (_INDEX, _GLOBAL_INDEX):
        return serving.index_text(ctx, "global")
    if uri == _HANDOFF and serving.has_project(ctx):
        return wording.handoff(show_handoff(ctx), ctx.clock())
    if uri.startswith(_MEMORY_PREFIX):
        return serving.memory_text(ctx, unquote(uri.removeprefix(_MEMORY_PREFIX)))
    raise NotFound(uri)
