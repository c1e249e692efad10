"""Claude Code."""

from __future__ import annotations

from crumbs.base.fields import number, table, text
from crumbs.hooks.dialect import Dialect, GuestCall, renamed
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload

# Cursor and Copilot run the hooks in Claude Code's settings too. These are their names for the events.
_SHARED_NAMES = {
    "SessionStart": "sessionStart",
    "PostToolUse": "postToolUse",
    "PostToolUseFailure": "postToolUseFailure",
    "PreCompact": "preCompact",
    "SessionEnd": "sessionEnd",
}
_CURSOR_NAMES = _SHARED_NAMES | {"UserPromptSubmit": "beforeSubmitPrompt", "PreToolUse": "preToolUse", "Stop": "stop"}
_COPILOT_NAMES = _SHARED_NAMES | {
    "SubagentStart": "subagentStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "PreToolUse": "preToolUse",
    "Stop": "agentStop",
}
_COPILOT_KEYS = {"session_id": "sessionId", "tool_name": "toolName", "tool_input": "toolArgs"}
# A command with one of these may not have succeeded. The last marks an exit code that was excused, such as grep's 1.
_INCONCLUSIVE_KEYS = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")


class Claude(Dialect):
    events: Mapping[str, event.EventKind] = {
        "SessionStart": event.START,
        "SubagentStart": event.SUBAGENT_START,
        "UserPromptSubmit": event.PROMPT,
        "PreToolUse": event.BEFORE_TOOL,
        "PostToolUse": event.AFTER_TOOL,
        "PostToolUseFailure": event.AFTER_TOOL,
        "PreCompact": event.BEFORE_COMPACT,
        "Stop": event.STOP,
        "SessionEnd": event.END,
    }
    injects = (
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
    )
    continues = ("Stop",)
    notifies = ("Stop",)
    asks = ("PreToolUse",)
    shell_tools = ("Bash", "PowerShell")

    def guest_call(self, name: str, payload: Payload, env: Mapping[str, str]) -> GuestCall | None:
        # The environment alone cannot tell, since Cursor or Copilot may have been started from inside Claude Code.
        if "cursor_version" in payload:
            return GuestCall("cursor", _CURSOR_NAMES.get(name, ""), payload)
        if "DEVIN_PROJECT_DIR" in env and "transcript_path" not in payload:
            return GuestCall("windsurf", name, payload)
        if "timestamp" in payload and text(payload, "session_id", "sessionId") != env.get("CLAUDE_CODE_SESSION_ID"):
            from crumbs.hooks.dialects.vscode import is_from_vscode

            if is_from_vscode(payload):
                return GuestCall("vscode", name, payload)
            return GuestCall("copilot", _COPILOT_NAMES.get(name, ""), renamed(payload, _COPILOT_KEYS))
        return None

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> event.Event | None:
        found = self.read_common(name, payload)
        found.started_in = env.get("CLAUDE_PROJECT_DIR", "")
        found.may_skip_before_command = True
        found.window = number(table(payload, "context_window"), "context_window_size")
        attended = env.get("CLAUDE_CODE_SESSION_ATTENDED")
        found.is_attended = attended == "1"
        found.is_unattended = attended == "0"
        found.failed = name == "PostToolUseFailure"
        found.output = text(payload, "error")
        if found.command:
            response = table(payload, "tool_response")
            found.printed = text(response, "stdout")
            if any(response.get(key) for key in _INCONCLUSIVE_KEYS):
                found.is_inconclusive = True
        return found


DIALECT = Claude()
