"""Reads the messages of `opencode export`."""

from __future__ import annotations

from crumbs.base.fields import number, table, tables, text
from crumbs.transcripts import builders
from crumbs.transcripts.item import COMPACTION, USAGE, TranscriptItem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record


class OpenCode:
    def __init__(self) -> None:
        self._dialogue = builders.Dialogue()

    def read(self, message: Record) -> list[TranscriptItem]:
        info = table(message, "info")
        parts = [part for part in tables(message, "parts") if not _is_host_text(part)]
        if info.get("role") == "user":
            texts = [text(part, "text") for part in parts if part.get("type") == "text"]
            return self._dialogue.prompt("\n".join(texts))
        if info.get("summary") is True:
            return [TranscriptItem(COMPACTION)]
        items = []
        for part in parts:
            if part.get("type") == "text":
                items += self._dialogue.reply(text(part, "text"))
            elif part.get("type") == "tool":
                items += _read_call(text(part, "tool"), table(part, "state"))
        counts = table(info, "tokens")
        tokens = number(counts, "input", "output", "reasoning") + number(table(counts, "cache"), "read", "write")
        if tokens:
            items.append(TranscriptItem(USAGE, tokens=tokens))
        return items


def _is_host_text(part: Record) -> bool:
    return bool(part.get("synthetic") or part.get("ignored"))


def _read_call(tool: str, state: Record) -> list[TranscriptItem]:
    """A tool that was refused or aborted has the status "error". A command that fails is still "completed"."""
    if state.get("status") != "completed":
        return []
    arguments = table(state, "input")
    metadata = table(state, "metadata")
    if tool == "bash":
        output = text(metadata, "output") or text(state, "output")
        return builders.command(text(arguments, "command"), builders.has_failed(metadata.get("exit")), output)
    if tool in ("write", "edit", "multiedit"):
        return builders.edit(text(metadata, "filepath") or text(arguments, "filePath"))
    if tool in ("patch", "apply_patch"):
        items = []
        for file in tables(metadata, "files"):
            items += builders.edit(text(file, "movePath", "filePath"))
        return items
    if tool == "todowrite":
        return builders.whole_plan(tables(arguments, "todos"))
    return []
