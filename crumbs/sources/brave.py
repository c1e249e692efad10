"""Brave's web search."""

from __future__ import annotations

import contextlib
import html
import re
from collections.abc import Mapping
from typing import ClassVar

from crumbs.base import http
from crumbs.sources.protocol import Data, SourceError, SourceItem, part, required, rows, text_of
from crumbs.sources.service import Service

_PAGE, _PAGES = 20, 10


class Brave(Service):
    defaults: ClassVar[Mapping[str, str]] = {
        "url": "https://api.search.brave.com",
        "key_variable": "BRAVE_SEARCH_API_KEY",
    }
    is_web = True

    def headers(self) -> dict[str, str]:
        return {"X-Subscription-Token": self.token()}

    def pause_for(self, reply: http.HttpResponse) -> float | None:
        """Each header has a number for each window, such as a second and a month. A limit of 0 is no limit."""
        if reply.status == 429:
            names = ("Limit", "Remaining", "Reset")
            with contextlib.suppress(ValueError):
                numbers = (map(float, reply.headers.get(f"X-RateLimit-{name}", "").split(",")) for name in names)
                return float(max(reset for limit, left, reset in zip(*numbers, strict=True) if limit and not left))
        return super().pause_for(reply)

    def search(self, query: str, limit: int) -> list[SourceItem]:
        """`offset` counts pages, which may overlap. A reply with no results has no `web`."""
        found: dict[str, SourceItem] = {}
        asked = {"q": " ".join(query.split()[:50])[:400], "count": str(min(limit, _PAGE)), "text_decorations": "false"}
        for offset in range(_PAGES):
            reply = self.call("/res/v1/web/search", None, **asked, offset=offset)
            if reply.get("type") != "search":
                raise SourceError("Its reply is not that of a Brave search; check the source's address.")
            results = rows(part(reply, "web"), "results") if reply.get("web") else []
            found |= {item.id: item for item in map(_item, results) if item.id not in found}
            # Each page is paid for, so a short one is not topped up.
            if limit <= _PAGE or len(found) >= limit or not part(reply, "query").get("more_results_available"):
                break
        return list(found.values())[:limit]


def _item(result: Data) -> SourceItem:
    url = required(result, "url")
    snippets = [text_of(result, "description"), *map(str, result.get("extra_snippets") or ())]
    return SourceItem(url, _plain(text_of(result, "title")) or url, url, text="\n\n".join(map(_plain, snippets)))


def _plain(text: str) -> str:
    return html.unescape(re.sub("</?strong>", "", text))
