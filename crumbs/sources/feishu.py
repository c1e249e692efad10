"""A Feishu or Lark wiki, read as an app or as a user."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import ClassVar
from urllib.parse import quote, unquote

from crumbs.base import http
from crumbs.sources.markdown import plain
from crumbs.sources.matching import best
from crumbs.sources.protocol import (
    NOT_TEXT,
    Data,
    Listing,
    SourceError,
    SourceItem,
    pages,
    part,
    required,
    rows,
    text_of,
)
from crumbs.sources.service import Service

_WIKI = "/open-apis/wiki/v2"
_TOO_FREQUENT = 99991400
_DOCX = ("docx", "8")  # A search gives the type as a number.


class Feishu(Service):
    """With an `app_id` the token is that app's secret. Without one it is a user's access token."""

    takes = (*Service.takes, "app_id", "spaces")
    needs = (("key_variable",),)
    defaults: ClassVar[Mapping[str, str]] = {"url": "https://open.feishu.cn"}
    can_list = True
    site = "https://feishu.cn"
    _access, _expires = "", 0.0

    def headers(self) -> dict[str, str]:
        if "app_id" not in self.definition:
            return super().headers()
        if time.time() >= self._expires:
            body = {"app_id": self.definition["app_id"], "app_secret": self.token()}
            url = self.url("/open-apis/auth/v3/tenant_access_token/internal", {})
            reply = self.answer(self.send("POST", url, body, {}))
            self._access = required(reply, "tenant_access_token")
            self._expires = time.time() + float(text_of(reply, "expire") or 1800) - 60
            self.secrets.append(self._access)
        return {"Authorization": f"Bearer {self._access}"}

    def pause_for(self, reply: http.HttpResponse) -> float | None:
        """The wait has a header of its own, and older routes say 400 for 429."""
        if reply.status == 429 or (reply.status == 400 and b"%d" % _TOO_FREQUENT in reply.content):
            with contextlib.suppress(ValueError):
                return float(reply.headers.get("x-ogw-ratelimit-reset", ""))
            return super().pause_for(reply) or 1
        return super().pause_for(reply)

    def answer(self, reply: http.HttpResponse) -> Data:
        """A failure may come with the status 200."""
        if reply.status == 400 and self.pause_for(reply):
            reply = replace(reply, status=429)
        answer = super().answer(reply)
        if answer.get("code") != 0:
            remedy = f"look up its code {text_of(answer, 'code')[:20]}, and check the app's id, secret and permissions"
            raise SourceError(reply.refusal(remedy, *self.secrets))
        return answer

    def check(self) -> str:
        if not next(self._walk(), None):
            raise SourceError("The token works, but sees no wiki page; make the app or user a member of a space.")
        return "it shares wiki pages with this token"

    def search(self, query: str, limit: int) -> list[SourceItem]:
        """The wiki's search is closed to apps, so for one the titles are matched here."""
        if "app_id" in self.definition:
            return best(query, (item for item in self._walk() if not item.skip), limit)
        found: list[SourceItem] = []
        for space in self.definition.get("spaces") or [""]:
            body = {"query": query[:50]} | ({"space_id": space} if space else {})
            items = map(self._item, self._rows(f"{_WIKI}/nodes/search", body))
            found += islice((item for item in items if not item.skip), limit - len(found))
        return found

    def listing(self, cursor: str) -> Listing:
        return Listing(list(self._walk()))

    def fetch(self, item: SourceItem) -> SourceItem:
        reply = self.call("/open-apis/docs/v1/content", doc_token=item.id, doc_type="docx", content_type="markdown")
        return replace(item, text=plain(required(part(reply, "data"), "content"), _prose))

    def _walk(self) -> Iterator[SourceItem]:
        spaces = self.definition.get("spaces") or (required(row, "space_id") for row in self._rows(f"{_WIKI}/spaces"))
        seen = set()
        for space in spaces:
            parents: list[str | None] = [None]
            for parent in parents:
                for node in self._rows(f"{_WIKI}/spaces/{quote(space, safe='')}/nodes", parent_node_token=parent):
                    if node.get("has_child") and required(node, "node_token") not in parents:
                        parents.append(node["node_token"])
                    if (item := self._item(node)).id not in seen:  # A shortcut names its document again.
                        seen.add(item.id)
                        yield item

    def _rows(self, route: str, body: Data | None = None, **query: str | None) -> Iterator[Data]:
        """Permissions are applied after paging, so an empty page need not be the last."""
        for page in pages(
            lambda token: part(self.call(route, body, page_size=50, page_token=token, **query), "data"),
            lambda page: (page.get("page_token") or "") if page.get("has_more") else None,
        ):
            is_empty = page.get("items") is None and "has_more" in page
            yield from () if is_empty else rows(page, "items")

    def _item(self, node: Data) -> SourceItem:
        url = text_of(node, "url") or f"{self.site}/wiki/{text_of(node, 'node_token', 'node_id')}"
        title, version = text_of(node, "title") or "Untitled", text_of(node, "obj_edit_time")
        skip = "" if text_of(node, "obj_type") in _DOCX else NOT_TEXT
        return SourceItem(required(node, "obj_token"), title, url, version, skip=skip)


class Lark(Feishu):
    defaults: ClassVar[Mapping[str, str]] = {"url": "https://open.larksuite.com"}
    site = "https://larksuite.com"


def _prose(text: str) -> str:
    """A link's address is exported percent-encoded as a whole."""
    return re.sub(r"(?<=\]\()https?%3A[^)\s]*", lambda match: unquote(match[0]), text)
