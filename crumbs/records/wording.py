"""Words a session record and the timeline, for the CLI and MCP alike."""

from __future__ import annotations

import time

from crumbs.base.text import count
from crumbs.memories.wording import named, redactions
from crumbs.model import times
from crumbs.records.parts import ROLES
from crumbs.records.results import PartData, SessionResult, Timeline, TimelineEntry

_VERBS = {"created": "Saved", "updated": "Added to", "duplicate": "Already saved:", "pending": "Proposed"}
_MOST_STEPS = 10


def session_receipt(data: SessionResult, now: float) -> str:
    """Says what `session` did. The first line is the one for the user."""
    first = f"{_VERBS[data['outcome']]} session {named(data['memory'])}"
    if data["outcome"] == "pending":
        first += "; nothing changes until the user accepts it, and its parts, in `crumbs inbox`"
    lines = [first + "."]
    lines += [f"  {_part_line(part)}" for part in data["parts"]]
    lines += redactions(data["redacted"])
    for part in data["parts"]:
        lines += [f"Similar to {part['memory']['id']}, and still active: {named(other)}" for other in part["similar"]]
    still_open = data["still_open"]
    if still_open:
        lines.append("Earlier next steps that are still open (--done ID closes one):")
        lines += [f"  {step['id']}  {step['title']}" for step in still_open[:_MOST_STEPS]]
    if len(still_open) > _MOST_STEPS:
        lines.append(f"  … and {len(still_open) - _MOST_STEPS} more.")
    return "\n".join(lines)


def timeline_text(data: Timeline, now: float) -> str:
    """Lists the entries under a heading for each local day."""
    lines: list[str] = []
    previous_day = ""
    for entry in data["entries"]:
        day = _local_time(entry, "%Y-%m-%d %A") or "Undated"
        if day != previous_day:
            if lines:
                lines.append("")
            lines.append(day)
            previous_day = day
        lines.append(_entry_line(entry))
        lines += [f"           {_part_line(part)}" for part in entry["parts"]]
    if more := data["total"] - len(data["entries"]):
        lines.append(f"… and {count(more, 'earlier entry', 'earlier entries')}; a higher limit shows them.")
    return "\n".join(lines) or "Nothing is on the timeline. Session records, decisions, problems and tasks go there."


def _local_time(entry: TimelineEntry, form: str) -> str:
    if not entry["time"]:
        return ""
    return time.strftime(form, time.localtime(times.seconds(entry["time"])))


def _entry_line(entry: TimelineEntry) -> str:
    clock = _local_time(entry, "%H:%M")
    if entry["type"] == "task":
        return f"  {clock:5}  task {entry['event']}  {entry['id']}  {entry['title']}"
    line = f"  {clock:5}  {entry['type']}  {entry['id']}  {entry['title']}"
    if entry["state"]:
        line += f"  ({entry['state']})"
    return line


def _part_line(part: PartData) -> str:
    line = f"{ROLES[part['role']].label:<8} {part['memory']['id']}  {part['memory']['title']}"
    if part["state"] not in (None, "open", part["role"]):
        line += f"  ({part['state']})"
    return line
