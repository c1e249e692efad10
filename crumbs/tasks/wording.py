"""Words the results of the task operations, for the CLI and MCP alike."""

from __future__ import annotations

import time
from typing import Any

from crumbs.base.text import count, shorten
from crumbs.memories import wording as display
from crumbs.memories.wording import named
from crumbs.model import times

Data = dict[str, Any]
_FILES_NAMED = 10
_VERBS = {
    "unchanged": "Nothing to change in",
    "paused": "Returned to the backlog:",
    "done": "Done:",
    "logged": "Logged to",
    "recorded": "Recorded for",
    "declined": "Keeping open, with no reminder until the next edit:",
    "renewed": "Renewed the lease on",
}
_NOW = {"backlog": "back in the backlog"}


def receipt(data: Data, now: float) -> str:
    """What a change did. Its first line is the one for the user."""
    task, outcome = data["task"], data["outcome"]
    first = f"{_VERBS.get(outcome, outcome.capitalize())} task {named(task)}"
    lines = ["; ".join([first, *_consequences(outcome, task, now)]) + "."]
    if outcome == "claimed":
        lines += [*filter(None, [task["description"]]), *(f"Done when: {one}" for one in task["criteria"])]
    lines += [f"Task {named(one)} is {_NOW.get(one['state'], one['state'])}." for one in data["affected"]]
    lines += [display.receipt(saved | {"redacted": []}) for saved in data.get("memories", ())]
    lines += display.redactions(data["redacted"])
    return "\n".join(lines)


def listing(data: Data, now: float) -> str:
    lines = [
        f"{task['id']}  {task['state']:9}  {task['priority']:6}  {task['title']}"
        + (f" ({', '.join(marks)})" if (marks := _marks(task, now)) else "")
        for task in data["tasks"]
    ]
    more = data["total"] - len(lines)
    lines = lines or ['No tasks to show; `crumbs task new "TITLE"` makes one.']
    problems = [f"{fault['path']}: {fault['problem']}." for fault in data["problems"]]
    return "\n".join([*lines, *[f"And {more:,} more."] * bool(more), *problems])


def whole(data: Data, now: float) -> str:
    task = data["task"]
    moments = (f"{key} {times.age(task[key], now)}" for key in ("created", "started", "closed") if task[key])
    is_open = "reopen" not in task["moves"]
    facts = [
        *(("Done when", criterion) for criterion in task["criteria"]),
        ("Reason", task["reason"]),
        ("Part of", task["parent"]),
        *(("Subtask", f"{named(one)}, {one['state']}") for one in task["subtasks"]),
        *(("Blocked by", f"{named(one)}, {one['state']}") for one in task["blocked_by"]),
        *(("Active in", worktree) for worktree in task["worktrees"]),
        ("Lease", task["lease"] and _lease(task, now)),
        ("Fitness", task["fitness"] and _fitness(task)),
        ("Evidence", is_open and (task["files"] or task["last_run"]) and _ripeness(task)),
        ("Evidence", task["unconfirmed"] and "unconfirmed"),
        ("Commit", task["commit"]),
        ("Pull request", task["pr"]),
        ("Files", _files(task)),
    ]
    parts = [
        f"Task {named(task)}\n" + ", ".join([task["state"], f"{task['priority']} priority", *moments]),
        task["description"],
        "\n".join(f"{name}: {value}" for name, value in facts if value),
        "\n".join(map(_entry, task["timeline"])),
        task["path"],
    ]
    return "\n\n".join(filter(None, parts))


def ripeness(data: Data, now: float) -> str:
    return f"Task {named(data['task'])} is {_ripeness(data['task'])}."


def fitness(data: Data, now: float) -> str:
    return "\n".join(f"{named(task)}: {_fitness(task)}" for task in data["tasks"]) or "No task is open."


