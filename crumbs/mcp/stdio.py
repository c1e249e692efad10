"""One message a line, from standard input to standard output, until the input ends."""

from __future__ import annotations

from typing import Any, BinaryIO

from crumbs.base.fastjson import MAX_MESSAGE_BYTES
from crumbs.mcp import rpc
from crumbs.mcp.protocol import Connection


def serve(connection: Connection, source: BinaryIO, sink: BinaryIO) -> None:
    while line := source.readline(MAX_MESSAGE_BYTES + len(b"\r\n")):
        reply: Any = None
        try:
            if len(message := line.rstrip(b"\r\n")) > MAX_MESSAGE_BYTES or _is_cut(line):
                raise rpc.too_large(line, _skip_rest(line, source))
            if message.strip():
                reply = connection.receive(rpc.parse(message))
        except rpc.Fault as fault:
            reply = fault.reply()
        for outgoing in filter(None, (reply, *connection.outgoing)):
            sink.write(rpc.serialise(outgoing) + b"\n")
        connection.outgoing.clear()
        sink.flush()


def _is_cut(line: bytes) -> bool:
    return len(line) > MAX_MESSAGE_BYTES and not line.endswith(b"\n")


def _skip_rest(line: bytes, source: BinaryIO) -> bytes:
    """Reads on to the end of the line without holding it, and returns its last bytes."""
    while not line.endswith(b"\n") and (more := source.readline(1 << 20)):
        line = line[-rpc.EDGE_BYTES :] + more
    return line
