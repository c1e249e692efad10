"""Codex. It rejects a reply with any key that it does not know, and never says that a command failed."""

from __future__ import annotations

import os

from crumbs.base.fields import table, text
from crumbs.base.files import open_to_read
from crumbs.hooks.dialect import Dialect, patched_paths
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload

_HEADER_BYTES = 4096


class Codex(Dialect):
    events: Mapping[str, event.EventKind] = {
        "SessionStart": event.START,
        "SubagentStart": event.SUBAGENT_START,
        "UserPromptSubmit": event.PROMPT,
        "PreToolUse": event.BEFORE_TOOL,
        "PostToolUse": event.AFTER_TOOL,
        "PreCompact": event.BEFORE_COMPACT,
        "Stop": event.STOP,
        "SessionEnd": event.END,
    }
    injects = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
    continues = ("Stop",)
    notifies = ("Stop",)
    edit_tools = ("apply_patch",)

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> event.Event | None:
        found = self.read_common(name, payload)
        if _is_memory_agent(found.cwd, env):
            return None
        if found.edits or "*** Begin Patch" in found.command:
            found.paths = patched_paths(text(table(payload, "tool_input"), "command"))
            found.edits = True
        if found.command:
            found.call = text(payload, "tool_use_id")
            found.printed = text(payload, "tool_response")
        if found.kind != event.AFTER_TOOL:
            header = _header(found.transcript)
            found.is_attended = b'"source":"cli"' in header or b'"source":"vscode"' in header
            found.is_unattended = b'"source":"exec"' in header
        return found


def _is_memory_agent(cwd: str, env: Mapping[str, str]) -> bool:
    """True for the background agent that keeps Codex's own memories. It fires the hooks from their folder."""
    if os.path.basename(cwd) != "memories":
        return False
    user_home = env.get("USERPROFILE" if os.name == "nt" else "HOME", "")
    home = env.get("CODEX_HOME") or os.path.join(user_home, ".codex")
    return os.path.realpath(os.path.dirname(cwd)) == os.path.realpath(home)


def _header(transcript: str) -> bytes:
    """Returns the transcript's first line. Nothing else tells the terminal and the editor from `codex exec`."""
    try:
        with open_to_read(transcript, buffering=-1) as file:
            return file.readline(_HEADER_BYTES)
    except (OSError, ValueError):
        return b""


DIALECT = Codex()
