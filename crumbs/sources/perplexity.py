"""Perplexity's Search API, which gives pages and no model's answer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from crumbs.sources.protocol import Data, SourceItem, required, rows, text_of
from crumbs.sources.service import Service

_MOST = 20  # It has no paging.


class Perplexity(Service):
    defaults: ClassVar[Mapping[str, str]] = {"url": "https://api.perplexity.ai", "key_variable": "PERPLEXITY_API_KEY"}
    is_web = True

    def search(self, query: str, limit: int) -> list[SourceItem]:
        reply = self.call("/search", {"query": query, "max_results": min(limit, _MOST)})
        return list(map(_item, rows(reply, "results")))[:limit]


def _item(result: Data) -> SourceItem:
    url = required(result, "url")
    return SourceItem(url, text_of(result, "title") or url, url, text=text_of(result, "snippet"))
