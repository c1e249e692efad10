"""What sets one host's client apart, by the name that it gives itself. An unlisted client needs no row."""

from __future__ import annotations

from typing import NamedTuple


class Client(NamedTuple):
    """`session_key` names its conversation in a call's `_meta`, and `session_variable` in our environment.

    A `text_only` host hands `structuredContent` to its model: Claude Code in place of the text, which loses the
    line for the user, and Codex beside it. Either way the model would pay for every field of every memory.
    """

    agent: str
    session_key: str = ""
    session_variable: str = ""
    text_only: bool = False


_CLIENTS = {
    "claude-code": Client("claude", session_variable="CLAUDE_CODE_SESSION_ID", text_only=True),
    "codex-mcp-client": Client("codex", session_key="threadId", text_only=True),
    "gemini-cli-mcp-client": Client("gemini"),
}


def client_named(name: str) -> Client:
    return _CLIENTS.get(name) or Client("-".join(name[:40].lower().split()))
