"""What sets one host's client apart, by the name that it gives itself. Most need no row."""

from __future__ import annotations

import re
from typing import NamedTuple


class Client(NamedTuple):
    """`session_key` is where a call's `_meta` names its conversation.

    A `text_only` host hands `structuredContent` to its model: Claude Code in place of the text, which loses the
    line for the user, and Codex beside it. Either way the model would pay for every field of every memory.

    One that `mangles_prompts` is listed none: Gemini CLI makes each a bare command that drops the user's words.
    """

    agent: str
    session_key: str = ""
    text_only: bool = False
    mangles_prompts: bool = False


_CLIENTS = {
    "claude-code": Client("claude", text_only=True),
    "codex-mcp-client": Client("codex", session_key="sessionId", text_only=True),
    "gemini-cli-mcp-client": Client("gemini", mangles_prompts=True),
}


def client_named(name: str) -> Client:
    """Other names start with the agent's, as qwen-cli-mcp-client does."""
    return _CLIENTS.get(name) or Client(re.split("[^a-z0-9]", name[:40].lower())[0])
