"""How a session record is linked to its parts, and the wording of records and the timeline."""

from __future__ import annotations

import time

from crumbs.base.text import count
from crumbs.memories.wording import named, redactions
from crumbs.model import times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from crumbs.model.memory import Memory

    Data = dict[str, Any]

NEXT_STEP_TAG = "next-step"
# Each role of a part: the predicate that leads from the session to it, its type, and its label.
ROLES = {
    "decision": ("supports", "decision", "Decided"),
    "lesson": ("supports", "lesson", "Learned"),
    "solved": ("solves", "problem", "Solved"),
    "done": ("solves", "goal", "Done"),
    "problem": ("precedes", "problem", "Problem"),
    "next": ("precedes", "goal", "Next"),
}


def role_of(predicate: str, part: Memory) -> str:
    """Empty for a relation that does not make a memory part of a session."""
    return next((role for role, (its, type, _) in ROLES.items() if (its, type) == (predicate, part.type)), "")


def is_open(memory: Memory, solvers: Sequence[Memory], now: str) -> bool:
    """Whether a problem or a goal still needs work."""
    return memory.type in ("problem", "goal") and memory.status_at(now) == "active" and not solvers


def session_receipt(data: Data, now: float) -> str:
    """What `session` did. Its first line is the one for the user."""
    verb = {"created": "Saved", "updated": "Added to", "duplicate": "Already saved:", "pending": "Proposed"}
    first = f"{verb[data['outcome']]} session {named(data['memory'])}"
    if data["outcome"] == "pending":
        first += "; nothing changes until the user accepts it, and its parts, in `crumbs inbox`"
    lines = [first + ".", *(f"  {_part(part)}" for part in data["parts"])]
    lines += redactions(data["redacted"])
    for part in data["parts"]:
        lines += [f"Similar to {part['memory']['id']}, and still active: {named(other)}" for other in part["similar"]]
    if left := data["still_open"]:
        lines.append("Earlier next steps that are still open (--done ID closes one):")
        lines += [f"  {memory['id']}  {memory['title']}" for memory in left[:10]]
        lines += [f"  … and {len(left) - 10} more."] * (len(left) > 10)
    return "\n".join(lines)


def timeline_text(data: Data, now: float) -> str:
    """Under a heading for each local day."""
    lines: list[str] = []
    day = ""
    for entry in data["entries"]:
        moment = time.localtime(times.seconds(entry["time"])) if entry["time"] else None
        heading = time.strftime("%Y-%m-%d %A", moment) if moment else "Undated"
        if heading != day:
            lines += [*[""] * bool(lines), day := heading]
        clock = time.strftime("%H:%M", moment) if moment else " " * 5
        what = f"task {entry['event']}" if entry["type"] == "task" else entry["type"]
        state = f"  ({entry['state']})" if entry["state"] and entry["type"] != "task" else ""
        lines.append(f"  {clock}  {what}  {entry['id']}  {entry['title']}{state}")
        lines += [f"           {_part(part)}" for part in entry["parts"]]
    if more := data["total"] - len(data["entries"]):
        lines.append(f"… and {count(more, 'earlier entry', 'earlier entries')}; a higher limit shows them.")
    return "\n".join(lines) or "Nothing is on the timeline. Session records, decisions, problems and tasks go there."


def _part(part: Data) -> str:
    state = f"  ({part['state']})" if part["state"] not in (None, "open", part["role"]) else ""
    return f"{ROLES[part['role']][2]:<8} {part['memory']['id']}  {part['memory']['title']}{state}"
