"""Keeps a transcript, from its hooks, for a host that has no readable one. It stays in state/, never in a store."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.text import encode
from crumbs.core.conversation import Conversation
from crumbs.model import event as kinds
from crumbs.transcripts import item as transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.event import Event

_WORDS, _COMMAND, _OUTPUT = 16_000, 2_000, 2_000  # The characters that are kept of each.
_MARGIN = 24_000  # Redaction sees this much beyond them, so that it knows a secret that the cut divides.
_LARGEST, _TRIMMED = 16 * 1024 * 1024, 2 * 1024 * 1024


def record(ctx: Context, event: Event) -> str:
    """Adds what the event tells, and returns the transcript's path."""
    path = Conversation(ctx).path("transcript.jsonl")
    if not event.subagent:
        _append(path, _lines(ctx, event))
    return path


def record_edits(ctx: Context, event: Event, path: str) -> None:
    _append(path, _edits(ctx, event))


def _lines(ctx: Context, event: Event) -> list[dict[str, Any]]:
    lines: list[dict[str, Any]] = []
    if event.kind == kinds.PROMPT and event.prompt:
        lines.append({"crumbs": transcript.PROMPT, "text": _start(event.prompt, _WORDS)})
    if event.kind == kinds.AFTER_TOOL:
        lines += _edits(ctx, event)
        if event.command:
            output = _clean(event.output[-_OUTPUT - _MARGIN :])[-_OUTPUT:] if event.failed else ""
            outcome = {"failed": event.failed, "output": output}
            lines.append({"crumbs": transcript.COMMAND, "text": _start(event.command, _COMMAND), **outcome})
    if event.reply:
        lines.append({"crumbs": transcript.REPLY, "text": _start(event.reply, _WORDS), "is_aside": event.is_continued})
    if event.kind == kinds.AFTER_COMPACT:
        lines.append({"crumbs": transcript.COMPACTION})
    elif event.tokens:
        lines.append({"crumbs": transcript.USAGE, "tokens": event.tokens, "window": event.window})
    return lines


def _edits(ctx: Context, event: Event) -> list[dict[str, Any]]:
    paths = event.paths[:200] if event.edits and not event.failed else ()
    return [{"crumbs": transcript.EDIT, "text": _start(ctx.absolute(path), _COMMAND)} for path in paths]


def _append(path: str, lines: list[dict[str, Any]]) -> None:
    if not lines:
        return
    files.append(path, encode("".join(fastjson.dumps(line) + "\n" for line in lines)))
    if os.path.getsize(path) > _LARGEST:
        files.write(path, (files.read(path) or b"")[-_TRIMMED:].partition(b"\n")[2], sync=False)


def _start(text: str, most: int) -> str:
    return _clean(text[: most + _MARGIN])[:most]


def _clean(text: str) -> str:
    from crumbs.base.redact import redact
    from crumbs.model.block import without_blocks

    return redact(without_blocks(text))[0]
