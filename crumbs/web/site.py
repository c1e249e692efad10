"""Answers each request with the page, one of its files, or a reply of the API. It opens no socket."""

from __future__ import annotations

import json
import os
from urllib.parse import parse_qs

from crumbs.admin.after_writing import after_writing
from crumbs.base import fastjson, files, log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.listener import Headers, Request, ServerReply, bearer_token, is_json
from crumbs.base.redact import redact
from crumbs.base.text import encode
from crumbs.history.undo import undoable
from crumbs.web.access import AccessControl, Refusal
from crumbs.web.browsing.errors import for_browser
from crumbs.web.browsing.workspace import context_for_project
from crumbs.web.route import Arguments, Query, Route, find_route
from crumbs.web.routes import DECIDING_PATHS, DECISIONS, ROUTES

STATIC = os.path.join(os.path.dirname(os.path.realpath(__file__)), "static")
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUS_BY_KIND = {"usage": 400, "not_found": 404, "refused": 409, "bug": 500, "unreachable": 503}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class WebSite:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.access = AccessControl()
        # The files are read once, so that no request names a path, and an upgrade cannot mix two versions.
        self._files = _read_static_files()
        page = files.read(os.path.join(STATIC, "index.html")) or b""
        page = page.replace(b"@static@", encode(f"/static/{self.access.token}"))
        self._page = _reply(200, "text/html", page)

    def respond(self, request: Request) -> ServerReply:
        try:
            reply = self._answer(request)
        except CrumbsError as error:
            reply = _error_reply(error, request)
        except Exception as bug:
            log.log(self._ctx, "crumbs ui", bug)
            reply = _error_reply(log.as_users_error(bug), request)
        headers = {**reply.headers, **_SECURITY_HEADERS}
        if self.access.is_from_lan(request.headers):
            del headers["Cross-Origin-Opener-Policy"]  # Over plain HTTP a browser ignores it, and logs an error.
        return reply._replace(headers=headers)

    def _answer(self, request: Request) -> ServerReply:
        self.access.check_sender(request.headers)
        path, _, query_text = request.target.partition("?")
        query = parse_qs(query_text, keep_blank_values=True)
        if path.startswith("/static/"):
            # The token is a part of the path here, because a module's imports can carry it nowhere else.
            token, _, name = path.removeprefix("/static/").partition("/")
            self.access.check_token(token)
            return _file_reply(request, self._files.get(name))
        if path == "/" and self.access.redeem_ticket(_take(query, "ticket")):
            return ServerReply(303, {"Location": f"/?token={self.access.token}"})
        token_in_query = _take(query, "token")
        self.access.check_token(bearer_token(request.headers) or token_in_query)
        if path.startswith("/api/"):
            return self._call_api(request, path, query)
        return _file_reply(request, self._page if path == "/" else None)

    def _call_api(self, request: Request, path: str, query: Query) -> ServerReply:
        method = "GET" if request.method == "HEAD" else request.method
        route, path_arguments = find_route(ROUTES, method, path)
        project = _take(query, "project")
        if method == "POST":
            if query:
                raise UsageError(f"`{next(iter(query))}` is in the address; a POST takes its arguments as JSON.")
            arguments = route.read_json(_read_body(request))
        else:
            arguments = route.read_query(query)
        ctx = context_for_project(self._ctx, project)
        ctx.written = set()  # Copies of a context share this set, and only this request's writes may count.
        ctx = undoable(ctx)
        result = _run(ctx, route, path_arguments | arguments)
        if ctx.written:
            after_writing(ctx)
        if ctx.written or ctx.change_id in DECISIONS:
            return _json_reply(200, result, {"Crumbs-Change": ctx.change_id})
        return _json_reply(200, result)


def _run(ctx: Context, route: Route, arguments: Arguments) -> object:
    """Runs a route. An error that reads differently in a browser gains that wording, as `message`."""
    try:
        if route.method == "POST" and route.path.startswith(DECIDING_PATHS):
            return DECISIONS.record(ctx, lambda: route.call(ctx, arguments))
        return route.call(ctx, arguments)
    except CrumbsError as error:
        message = for_browser(ctx, str(error))
        if message != str(error):
            error.details["message"], _ = redact(message)
        raise


def _take(query: Query, name: str) -> str:
    """Removes a name from the query, and returns its last value or an empty text."""
    values = query.pop(name, None)
    return values[-1] if values else ""


def _read_body(request: Request) -> Arguments:
    if request.flaw == "too large":
        raise Refusal(413, "usage", "The body is larger than 16 MB; send less.")
    if request.flaw:
        raise UsageError("The body's length is not what the request says; send it again.")
    if request.body and not is_json(request.headers):
        raise Refusal(415, "usage", "The body is not marked as JSON; send `Content-Type: application/json`.")
    try:
        request.body.decode()  # Bad bytes are refused, because replacing them would save a garbled memory.
        given = fastjson.loads_message(request.body or b"{}")
    except ValueError as error:
        raise UsageError(f"The body cannot be read as JSON in UTF-8: {error}.") from None
    if not isinstance(given, dict):
        raise UsageError("The body is not a JSON object; send the arguments by name.")
    return given


def _file_reply(request: Request, file: ServerReply | None) -> ServerReply:
    if file is None:
        raise NotFound("There is nothing at that path; the interface is at / and its API under /api/.")
    if request.method not in ("GET", "HEAD"):
        raise Refusal(405, "usage", "That path can only be read; use GET.", {"Allow": "GET"})
    return file


def _error_reply(error: CrumbsError, request: Request) -> ServerReply:
    if isinstance(error, Refusal):
        status = error.status
        headers = error.headers
    else:
        status = _STATUS_BY_KIND[error.kind]
        headers = {}
    message, _ = redact(str(error))
    path = request.target.partition("?")[0]
    if path == "/":  # A person reads this reply, so it is plain text.
        return _reply(status, "text/plain", encode(message), headers)
    return _json_reply(status, {"error": message, "kind": error.kind, **error.details}, headers)


def _json_reply(status: int, data: object, headers: Headers | None = None) -> ServerReply:
    return _reply(status, "application/json", encode(json.dumps(data, ensure_ascii=False)), headers)


def _reply(status: int, media_type: str, body: bytes, headers: Headers | None = None) -> ServerReply:
    all_headers = {"Content-Type": f"{media_type}; charset=utf-8"}
    if headers:
        all_headers.update(headers)
    return ServerReply(status, all_headers, body)


def _read_static_files() -> dict[str, ServerReply]:
    """Returns the reply for each script, style sheet and image, by its path below static/."""
    replies = {}
    for folder, _, names in os.walk(STATIC):
        for name in names:
            _, extension = os.path.splitext(name)
            if extension not in _MEDIA_TYPES:
                continue
            path = os.path.join(folder, name)
            relative_path = os.path.relpath(path, STATIC).replace(os.sep, "/")
            replies[relative_path] = _reply(200, _MEDIA_TYPES[extension], files.read(path) or b"")
    return replies
