"""How a host spells its events and wants its replies. The defaults are what most hosts share."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import table, text
from crumbs.model.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from crumbs.model.event import HookReply

    Payload = dict[str, Any]

_PATH_KEYS = ("file_path", "notebook_path", "filePath", "absolute_path", "path")
_BACKGROUND_KEYS = ("run_in_background", "is_background", "background")
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Dialect:
    events: Mapping[str, str] = {}  # The kind of each event, by the host's name for it.
    injects: tuple[str, ...] = ()  # The events whose reply reaches the model.
    continues: tuple[str, ...] = ()  # The events whose reply can ask for one more turn.
    notifies: tuple[str, ...] = ()  # The events whose reply can show the user a notice.
    has_readable_transcript = True  # Whether it keeps one in a format that crumbs reads.
    shell_tools: tuple[str, ...] = ("Bash",)
    edit_tools: tuple[str, ...] = ("Edit", "Write", "MultiEdit", "NotebookEdit")

    def hand_over(self, name: str, payload: Payload, env: Mapping[str, str]) -> tuple[str, str, Payload] | None:
        """When another host is running this one's hooks: that host, and the event and payload in its terms."""
        return None

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> Event | None:
        """None means that this call is not ours to answer."""
        tool, arguments = text(payload, "tool_name"), table(payload, "tool_input")
        return Event(
            self.events[name],
            session=text(payload, "session_id"),
            cwd=text(payload, "cwd"),
            transcript=text(payload, "transcript_path") if self.has_readable_transcript else "",
            subagent=text(payload, "agent_id"),
            source=text(payload, "source", "reason"),
            prompt=text(payload, "prompt"),
            paths=tuple(filter(None, [text(arguments, *_PATH_KEYS)])),
            edits=tool in self.edit_tools,
            command=text(arguments, "command") if tool in self.shell_tools else "",
            is_inconclusive=any(map(arguments.get, _BACKGROUND_KEYS)),
            reply=text(payload, "last_assistant_message"),
            is_continued=bool(payload.get("stop_hook_active")),
            can_inject=name in self.injects,
            can_continue=name in self.continues,
            can_notify=name in self.notifies,
        )

    def write(self, name: str, payload: Payload, reply: HookReply) -> str:
        notice = {"systemMessage": reply.notice} if reply.notice else {}
        if reply.continue_with:
            return fastjson.dumps({"decision": "block", "reason": reply.continue_with} | notice)
        if notice:  # With the envelope beside it, Claude Code would take another turn.
            return fastjson.dumps(notice)
        return fastjson.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": reply.context}})


def patched_paths(patch: str) -> tuple[str, ...]:
    """The files that an `apply_patch` call changes. A line of their content starts with a space or a sign."""
    headings = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADINGS))
    return tuple(dict.fromkeys(filter(None, (line.partition(": ")[2].strip() for line in headings))))


def shell_result(report: str) -> tuple[bool, str]:
    """Whether a command failed and what it printed, from the report that Gemini CLI and Qwen Code give the model."""
    before, _, after = report.rpartition("\nExit Code: ")
    code = after.partition("\n")[0].strip()
    if not (before and code.isdigit() and code != "0"):
        return False, ""
    return True, f"Exit code {code}\n" + before.partition("Output: ")[2].removesuffix("\nError: (none)")


def was_cut_short(report: str) -> bool:
    """Whether such a report is of a command that was cancelled, killed or moved to the background."""
    signal = report.rpartition("\nSignal: ")[2].partition("\n")[0] if "\nSignal: " in report else ""
    return "Output: " not in report or signal not in ("", "0", "(none)")
