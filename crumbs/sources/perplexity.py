"""Perplexity's Search API, which returns web pages and asks no model."""

from __future__ import annotations

from typing import ClassVar

from crumbs.sources.definition import Settings
from crumbs.sources.protocol import SourceItem
from crumbs.sources.replies import RemoteJson, required_objects, required_text, text_at
from crumbs.sources.service import Service

_MOST_RESULTS = 20  # The service has no paging.


class Perplexity(Service):
    defaults: ClassVar[Settings] = {"url": "https://api.perplexity.ai", "key_variable": "PERPLEXITY_API_KEY"}
    is_web = True

    def search(self, query: str, limit: int) -> list[SourceItem]:
        reply = self.call("/search", {"query": query, "max_results": min(limit, _MOST_RESULTS)})
        items = [_item(result) for result in required_objects(reply, "results")]
        return items[:limit]


def _item(result: RemoteJson) -> SourceItem:
    url = required_text(result, "url")
    return SourceItem(id=url, title=text_at(result, "title") or url, url=url, text=text_at(result, "snippet"))
