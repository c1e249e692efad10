"""JSON-RPC: bytes to messages and back, and the errors."""

from __future__ import annotations

import json
import re
from typing import Any

from crumbs.base import fastjson
from crumbs.base.text import encode

Data = dict[str, Any]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
RESOURCE_NOT_FOUND = -32002
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022

# How much of each end of an unreadable message is searched for its id.
EDGE_BYTES = 1024
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w .:/-]*")\s*'
_NEIGHBOUR = rb'"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*'


class Fault(Exception):
    """Becomes an error reply. `id` is set where the message could not be read but its id could."""

    def __init__(self, code: int, message: str, data: Data | None = None, *, id: str | int | None = None) -> None:
        super().__init__(message)
        self.code, self.data, self.id = code, data, id

    def reply(self, id: str | int | None = None) -> Data:
        error = {"code": self.code, "message": str(self)} | ({"data": self.data} if self.data else {})
        return {"jsonrpc": "2.0", "id": self.id if id is None else id, "error": error}


def parse(source: bytes) -> Any:
    try:
        source.decode()  # Replacing bad bytes would save a garbled memory.
        return fastjson.loads_message(source)
    except (UnicodeDecodeError, json.JSONDecodeError) as error:
        raise Fault(PARSE_ERROR, f"The message is not JSON in UTF-8: {error}.") from None
    except ValueError as error:
        raise _beyond_limits(str(error), source[:EDGE_BYTES], source[-EDGE_BYTES:]) from None


def too_large(start: bytes = b"", end: bytes = b"") -> Fault:
    """For a message of which only the ends were kept."""
    return _beyond_limits("it is larger than 16 MB", start[:EDGE_BYTES], end[-EDGE_BYTES:])


def serialise(message: Any) -> bytes:
    return encode(fastjson.dumps(message))


def id_of(message: Any) -> str | int | None:
    id = message.get("id") if isinstance(message, dict) else None
    return id if type(id) in (str, int) else None


def member(parent: Any, name: str) -> Data:
    """An optional object inside another, which is empty when either is anything else."""
    value = parent.get(name) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def _beyond_limits(reason: str, start: bytes, end: bytes) -> Fault:
    """A client waits until an error carries its request's id, which SDKs write first or last."""
    found = re.match(rb"\s*\{\s*(?:%s,\s*)*%s," % (_NEIGHBOUR, _ID), start) or re.search(
        rb",\s*%s(?:,\s*%s)*\}\s*\Z" % (_ID, _NEIGHBOUR), end
    )
    id = found and (found[1][1:-1].decode() if found[1].startswith(b'"') else int(found[1]))
    return Fault(INVALID_REQUEST, f"The message was not read, because {reason}; send less at a time.", id=id)
