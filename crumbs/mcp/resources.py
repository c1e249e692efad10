"""The index, the handoff and each memory, for a user to attach or a model to read."""

from __future__ import annotations

from urllib.parse import quote, unquote

from crumbs.admin import serving
from crumbs.base.context import Context
from crumbs.base.errors import NotFound
from crumbs.base.text import shorten
from crumbs.handoffs.handoff import show_handoff
from crumbs.mcp import rpc, wording
from crumbs.mcp.rpc import Data, Fault
from crumbs.recall.recall import list_memories

PAGE = 500
_MEMORY = "crumbs://memory/"
_INDEX, _GLOBAL_INDEX, _HANDOFF = "crumbs://index", "crumbs://global/index", "crumbs://handoff"
_MARKDOWN = {"mimeType": "text/markdown"}

TEMPLATES = [{"uriTemplate": _MEMORY + "{id}", "name": "memory", "description": "One memory's file.", **_MARKDOWN}]


def everything(ctx: Context) -> list[Data]:
    named = [(_INDEX, "Memory index")]
    if serving.has_project(ctx):
        named += [(_GLOBAL_INDEX, "Global memory index"), (_HANDOFF, "Handoff")]
    named += [(_MEMORY + quote(memory["id"], safe=""), memory["title"]) for memory in list_memories(ctx)["memories"]]
    return [{"uri": uri, "name": name, **_MARKDOWN} for uri, name in named]


def page(resources: list[Data], cursor: str | None) -> Data:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise Fault(rpc.INVALID_PARAMS, "That cursor is not one of ours; list again without it.")
    start = int(cursor or 0)
    end = start + PAGE
    return {"resources": resources[start:end]} | ({"nextCursor": str(end)} if end < len(resources) else {})


def read(ctx: Context, uri: str) -> Data:
    try:
        return {"uri": uri, **_MARKDOWN, "text": _text(ctx, uri)}
    except NotFound:
        message = f"There is no resource {shorten(uri, 200)!r}; resources/list gives them all."
        raise Fault(rpc.RESOURCE_NOT_FOUND, message, {"uri": uri}) from None


def _text(ctx: Context, uri: str) -> str:
    if uri in (_INDEX, _GLOBAL_INDEX):
        return serving.index_text(ctx, "project" if uri == _INDEX and serving.has_project(ctx) else "global")
    if uri == _HANDOFF and serving.has_project(ctx):
        return wording.handoff(show_handoff(ctx), ctx.clock())
    if uri.startswith(_MEMORY):
        return serving.memory_text(ctx, unquote(uri.removeprefix(_MEMORY)))
    raise NotFound(uri)
