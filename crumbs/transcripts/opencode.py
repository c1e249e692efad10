"""The messages of `opencode export`."""

from __future__ import annotations

from crumbs.base.fields import number, table, tables, text
from crumbs.transcripts import items
from crumbs.transcripts.item import COMPACTION, USAGE, TranscriptItem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record


class OpenCode:
    def __init__(self) -> None:
        self._voices = items.Voices()

    def read(self, message: Record) -> list[TranscriptItem]:
        info = table(message, "info")
        parts = [part for part in tables(message, "parts") if not (part.get("synthetic") or part.get("ignored"))]
        if info.get("role") == "user":
            return self._voices.prompt("\n".join(text(part, "text") for part in parts if part.get("type") == "text"))
        if info.get("summary") is True:
            return [TranscriptItem(COMPACTION)]
        found: list[TranscriptItem] = []
        for part in parts:
            if part.get("type") == "text":
                found += self._voices.reply(text(part, "text"))
            elif part.get("type") == "tool":
                found += _outcome(text(part, "tool"), table(part, "state"))
        tokens = table(info, "tokens")
        used = number(tokens, "input", "output", "reasoning") + number(table(tokens, "cache"), "read", "write")
        return [*found, TranscriptItem(USAGE, tokens=used)] if used else found


def _outcome(tool: str, state: Record) -> list[TranscriptItem]:
    """A tool that was refused or aborted has the status "error". A command that fails still completes."""
    arguments, metadata = table(state, "input"), table(state, "metadata")
    if state.get("status") != "completed":
        return []
    if tool == "bash":
        output = text(metadata, "output") or text(state, "output")
        return items.command(text(arguments, "command"), items.has_failed(metadata.get("exit")), output)
    if tool in ("write", "edit", "multiedit"):
        return items.edit(text(metadata, "filepath") or text(arguments, "filePath"))
    if tool in ("patch", "apply_patch"):
        return [edit for file in tables(metadata, "files") for edit in items.edit(text(file, "movePath", "filePath"))]
    return items.whole_plan(tables(arguments, "todos")) if tool == "todowrite" else []
