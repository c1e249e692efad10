"""The Notion pages that are shared with a connection."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import ClassVar
from urllib.parse import quote

from crumbs.model import times
from crumbs.sources.definition import Definition, Settings
from crumbs.sources.markdown import plain_markdown
from crumbs.sources.protocol import Listing, SourceError, SourceItem, http_status
from crumbs.sources.replies import RemoteJson, each_page, object_at, required_objects, required_text, text_at
from crumbs.sources.service import Service

_API_VERSION = "2025-09-03"
_PAGE_SIZE = 100
_MOST_CONTINUATIONS = 100
# Edit times are rounded down to the minute, so one that is more recent than this may yet cover another edit.
_SECONDS_TO_SETTLE = 120

# The signature in a file's address expires, differs at each reading and looks like a credential.
_FILE_SIGNATURE = re.compile(r"\?[^\s\"')?]*X-Amz-[^\s\"')]*")
_PAGE_REFERENCE = re.compile(r'<(page|database|mention-\w+) url="([^"]*)"[^>]*>([^<]+)</\1>')
_STYLING = re.compile(r'(?m) \{(?:(?:color|toggle)="\w+" ?)+\}$|<empty-block/>|</?(?:span|columns?)\b[^>]*>')


class Notion(Service):
    defaults: ClassVar[Settings] = {"url": "https://api.notion.com", "key_variable": "NOTION_API_KEY"}
    can_list = True

    def __init__(self, definition: Definition, env: Mapping[str, str], deadline: float = math.inf) -> None:
        super().__init__(definition, env, deadline)
        # A search gives each page's properties. They are kept by its id until its text is fetched.
        self._properties: dict[str, str] = {}

    def headers(self) -> dict[str, str]:
        return super().headers() | {"Notion-Version": _API_VERSION}

    def check(self) -> str:
        if not self.search("", 1):
            raise SourceError("The token works, but sees no page; share some with the connection in Notion.")
        return "it shares pages with this token"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        """Notion compares the query with titles only."""
        found = self._matching_pages(query, min(limit, _PAGE_SIZE))
        return [self._item(page) for page in islice(found, limit)]

    def listing(self, cursor: str) -> Listing:
        items = []
        is_whole = True
        for reply in self._search_replies("", _PAGE_SIZE):
            items += [self._item(page) for page in _pages_in(reply)]
            if object_at(reply, "request_status").get("type") == "incomplete":
                is_whole = False
        return Listing(items, is_whole)

    def fetch(self, item: SourceItem) -> SourceItem:
        """Reads a page. Notion cuts a very long one short, and names the blocks to ask for next."""
        texts = [self._properties.get(item.id, "")]
        ids = [item.id]  # The list grows during the loop.
        for number, id in enumerate(ids):
            if number > _MOST_CONTINUATIONS:
                texts.append("[The page goes on in Notion.]")
                break
            try:
                reply = self.call(f"{_page_route(id)}/markdown")
            except SourceError as error:
                is_unshared_block = number > 0 and http_status(error) == 404
                if is_unshared_block:
                    continue
                raise
            texts.append(plain_markdown(required_text(reply, "markdown"), _without_notion_markup))
            if reply.get("truncated"):
                blocks = reply.get("unknown_block_ids") or []
                ids += [str(block) for block in blocks if block not in ids]
        return replace(item, text="\n\n".join(text for text in texts if text))

    def is_gone(self, id: str) -> bool:
        """Asks for the page itself, since Notion does not promise that a search returns every page."""
        try:
            return _is_trashed(self.call(_page_route(id)))
        except SourceError as error:
            if http_status(error) == 404:
                return True
            raise

    def _matching_pages(self, query: str, page_size: int) -> Iterator[RemoteJson]:
        for reply in self._search_replies(query, page_size):
            yield from _pages_in(reply)

    def _search_replies(self, query: str, page_size: int) -> Iterator[RemoteJson]:
        def ask(cursor: str | None) -> RemoteJson:
            body: RemoteJson = {"filter": {"property": "object", "value": "page"}, "page_size": page_size}
            if query:
                body["query"] = query
            if cursor:
                body["start_cursor"] = cursor
            return self.call("/v1/search", body)

        return each_page(ask, _next_cursor)

    def _item(self, page: RemoteJson) -> SourceItem:
        id = required_text(page, "id")
        title = ""
        lines = []
        for name, cell in object_at(page, "properties").items():
            value = _property_text(cell)
            if isinstance(cell, dict) and cell.get("type") == "title":
                title = value
            elif value:
                lines.append(f"- {name}: {value}")
        self._properties[id] = "\n".join(lines)

        edited = times.parse_instant(text_at(page, "last_edited_time")) or ""
        is_settled = edited < times.stamp(time.time() - _SECONDS_TO_SETTLE)
        version = edited if is_settled else ""
        return SourceItem(id=id, title=title or "Untitled", url=text_at(page, "url"), version=version)


def _page_route(id: str) -> str:
    return f"/v1/pages/{quote(id, safe='')}"


def _next_cursor(reply: RemoteJson) -> object:
    if not reply.get("has_more"):
        return None
    return reply.get("next_cursor") or ""


def _pages_in(reply: RemoteJson) -> list[RemoteJson]:
    """Returns the pages in a search's reply that are not in the trash."""
    return [page for page in required_objects(reply, "results") if not _is_trashed(page)]


def _is_trashed(page: RemoteJson) -> bool:
    return bool(page.get("in_trash") or page.get("archived"))


def _property_text(value: object) -> str:
    """Returns a property's value in words. A database row often has no other text."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        is_rich_text = all(isinstance(piece, dict) and "plain_text" in piece for piece in value)
        separator = "" if is_rich_text else ", "
        texts = [_property_text(piece) for piece in value]
        return separator.join(text for text in texts if text)
    if not isinstance(value, dict):
        return str(value)
    if "start" in value:
        dates = [text_at(value, "start"), text_at(value, "end")]
        return " to ".join(date for date in dates if date)
    # Any other object holds its value under the key that its `type` names.
    return text_at(value, "plain_text", "name") or _property_text(value.get(text_at(value, "type")))


def _without_notion_markup(text: str) -> str:
    text = _FILE_SIGNATURE.sub("", text)
    text = _PAGE_REFERENCE.sub(r"[\3](\2)", text)
    return _STYLING.sub("", text)
