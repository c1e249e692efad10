"""The reply to each request, without a socket: the page, its files or the API."""

from __future__ import annotations

import json
import os
from typing import Any
from urllib.parse import parse_qs

from crumbs.base import fastjson, files, log
from crumbs.base.context import Context
from crumbs.base.errors import Bug, CrumbsError, NotFound, UsageError
from crumbs.base.listener import Headers, Request, ServerReply, bearer_token, is_json
from crumbs.base.redact import redact
from crumbs.base.text import encode
from crumbs.history import autobackup
from crumbs.web.browsing.workspace import in_project
from crumbs.web.gate import Gate, Refusal
from crumbs.web.route import find_route
from crumbs.web.routes import ROUTES

STATIC = os.path.join(os.path.dirname(os.path.realpath(__file__)), "static")
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {"usage": 400, "not_found": 404, "refused": 409, "bug": 500, "unreachable": 503}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_ON_EVERY_REPLY = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class WebSite:
    """The files are read once, so that no request names a path, and an upgrade cannot mix two versions."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self.gate = ctx, Gate()
        self._files = _static_files()
        page = files.read(os.path.join(STATIC, "index.html")) or b""
        self._page = page.replace(b"@static@", encode(f"/static/{self.gate.token}"))

    def respond(self, request: Request) -> ServerReply:
        try:
            reply = self._answer(request)
        except CrumbsError as error:
            reply = _failure(error, request)
        except Exception as bug:
            log.log(self._ctx, "crumbs ui", bug)
            message = str(Bug(log.describe(bug)))
            reply = _failure(Refusal(500, "bug", message), request)
        return reply._replace(headers={**reply.headers, **_ON_EVERY_REPLY})

    def _answer(self, request: Request) -> ServerReply:
        path, _, rest = request.target.partition("?")
        query = parse_qs(rest, keep_blank_values=True)
        token = bearer_token(request.headers) or query.pop("token", [""])[-1]
        self.gate.check_sender(request.headers)
        if path == "/" and self.gate.redeems(query.get("ticket", [""])[-1]):
            return ServerReply(303, {"Location": f"/?token={self.gate.token}"})
        if is_file := path.startswith("/static/"):  # A module's imports can carry the token nowhere but in the path.
            token, _, path = path.removeprefix("/static/").partition("/")
        self.gate.check_token(token)
        if not is_file and path.startswith("/api/"):
            return self._call(request, path, query)
        if not (path in self._files if is_file else path == "/"):
            raise NotFound("There is nothing at that path; the interface is at / and its API under /api/.")
        if request.method not in ("GET", "HEAD"):
            raise Refusal(405, "usage", "That path can only be read; use GET.", {"Allow": "GET"})
        return self._files[path] if is_file else _reply(200, "text/html", self._page)

    def _call(self, request: Request, path: str, query: dict[str, list[str]]) -> ServerReply:
        route, named = find_route(ROUTES, "GET" if request.method == "HEAD" else request.method, path)
        query.pop("token", None)
        project = query.pop("project", [""])[-1]
        if route.method == "POST" and query:
            raise UsageError(f"`{next(iter(query))}` is in the address; a POST takes its arguments as JSON.")
        values = route.from_json(_body(request)) if route.method == "POST" else route.from_query(query)
        ctx = in_project(self._ctx, project)
        ctx.written = set()  # Copies share it, and this request's writes are to be told from earlier ones.
        data = route.run(ctx, **named, **values)
        if ctx.written:
            autobackup.request(ctx)
        return _json(200, data)


def _body(request: Request) -> dict[str, Any]:
    if request.flaw == "too large":
        raise Refusal(413, "usage", "The body is larger than 16 MB; send less.")
    if request.flaw:
        raise UsageError("The body's length is not what the request says; send it again.")
    if request.body and not is_json(request.headers):
        raise Refusal(415, "usage", "The body is not marked as JSON; send `Content-Type: application/json`.")
    try:
        request.body.decode()  # Replacing bad bytes would save a garbled memory.
        given = fastjson.loads_message(request.body or b"{}")
    except ValueError as error:
        raise UsageError(f"The body cannot be read as JSON in UTF-8: {error}.") from None
    if not isinstance(given, dict):
        raise UsageError("The body is not a JSON object; send the arguments by name.")
    return given


def _failure(error: CrumbsError, request: Request) -> ServerReply:
    status, headers = (error.status, error.headers) if isinstance(error, Refusal) else (_STATUSES[error.kind], {})
    message = redact(str(error))[0]
    if request.target.partition("?")[0] == "/":  # A person reads this one.
        return _reply(status, "text/plain", encode(message), headers)
    return _json(status, {"error": message, "kind": error.kind, **error.details}, headers)


def _json(status: int, data: dict[str, Any], headers: Headers | None = None) -> ServerReply:
    return _reply(status, "application/json", encode(json.dumps(data, ensure_ascii=False)), headers)


def _reply(status: int, media_type: str, body: bytes, headers: Headers | None = None) -> ServerReply:
    return ServerReply(status, {"Content-Type": f"{media_type}; charset=utf-8", **(headers or {})}, body)


def _static_files() -> dict[str, ServerReply]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(STATIC) for name in names)
    return {
        os.path.relpath(path, STATIC).replace(os.sep, "/"): _reply(200, media_type, files.read(path) or b"")
        for path in paths
        if (media_type := _MEDIA_TYPES.get(os.path.splitext(path)[1]))
    }
