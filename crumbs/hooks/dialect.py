"""How a host spells its events and wants its replies. The defaults are what most hosts share."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.model.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crumbs.model.event import Reply

    Payload = dict[str, Any]

_PATH_KEYS = ("file_path", "notebook_path", "filePath", "absolute_path", "path")


class Dialect:
    events: Mapping[str, str] = {}  # The kind of each event, by the host's name for it.
    injects: tuple[str, ...] = ()  # The events whose reply reaches the model.
    continues: tuple[str, ...] = ()  # The events whose reply can ask for one more turn.
    shell_tools: tuple[str, ...] = ("Bash",)
    edit_tools: tuple[str, ...] = ("Edit", "Write", "MultiEdit", "NotebookEdit")

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> Event | None:
        """None means that this call is not ours to answer."""
        tool, arguments = text(payload, "tool_name"), table(payload, "tool_input")
        return Event(
            self.events[name],
            session=text(payload, "session_id"),
            cwd=text(payload, "cwd"),
            transcript=text(payload, "transcript_path"),
            subagent=text(payload, "agent_id"),
            source=text(payload, "source", "reason"),
            prompt=text(payload, "prompt"),
            paths=tuple(filter(None, [text(arguments, *_PATH_KEYS)])),
            edits=tool in self.edit_tools,
            command=text(arguments, "command") if tool in self.shell_tools else "",
            reply=text(payload, "last_assistant_message"),
            is_continued=bool(payload.get("stop_hook_active")),
            can_inject=name in self.injects,
            can_continue=name in self.continues,
        )

    def write(self, name: str, payload: Payload, reply: Reply) -> str:
        if reply.continue_with:
            return fastjson.dumps({"decision": "block", "reason": reply.continue_with})
        return fastjson.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": reply.context}})


def text(payload: Payload, *keys: str) -> str:
    """The first of these values that is text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def table(payload: Payload, key: str) -> Payload:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}


def number(payload: Payload, key: str) -> int:
    value = payload.get(key)
    return value if isinstance(value, int) and value > 0 else 0
