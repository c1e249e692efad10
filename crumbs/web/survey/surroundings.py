"""The work in progress, and what the stores are connected to."""

from __future__ import annotations

from crumbs.admin import overview
from crumbs.admin.doctor import doctor
from crumbs.base.context import Context
from crumbs.handoffs.file import ASKED, CONTINUES, NEXT_STEPS, SUMMARY
from crumbs.handoffs.handoff import list_handoffs
from crumbs.install.descriptor import load
from crumbs.sharing.roots import list_roots
from crumbs.store.projects import project_store
from crumbs.tasks.reading import list_tasks, stats
from crumbs.web.survey.rows import Data, brief, listing

_MOST_FINDINGS = 12


def status(ctx: Context) -> Data:
    state = overview.status(ctx)
    return {key: state[key] for key in ("project", "stores", "backup")}


def setup(ctx: Context) -> Data:
    """Doctor's problems and warnings, the problems first, and the agents that are there or have been."""
    report = doctor(ctx)
    findings = [f for level in ("problem", "warning") for f in report["findings"] if f["level"] == level]
    seen = (one for one in report["agents"] if one["detected"] or one["wired"] or any(one["hooks"].values()))
    return {
        "findings": listing(findings, lambda one: one | {"message": brief(one["message"], 400)}, _MOST_FINDINGS),
        "agents": [agent | {"title": load(agent["agent"]).title} for agent in seen],
    }


def handoffs(ctx: Context) -> Data:
    def describe(handoff: Data) -> Data:
        sections = handoff["sections"]
        asked = (sections.get(ASKED) or sections.get(SUMMARY) or "").strip().split("\n")[0].removeprefix("- ")
        kept = {key: handoff[key] or None for key in ("id", "agent", "branch", "updated", "path")}
        return kept | {
            "title": brief(asked.removeprefix(CONTINUES), 120) or None,
            "next_steps": brief(sections.get(NEXT_STEPS)) or None,
        }

    return listing(list_handoffs(ctx)["handoffs"] if project_store(ctx) else [], describe, 5)


def tasks(ctx: Context) -> Data:
    """The rows are the open ones."""

    def describe(task: Data) -> Data:
        kept = {key: task[key] for key in ("id", "state", "priority", "path", "ripe")}
        return kept | {"title": brief(task["title"]), "note": brief(task["reason"]) or None}

    if not project_store(ctx):
        return listing([], describe) | {"counts": {}, "ripe": 0}
    numbers = stats(ctx)
    return listing(list_tasks(ctx)["tasks"], describe) | {"counts": numbers["counts"], "ripe": numbers["ripe"]}


def roots(ctx: Context) -> Data:
    return listing(list_roots(ctx)["roots"], dict, 20)
