"""Words the result of `verify`, for the CLI and MCP alike."""

from __future__ import annotations

from typing import Any

from crumbs.base.text import count
from crumbs.memories.wording import named
from crumbs.model.claim import place

Data = dict[str, Any]

_STATES = ("holding", "moved", "changed", "gone")


def verification(data: Data, now: float) -> str:
    lines = []
    for group in ("stale", "moved"):
        for memory in data[group]:
            lines.append(f"{group:8}{named(memory)}")
            lines += [f"        {_citation(cite)}" for cite in memory["citations"] if cite["state"] != "holding"]
    for memory in data["outdated"]:
        lines.append(f"outdated {named(memory)}")
        marks = [mark for mark in memory["marks"] if mark.startswith("outdated: ")]
        lines += [f"        {mark.removeprefix('outdated: ')}" for mark in marks]
    lines += [f"recheck {named(memory)}" for memory in data["recheck"]]
    lines += [f"remark  {named(remark)}: {remark['remark']}" for remark in data["remarks"]]
    for run in data["runs"]:
        lines.append(f"{'skipped' if run['state'] == 'unapproved' else run['state']:8}{named(run)}: {run['command']}")
        lines += [f"        {line}" for line in run["output"].split("\n") if line and run["state"] == "failed"]
    states = [citation["state"] for citation in data["citations"]]
    tally = ", ".join(f"{states.count(state):,} {state}" for state in _STATES if state in states)
    summary = f"{count(len(states), 'citation')}: {tally}." if states else "No citations."
    if data["outdated"]:
        summary = f"{len(data['outdated']):,} outdated. {summary}"
    lines.append(f"Checked {count(data['checked'], 'memory', 'memories')}. {summary}")
    if data["stale"] or data["outdated"] or data["recheck"]:
        lines.append("Correct or forget what is untrue; for what still holds, `crumbs verify --accept REF`.")
    elif data["moved"]:
        lines.append("Moved text still holds; `crumbs verify --accept REF` records its new place.")
    if any(run["state"] == "unapproved" for run in data["runs"]):
        lines.append("A check is skipped until you approve its text: run `crumbs verify --run` in a terminal.")
    return "\n".join(lines)


def _citation(cite: Data) -> str:
    if cite["state"] == "moved":
        return f"{place(cite)} is now {place(cite['now'])}"
    if cite["state"] == "gone":
        return f"{cite['file']} is gone"
    return f"{place(cite)} changed" + (f", and is now in {cite['now']['file']}" if cite["now"] else "")
