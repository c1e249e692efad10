"""What the panels add up to, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator

from crumbs.base.text import count
from crumbs.web.survey.rows import Data

LEVELS = ("problem", "warning", "ok")

# A panel, what is said of one and of several of its rows, and the command that deals with them.
_CHORES = (
    ("doubted", "memory is reported wrong or stale", "memories are reported wrong or stale", "review"),
    ("stale", "memory cites code that has changed", "memories cite code that has changed", "verify"),
    ("conflicts", "conflict is unresolved", "conflicts are unresolved", "conflicts"),
    ("inbox", "proposal waits for you", "proposals wait for you", "inbox"),
    ("consent", "instruction is due for confirmation", "instructions are due for confirmation", "consent"),
    ("lapsing", "memory has lapsed", "memories have lapsed", "decay --apply"),
)


def health(panels: Data, failures: dict[str, str]) -> Data:
    """The `level` is that of the gravest of the `items`. A panel that failed is None."""
    items = [*_failures(failures), *_chores(panels), *_findings(panels["doctor"])]
    items.sort(key=lambda item: LEVELS.index(item["level"]))
    return {"level": items[0]["level"] if items else "ok", "items": items}


def _item(level: str, message: str, command: str = "", *, panel: str | None = None, path: str | None = None) -> Data:
    remedy = f"crumbs {command}" if command else None
    return {"level": level, "message": message, "command": remedy, "panel": panel, "path": path}


def _failures(failures: dict[str, str]) -> Iterator[Data]:
    """One cause, such as a damaged settings file, may stop many panels."""
    for message in dict.fromkeys(failures.values()):
        names = ", ".join(name for name, its in failures.items() if its == message)
        yield _item("problem", f"{message} (Left out: {names}.)")


def _chores(panels: Data) -> Iterator[Data]:
    for name, one, several, command in _CHORES:
        if panels[name] and panels[name]["total"]:
            yield _item("warning", count(panels[name]["total"], one, several), command, panel=name)
    if panels["stale"] and (due := panels["stale"]["recheck"]["total"]):
        message = count(due, "memory is due for a recheck", "memories are due for a recheck")
        yield _item("warning", message, "review", panel="recheck")
    if panels["stale"] and (outdated := panels["stale"]["outdated"]):
        message = count(outdated, "memory names a file that is gone", "memories name files that are gone")
        yield _item("warning", message, "verify")
    if panels["tasks"] and (ripe := panels["tasks"]["ripe"]):
        yield _item("warning", count(ripe, "task looks finished", "tasks look finished"), "task list", panel="tasks")
    if panels["status"] and (backup := panels["status"]["backup"]) and backup["problem"]:
        yield _item("warning", f"The last backup cannot be used: {backup['problem']}", "backup")


def _findings(setup: Data | None) -> Iterator[Data]:
    if not setup:
        return
    titles, findings = {agent["agent"]: agent["title"] for agent in setup["agents"]}, setup["findings"]
    for finding in findings["rows"]:
        area = titles.get(finding["area"]) or finding["area"].capitalize()
        yield _item(finding["level"], f"{area}: {finding['message']}", path=finding["path"])
    if more := findings["total"] - len(findings["rows"]):
        yield _item("warning", count(more, "more finding"), "doctor")
