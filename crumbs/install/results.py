"""The JSON that says what `install` or `uninstall` did to one agent's files."""

from typing import Literal, TypedDict

# A file is `kept` when it is left to its owner, and `refused` when it cannot be edited safely.
FileAction = Literal["create", "update", "remove", "unchanged", "kept", "refused"]


class FileReport(TypedDict):
    path: str
    what: list[str]  # The pieces that belong in it, such as "hooks".
    action: FileAction
    diff: list[str]
    reason: str | None  # Why it was kept or refused.
    snippet: str | None  # What crumbs would have written, for the user to paste.
    backup: str | None


class AgentReport(TypedDict):
    agent: str
    title: str
    project: str | None
    profile: str | None
    files: list[FileReport]
    notes: list[str]  # What is left for the user to do.
