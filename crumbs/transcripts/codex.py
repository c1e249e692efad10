"""Codex's rollout. Its completed items say what happened; the raw messages beside them hold host text."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import table, tables, text
from crumbs.transcripts import items
from crumbs.transcripts.item import COMPACTION, TranscriptItem
from crumbs.transcripts.items import content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.fields import Record

_SHELL_FLAGS = ("-lc", "-c", "-Command", "/c")
_EDITOR_REQUEST = "## My request for Codex:"
_STEP_FIELD = r"""\b(step|status)["']?\s*:\s*(["'`])((?:\\.|(?!\2)[^\\])*)\2"""


class Codex:
    def __init__(self) -> None:
        self._voices = items.Voices()

    def read(self, record: Record) -> list[TranscriptItem]:
        payload = table(record, "payload")
        kind = payload.get("type")
        if record.get("type") == "compacted":
            return [TranscriptItem(COMPACTION)]
        if kind == "item_completed":
            return self._completed(table(payload, "item"))
        if kind == "function_call" and payload.get("name") == "update_plan":
            return _plan_in_json(text(payload, "arguments"))
        if kind == "custom_tool_call" and payload.get("name") == "exec":
            return _plan_in_script(text(payload, "input"))
        # Earlier versions have these events in place of items.
        if kind == "user_message":
            return self._prompt(text(payload, "message"))
        if kind == "agent_message":
            return self._voices.reply(text(payload, "message"))
        if kind == "exec_command_end":
            return _command(payload)
        return _edits(payload) if kind == "patch_apply_end" else []

    def _completed(self, item: Record) -> list[TranscriptItem]:
        kind = item.get("type")
        if kind == "UserMessage":
            return self._prompt(content(item))
        if kind == "AgentMessage":
            return self._voices.reply(content(item))
        if kind == "CommandExecution":
            return _command(item)
        if kind == "HookPrompt":
            self._voices.is_aside = True
        return _edits(item) if kind == "FileChange" else []

    def _prompt(self, words: str) -> list[TranscriptItem]:
        is_from_editor = words.lstrip().startswith("# Context from my IDE")
        return self._voices.prompt(words.rpartition(_EDITOR_REQUEST)[2] if is_from_editor else words)


def _command(item: Record) -> list[TranscriptItem]:
    if item.get("status") == "declined":
        return []
    given = item.get("command")
    words = [str(word) for word in given] if isinstance(given, list) else [text(item, "command")]
    line = words[-1] if len(words) > 2 and words[-2] in _SHELL_FLAGS else " ".join(words)
    failed = item.get("status") == "failed" or items.has_failed(item.get("exit_code"))
    return items.command(line, failed, text(item, "aggregated_output", "stderr", "stdout"))


def _edits(item: Record) -> list[TranscriptItem]:
    if item.get("status", "completed") != "completed" or item.get("success") is False:
        return []
    changes = table(item, "changes")
    return [edit for path in changes for edit in items.edit(text(table(changes, path), "move_path") or path)]


def _plan_in_json(arguments: str) -> list[TranscriptItem]:
    try:
        parsed = fastjson.loads(arguments)
    except ValueError:
        return []
    return items.whole_plan(tables(parsed, "plan")) if isinstance(parsed, dict) else []


def _plan_in_script(script: str) -> list[TranscriptItem]:
    """In code mode the plan is recorded only as the JavaScript that set it. Literal steps can be read."""
    _, found, call = script.rpartition("tools.update_plan(")
    if not found:
        return []
    import re

    steps: list[Record] = []
    for name, _, value in re.findall(_STEP_FIELD, call.partition("await tools.")[0][:20_000]):
        if not steps or name in steps[-1]:
            steps.append({})
        steps[-1][name] = re.sub(r"""\\(["'`\\])""", r"\1", value)
    return items.whole_plan(steps) if steps else []
