"""Exchanges messages with an MCP server over Streamable HTTP, where a reply is plain JSON or a stream of events."""

from __future__ import annotations

import base64
import contextlib
import re

from crumbs.base import fastjson, http
from crumbs.base.errors import CrumbsError
from crumbs.base.text import encode
from crumbs.sources.protocol import SourceError
from crumbs.sources.replies import RemoteJson, object_at, text_at
from crumbs.sources.service import Service

_SESSION_HEADER = "Mcp-Session-Id"
_SECONDS_TO_END_SESSION = 2
# This is printable ASCII that does not start as an encoded value does.
_PLAIN_HEADER_VALUE = re.compile(r"(?!=\?)[!-~]+")


class HttpTransport:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._url = service.definition["url"]
        self._session_headers: dict[str, str] = {}

    def exchange(self, message: RemoteJson, revision: str) -> RemoteJson:
        """Sends a message and returns its reply, which is empty for a notification. No revision means a new session."""
        if revision:
            self._session_headers["MCP-Protocol-Version"] = revision
        else:
            self._session_headers = {}
        headers = self._service.headers() | self._session_headers | _routing_headers(message)
        headers["Accept"] = "application/json, text/event-stream"
        id = message.get("id")

        def has_reply(stream: bytearray) -> bool:
            ends_an_event = stream.endswith((b"\n\n", b"\n\r\n"))
            return ends_an_event and _reply_among(_event_data(bytes(stream)), id) is not None

        response = self._service.send("POST", self._url, message, headers, is_enough=has_reply)
        session = response.headers.get(_SESSION_HEADER)
        if session:
            self._session_headers[_SESSION_HEADER] = session
        return self._reply_in(response, id)

    def _reply_in(self, response: http.HttpResponse, id: object) -> RemoteJson:
        if response.headers.get_content_type() == "text/event-stream":
            reply = _reply_among(_event_data(response.content), id)
        else:
            reply = _reply_among([response.content], id)
        # Outside a session, a server may send an ordinary JSON-RPC error with one of these statuses.
        is_ordinary_error = reply is not None and response.status in (400, 404) and not self._has_session()
        if response.status >= 300 and not is_ordinary_error:
            raise self._service.error_for(response)
        if reply is not None:
            return reply
        if id is None:
            return {}
        if len(response.content) > fastjson.MAX_MESSAGE_BYTES:
            raise SourceError("Its server sent a message larger than 16 MB; have it offer smaller documents.")
        raise SourceError(f"{response.place} did not answer as an MCP server does; check the URL.")

    def close(self) -> None:
        """Tells the server that the session is over. That is only a courtesy, so it gets one short try."""
        seconds = min(_SECONDS_TO_END_SESSION, self._service.seconds_left())
        if not self._has_session() or seconds <= 0:
            return
        headers = self._service.headers() | self._session_headers
        proxy = http.proxy_in(self._service.env, self._url)
        with contextlib.suppress(CrumbsError):
            http.request("DELETE", self._url, headers=headers, timeout=seconds, attempts=1, proxy=proxy)

    def _has_session(self) -> bool:
        return _SESSION_HEADER in self._session_headers


def _routing_headers(message: RemoteJson) -> dict[str, str]:
    """Returns the headers in which the stateless revision repeats the parts of a message that a proxy may route by."""
    params = object_at(message, "params")
    is_stateless = "_meta" in params
    if not is_stateless:
        return {}
    headers = {"Mcp-Method": message["method"]}
    name = text_at(params, "name", "uri")
    if _PLAIN_HEADER_VALUE.fullmatch(name):
        headers["Mcp-Name"] = name
    elif name:
        headers["Mcp-Name"] = f"=?base64?{base64.b64encode(encode(name)).decode()}?="
    return headers


def _event_data(stream: bytes) -> list[bytes]:
    """Returns the data of each event in a stream."""
    found = []
    for event in re.split(rb"\r?\n\r?\n", stream):
        lines = [line.removeprefix(b"data:") for line in event.splitlines() if line.startswith(b"data:")]
        found.append(b"\n".join(lines))
    return found


def _reply_among(messages: list[bytes], id: object) -> RemoteJson | None:
    """Returns the first message that answers the request with this id, or that reports an error."""
    for data in messages:
        try:
            message = fastjson.loads_message(data)
        except ValueError:
            continue
        if not isinstance(message, dict):
            continue
        is_reply = "jsonrpc" in message and "method" not in message
        if is_reply and (message.get("id") == id or "error" in message):
            return message
    return None
