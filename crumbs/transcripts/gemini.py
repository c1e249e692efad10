"""Gemini CLI's chat file. A message is written again each time that it grows, and once more by compression."""

from __future__ import annotations

from crumbs.base.fields import table, tables, text
from crumbs.transcripts import items
from crumbs.transcripts.item import COMPACTION, TranscriptItem
from crumbs.transcripts.items import content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record

_MOST_REMEMBERED = 2000
_REFERENCED_FILES = "--- Content from referenced files ---"
_REPORT_LINES = ("Exit Code: ", "Process Group PGID: ", "Signal: ", "<untrusted_context>", "</untrusted_context>")


class Gemini:
    def __init__(self) -> None:
        self._voices = items.Voices()
        self._seen: dict[str, None] = {}
        self._held: list[TranscriptItem] | None = None

    def read(self, record: Record) -> list[TranscriptItem]:
        """Compression reopens the file, writes its summary and copies as messages, and removes the originals.

        Resuming also reopens it, so messages wait until the next mark shows which of the two happened.
        """
        if "removeIds" in table(record, "$patch"):
            held, self._held = self._held, None
            return [] if held is None else [TranscriptItem(COMPACTION)]
        if "$set" in record:
            held, self._held = self._held, [] if "sessionId" in table(record, "$set") else None
            return held or []
        found = self._message(record)
        if self._held is None or len(self._held) > _MOST_REMEMBERED:
            return found
        self._held += found
        return []

    def _message(self, record: Record) -> list[TranscriptItem]:
        key, found = text(record, "id"), []
        if record.get("type") == "user" and self._is_new(key):
            # For a custom command or an @file, `content` is the expansion.
            words = content(record, "displayContent") or content(record)
            return self._voices.prompt(words.partition(_REFERENCED_FILES)[0])
        if record.get("type") != "gemini":
            return []
        if (words := content(record)) and self._is_new(key and f"{key} {len(words)}"):
            found = self._voices.reply(words)
        for call in tables(record, "toolCalls"):
            if call.get("status") in ("success", "error") and self._is_new(text(call, "id")):
                found += _outcome(call)
        return found

    def _is_new(self, key: str) -> bool:
        if key and key in self._seen:
            return False
        self._seen[key] = None
        if len(self._seen) > _MOST_REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return True


def _outcome(call: Record) -> list[TranscriptItem]:
    name, arguments, failed = call.get("name"), table(call, "args"), call.get("status") == "error"
    if name == "run_shell_command":
        responses = (table(part, "functionResponse", "response") for part in tables(call, "result"))
        lines = items.without_host_text("\n".join(text(one, "output", "error") for one in responses)).split("\n")
        codes = [line[11:].strip() for line in lines[-5:] if line.startswith("Exit Code: ")]
        output = "\n".join(line for line in lines if not line.startswith(_REPORT_LINES)).removeprefix("Output: ")
        failed = failed or any(code not in ("0", "(none)") for code in codes[-1:])
        return items.command(text(arguments, "command"), failed, output.removeprefix("(empty)"))
    if failed:
        return []
    if name in ("write_file", "replace"):
        return items.edit(text(table(call, "resultDisplay"), "filePath") or text(arguments, "file_path"))
    return items.whole_plan(tables(arguments, "todos")) if name == "write_todos" else []
