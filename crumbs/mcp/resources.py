"""Offers the index, the handoff and each memory as resources, for a user to attach or a model to read."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

from crumbs.admin import serving
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.base.text import shorten
from crumbs.handoffs.handoff import show_handoff
from crumbs.mcp import rpc, wording
from crumbs.mcp.results import Resource, ResourcePage, ResourceTemplate, ResourceText
from crumbs.mcp.rpc import Fault
from crumbs.recall.recall import list_memories

PAGE_SIZE = 500
_MEMORY_PREFIX = "crumbs://memory/"
_INDEX = "crumbs://index"
_GLOBAL_INDEX = "crumbs://global/index"
_HANDOFF = "crumbs://handoff"
_MARKDOWN = "text/markdown"

MEMORY_TEMPLATE: ResourceTemplate = {
    "uriTemplate": _MEMORY_PREFIX + "{id}",
    "name": "memory",
    "description": "One memory's file.",
    "mimeType": _MARKDOWN,
}


def list_all(ctx: Context) -> list[Resource]:
    resources = [_resource(_INDEX, "Memory index")]
    if serving.has_project(ctx):
        resources.append(_resource(_GLOBAL_INDEX, "Global memory index"))
        resources.append(_resource(_HANDOFF, "Handoff"))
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


def read(ctx: Context, uri: str) -> ResourceText:
    try:
        return {"uri": uri, "mimeType": _MARKDOWN, "text": _text(ctx, uri)}
    except NotFound:
        message = f"There is no resource {shorten(uri, 200)!r}; resources/list gives them all."
        raise Fault(rpc.RESOURCE_NOT_FOUND, message, {"uri": uri}) from None


def _resource(uri: str, name: str) -> Resource:
    return {"uri": uri, "name": name, "mimeType": _MARKDOWN}


def _text(ctx: Context, uri: str) -> str:
    if uri == _INDEX and serving.has_project(ctx):
        return serving.index_text(ctx, "project")
    if uri in (_INDEX, _GLOBAL_INDEX):
        return serving.index_text(ctx, "global")
    if uri == _HANDOFF and serving.has_project(ctx):
        return wording.handoff(show_handoff(ctx), ctx.clock())
    if uri.startswith(_MEMORY_PREFIX):
        return serving.memory_text(ctx, unquote(uri.removeprefix(_MEMORY_PREFIX)))
    raise NotFound(uri)
