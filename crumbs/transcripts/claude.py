"""Claude Code's transcript. A tool call and its result are separate lines, and the result makes the item."""

from __future__ import annotations

from crumbs.base.fields import table, tables, text
from crumbs.transcripts import items
from crumbs.transcripts.item import COMPACTION, PLAN, TranscriptItem
from crumbs.transcripts.items import content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record

_EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell")
_NEVER_RAN = ("<tool_use_error>", "The user doesn't want to", "Permission ", "Claude requested permissions")
_BOOKKEEPING = ('{"type":"api-request', '{"type":"call-started"', '{"type":"progress"', '{"type":"file-history')
_MOST_OPEN_CALLS = 500


class Claude:
    def __init__(self) -> None:
        self._voices = items.Voices()
        self._calls: dict[str, tuple[str, Record]] = {}

    def read(self, record: Record) -> list[TranscriptItem]:
        kind, message = record.get("type"), table(record, "message")
        if record.get("isSidechain"):
            return []
        if kind == "assistant":
            return self._assistant(record, message)
        if kind == "user":
            return self._user(record, message)
        if record.get("subtype") == "compact_boundary":
            return [TranscriptItem(COMPACTION)]
        # What the user types while the agent is working is recorded as an attachment.
        queued = table(record, "attachment")
        if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
            return self._voices.prompt(content(queued, "prompt")) if _is_typed(queued) else []
        return []

    def _assistant(self, record: Record, message: Record) -> list[TranscriptItem]:
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return []
        found = self._voices.reply(content(message))
        for block in tables(message, "content"):
            name, arguments = text(block, "name"), table(block, "input")
            if name == "TodoWrite":
                found += items.whole_plan(tables(arguments, "todos"))
            elif name in (*_EDITS, *_SHELLS, "TaskCreate", "TaskUpdate"):
                small = {key: value for key, value in arguments.items() if not key.endswith(("content", "_string"))}
                self._calls[text(block, "id")] = name, small
                if len(self._calls) > _MOST_OPEN_CALLS:
                    del self._calls[next(iter(self._calls))]
        return found

    def _user(self, record: Record, message: Record) -> list[TranscriptItem]:
        results = [block for block in tables(message, "content") if block.get("type") == "tool_result"]
        if results:
            return [item for result in results for item in self._outcome(record, result)]
        words = content(message)
        if words.startswith("Stop hook feedback:"):
            self._voices.is_aside = True
        if not _is_typed(record) or record.get("isCompactSummary") or words.startswith("<command-name>"):
            return []
        if words.startswith("<command-message>"):  # A custom command. Its expansion is the next line.
            words = f"{_inside('command-name', words)} {_inside('command-args', words)}"
        return self._voices.prompt(words)

    def _outcome(self, record: Record, result: Record) -> list[TranscriptItem]:
        name, arguments = self._calls.pop(text(result, "tool_use_id"), ("", {}))
        failed = bool(result.get("is_error"))
        if name in _SHELLS:
            output = content(result)
            decision = table(record, "permissionDecision").get("decision", "accept")
            if (
                failed
                and not output.startswith("Exit code")
                and (decision != "accept" or output.startswith(_NEVER_RAN))
            ):
                return []
            is_running = not failed and arguments.get("run_in_background")
            printed = output.partition("\n")[2] if output.startswith("Exit code") else output
            return items.command(text(arguments, "command"), None if is_running else failed, printed)
        if failed or not name:
            return []
        if name in _EDITS:
            return items.edit(text(arguments, "file_path", "notebook_path"))
        if name == "TaskCreate":
            key = text(table(record, "toolUseResult", "task"), "id") or content(result).partition("#")[2].split(" ")[0]
        elif "status" in arguments or "subject" in arguments:
            key = str(arguments.get("taskId"))
        else:
            return []
        return [TranscriptItem(PLAN, steps=((key, text(arguments, "subject"), items.is_open(arguments)),))]


def is_bookkeeping(line: str) -> bool:
    """Most of the file's bytes are these lines, which need not be parsed."""
    return line.startswith(_BOOKKEEPING) or ('"attachment":{' in line[:120] and "queued_command" not in line)


def _is_typed(record: Record) -> bool:
    return not record.get("isMeta") and table(record, "origin").get("kind", "human") == "human"


def _inside(tag: str, words: str) -> str:
    return words.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
