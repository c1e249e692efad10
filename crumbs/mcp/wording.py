"""What a model reads, where that differs from what a person reads at the command line.

A shell command that changes memory skips the inbox, so nothing here tells a model to run one.
"""

from __future__ import annotations

from collections.abc import Sequence

from crumbs.base.errors import CrumbsError
from crumbs.base.redact import redact
from crumbs.history import wording as history
from crumbs.mcp.rpc import Data
from crumbs.memories import wording as display
from crumbs.recall import wording as document

_WHOLE_BODY = 1500  # Characters of one body that `recall` gives whole,
_WHOLE_BODIES = 12_000  # and of all of them together.
_NAMED_PROJECTS = 30

_READING = (
    "crumbs is the user's memory across conversations and agents. Call `recall` before you guess, or ask something "
    "they may have told you before."
)
_SAVING = "Call `remember` when they correct you, state a rule or preference, or settle a decision."
_STARTING = "If no crumbs memory was given to you at the start, call `list` for the rules and `handoff` for open work."
_THEIRS_TO_ACCEPT = "Tell the user. It is their choice: accept it only if they ask, and do not edit the files instead."
_REMEDIES = {
    "`crumbs list --all`": "`list` with `all`",
    "go to a project's folder, or use the global scope": "pass `project`, a project's name or full path",
    "go to a project's folder": "pass `project`, a project's name or full path",
}


def instructions(*, read_only: bool) -> str:
    return " ".join([_READING, "Here it is read-only." if read_only else _SAVING, _STARTING])


def instructions_without_project(context: str, projects: Sequence[str], *, read_only: bool) -> str:
    lines = [
        f"{_READING} {'Here it is read-only.' if read_only else _SAVING}",
        "No project is open, so the tools use global memory alone. When the conversation is about one project, "
        "pass its name or full path as `project`, and start with `list` and `handoff` there.",
    ]
    if projects:
        more = ", and others" * (len(projects) > _NAMED_PROJECTS)
        lines.append(f"Known projects: {', '.join(projects[:_NAMED_PROJECTS])}{more}.")
    return "\n\n".join(filter(None, ["\n".join(lines), context]))


def receipt(data: Data, now: float) -> str:
    if data["outcome"] == "conflict":
        return display.receipt(data, dashes="")
    lines = [display.receipt(data | {"similar": []})]
    lines += [f"Similar, and still active: {display.named(other)}" for other in data["similar"]]
    if data["outcome"] == "pending":
        lines.append(_THEIRS_TO_ACCEPT)
    elif data["similar"]:
        lines.append("If one is now wrong, call `remember` again with the same text and its id as `supersedes`.")
    return "\n".join(lines)


def results(data: Data, now: float) -> str:
    """Short bodies come whole, which saves a second call and never turns half a sentence into its opposite."""
    memories, room = [], _WHOLE_BODIES
    for memory in data["memories"]:
        if len(text := memory["body"]) > min(_WHOLE_BODY, room):
            text = f"{memory['excerpt']} [An excerpt; `show` gives the whole.]"
        room -= len(text)
        memories.append(memory | {"excerpt": text.replace("\n", "\n    ")})
    return document.results(data | {"memories": memories}, now)


def whole(data: Data, now: float) -> str:
    return document.whole(data, now, dashes="")


def forgetting(data: Data, now: float) -> str:
    return history.undo(data, now) if "undone" in data else receipt(data, now)


def listing(data: Data, now: float) -> str:
    is_cut = len(data["memories"]) < int(data["total"])
    return display.listing(data, now) + " Narrow it with `type`, `tags` or `since`, or use `recall`." * is_cut


def handoff(data: Data, now: float) -> str:
    return str(data["handoff"]["text"]) if data["handoff"] else "There is no handoff for this branch."


def handoff_receipt(data: Data, now: float) -> str:
    return f"Left the next steps in handoff {data['handoff']['id']}; the next conversation here starts with them."


def failure(error: CrumbsError, now: float) -> str:
    message = redact(str(error))[0]
    for in_a_shell, with_tools in _REMEDIES.items():
        message = message.replace(in_a_shell, with_tools)
    return display.failure(message, error.details, now)


def outdated(running: str, installed: str) -> str:
    return (
        f"crumbs {installed} is installed, but this server still runs {running}. "
        "Tell the user to restart the agent, or to reconnect its crumbs server."
    )
