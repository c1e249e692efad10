"""A dialect reads one host's payloads and writes its replies. The defaults here are what most hosts share."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import table, text
from crumbs.model.event import Event
from crumbs.model.patch import patched_paths as patched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crumbs.model.event import EventKind, HookReply

    Payload = dict[str, Any]  # The JSON that a host sends.

_PATH_KEYS = ("file_path", "notebook_path", "filePath", "absolute_path", "path")
_FOLDER_KEYS = ("workdir", "dir_path", "directory", "cwd")
_BACKGROUND_KEYS = ("run_in_background", "is_background", "background")


class GuestCall:
    """A call from a host that runs another host's hooks, with the event and the payload in the caller's own terms."""

    def __init__(self, agent: str, name: str, payload: Payload) -> None:
        self.agent = agent
        self.name = name
        self.payload = payload


class Dialect:
    events: Mapping[str, EventKind] = {}  # The kind of each event, by the host's name for it.
    injects: tuple[str, ...] = ()  # The events whose reply reaches the model.
    continues: tuple[str, ...] = ()  # The events whose reply can ask for one more turn.
    notifies: tuple[str, ...] = ()  # The events whose reply can show the user a notice.
    asks: tuple[str, ...] = ()  # The events whose reply can put a tool's call to the user.
    may_be_unwired: tuple[str, ...] = ()  # The events that crumbs counts on only once it has seen them.
    has_readable_transcript = True  # Whether the host keeps a transcript in a format that crumbs reads.
    shell_tools: tuple[str, ...] = ("Bash",)
    edit_tools: tuple[str, ...] = ("Edit", "Write", "MultiEdit", "NotebookEdit")

    def guest_call(self, name: str, payload: Payload, env: Mapping[str, str]) -> GuestCall | None:
        """Returns the call as another host meant it, if that host is running this one's hooks."""
        return None

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> Event | None:
        """Returns the event that a payload describes, or None if crumbs should not answer this call."""
        return self.read_common(name, payload)

    def read_common(self, name: str, payload: Payload) -> Event:
        """Reads the keys that most hosts share."""
        tool = text(payload, "tool_name")
        arguments = table(payload, "tool_input")
        path = text(arguments, *_PATH_KEYS)

        found = Event(self.events[name])
        found.session = text(payload, "session_id")
        found.cwd = text(payload, "cwd")
        if self.has_readable_transcript:
            found.transcript = text(payload, "transcript_path")
        found.subagent = text(payload, "agent_id")
        found.agent_type = text(payload, "agent_type", "agentType", "agentName")
        found.source = text(payload, "source", "reason")
        found.prompt = text(payload, "prompt")
        if path:
            found.paths = (path,)
        found.edits = tool in self.edit_tools
        if tool in self.shell_tools:
            found.command = text(arguments, "command")
            found.folder = text(arguments, *_FOLDER_KEYS)
        found.is_inconclusive = any(arguments.get(key) for key in _BACKGROUND_KEYS)
        found.reply = text(payload, "last_assistant_message")
        found.is_continued = bool(payload.get("stop_hook_active"))
        found.can_inject = name in self.injects
        found.can_continue = name in self.continues
        found.can_notify = name in self.notifies
        found.can_ask = name in self.asks
        return found

    def write(self, name: str, payload: Payload, reply: HookReply) -> str:
        """Returns what the hook prints."""
        if reply.refusal or reply.question:
            decision = {
                "hookEventName": name,
                "permissionDecision": "deny" if reply.refusal else "ask",
                "permissionDecisionReason": reply.refusal or reply.question,
            }
            return fastjson.dumps({"hookSpecificOutput": decision})
        if reply.continue_with:
            answer = {"decision": "block", "reason": reply.continue_with}
            if reply.notice:
                answer["systemMessage"] = reply.notice
            return fastjson.dumps(answer)
        if reply.notice:  # With `hookSpecificOutput` beside it, Claude Code would take another turn.
            return fastjson.dumps({"systemMessage": reply.notice})
        return fastjson.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": reply.context}})


def as_table(value: object) -> Payload:
    """Returns a JSON object that some hosts send inside a string. Anything but an object gives an empty one."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = fastjson.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def renamed(payload: Payload, new_keys: Mapping[str, str]) -> Payload:
    return {new_keys.get(key, key): value for key, value in payload.items()}


def shell_failure(report: str) -> str:
    """Returns a failed command's exit code and output, or "" if it did not fail.

    `report` is what Gemini CLI and Qwen Code tell the model about a command.
    """
    before, _, after = report.rpartition("\nExit Code: ")
    code = after.partition("\n")[0].strip()
    if not before or not code.isdigit() or code == "0":
        return ""
    output = before.partition("Output: ")[2].removesuffix("\nError: (none)")
    return f"Exit code {code}\n{output}"


def was_cut_short(report: str) -> bool:
    """True if such a report is of a command that was cancelled, killed or moved to the background."""
    if "Output: " not in report:
        return True
    _, heading, after = report.rpartition("\nSignal: ")
    if not heading:
        return False
    signal = after.partition("\n")[0]
    return signal not in ("", "0", "(none)")
