"""GitHub Copilot CLI."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import table, text
from crumbs.hooks.dialect import Dialect
from crumbs.hooks.embedded import as_table
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload


class Copilot(Dialect):
    events: Mapping[str, str] = {
        "sessionStart": event.START,
        "userPromptTransformed": event.PROMPT,  # The reply to userPromptSubmitted is dropped.
        "postToolUse": event.AFTER_TOOL,
        "postToolUseFailure": event.AFTER_TOOL,
        "preCompact": event.AFTER_COMPACT,  # No event follows it, so the next prompt is owed the start context.
        "agentStop": event.STOP,
        "sessionEnd": event.END,
    }
    injects = ("sessionStart", "userPromptTransformed", "postToolUse", "postToolUseFailure")
    has_readable_transcript = False
    shell_tools = ("bash", "powershell", "Bash")
    edit_tools = ("create", "edit", "Write", "Edit")

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> event.Event | None:
        usual = {
            "session_id": payload.get("sessionId"),
            "tool_name": payload.get("toolName"),
            "tool_input": as_table(payload.get("toolArgs")),
        }
        found = super().read(name, payload | usual, env)
        if found:
            result = table(payload, "toolResult")
            found.source = "startup" if found.source == "new" else found.source
            found.failed = name == "postToolUseFailure" or text(result, "resultType") == "failure"
            found.output = text(payload, "error") or text(result, "textResultForLlm") if found.failed else ""
            found.printed = text(result, "textResultForLlm")
            found.is_inconclusive |= "exit code 0" not in found.printed[-80:]  # Any command that ran is a success.
            # The reply replaces the prompt, so without the prompt there can be none.
            found.can_inject &= found.kind != event.PROMPT or bool(text(payload, "transformedPrompt"))
        return found

    def write(self, name: str, payload: Payload, reply: event.HookReply) -> str:
        if name == "userPromptTransformed":
            return fastjson.dumps({"modifiedTransformedPrompt": f"{payload['transformedPrompt']}\n\n{reply.context}"})
        return fastjson.dumps({"additionalContext": reply.context})


DIALECT = Copilot()
