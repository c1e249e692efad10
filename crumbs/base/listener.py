"""The loopback socket behind `crumbs mcp --http` and `crumbs ui`. It moves bytes; its door decides."""

from __future__ import annotations

import os
import re
import socketserver
import sys
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler
from typing import Any, Literal, NamedTuple

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.base.fastjson import MAX_MESSAGE_BYTES

ADDRESS = "127.0.0.1"
LOOPBACK = (ADDRESS, "localhost", "[::1]")
_MOST_DRAINED = 4 * MAX_MESSAGE_BYTES

Headers = Mapping[str, str]
Flaw = Literal["", "too large", "wrong length"]


class Request(NamedTuple):
    """`headers` are by lower-case name. `flaw` says why there is no body, and then the connection ends."""

    method: str
    target: str
    headers: Headers
    body: bytes = b""
    flaw: Flaw = ""


class ServerReply(NamedTuple):
    status: int
    headers: Headers
    body: bytes = b""


class Listener(socketserver.ThreadingTCPServer):
    """Not an HTTPServer, which asks DNS for this machine's name before it starts."""

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # On Windows it would let two servers share a port.
    request_queue_size = 64

    def __init__(
        self, port: int, respond: Callable[[Request], ServerReply], report: Callable[[Exception], object]
    ) -> None:
        if not 0 <= port <= 65535:
            raise UsageError(f"There is no port {port}; give one up to 65535, or 0 for any that is free.")
        self.respond, self._report = respond, report
        try:
            super().__init__((ADDRESS, port), _Handler)
        except OSError as error:
            raise CrumbsError(f"Cannot listen on port {port} ({error.strerror}); choose another with --port.") from None
        self.origin = f"http://{ADDRESS}:{self.server_address[1]}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up is no news. Anything else is reported."""
        if isinstance(error := sys.exception(), Exception) and not isinstance(error, OSError):
            self._report(error)


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    timeout = 120
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        # A repeated header becomes one list, which no check accepts.
        headers = {name.lower(): ", ".join(self.headers.get_all(name, [])).strip() for name in self.headers}
        try:
            body = self._read_body(headers)
            flaw: Flaw = "too large" if body is None else ""
        except ValueError:
            body, flaw = None, "wrong length"
        self.close_connection |= bool(flaw)
        self._send(self.server.respond(Request(self.command, self.path, headers, body or b"", flaw)))

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_POST

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _read_body(self, headers: Headers) -> bytes | None:
        """None when it is too large. It is still read, since closing early would cut off our reply."""
        is_chunked = headers.get("transfer-encoding", "").lower() == "chunked"
        body, size = bytearray(), 0
        while left := self._chunk_size() if is_chunked else _length(headers) - size:
            if (size := size + left) > _MOST_DRAINED:
                return None
            while left:
                if not (piece := self.rfile.read(min(left, 1 << 20))):
                    raise ValueError("cut short")
                left -= len(piece)
                body += piece * (size <= MAX_MESSAGE_BYTES)
            if is_chunked:
                self.rfile.readline(2)
        while is_chunked and self.rfile.readline(1024).strip():
            pass  # Trailers.
        return bytes(body) if size <= MAX_MESSAGE_BYTES else None

    def _chunk_size(self) -> int:
        if not (found := re.match(rb"[0-9a-fA-F]+", self.rfile.readline(1024))):
            raise ValueError("no chunk size")
        return int(found[0], 16)

    def _send(self, reply: ServerReply) -> None:
        headers = {"Content-Length": str(len(reply.body)), "Cache-Control": "no-store", **reply.headers}
        headers |= {"Connection": "close"} if self.close_connection else {}
        self.send_response_only(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else reply.body)


def bearer_token(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def is_json(headers: Headers) -> bool:
    return headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"


def _length(headers: Headers) -> int:
    if not (length := headers.get("content-length", "0")).isdigit():
        raise ValueError(length)
    return int(length)
