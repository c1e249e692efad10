"""The texts that a model reads, where they differ from what a person reads at the command line.

A shell command that changes memory skips the inbox, so nothing here tells a model to run one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from crumbs.base.errors import CrumbsError
from crumbs.base.redact import redact
from crumbs.core.results import OffData
from crumbs.core.wording import off_with_remedy
from crumbs.handoffs.results import HandoffResult
from crumbs.history import wording as history_wording
from crumbs.history.results import UndoResult
from crumbs.memories import wording as memory_wording
from crumbs.memories.results import MemoryList, WriteResult
from crumbs.recall import wording as recall_wording

if TYPE_CHECKING:
    from crumbs.recall.results import RecallResult, ShowResult

# `recall` gives a body whole if it has at most this many characters, until the bodies add up to the second limit.
_LONGEST_WHOLE_BODY = 1500
_ROOM_FOR_BODIES = 12_000
_MOST_NAMED_PROJECTS = 30

_WHEN_TO_RECALL = (
    "crumbs is the user's memory across conversations and agents. Call `recall` before you guess, or ask something "
    "they may have told you before."
)
_WHEN_TO_SAVE = "Call `remember` when they correct you, state a rule or preference, or settle a decision."
_HOW_TO_START = (
    "If no crumbs memory was given to you at the start, call `list` for the rules and `handoff` for open work."
)
_NO_PROJECT = (
    "No project is open, so the tools use global memory alone. When the conversation is about one project, "
    "pass its name or full path as `project`, and start with `list` and `handoff` there."
)
_USER_DECIDES = "Tell the user. It is their choice: accept it only if they ask, and do not edit the files instead."
# Each piece of advice for a shell that an error may hold, with the same advice for a model that has tools.
_ADVICE_FOR_TOOLS = {
    "`crumbs list --all`": "`list` with `all`",
    "go to a project's folder, or use the global scope": "pass `project`, a project's name or full path",
    "go to a project's folder": "pass `project`, a project's name or full path",
}


def instructions(*, read_only: bool) -> str:
    return f"{_introduction(read_only)} {_HOW_TO_START}"


def instructions_without_project(context: str, projects: Sequence[str], *, read_only: bool) -> str:
    text = "\n".join([_introduction(read_only), _NO_PROJECT, *known_projects(projects)])
    if context:
        text += f"\n\n{context}"
    return text


def known_projects(projects: Sequence[str]) -> list[str]:
    """Returns the line that names them, or no line if there is none."""
    if not projects:
        return []
    names = ", ".join(projects[:_MOST_NAMED_PROJECTS])
    if len(projects) > _MOST_NAMED_PROJECTS:
        names += ", and others"
    return [f"Known projects: {names}."]


def is_off(off: OffData) -> str:
    return f"{off_with_remedy(off)} Until then its tools read and save nothing, so go on without them."


def _introduction(read_only: bool) -> str:
    if read_only:
        return f"{_WHEN_TO_RECALL} Here it is read-only."
    return f"{_WHEN_TO_RECALL} {_WHEN_TO_SAVE}"


def receipt(result: WriteResult, now: float) -> str:
    if result["outcome"] == "conflict":
        return memory_wording.receipt(result, dashes="")
    # The command line's advice on similar memories names commands, so they are worded here instead.
    without_similar = result.copy()
    without_similar["similar"] = []
    without_similar["reverses"] = []
    lines = [memory_wording.receipt(without_similar)]
    for old in result.get("reverses", []):
        lines.append(memory_wording.reversal(old))
        lines.append(f"If so, call `remember` again with the same text and {old['id']} as `supersedes`.")
    similar = memory_wording.only_similar(result)
    for other in similar:
        lines.append(f"Similar, and still active: {memory_wording.named(other)}")
    if result["outcome"] == "pending":
        lines.append(_USER_DECIDES)
    elif similar:
        lines.append("If one is now wrong, call `remember` again with the same text and its id as `supersedes`.")
    return "\n".join(lines)


def recalled(result: RecallResult, now: float) -> str:
    """Gives short bodies whole. That saves a second call, and half a sentence can mean its opposite."""
    expanded = result.copy()
    expanded["memories"] = []
    room = _ROOM_FOR_BODIES
    for memory in result["memories"]:
        if memory["type"] == "conversation":
            expanded["memories"].append(memory)
            continue
        text = memory["body"]
        if len(text) > min(_LONGEST_WHOLE_BODY, room):
            text = f"{memory['excerpt']} [An excerpt; `show` gives the whole.]"
        room -= len(text)
        shown = memory.copy()
        shown["excerpt"] = text.replace("\n", "\n    ")
        expanded["memories"].append(shown)
    return "\n".join([recall_wording.results(expanded, now, dashes=""), *result.get("warnings", [])])


def whole_memory(result: ShowResult, now: float) -> str:
    return recall_wording.whole(result, now, dashes="")


def forget_receipt(result: WriteResult | UndoResult, now: float) -> str:
    if result["outcome"] == "undone" or result["outcome"] == "planned":
        return history_wording.undo(result, now)
    return receipt(result, now)


def listing(result: MemoryList, now: float) -> str:
    text = memory_wording.listing(result, now)
    if len(result["memories"]) < result["total"]:
        text += " Narrow it with `type`, `tags` or `since`, or use `recall`."
    return text


def handoff(result: HandoffResult, now: float) -> str:
    if not result["handoff"]:
        return "There is no handoff for this branch."
    return result["handoff"]["text"]


def handoff_receipt(result: HandoffResult, now: float) -> str:
    saved = result["handoff"]
    assert saved is not None  # Leaving next steps always saves a handoff.
    return f"Left the next steps in handoff {saved['id']}; the next conversation here starts with them."


def failure(error: CrumbsError, now: float) -> str:
    message, _ = redact(str(error))
    for in_a_shell, with_tools in _ADVICE_FOR_TOOLS.items():
        message = message.replace(in_a_shell, with_tools)
    return memory_wording.failure(message, error.details, now)


def outdated_server(running: str, installed: str) -> str:
    return (
        f"crumbs {installed} is installed, but this server still runs {running}. "
        "Tell the user to restart the agent, or to reconnect its crumbs server."
    )
