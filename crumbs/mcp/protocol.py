"""Answers MCP messages, in whichever revision the client speaks. It does no I/O.

A client of a legacy revision opens with `initialize`. In the modern revision, every request states its own version.
"""

from __future__ import annotations

from typing import Protocol, TypeGuard

from crumbs import __version__
from crumbs.base.text import shorten
from crumbs.mcp import rpc
from crumbs.mcp.results import (
    FilledPrompt,
    PromptListing,
    ResourcePage,
    ResourceTemplate,
    ResourceText,
    ToolListing,
    ToolResult,
)
from crumbs.mcp.rpc import Fault, JsonObject, member

MODERN = "2026-07-28"
LEGACY = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
NEWEST_LEGACY = LEGACY[0]
VERSIONS = (MODERN, *LEGACY)
LAST_WITH_BATCHES = "2025-03-26"
_LONGEST_BATCH = 1000

# These are the keys in a modern message's `_meta`.
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
_CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
_SERVER_KEY = "io.modelcontextprotocol/serverInfo"

_SERVER_INFO = {"name": "crumbs", "version": __version__}
_ONE_PAGE_LISTS = ("tools/list", "prompts/list", "resources/templates/list")
_CACHEABLE = ("server/discover", "resources/read", "resources/list", *_ONE_PAGE_LISTS)
_NOTICES_ABOUT_ROOTS = ("notifications/initialized", "notifications/roots/list_changed")


class Service(Protocol):
    """What a connection serves. `client` is the name that the client gave itself. A method refuses with a Fault."""

    def instructions(self) -> str: ...
    def list_tools(self) -> list[ToolListing]: ...
    def call_tool(self, name: str, arguments: JsonObject, client: str, meta: JsonObject) -> ToolResult: ...
    def list_resources(self, cursor: str | None) -> ResourcePage: ...
    def list_templates(self) -> list[ResourceTemplate]: ...
    def read_resource(self, uri: str) -> ResourceText: ...
    def list_prompts(self, client: str) -> list[PromptListing]: ...
    def get_prompt(self, name: str, arguments: JsonObject) -> FilledPrompt: ...
    def wants_roots(self) -> bool: ...
    def take_roots(self, uris: list[str]) -> None: ...
    def explain(self, method: str, error: Exception) -> str: ...


