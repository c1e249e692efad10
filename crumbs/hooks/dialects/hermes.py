"""Hermes Agent. It adds a reply to one turn's message and keeps none of it, so each prompt is briefed."""

from __future__ import annotations

from crumbs.base import fastjson
from crumbs.base.fields import number, table, text
from crumbs.hooks.dialect import Dialect
from crumbs.hooks.embedded import as_table
from crumbs.model import event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from crumbs.hooks.dialect import Payload


class Hermes(Dialect):
    events: Mapping[str, str] = {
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
        found = super().read(name, payload, env)
        if found:
            extra = table(payload, "extra")
            result = as_table(extra.get("result"))
            found.forgets = True
            found.prompt = text(extra, "user_message") if found.kind == event.PROMPT else ""
            found.reply = text(extra, "assistant_response")
            found.failed = text(extra, "status") == "error" or number(result, "exit_code") > 0
            found.is_inconclusive |= result.get("exit_code") != 0
            found.printed = text(result, "output")
            found.output = text(result, "output", "error") or text(extra, "error_message") if found.failed else ""
        return found

    def write(self, name: str, payload: Payload, reply: event.HookReply) -> str:
        return fastjson.dumps({"context": reply.context})


DIALECT = Hermes()
