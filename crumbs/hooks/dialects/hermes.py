"""Hermes Agent. It keeps a hook's reply for one turn only, so every prompt gets the start context."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import number, table, text
from crumbs.hooks.dialect import Dialect, as_table
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload


class Hermes(Dialect):
    events: Mapping[str, event.EventKind] = {
        "pre_llm_call": event.PROMPT,
        "post_tool_call": event.AFTER_TOOL,
        "post_llm_call": event.STOP,
        "on_session_finalize": event.END,  # on_session_end comes after every turn.
    }
    injects = ("pre_llm_call",)
    has_readable_transcript = False
    shell_tools = ("terminal",)
    edit_tools = ("write_file", "patch")

    def read(self, name: str, payload: Payload, env: Mapping[str, str]) -> event.Event | None:
        found = self.read_common(name, payload)
        extra = table(payload, "extra")
        result = as_table(extra.get("result"))
        found.drops_injected_text = True
        found.prompt = text(extra, "user_message") if found.kind == event.PROMPT else ""
        found.reply = text(extra, "assistant_response")
        found.printed = text(result, "output")
        found.failed = text(extra, "status") == "error" or number(result, "exit_code") > 0
        if found.failed:
            found.output = text(result, "output", "error") or text(extra, "error_message")
        if result.get("exit_code") != 0:
            found.is_inconclusive = True
        return found

    def write(self, name: str, payload: Payload, reply: event.HookReply) -> str:
        return fastjson.dumps({"context": reply.context})


DIALECT = Hermes()
