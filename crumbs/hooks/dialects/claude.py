"""Claude Code."""

from __future__ import annotations

from crumbs.hooks.dialect import Dialect, number, table, text
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload


class Claude(Dialect):
    events: Mapping[str, str] = {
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
    shell_tools = ("Bash", "PowerShell")

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> event.Event | None:
        found = super().read(name, payload, env)
        if found:
            found.window = number(table(payload, "context_window"), "context_window_size")
            found.is_attended = env.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
            found.failed, found.output = name == "PostToolUseFailure", text(payload, "error")
        return found


DIALECT = Claude()
