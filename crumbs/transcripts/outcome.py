"""Looks up a command's exit code in Codex's rollout, since Codex does not tell it to hooks."""

from __future__ import annotations

import mmap

from crumbs.base import fastjson
from crumbs.base.fields import table
from crumbs.base.files import open_to_read
from crumbs.base.text import encode


def exit_code(transcript: str, call: str) -> int | None:
    """Returns the exit code of the tool call with this id, or None if it is still running or is not there."""
    try:
        with (
            open_to_read(transcript, buffering=-1) as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return _search_from_end(content, call)
    except (OSError, ValueError):
        return None


def _search_from_end(content: mmap.mmap, call: str) -> int | None:
    """Parses only the lines that hold the call's id."""
    quoted_id = encode(fastjson.dumps(call))
    found = content.rfind(quoted_id, 0)
    while found >= 0:
        line_start = content.rfind(b"\n", 0, found) + 1
        line_end = content.find(b"\n", found)
        if line_end > 0:  # A line without its end is still being written.
            code = _exit_code_in(content[line_start:line_end], call)
            if code is not None:
                return code
        found = content.rfind(quoted_id, 0, line_start)
    return None


def _exit_code_in(line: bytes, call: str) -> int | None:
    record = fastjson.loads(line)
    if not isinstance(record, dict):
        return None
    payload = table(record, "payload")
    item = table(payload, "item") or payload  # Earlier versions have no items.
    code = item.get("exit_code")
    if call in (item.get("id"), item.get("call_id")) and type(code) is int:
        return code
    return None
