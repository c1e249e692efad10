"""Finds the documents in what an MCP server returns. No revision says what a search result looks like."""

from __future__ import annotations

import base64
import contextlib
from dataclasses import replace

from crumbs.base import fastjson
from crumbs.base.digest import digest
from crumbs.base.text import decode, encode, shorten
from crumbs.sources.protocol import NOT_TEXT, Data, SourceItem, part, required, rows, text_of

# An id that the server did not give, so there is nothing to fetch by it.
MADE_UP = "passage-"
_WRAPPERS = ("results", "result", "items", "documents", "hits", "matches", "records", "data")
_TEXTS = ("text", "content", "markdown", "body", "snippet", "excerpt", "highlight")
_IDS, _TITLES = ("id", "uri", "url", "path"), ("title", "name")
_BINARY = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")


def resource(row: Data) -> SourceItem:
    uri = required(row, "uri")
    title, version = text_of(row, "title", "name") or uri, text_of(part(row, "annotations"), "lastModified")
    return SourceItem(uri, title, uri, version, skip=NOT_TEXT if text_of(row, "mimeType").startswith(_BINARY) else "")


def with_contents(item: SourceItem, contents: list[Data]) -> SourceItem:
    texts, is_html = [], False
    for content in contents:
        kind = text_of(content, "mimeType")
        is_html = is_html or "html" in kind
        if isinstance(content.get("text"), str):
            texts.append(content["text"])
        elif kind.startswith("text/") or kind.endswith(("json", "xml", "yaml")):
            with contextlib.suppress(ValueError):
                texts.append(decode(base64.b64decode(text_of(content, "blob"))))
    return replace(item, text="\n\n".join(texts), is_html=is_html, skip=NOT_TEXT if contents and not texts else "")


def said(result: Data) -> str:
    """A tool's text as it came."""
    return "\n\n".join(filter(None, (text_of(block, "text") for block in _blocks(result))))


def tool_items(result: Data, id_key: str = "id") -> list[SourceItem]:
    """From the structured result, else from each block: JSON, a resource, a link to one, or plain text."""
    blocks, structured = _blocks(result), result.get("structuredContent")
    linked = [resource(block) for block in blocks if block.get("type") == "resource_link"]
    embedded = [part(block, "resource") for block in blocks if block.get("type") == "resource"]
    if linked or embedded:
        return linked + [with_contents(resource(content), [content]) for content in embedded]
    if structured is not None and (known := _items(structured, id_key)) is not None:
        return known
    return [item for block in blocks for item in _items(text_of(block, "text"), id_key) or ()]


def _blocks(result: Data) -> list[Data]:
    return rows(result, "content") if result.get("content") else []


def _items(value: object, id_key: str) -> list[SourceItem] | None:
    """None for a shape that is not known."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            parsed = fastjson.loads_message(encode(value))
            if isinstance(parsed, dict | list) and (known := _items(parsed, id_key)) is not None:
                return known
        title = shorten(value.strip().partition("\n")[0].lstrip("# "), 80)
        return [SourceItem(MADE_UP + digest(value).hex(), title, text=value)] if value.strip() else []
    if isinstance(value, list):
        found = [_items(member, id_key) for member in value]
        return None if None in found else [item for items in found for item in items or ()]
    if not isinstance(value, dict):
        return None
    wrapper = next((key for key in _WRAPPERS if isinstance(value.get(key), list | dict)), None)
    id, text = text_of(value, id_key, *_IDS), text_of(value, *_TEXTS) or _description(value, id_key)
    if (wrapper and not (id and text)) or list(value) == ["result"]:
        return _items(value[wrapper or "result"], id_key)
    if not (id or text):
        return None
    title = text_of(value, *_TITLES) or id or shorten(text.partition("\n")[0], 80)
    return [SourceItem(id or MADE_UP + digest(text).hex(), title, text_of(value, "url", "uri"), text=text or None)]


def _description(value: Data, id_key: str) -> str:
    """It may only introduce the content, so the members that are not understood come with it."""
    rest = {key: its for key, its in value.items() if key not in ("description", id_key, *_IDS, *_TITLES)}
    text = text_of(value, "description")
    return f"{text}\n\n{fastjson.dumps(rest)}" if text and rest else text
