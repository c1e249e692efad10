"""Answers requests of the Streamable HTTP transport, and decides who may make them. It does no I/O.

Every reply is plain JSON. There are no sessions and no event streams, since no revision requires them.
"""

from __future__ import annotations

import base64
import hmac
import re
from collections.abc import Sequence
from typing import NamedTuple

from crumbs.base.errors import UsageError
from crumbs.base.listener import LOOPBACK, Headers, Request, ServerReply, bearer_token, is_json
from crumbs.base.text import encode, shorten
from crumbs.mcp import protocol, rpc
from crumbs.mcp.protocol import Connection, Service
from crumbs.mcp.rpc import Fault, JsonObject

PATH = "/mcp"
_HOST = r"([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?"
_ORIGIN = rf"[a-z][a-z0-9+.-]*://{_HOST}"
# For each method that has an Mcp-Name header, the parameter that the header repeats.
_NAME_PARAMETERS = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
# The modern revision gives these errors an HTTP status of their own.
_MODERN_STATUSES = {rpc.METHOD_NOT_FOUND: 404, rpc.INVALID_PARAMS: 400, rpc.UNSUPPORTED_VERSION: 400}
_HEADERS_BY_STATUS = {401: {"WWW-Authenticate": 'Bearer realm="crumbs"'}, 405: {"Allow": "POST"}}


class Response(NamedTuple):
    status: int
    reply: JsonObject | list[JsonObject] | None  # It is None if the message needs no reply.


class AccessControl:
    """Decides which requests are answered.

    Host and Origin are checked to keep out a web page whose own domain name has been pointed at this machine.
    """

    def __init__(self, token: str, hosts: Sequence[str] = (), origins: Sequence[str] = ()) -> None:
        self._token = encode(token)
        self._hosts = set(LOOPBACK)
        for host in hosts:
            self._hosts.add(_normalised(host, _HOST, "a host", "memory.example.com"))
        self._origins = {_normalised(origin, _ORIGIN, "an origin", "https://app.example.com") for origin in origins}

    def refusal(self, method: str, target: str, headers: Headers) -> Response | None:
        """Returns the response that refuses the request, or None if it may go on."""
        host = headers.get("host", "").lower()
        if not self._allows_host(host):
            return _refuse(403, f"The host {shorten(host, 80)!r} is not allowed; start the server with --allow-host.")
        origin = headers.get("origin", "").lower()
        if "origin" in headers and not self._allows_origin(origin):
            message = f"The origin {shorten(origin, 80)!r} is not allowed; start the server with --allow-origin."
            return _refuse(403, message)
        if not hmac.compare_digest(encode(bearer_token(headers)), self._token):
            return _refuse(401, "Send `Authorization: Bearer TOKEN`, from the file that the server named at its start.")
        path = target.partition("?")[0]
        if path.removesuffix("/") != PATH:
            return _refuse(404, f"There is nothing at that path; use {PATH}.")
        if method != "POST":
            return _refuse(405, "This server has no sessions or event streams; use POST.")
        if not is_json(headers):
            return _refuse(415, "Send `Content-Type: application/json`.")
        return None

    def _allows_host(self, host: str) -> bool:
        return host in self._hosts or _without_port(host) in self._hosts

    def _allows_origin(self, origin: str) -> bool:
        host = re.sub("^https?://", "", origin)
        return _without_port(host) in LOOPBACK or origin in self._origins


def respond(service: Service, access: AccessControl, request: Request) -> ServerReply:
    status, reply = _response(service, access, request)
    if reply is None:
        return ServerReply(status, {})
    headers = {"Content-Type": "application/json", **_HEADERS_BY_STATUS.get(status, {})}
    return ServerReply(status, headers, rpc.serialise(reply))


def _response(service: Service, access: AccessControl, request: Request) -> Response:
    refusal = access.refusal(request.method, request.target, request.headers)
    if refusal:
        return refusal
    if request.flaw == "too large":
        return Response(413, rpc.too_large().reply())
    if request.flaw:
        return _refuse(400, "The body's length is not what the request says; send it again.")
    return answer(service, request.headers, request.body)


def answer(service: Service, headers: Headers, body: bytes) -> Response:
    """Answers a request that has been let in."""
    version = headers.get("mcp-protocol-version", protocol.LAST_WITH_BATCHES)
    message = None
    try:
        message = rpc.parse(body)
        if isinstance(message, dict) and protocol.is_modern(message) and rpc.id_of(message) is not None:
            _check_headers_match_body(headers, message)
        if version not in protocol.VERSIONS:
            raise protocol.unsupported_version(version)
    except Fault as fault:
        return Response(400, fault.reply(rpc.id_of(message)))
    reply = Connection(service, version).receive(message)
    if reply is None:
        return Response(202, None)
    error_code = rpc.member(reply, "error").get("code", 0)
    if error_code == rpc.INVALID_REQUEST:
        return Response(400, reply)
    if version == protocol.MODERN:
        return Response(_MODERN_STATUSES.get(error_code, 200), reply)
    return Response(200, reply)


def _refuse(status: int, message: str) -> Response:
    return Response(status, Fault(rpc.INVALID_REQUEST, message).reply())


def _check_headers_match_body(headers: Headers, message: JsonObject) -> None:
    """Refuses headers that do not repeat what the body says, because a proxy may route by them."""
    method = message.get("method")
    _check_header("MCP-Protocol-Version", headers.get("mcp-protocol-version"), protocol.stated_version(message))
    _check_header("Mcp-Method", headers.get("mcp-method"), method)
    if isinstance(method, str) and method in _NAME_PARAMETERS:
        name = headers.get("mcp-name")
        if name:
            name = _decode_name(name)
        _check_header("Mcp-Name", name, rpc.member(message, "params").get(_NAME_PARAMETERS[method]))


def _check_header(name: str, given: str | None, expected: object) -> None:
    if given != expected:
        problem = "is missing" if given is None else "differs from the body"
        raise Fault(rpc.HEADER_MISMATCH, f"The {name} header {problem}; it must repeat what the body says.")


def _decode_name(value: str) -> str:
    """Returns the text of an Mcp-Name header, which may be wrapped as `=?base64?...?=`."""
    wrapped = re.fullmatch(r"=\?base64\?(.*)\?=", value)
    if not wrapped:
        return value
    try:
        return base64.b64decode(wrapped[1], validate=True).decode()
    except ValueError:
        raise Fault(rpc.HEADER_MISMATCH, "The Mcp-Name header is not valid Base64 of UTF-8 text.") from None


def _without_port(host: str) -> str:
    """Returns the host's name, or an empty text if it is not a valid host."""
    found = re.fullmatch(_HOST, host)
    return found[1] if found else ""


def _normalised(given: str, pattern: str, what: str, example: str) -> str:
    """Returns a host or an origin from the command line as a header would have it, or refuses it."""
    normalised = given.lower().removesuffix("/")
    if not re.fullmatch(pattern, normalised):
        raise UsageError(f"{given!r} is not {what}; write it in full, as in {example}.")
    return normalised
