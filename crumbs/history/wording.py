"""Words the log, an undo and decay, for the CLI and MCP alike."""

from __future__ import annotations

from typing import Any

from crumbs.base.text import count
from crumbs.memories.wording import named
from crumbs.model import times

Data = dict[str, Any]

_DOORS = {"cli": "", "mcp": " through MCP", "web": " in the web interface", "hook": " in a hook"}
_MOST_LISTED = 20


def log(data: Data, now: float) -> str:
    lines = [line for change in data["changes"] for line in (_heading(change, now), *_items(change))]
    if data["truncated"]:
        lines.append(f"There is more: add --before {data['changes'][-1]['id']}.")
    return "\n".join(lines) or "No changes are on record."


def undo(data: Data, now: float) -> str:
    old, new = data["undone"], data["change"]
    what = f"{old['action']} {old['id']}, made {times.age(old['time'], now)} {_by(old)}"
    if not new:
        return "\n".join([f"Would undo {what}:", *_items(old)])
    return "\n".join([f"Undid {what}; `crumbs undo {new['id']}` does it again.", *_items(new)])


def decay(data: Data, now: float) -> str:
    memories = data["memories"]
    number = count(len(memories), "memory", "memories")
    lines = ["Nothing has lapsed."]
    if memories:
        lines = [f"Would archive {number}:" if data["outcome"] == "planned" else f"Archived {number}:"]
        lines += listed([f"{named(memory)}: {memory['reason']}" for memory in memories])
        if data["outcome"] == "planned":
            lines.append("`crumbs decay --apply` does it. The files stay, in the archive.")
        else:
            lines.append(f"`crumbs undo {data['change_id']}` brings them back, and `crumbs restore REF` one.")
    if data["next"]:
        lines += ["Lapsing next:", *(f"  {lapse(memory, now)}" for memory in data["next"])]
    return "\n".join(lines)


def lapse(memory: Data, now: float) -> str:
    hours = (times.seconds(memory["lapses"]) - now) / 3600
    when = f"in {round(hours / 24)} d" if hours >= 48 else f"in {round(hours)} h" if hours >= 1 else "within the hour"
    return f"{named(memory)} " + (f"expires {when}" if memory["cause"] == "expiry" else f"decays {when} unless used")


def listed(rows: list[str]) -> list[str]:
    more = len(rows) - _MOST_LISTED
    return [f"  {row}" for row in rows[:_MOST_LISTED]] + [f"  … and {more:,} more, which --json lists."] * (more > 0)


def _heading(change: Data, now: float) -> str:
    notes = [f"conversation {change['session']}"] * bool(change["session"])
    notes += [f"undone by {change['undone_by']}"] * bool(change["undone_by"])
    action = change["action"] + (f" of {change['undoes']}" if change["undoes"] else "")
    heading = f"{change['id']}  {change['time']} ({times.age(change['time'], now)})  {action} {_by(change)}"
    return ", ".join([heading, *notes])


def _by(change: Data) -> str:
    if change["door"] == "worker":
        return "in the background" + (f" for {change['who']}" if change["who"] else "")
    who = {"user": "the user", None: "an agent or a script" if change["door"] == "cli" else "an agent"}
    return f"by {who.get(change['who'], change['who'])}{_DOORS.get(change['door'], '')}"


def _items(change: Data) -> list[str]:
    lines = []
    for item in change["items"]:
        words = [item["what"], item["scope"] * (item["scope"] != "project"), item["type"]]
        title = f'"{item["title"]}"' if item["type"] else item["title"]
        words += [item["id"], title]
        if item["what"] == "erased" and change["action"] != "erase":
            words = [f"{item['id']}, which has since been erased"]
        words += [f"({', '.join(item['fields'])})"] * bool(item["fields"])
        lines.append("    " + " ".join(filter(None, words)))
        lines += [f"        {line}" for line in (item["diff"] or "").splitlines()]
    more = change["total"] - len(change["items"])
    return lines + [f"    … and {more:,} more, which `crumbs log {change['id']}` shows."] * bool(more)
