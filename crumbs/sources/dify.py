"""Any service that implements Dify's external knowledge API."""

from __future__ import annotations

from crumbs.base.digest import digest
from crumbs.sources.protocol import SourceItem
from crumbs.sources.replies import RemoteJson, object_at, required_objects, text_at
from crumbs.sources.service import Service


class Dify(Service):
    allowed_keys = (*Service.allowed_keys, "knowledge_id")
    required_keys = (("url",), ("knowledge_id",))

    def search(self, query: str, limit: int) -> list[SourceItem]:
        body = {
            "knowledge_id": self.definition["knowledge_id"],
            "query": query,
            "retrieval_setting": {"top_k": limit, "score_threshold": 0.0},
        }
        records = required_objects(self.call("/retrieval", body), "records")
        items = [_item(record) for record in records if text_at(record, "content")]
        return items[:limit]


def _item(record: RemoteJson) -> SourceItem:
    title = text_at(record, "title") or "Untitled"
    text = text_at(record, "content")
    url = text_at(object_at(record, "metadata"), "url", "path", "source")
    id = digest(f"{title}\n{text}").hex()  # A record is a passage, and has no id of its own.
    return SourceItem(id=id, title=title, url=url, text=text)
