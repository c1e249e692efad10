"""Sums up the panels as a list of things to deal with, each with its command."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from crumbs.base.text import count
from crumbs.web.survey.results import DoctorPanel, Health, HealthItem, Level, Panels

_MOST_SERIOUS_FIRST: tuple[Level, ...] = ("problem", "warning", "ok")


class _Warning(NamedTuple):
    one: str  # What is said after the number 1.
    several: str
    command: str  # The command that deals with it.
    has_panel: bool = True  # If so, the panel of the same name lists what it is about.


_WARNINGS = {
    "doubted": _Warning("memory is reported wrong or stale", "memories are reported wrong or stale", "review"),
    "stale": _Warning("memory cites code that has changed", "memories cite code that has changed", "verify"),
    "conflicts": _Warning("conflict is unresolved", "conflicts are unresolved", "conflicts"),
    "inbox": _Warning("proposal waits for you", "proposals wait for you", "inbox"),
    "consent": _Warning("instruction is due for confirmation", "instructions are due for confirmation", "consent"),
    "lapsing": _Warning("memory has lapsed", "memories have lapsed", "decay --apply"),
    "recheck": _Warning("memory is due for a recheck", "memories are due for a recheck", "review"),
    "outdated": _Warning(
        "memory names a file that is gone", "memories name files that are gone", "verify", has_panel=False
    ),
    "tasks": _Warning("task looks finished", "tasks look finished", "task list"),
}


def health(panels: Panels, failures: dict[str, str]) -> Health:
    items = _failure_items(failures) + _upkeep_items(panels)
    if panels["doctor"]:
        items += _doctor_items(panels["doctor"])
    items.sort(key=lambda item: _MOST_SERIOUS_FIRST.index(item["level"]))
    return {"level": items[0]["level"] if items else "ok", "items": items}


def _item(
    level: Level, message: str, command: str = "", *, panel: str | None = None, path: str | None = None
) -> HealthItem:
    full_command = f"crumbs {command}" if command else None
    return {"level": level, "message": message, "command": full_command, "panel": panel, "path": path}


def _failure_items(failures: dict[str, str]) -> list[HealthItem]:
    """Returns one item for each cause, since one cause, such as a damaged settings file, may stop many panels."""
    panels_by_message = defaultdict(list)
    for name, message in failures.items():
        panels_by_message[message].append(name)
    items = []
    for message, names in panels_by_message.items():
        items.append(_item("problem", f"{message} (Left out: {', '.join(names)}.)"))
    return items


def _upkeep_items(panels: Panels) -> list[HealthItem]:
    items = []
    counts = _upkeep_counts(panels)
    for name, warning in _WARNINGS.items():
        if counts.get(name):
            message = count(counts[name], warning.one, warning.several)
            items.append(_item("warning", message, warning.command, panel=name if warning.has_panel else None))
    backup = panels["status"]["backup"] if panels["status"] else None
    if backup and backup["problem"]:
        items.append(_item("warning", f"The last backup cannot be used: {backup['problem']}", "backup"))
    return items


def _upkeep_counts(panels: Panels) -> dict[str, int]:
    """Returns the number for each of `_WARNINGS` whose panel could be read."""
    counts: dict[str, int] = {}
    for name in ("doubted", "stale", "conflicts", "inbox", "consent", "lapsing"):
        listing = panels[name]
        if listing:
            counts[name] = listing["total"]
    if panels["stale"]:
        counts["recheck"] = panels["stale"]["recheck"]["total"]
        counts["outdated"] = panels["stale"]["outdated"]
    if panels["tasks"]:
        counts["tasks"] = panels["tasks"]["ripe"]
    return counts


def _doctor_items(doctor: DoctorPanel) -> list[HealthItem]:
    agent_titles = {agent["agent"]: agent["title"] for agent in doctor["agents"]}
    findings = doctor["findings"]
    items = []
    for finding in findings["rows"]:
        area = agent_titles.get(finding["area"]) or finding["area"].capitalize()
        items.append(_item(finding["level"], f"{area}: {finding['message']}", path=finding["path"]))
    unlisted = findings["total"] - len(findings["rows"])
    if unlisted:
        items.append(_item("warning", count(unlisted, "more finding"), "doctor"))
    return items
