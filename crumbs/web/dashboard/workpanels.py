"""Draws the panels about work in progress, and about the agents and stores that are set up."""

from __future__ import annotations

from crumbs.admin.results import StoreStatus
from crumbs.sharing.roots import RootStatus
from crumbs.tasks.results import TaskState
from crumbs.web.dashboard import charts
from crumbs.web.dashboard.charts import Share
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.dashboard.parts import badge, card, file_link, line, relative_time, row_list, title_link
from crumbs.web.survey.results import AgentRow, HandoffRow, Survey, TaskRow

_STATE_COLOURS: dict[TaskState, str] = {
    "active": "decision",
    "blocked": "rule",
    "backlog": "fact",
    "done": "lesson",
    "cancelled": "quiet",
}
_STATE_TONES = {"active": "good", "blocked": "bad"}
_PRIORITY_TONES = {"urgent": "warn", "high": "warn"}


def tasks(data: Survey, now: float) -> Markup | None:
    panel = data["tasks"]
    if not panel or not any(panel["counts"].values()):
        return None
    shares = [Share(state.capitalize(), colour, panel["counts"][state]) for state, colour in _STATE_COLOURS.items()]
    open_tasks = row_list(panel, _task_line, "task list")
    return card("tasks", "Open tasks", charts.breakdown(shares), open_tasks, total=panel["total"])


def _task_line(task: TaskRow) -> Markup:
    badges = []
    if task["ripe"]:
        badges.append(badge("looks finished", "good"))
    if task["priority"] != "normal":
        badges.append(badge(task["priority"], _PRIORITY_TONES.get(task["priority"], "")))
    badges.append(badge(task["state"], _STATE_TONES.get(task["state"], "")))
    return line(title_link(task["path"], task["title"]), badges, below=task["note"])


def handoffs(data: Survey, now: float) -> Markup | None:
    listing = data["handoffs"]
    if not listing or not listing["total"]:
        return None
    body = row_list(listing, lambda handoff: _handoff_line(handoff, now), "handoff list")
    return card("handoffs", "Handoffs", body, total=listing["total"])


def _handoff_line(handoff: HandoffRow, now: float) -> Markup:
    next_steps = f"Next: {handoff['next_steps']}" if handoff["next_steps"] else ""
    title = handoff["title"] or next_steps or f"Handoff {handoff['id']}"
    author = " on ".join(part for part in (handoff["agent"], handoff["branch"]) if part)
    below = []
    for text in (next_steps, author):
        if text and text != title:
            below.append(h("p", text))
    return line(file_link(handoff["path"], title), relative_time(handoff["updated"], now), below=below)


def agents(data: Survey, now: float) -> Markup | None:
    doctor = data["doctor"]
    if not doctor or not doctor["agents"]:
        return None
    lines = [_agent_line(agent, now) for agent in doctor["agents"]]
    return card("agents", "Agents and their hooks", h("ul.rows", lines))


def _agent_line(agent: AgentRow, now: float) -> Markup:
    last_run = max((run for run in agent["hooks"].values() if run), default=None)
    below = ""
    if last_run:
        below = h("ul.hooks", [_hook_item(event, run) for event, run in agent["hooks"].items()])
    elif agent["wired"] and agent["hooks"]:
        below = "No hook has run yet"
    return line(agent["title"], relative_time(last_run, now), _wiring_badge(agent), below=below)


def _hook_item(event: str, last_run: str | None) -> Markup:
    if last_run:
        return h("li.ran", "✓ ", event, title=f"Last ran {last_run}")
    return h("li", event, title="Has not run")


def _wiring_badge(agent: AgentRow) -> Markup:
    if agent["outdated"]:
        return badge("outdated", "warn")
    if agent["wired"]:
        return badge("wired", "good")
    return badge("not wired")


def stores(data: Survey, now: float) -> Markup | None:
    status = data["status"]
    if not status:
        return None
    lines = [_store_line(store) for store in status["stores"] if store["scope"] != "peer"]
    if not lines:
        return None
    last_backup = status["backup"]["created"] if status["backup"] else None
    aside = ["Last backup ", relative_time(last_backup, now)] if last_backup else "No backup yet"
    return card("stores", "Stores", h("ul.rows", lines), aside=aside)


def _store_line(store: StoreStatus) -> Markup:
    name = store["scope"].capitalize()
    if store["scope"] == "parent":
        name += f": {store['origin']}"
    other_counts = []
    for status, number in store["counts"].items():
        if number and status != "active":
            other_counts.append(f"{number:,} {status}")
    return line(file_link(store["path"], name), f"{store['counts']['active']:,} active", below=", ".join(other_counts))


def roots(data: Survey, now: float) -> Markup | None:
    listing = data["roots"]
    if not listing or not listing["total"]:
        return None
    body = row_list(listing, _root_line, "roots")
    return card("roots", "Federated roots", body, total=listing["total"], aside="Read-only")


def _root_line(root: RootStatus) -> Markup:
    aside = [f"{root['active']:,} active" if root["store"] else "nothing for this project"]
    if root["reachable"] is False:  # It is None if the root has no store for this project.
        aside.append(badge("unreachable", "bad"))
    aside.append(badge(root["kind"]))
    return line(file_link(root["store"] or root["path"], root["name"]), aside)
