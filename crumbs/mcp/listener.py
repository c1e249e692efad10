"""The loopback socket behind `crumbs mcp --http`. It moves bytes; `endpoint` decides."""

from __future__ import annotations

import os
import re
import socketserver
import sys
from http.server import BaseHTTPRequestHandler
from typing import Any

from crumbs.base.errors import CrumbsError
from crumbs.base.fastjson import MAX_MESSAGE_BYTES
from crumbs.mcp import endpoint, rpc
from crumbs.mcp.endpoint import Gate, Headers, Response
from crumbs.mcp.protocol import Service

ADDRESS = "127.0.0.1"
_EXTRA_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="crumbs"'}, 405: {"Allow": "POST"}}
_MOST_DRAINED = 4 * MAX_MESSAGE_BYTES


class Listener(socketserver.ThreadingTCPServer):
    """Not an HTTPServer, which asks DNS for this machine's name before it starts."""

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # On Windows it would let two servers share a port.
    request_queue_size = 64

    def __init__(self, service: Service, gate: Gate, port: int) -> None:
        self.service, self.gate = service, gate
        try:
            super().__init__((ADDRESS, port), _Handler)
        except OSError as error:
            raise CrumbsError(f"Cannot listen on port {port} ({error.strerror}); choose another with --port.") from None
        self.url = f"http://{ADDRESS}:{self.server_address[1]}{endpoint.PATH}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up is no news. Anything else is logged."""
        if isinstance(error := sys.exception(), Exception) and not isinstance(error, OSError):
            self.service.explain("http", error)


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    timeout = 120
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        # A repeated header becomes one list, which no check accepts.
        headers = {name.lower(): ", ".join(self.headers.get_all(name, [])).strip() for name in self.headers}
        refusal = self.server.gate.refusal(self.command, self.path, headers)
        try:
            body = self._read_body(headers)
        except ValueError:
            self.close_connection = True
            refusal = refusal or endpoint.refuse(400, "The body's length is not what the request says; send it again.")
        else:
            if body is None:
                self.close_connection = True
                refusal = refusal or (413, rpc.too_large().reply())
        self._send(refusal or endpoint.answer(self.server.service, headers, body or b""))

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

    def _send(self, response: Response) -> None:
        status, reply = response
        body = b"" if reply is None else rpc.serialise(reply)
        headers = {"Content-Length": str(len(body)), "Cache-Control": "no-store", **_EXTRA_HEADERS.get(status, {})}
        headers |= {"Content-Type": "application/json"} if body else {}
        headers |= {"Connection": "close"} if self.close_connection else {}
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)


def _length(headers: Headers) -> int:
    if not (length := headers.get("content-length", "0")).isdigit():
        raise ValueError(length)
    return int(length)
