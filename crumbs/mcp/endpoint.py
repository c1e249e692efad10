"""Streamable HTTP without I/O: who is let in, and the status and reply for a request.

Every reply is plain JSON. There are no sessions and no event streams, which no revision requires.
"""

from __future__ import annotations

import base64
import hmac
import re
from collections.abc import Sequence
from typing import Any

from crumbs.base.errors import UsageError
from crumbs.base.listener import LOOPBACK, Headers, Request, ServerReply, bearer_token, is_json
from crumbs.base.text import encode, shorten
from crumbs.mcp import protocol, rpc
from crumbs.mcp.protocol import Connection, Service
from crumbs.mcp.rpc import Fault

PATH = "/mcp"
_HOST = r"([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_MODERN_STATUSES = {rpc.METHOD_NOT_FOUND: 404, rpc.INVALID_PARAMS: 400, rpc.UNSUPPORTED_VERSION: 400}
_EXTRA_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="crumbs"'}, 405: {"Allow": "POST"}}

Response = tuple[int, Any]


class Gate:
    """Checking Host and Origin keeps out a web page whose own name has been pointed at this machine."""

    def __init__(self, token: str, hosts: Sequence[str] = (), origins: Sequence[str] = ()) -> None:
        self._token = encode(token)
        self._hosts = {*LOOPBACK, *(_checked(host, _HOST, "a host", "memory.example.com") for host in hosts)}
        origin = rf"[a-z][a-z0-9+.-]*://{_HOST}"
        self._origins = {_checked(given, origin, "an origin", "https://app.example.com") for given in origins}

    def refusal(self, method: str, target: str, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if host not in self._hosts and _without_port(host) not in self._hosts:
            return refuse(403, f"The host {shorten(host, 80)!r} is not allowed; start the server with --allow-host.")
        is_local = _without_port(re.sub("^https?://", "", origin)) in LOOPBACK
        if "origin" in headers and not (is_local or origin in self._origins):
            message = f"The origin {shorten(origin, 80)!r} is not allowed; start the server with --allow-origin."
            return refuse(403, message)
        if not hmac.compare_digest(encode(bearer_token(headers)), self._token):
            return refuse(401, "Send `Authorization: Bearer TOKEN`, from the file that the server named at its start.")
        if target.partition("?")[0].removesuffix("/") != PATH:
            return refuse(404, f"There is nothing at that path; use {PATH}.")
        if method != "POST":
            return refuse(405, "This server has no sessions or event streams; use POST.")
        if not is_json(headers):
            return refuse(415, "Send `Content-Type: application/json`.")
        return None


def respond(service: Service, gate: Gate, request: Request) -> ServerReply:
    refusal = gate.refusal(request.method, request.target, request.headers)
    if request.flaw == "too large":
        refusal = refusal or (413, rpc.too_large().reply())
    elif request.flaw:
        refusal = refusal or refuse(400, "The body's length is not what the request says; send it again.")
    status, reply = refusal or answer(service, request.headers, request.body)
    if reply is None:
        return ServerReply(status, {})
    return ServerReply(
        status, {"Content-Type": "application/json", **_EXTRA_HEADERS.get(status, {})}, rpc.serialise(reply)
    )


def answer(service: Service, headers: Headers, body: bytes) -> Response:
    """The reply is None when the message needs none."""
    version = headers.get("mcp-protocol-version", protocol.LAST_WITH_BATCHES)
    message = None
    try:
        message = rpc.parse(body)
        if protocol.is_modern(message) and rpc.id_of(message) is not None:
            _check_mirrored(headers, message)
        if version not in protocol.VERSIONS:
            raise protocol.unsupported(version)
    except Fault as fault:
        return 400, fault.reply(rpc.id_of(message))
    reply = Connection(service, version).receive(message)
    code = rpc.member(reply, "error").get("code", 0)
    if reply is None or code == rpc.INVALID_REQUEST:
        return 400 if reply else 202, reply
    return _MODERN_STATUSES.get(code, 200) if version == protocol.MODERN else 200, reply


def refuse(status: int, message: str) -> Response:
    return status, Fault(rpc.INVALID_REQUEST, message).reply()


def _check_mirrored(headers: Headers, message: rpc.Data) -> None:
    """A proxy may route by these headers, so they must say what the body does."""
    method = message.get("method")
    wanted = {"MCP-Protocol-Version": protocol.stated_version(message), "Mcp-Method": method}
    if isinstance(method, str) and method in _NAMED_BY:
        wanted["Mcp-Name"] = rpc.member(message, "params").get(_NAMED_BY[method])
    for name, value in wanted.items():
        given = headers.get(name.lower())
        if (given and _decoded(given) if name == "Mcp-Name" else given) != value:
            problem = "is missing" if given is None else "differs from the body"
            raise Fault(rpc.HEADER_MISMATCH, f"The {name} header {problem}; it must repeat what the body says.")


def _decoded(value: str) -> str:
    if not (wrapped := re.fullmatch(r"=\?base64\?(.*)\?=", value)):
        return value
    try:
        return base64.b64decode(wrapped[1], validate=True).decode()
    except ValueError:
        raise Fault(rpc.HEADER_MISMATCH, "The Mcp-Name header is not valid Base64 of UTF-8 text.") from None


def _without_port(host: str) -> str:
    return found[1] if (found := re.fullmatch(_HOST, host)) else ""


def _checked(given: str, pattern: str, what: str, example: str) -> str:
    if not re.fullmatch(pattern, plain := given.lower().removesuffix("/")):
        raise UsageError(f"{given!r} is not {what}; write it in full, as in {example}.")
    return plain
