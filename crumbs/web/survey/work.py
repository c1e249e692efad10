"""Reads the panels about work in progress, and about the agents and stores that are set up."""

from __future__ import annotations

from crumbs.admin import overview
from crumbs.admin.doctor import doctor
from crumbs.admin.results import FindingData
from crumbs.base.context import Context
from crumbs.handoffs.file import ASKED, CONTINUES, NEXT_STEPS, SUMMARY
from crumbs.handoffs.handoff import list_handoffs
from crumbs.handoffs.results import HandoffData
from crumbs.install.descriptor import load
from crumbs.sharing.roots import RootStatus, list_roots
from crumbs.store.projects import project_store
from crumbs.tasks.reading import list_tasks, stats
from crumbs.tasks.results import TaskData
from crumbs.web.survey.results import AgentRow, DoctorPanel, HandoffRow, Listing, StatusPanel, TaskRow, TasksPanel
from crumbs.web.survey.rows import FEW_ROWS, LONGEST_MESSAGE, brief, listing

_MOST_FINDINGS = 12
_MOST_ROOTS = 20
_LONGEST_HANDOFF_TITLE = 120


def read_status(ctx: Context) -> StatusPanel:
    status = overview.status(ctx)
    return {"project": status["project"], "stores": status["stores"], "backup": status["backup"]}


def read_doctor(ctx: Context) -> DoctorPanel:
    """Returns doctor's problems and then its warnings, and the agents that are on this machine or have been."""
    report = doctor(ctx)
    problems = [finding for finding in report["findings"] if finding["level"] == "problem"]
    warnings = [finding for finding in report["findings"] if finding["level"] == "warning"]
    agents: list[AgentRow] = []
    for agent in report["agents"]:
        has_run_a_hook = any(agent["hooks"].values())
        if agent["detected"] or agent["wired"] or has_run_a_hook:
            agents.append({**agent, "title": load(agent["agent"]).title})
    return {"findings": listing(problems + warnings, _finding_row, _MOST_FINDINGS), "agents": agents}


def _finding_row(finding: FindingData) -> FindingData:
    return {**finding, "message": brief(finding["message"], LONGEST_MESSAGE)}


def read_handoffs(ctx: Context) -> Listing[HandoffRow]:
    if not project_store(ctx):
        return {"total": 0, "rows": []}
    return listing(list_handoffs(ctx)["handoffs"], _handoff_row, FEW_ROWS)


def _handoff_row(handoff: HandoffData) -> HandoffRow:
    sections = handoff["sections"]
    topic = sections.get(ASKED) or sections.get(SUMMARY) or ""
    first_line, _, _ = topic.strip().partition("\n")
    title = first_line.removeprefix("- ").removeprefix(CONTINUES)
    return {
        "id": handoff["id"],
        "agent": handoff["agent"] or None,
        "branch": handoff["branch"] or None,
        "updated": handoff["updated"] or None,
        "path": handoff["path"] or None,
        "title": brief(title, _LONGEST_HANDOFF_TITLE) or None,
        "next_steps": brief(sections.get(NEXT_STEPS)) or None,
    }


def read_tasks(ctx: Context) -> TasksPanel:
    if not project_store(ctx):
        return {"total": 0, "rows": [], "counts": {}, "ripe": 0}
    numbers = stats(ctx)
    return {**listing(list_tasks(ctx)["tasks"], _task_row), "counts": numbers["counts"], "ripe": numbers["ripe"]}


def _task_row(task: TaskData) -> TaskRow:
    return {
        "id": task["id"],
        "state": task["state"],
        "priority": task["priority"],
        "path": task["path"],
        "ripe": task["ripe"],
        "title": brief(task["title"]),
        "note": brief(task["reason"]) or None,
    }


def read_roots(ctx: Context) -> Listing[RootStatus]:
    roots = list_roots(ctx)["roots"]
    return {"total": len(roots), "rows": roots[:_MOST_ROOTS]}
