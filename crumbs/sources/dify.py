"""Any service that implements Dify's external knowledge API."""

from __future__ import annotations

from crumbs.base.digest import digest
from crumbs.sources.protocol import Data, SourceItem, part, rows, text_of
from crumbs.sources.service import Service


class Dify(Service):
    takes = (*Service.takes, "knowledge_id")
    needs = (("url",), ("knowledge_id",))

    def search(self, query: str, limit: int) -> list[SourceItem]:
        setting = {"top_k": limit, "score_threshold": 0.0}
        body = {"knowledge_id": self.definition["knowledge_id"], "query": query, "retrieval_setting": setting}
        return [_item(row) for row in rows(self.call("/retrieval", body), "records") if text_of(row, "content")][:limit]


def _item(record: Data) -> SourceItem:
    """A record is a passage with no id of its own."""
    title, text = text_of(record, "title") or "Untitled", text_of(record, "content")
    url = text_of(part(record, "metadata"), "url", "path", "source")
    return SourceItem(digest(f"{title}\n{text}").hex(), title, url, text=text)
