"""Makes items, with everything removed that a host or crumbs put among the words."""

from __future__ import annotations

from crumbs.base.fields import tables, text
from crumbs.base.text import unix_lines
from crumbs.model.block import without_blocks
from crumbs.transcripts.item import COMMAND, EDIT, PLAN, PROMPT, REPLY, TranscriptItem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record

_HOST_TAGS = (
    *("system-reminder", "system_reminder", "hook_context", "hook_result", "hook_prompt", "session_context"),
    *("environment_context", "user_instructions", "state_snapshot", "turn_aborted", "user_shell_command"),
    *("local-command-caveat", "local-command-stdout", "local-command-stderr", "user-prompt-submit-hook"),
    *("bash-input", "bash-stdout", "bash-stderr", "task-notification", "teammate-message"),
    *("ide_opened_file", "ide_selection", "ide_diagnostics", "subagent_notification"),
)
_HOST_OPENINGS = (
    "[Request interrupted by user",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    "System: Please continue.",
    "System: Potential loop detected.",
)
_OWN_COMMANDS = ("remember", "recall", "forget", "handoff", "crumbs")
_CLOSED_STATES = ("completed", "cancelled", "deleted", "done")
_OUTPUT_CHARACTERS = 16_000


class Voices:
    """Makes the prompts and replies of one conversation, noting which replies are beside its point."""

    def __init__(self) -> None:
        self.is_aside = False

    def prompt(self, raw: str) -> list[TranscriptItem]:
        words = without_host_text(raw)
        if not words or words.startswith(_HOST_OPENINGS):
            return []
        # A crumbs command has been acted on, and is no part of the task.
        self.is_aside = words[0] in "/$" and words.split(None, 1)[0][1:].partition(":")[0] in _OWN_COMMANDS
        return [] if self.is_aside else [TranscriptItem(PROMPT, words)]

    def reply(self, raw: str) -> list[TranscriptItem]:
        words = unix_lines(without_blocks(raw)).strip()
        return [TranscriptItem(REPLY, words, is_aside=self.is_aside)] if words else []


def content(record: Record, key: str = "content") -> str:
    """The words of a message, which are a string or a list of parts. Thinking is left out."""
    parts = (text(part, "text") for part in tables(record, key) if not part.get("thought"))
    return text(record, key) or "\n".join(filter(None, parts))


def without_host_text(raw: str) -> str:
    words = unix_lines(raw)
    if "<" not in words and "&lt;" not in words:
        return words.strip()
    for tag in _HOST_TAGS:
        first, *pieces = words.split(f"<{tag}")
        # A tag that is never closed is someone writing about it.
        words = first + "".join(
            piece.partition(f"</{tag}>")[2] if f"</{tag}>" in piece else f"<{tag}{piece}" for piece in pieces
        )
    return without_blocks(words).strip()


def edit(path: str) -> list[TranscriptItem]:
    return [TranscriptItem(EDIT, path)] if path else []


def command(line: str, failed: bool | None, output: str) -> list[TranscriptItem]:
    printed = _output_end(without_host_text(output)) if failed else ""
    return [TranscriptItem(COMMAND, line.strip(), failed=failed, output=printed)] if line.strip() else []


def has_failed(exit_code: object) -> bool | None:
    try:
        return float(str(exit_code)) != 0
    except ValueError:
        return None


def _output_end(output: str) -> str:
    """Cut between lines or words, so that no half of a secret is left for redaction to miss."""
    if len(output) <= _OUTPUT_CHARACTERS:
        return output
    end = output[-_OUTPUT_CHARACTERS:]
    return end.partition("\n")[2] or end.partition(" ")[2]


def whole_plan(steps: list[Record]) -> list[TranscriptItem]:
    named = [(text(step, "content", "step", "description"), is_open(step)) for step in steps]
    return [TranscriptItem(PLAN, steps=tuple((name, name, state) for name, state in named if name), is_whole=True)]


def is_open(step: Record) -> bool:
    return text(step, "status").lower() not in _CLOSED_STATES
