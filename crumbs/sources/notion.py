"""The Notion pages that are shared with a connection."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, ClassVar
from urllib.parse import quote

from crumbs.model import times
from crumbs.sources.markdown import plain
from crumbs.sources.protocol import Data, Listing, SourceError, SourceItem, pages, part, required, rows, text_of
from crumbs.sources.service import Service

_VERSION = "2025-09-03"
_MOST_SUBTREES = 100


class Notion(Service):
    defaults: ClassVar[Mapping[str, str]] = {"url": "https://api.notion.com", "key_variable": "NOTION_API_KEY"}
    can_list = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._properties: dict[str, str] = {}

    def headers(self) -> dict[str, str]:
        return super().headers() | {"Notion-Version": _VERSION}

    def check(self) -> str:
        if not self.search("", 1):
            raise SourceError("The token works, but sees no page; share some with the connection in Notion.")
        return "it shares pages with this token"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        """Notion compares the query with titles only."""
        found = (page for reply in self._replies(query, min(limit, 100)) for page in rows(reply, "results"))
        return [self._item(page) for page in islice((page for page in found if not _is_trashed(page)), limit)]

    def listing(self, cursor: str) -> Listing:
        items, is_whole = [], True
        for reply in self._replies("", 100):
            items += [self._item(page) for page in rows(reply, "results") if not _is_trashed(page)]
            is_whole = is_whole and part(reply, "request_status").get("type") != "incomplete"
        return Listing(items, is_whole)

    def fetch(self, item: SourceItem) -> SourceItem:
        """A very long page is cut, and names the blocks to ask for next. One of those may not be shared."""
        waiting, texts = [item.id], [self._properties.get(item.id, "")]
        for number, id in enumerate(waiting):
            if number > _MOST_SUBTREES:
                texts.append("[The page goes on in Notion.]")
                break
            try:
                reply = self.call(f"/v1/pages/{quote(id, safe='')}/markdown")
            except SourceError as error:
                if number and error.details.get("status") == 404:
                    continue
                raise
            texts.append(plain(required(reply, "markdown"), _prose))
            if reply.get("truncated"):
                waiting += [str(more) for more in reply.get("unknown_block_ids") or () if more not in waiting]
        return replace(item, text="\n\n".join(filter(None, texts)))

    def is_gone(self, id: str) -> bool:
        """Notion does not promise that a search returns every page."""
        try:
            return _is_trashed(self.call(f"/v1/pages/{quote(id, safe='')}"))
        except SourceError as error:
            if error.details.get("status") == 404:
                return True
            raise

    def _replies(self, query: str, size: int) -> Iterator[Data]:
        body = {"filter": {"property": "object", "value": "page"}, "page_size": size}
        body |= {"query": query} if query else {}
        return pages(
            lambda cursor: self.call("/v1/search", body | ({"start_cursor": cursor} if cursor else {})),
            lambda reply: (reply.get("next_cursor") or "") if reply.get("has_more") else None,
        )

    def _item(self, page: Data) -> SourceItem:
        id, title, lines = required(page, "id"), "", []
        for name, cell in part(page, "properties").items():
            if isinstance(cell, dict) and cell.get("type") == "title":
                title = _value(cell)
            elif value := _value(cell):
                lines.append(f"- {name}: {value}")
        self._properties[id] = "\n".join(lines)
        # Edit times are rounded down to the minute, so a recent one may yet cover another edit.
        edited = times.parse_instant(text_of(page, "last_edited_time")) or ""
        is_settled = edited < times.stamp(time.time() - 120)
        return SourceItem(id, title or "Untitled", text_of(page, "url"), edited if is_settled else "")


def _is_trashed(page: Data) -> bool:
    return bool(page.get("in_trash") or page.get("archived"))


def _value(value: object) -> str:
    """A property in words. A database row often has no other text."""
    if isinstance(value, list):
        is_rich_text = all(isinstance(piece, dict) and "plain_text" in piece for piece in value)
        return ("" if is_rich_text else ", ").join(filter(None, map(_value, value)))
    if isinstance(value, dict):
        if "start" in value:
            return " to ".join(filter(None, [text_of(value, "start"), text_of(value, "end")]))
        return text_of(value, "plain_text", "name") or _value(value.get(text_of(value, "type")))
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else "" if value is None else str(value)


def _prose(text: str) -> str:
    """A file's signed address expires, differs at each reading and looks like a credential."""
    text = re.sub(r"\?[^\s\"')?]*X-Amz-[^\s\"')]*", "", text)
    text = re.sub(r'<(page|database|mention-\w+) url="([^"]*)"[^>]*>([^<]+)</\1>', r"[\3](\2)", text)
    return re.sub(r'(?m) \{(?:(?:color|toggle)="\w+" ?)+\}$|<empty-block/>|</?(?:span|columns?)\b[^>]*>', "", text)
