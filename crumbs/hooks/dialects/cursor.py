"""Cursor."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import number, text
from crumbs.hooks.dialect import Dialect
from crumbs.hooks.embedded import as_table
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload


class Cursor(Dialect):
    events: Mapping[str, str] = {
        "sessionStart": event.START,
        "beforeSubmitPrompt": event.PROMPT,
        "postToolUse": event.AFTER_TOOL,
        "postToolUseFailure": event.AFTER_TOOL,
        "afterAgentResponse": event.STOP,  # The only event that has the reply.
        "preCompact": event.BEFORE_COMPACT,
        "stop": event.STOP,
        "sessionEnd": event.END,
    }
    injects = ("sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure")
    has_readable_transcript = False
    shell_tools = ("Shell",)
    edit_tools = ("Write", "Edit", "StrReplace", "Delete", "EditNotebook")

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> event.Event | None:
        found = super().read(name, payload, env)
        if found:
            found.session, found.reply = text(payload, "conversation_id", "session_id"), text(payload, "text")
            # A user's hooks run in ~/.cursor, which must not be taken for the project.
            found.cwd = _workspace(payload) or env.get("CURSOR_PROJECT_DIR") or found.cwd or "~"
            found.tokens, found.window = number(payload, "context_tokens"), number(payload, "context_window_size")
            found.failed, found.output = name == "postToolUseFailure", text(payload, "error_message")
            if found.command and not found.failed:
                result = as_table(payload.get("tool_output"))
                found.failed = number(result, "exitCode") > 0
                found.is_inconclusive |= result.get("exitCode") != 0
                found.printed = text(result, "output", "stdout")
                found.output = text(result, "stderr", "output", "stdout") if found.failed else ""
        return found

    def write(self, name: str, payload: Payload, reply: event.HookReply) -> str:
        verdict = {"continue": True} if name == "beforeSubmitPrompt" else {}
        return fastjson.dumps({**verdict, "additional_context": reply.context})


def _workspace(payload: Payload) -> str:
    """The first root, for every event of a conversation. On Windows it can be spelled /c:/work."""
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    return root[1:] if root[:1] == "/" and root[2:4] == ":/" else root


DIALECT = Cursor()
