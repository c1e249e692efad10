"""The JSON that the handoff operations return. Hooks import this only for the type checker."""

from typing import TypedDict


class HandoffData(TypedDict):
    id: str
    agent: str
    session: str
    updated: str
    branch: str
    commit: str
    worktree: str
    path: str
    sections: dict[str, str]  # The text under each heading that has any.
    text: str  # The whole handoff as Markdown, with a title.


class HandoffResult(TypedDict):
    handoff: HandoffData | None


class HandoffList(TypedDict):
    handoffs: list[HandoffData]