class Connection:
    """The exchange with one client. `outgoing` collects our own requests, for a transport that can send them."""

    def __init__(self, service: Service, version: str = LAST_WITH_BATCHES) -> None:
        self._service = service
        self._version = version
        self._client_name = ""
        self._client_has_roots = False
        self._roots_requests_sent = 0
        self.outgoing: list[JsonObject] = []

    def receive(self, message: object) -> JsonObject | list[JsonObject] | None:
        """Returns the reply to a message or a batch, or None if it needs none."""
        if isinstance(message, list):
            return self._receive_batch(message)
        return self._receive_one(message)

    def _receive_batch(self, batch: list[object]) -> JsonObject | list[JsonObject] | None:
        if not batch:
            return Fault(rpc.INVALID_REQUEST, "The batch is empty.").reply()
        if self._version > LAST_WITH_BATCHES or any(is_modern(message) for message in batch):
            return Fault(rpc.INVALID_REQUEST, "This revision has no batches; send one message at a time.").reply()
        if len(batch) > _LONGEST_BATCH:
            return Fault(rpc.INVALID_REQUEST, f"A batch holds at most {_LONGEST_BATCH:,} messages; split it.").reply()
        replies = []
        for message in batch:
            reply = self._receive_one(message)
            if reply:
                replies.append(reply)
        return replies or None

    def _receive_one(self, message: object) -> JsonObject | None:
        if _is_reply(message):
            self._receive_without_answer("roots/list", message)
            return None
        id = rpc.id_of(message)
        try:
            request = _valid_request(message)
        except Fault as fault:
            return fault.reply(id)
        if id is None:
            self._receive_without_answer(request["method"], request)
            return None
        return self._receive_request(id, request)

    def _receive_request(self, id: rpc.RequestId, request: JsonObject) -> JsonObject:
        try:
            return {"jsonrpc": "2.0", "id": id, "result": self._answer(request)}
        except Fault as fault:
            if fault.code == rpc.RESOURCE_NOT_FOUND and is_modern(request):
                fault.code = rpc.INVALID_PARAMS
            return fault.reply(id)
        except Exception as error:
            return Fault(rpc.INTERNAL_ERROR, self._service.explain(request["method"], error)).reply(id)

    def _receive_without_answer(self, method: str, message: JsonObject) -> None:
        """Handles a notification, or the client's reply to our request. A failure can only be logged.

        A cancellation needs no handling, because its request was answered before the cancellation was read.
        """
        try:
            if _is_reply(message):
                self._take_roots(message)
            elif method in _NOTICES_ABOUT_ROOTS:
                self._ask_for_roots()
        except Exception as error:
            self._service.explain(method, error)

    def _answer(self, request: JsonObject) -> JsonObject:
        method = request["method"]
        params = _optional_object(request, "params") or {}
        if method == "server/discover" or is_modern(request) or self._version == MODERN:
            return self._answer_modern(method, params)
        if method == "initialize":
            return self._initialize(params)
        if method == "ping":
            return {}
        return self._call_service(method, params, self._client_name)

    def _initialize(self, params: JsonObject) -> JsonObject:
        wanted = _required_text(params, "protocolVersion")
        self._version = wanted if wanted in LEGACY else NEWEST_LEGACY
        self._client_name = _client_name(member(params, "clientInfo"))
        self._client_has_roots = member(params, "capabilities").get("roots") is not None
        return {"protocolVersion": self._version, "serverInfo": _SERVER_INFO, **self._introduction()}

    def _answer_modern(self, method: str, params: JsonObject) -> JsonObject:
        meta = member(params, "_meta")
        version = _required_text(meta, _VERSION_KEY)
        if version != MODERN:
            raise unsupported_version(version)
        if _optional_object(meta, _CAPABILITIES_KEY) is None:
            raise Fault(rpc.INVALID_PARAMS, f"The request lacks {_CAPABILITIES_KEY} in its _meta.")
        result: JsonObject = {"resultType": "complete"}
        if method == "server/discover":
            result["supportedVersions"] = list(VERSIONS)
            result.update(self._introduction())
        else:
            client = _client_name(member(meta, _CLIENT_KEY))
            result.update(self._call_service(method, params, client))
        if method in _CACHEABLE:
            result["ttlMs"] = 0
            result["cacheScope"] = "private"
        result["_meta"] = {_SERVER_KEY: _SERVER_INFO}
        return result

    def _introduction(self) -> JsonObject:
        return {
            "capabilities": {"tools": {}, "resources": {}, "prompts": {}},
            "instructions": self._service.instructions(),
        }

    def _call_service(self, method: str, params: JsonObject, client: str) -> JsonObject:
        service = self._service
        if method in _ONE_PAGE_LISTS and params.get("cursor"):
            raise Fault(rpc.INVALID_PARAMS, f"{method} has one page; leave out the cursor.")
        match method:
            case "tools/list":
                return {"tools": service.list_tools()}
            case "tools/call":
                name = _required_text(params, "name")
                arguments = _optional_object(params, "arguments") or {}
                return dict(service.call_tool(name, arguments, client, member(params, "_meta")))
            case "resources/list":
                return dict(service.list_resources(_optional_text(params, "cursor")))
            case "resources/templates/list":
                return {"resourceTemplates": service.list_templates()}
            case "resources/read":
                return {"contents": [service.read_resource(_required_text(params, "uri"))]}
            case "prompts/list":
                return {"prompts": service.list_prompts(client)}
            case "prompts/get":
                name = _required_text(params, "name")
                arguments = _optional_object(params, "arguments") or {}
                return dict(service.get_prompt(name, arguments))
        raise Fault(rpc.METHOD_NOT_FOUND, f"There is no method {shorten(method, 80)!r}.")

    def _ask_for_roots(self) -> None:
        if self._client_has_roots and self._service.wants_roots():
            self._roots_requests_sent += 1
            self.outgoing.append({"jsonrpc": "2.0", "id": self._last_roots_id(), "method": "roots/list"})

    def _take_roots(self, reply: JsonObject) -> None:
        """Passes on the roots in a reply, unless it answers an older request than our last."""
        answers_last_request = self._roots_requests_sent > 0 and reply.get("id") == self._last_roots_id()
        roots = member(reply, "result").get("roots")
        if answers_last_request and isinstance(roots, list):
            uris = [str(root.get("uri")) for root in roots if isinstance(root, dict)]
            self._service.take_roots(uris)

    def _last_roots_id(self) -> str:
        return f"roots-{self._roots_requests_sent}"


def stated_version(message: object) -> object:
    """Returns the protocol version in the message's `_meta`, or None."""
    meta = member(member(message, "params"), "_meta")
    return meta.get(_VERSION_KEY)


def is_modern(message: object) -> bool:
    """True if the message states a version that is not legacy.

    It is not enough that it has a `_meta`, since legacy clients put a progress token there.
    """
    version = stated_version(message)
    return version is not None and version not in LEGACY


def unsupported_version(version: str) -> Fault:
    version = shorten(version, 80)
    message = f"Protocol version {version!r} is not supported here; use {MODERN}, or open with initialize."
    return Fault(rpc.UNSUPPORTED_VERSION, message, {"supported": list(VERSIONS), "requested": version})


def _is_reply(message: object) -> TypeGuard[JsonObject]:
    if not isinstance(message, dict) or "method" in message:
        return False
    return "result" in message or "error" in message


def _valid_request(message: object) -> JsonObject:
    """Returns the message if it is a well-formed request or notification, and raises a Fault if not."""
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        raise Fault(rpc.INVALID_REQUEST, 'A message is an object with "jsonrpc": "2.0".')
    if not isinstance(message.get("method"), str):
        raise Fault(rpc.INVALID_REQUEST, "A request names its method with a string.")
    if "id" in message and rpc.id_of(message) is None:
        raise Fault(rpc.INVALID_REQUEST, "A request's id is a string or an integer.")
    return message


def _optional_object(parent: JsonObject, name: str) -> JsonObject | None:
    value = parent.get(name)
    if value is None or isinstance(value, dict):
        return value
    raise Fault(rpc.INVALID_PARAMS, f"{name} must be an object.")


def _optional_text(parent: JsonObject, name: str) -> str | None:
    value = parent.get(name)
    if value is None or isinstance(value, str):
        return value
    raise Fault(rpc.INVALID_PARAMS, f"{name} must be a string.")


def _required_text(parent: JsonObject, name: str) -> str:
    value = _optional_text(parent, name)
    if value is None:
        raise Fault(rpc.INVALID_PARAMS, f"The request lacks {name}.")
    return value


def _client_name(client_info: JsonObject) -> str:
    name = client_info.get("name")
    return name if isinstance(name, str) else ""