def stats(data: Data, now: float) -> str:
    counts = ", ".join(f"{number:,} {state}" for state, number in data["counts"].items())
    lines = [f"{count(data['total'], 'task')}: {counts}; {data['ripe']:,} ripe, {data['leased']:,} leased."]
    if data["completion_rate"] is not None:
        lines.append(f"Completion rate: {data['completion_rate']:.0%} of those not cancelled.")
    for name, spread in data["durations"].items():
        if spread:
            figures = ", ".join(f"{key} {_span(spread[key])}" for key in ("median", "mean", "longest"))
            lines.append(f"From {name.replace('_', ' ')}: {figures}.")
    if oldest := data["oldest_active"]:
        lines.append(f"Oldest active: {named(oldest)}, started {times.age(oldest['started'], now)}.")
    return "\n".join(lines)


def _consequences(outcome: str, task: Data, now: float) -> list[str]:
    if outcome == "done" and task["unconfirmed"]:
        return ["unconfirmed, with no commit, pull request, file or passing run to show"]
    if outcome == "done":
        shown = [task["commit"] and f"commit {task['commit'][:12]}", task["pr"] and f"pull request {task['pr']}"]
        return [
            ", ".join(filter(None, [*shown, task["files"] and count(len(task["files"]), "file")])) or "tests passed"
        ]
    if outcome == "recorded" and task["lease"] and task["last_run"]:  # A runner needs no edit to close it.
        return [f"the newest run {task['last_run']['kind']}"]
    if outcome == "recorded":
        return [f"it is {_ripeness(task)}"]
    if outcome in ("claimed", "renewed"):
        return [_lease(task, now)]
    if outcome == "created" and task["active_here"]:
        return ["it is active here"]
    return _marks(task, now) if outcome in ("created", "updated", "blocked", "requeued") else []


def _marks(task: Data, now: float) -> list[str]:
    elsewhere = task["state"] == "active" and (f"in {task['worktrees'][0]}" if task["worktrees"] else "in no worktree")
    cooldown = task["state"] == "backlog" and task["retry_at"]
    marks = (
        "active here" if task["active_here"] else elsewhere,
        task["ripe"] and not task["declined"] and task["state"] != "blocked" and "ripe",
        task["unconfirmed"] and "unconfirmed",
        task["parent"] and f"part of {task['parent']}",
        task["waiting_on"] and "reopen" not in task["moves"] and f"waits for {', '.join(task['waiting_on'])}",
        task["reason"] and shorten(task["reason"], 80).rstrip("."),
        task["lease"] and f"leased to {task['lease']['owner']}",
        cooldown and f"can be claimed in {_span(times.seconds(cooldown) - now)}",
    )
    return [mark for mark in marks if mark]


def _ripeness(task: Data) -> str:
    verdict = "ripe, but declined" if task["declined"] else "ripe" if task["ripe"] else "not ripe"
    return f"{verdict}: {task['ripe_reason']}"


def _fitness(task: Data) -> str:
    label = task["fitness"]
    return f"{label['label']}, since {label['reason']}" + " (stale: the task has been edited)" * bool(label["stale"])


def _lease(task: Data, now: float) -> str:
    left = _span(times.seconds(task["lease"]["until"]) - now)
    return f"{task['lease']['owner']} holds it for {left}, attempt {task['attempts']}"


def _files(task: Data) -> str:
    more = len(task["files"]) - _FILES_NAMED
    return ", ".join(task["files"][:_FILES_NAMED]) + f" and {more} more" * (more > 0)


def _entry(entry: Data) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(times.seconds(entry["time"]))) if entry["time"] else ""
    text = entry["text"].replace("\n", "\n" + " " * 29) + f" (memory {entry['memory_id']})" * bool(entry["memory_id"])
    return f"{when:16}  {entry['kind']:9}  {text}".rstrip()


def _span(seconds: float) -> str:
    for size, unit in ((times.DAY, "d"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{max(0, round(seconds))} s"
