"""A source that is reached over HTTP."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from typing import ClassVar
from urllib.parse import urlencode, urljoin

from crumbs.base import http
from crumbs.sources.protocol import Data, Source, SourceDown, SourceError

# Notion's usual rate limit lifts within a minute.
_PATIENCE = 90
_MOST_REDIRECTS = 3
_REMEDIES = {
    401: "check the token",
    402: "check the account's credit",
    403: "check the token and what it may read",
    404: "check the URL and what the token may read",
    429: "try again later",
}


def check_url(url: str) -> None:
    parts = http.split(url)
    if parts.scheme != "https" and not http.is_loopback(parts.hostname or ""):
        raise SourceError(f"{parts.hostname} is not this machine, so it needs HTTPS; start the URL with https://.")


class Service(Source):
    takes: ClassVar[tuple[str, ...]] = ("url", "key_variable")

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {token}"} if (token := self.token()) else {}

    def pause_for(self, reply: http.HttpResponse) -> float | None:
        return http.pause_asked(reply)

    def call(self, route: str, body: Data | None = None, **query: str | int | None) -> Data:
        """A POST if there is a body, else a GET."""
        return self.answer(self.send("GET" if body is None else "POST", self.url(route, query), body, self.headers()))

    def url(self, route: str, query: Mapping[str, str | int | None]) -> str:
        """The definition's URL may already end in the start of the route, such as /v1."""
        parts = http.split(self.definition["url"])
        base, steps = parts.path.rstrip("/"), route.split("/")
        starts = ("/".join(steps[:number]) for number in range(len(steps), 0, -1))
        base = base.removesuffix(next(filter(base.endswith, starts)))
        added = urlencode({key: value for key, value in query.items() if value is not None}, errors="replace")
        return parts._replace(path=base + route, query="&".join(filter(None, [parts.query, added]))).geturl()

    def send(
        self,
        method: str,
        url: str,
        body: Data | None,
        headers: Mapping[str, str],
        is_enough: Callable[[bytearray], bool] | None = None,
    ) -> http.HttpResponse:
        """Follows a redirect only within the same scheme, host and port."""
        for _ in range(_MOST_REDIRECTS + 1):
            check_url(url)
            timeout = self.timeout()
            try:
                reply = http.request(
                    *(method, url, body),
                    headers=headers,
                    timeout=timeout,
                    patience=max(0, min(_PATIENCE, self.seconds_left() - timeout)),
                    proxy=http.proxy_in(self.env, url),
                    pause_for=self.pause_for,
                    is_enough=is_enough,
                )
            except http.HttpError as error:
                raise SourceDown(str(error)) from None
            if not (url := _moved_within(url, method, reply)):
                break
        return reply

    def answer(self, reply: http.HttpResponse) -> Data:
        if reply.status != 200:
            raise self.refusal(reply)
        return reply.json()

    def refusal(self, reply: http.HttpResponse) -> SourceError:
        remedy = _REMEDIES.get(
            reply.status, "try again later" if reply.status >= 500 else "check the source's settings"
        )
        if reply.status == 429 and 1 <= (pause := self.pause_for(reply) or 0) < 10**9:
            remedy = f"try again in {pause:,.0f} s"
        kind = SourceDown if reply.status > 500 else SourceError
        return kind(reply.refusal(remedy, *self.secrets), status=reply.status)


def _moved_within(url: str, method: str, reply: http.HttpResponse) -> str:
    if reply.status in (307, 308) or (method == "GET" and reply.status in (301, 302)):
        with contextlib.suppress(ValueError, http.HttpError):
            target = urljoin(url, reply.headers.get("Location", ""))
            if http.split(target)[:2] == http.split(url)[:2]:
                return target
    return ""
