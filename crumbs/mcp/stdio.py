"""Reads one message a line from standard input and answers on standard output, until the input ends."""

from __future__ import annotations

from typing import BinaryIO

from crumbs.base.fastjson import MAX_MESSAGE_BYTES
from crumbs.mcp import rpc
from crumbs.mcp.protocol import Connection

_LONGEST_LINE = MAX_MESSAGE_BYTES + len(b"\r\n")
_SKIPPED_AT_A_TIME = 1024 * 1024


def serve(connection: Connection, source: BinaryIO, sink: BinaryIO) -> None:
    while line := source.readline(_LONGEST_LINE):
        reply = _reply_to(line, connection, source)
        if reply:
            sink.write(rpc.serialise(reply) + b"\n")
        for request in connection.outgoing:
            sink.write(rpc.serialise(request) + b"\n")
        connection.outgoing.clear()
        sink.flush()


def _reply_to(line: bytes, connection: Connection, source: BinaryIO) -> rpc.JsonObject | list[rpc.JsonObject] | None:
    message = line.rstrip(b"\r\n")
    is_cut_off = len(line) > MAX_MESSAGE_BYTES and not line.endswith(b"\n")
    if is_cut_off or len(message) > MAX_MESSAGE_BYTES:
        return rpc.too_large(line, _skip_rest(line, source)).reply()
    if not message.strip():
        return None
    try:
        return connection.receive(rpc.parse(message))
    except rpc.Fault as fault:
        return fault.reply()


def _skip_rest(line: bytes, source: BinaryIO) -> bytes:
    """Reads on to the end of the line without keeping it in memory, and returns its last bytes."""
    while not line.endswith(b"\n"):
        more = source.readline(_SKIPPED_AT_A_TIME)
        if not more:
            break
        line = line[-rpc.EDGE_BYTES :] + more
    return line
