"""Draws the top of the dashboard: the headline numbers, the first steps for a new user, and the health."""

from __future__ import annotations

import os

from crumbs.base.text import count
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.dashboard.parts import file_link, relative_time, with_code
from crumbs.web.survey.results import AgentRow, HealthItem, Survey


def figures(data: Survey, now: float) -> Markup | None:
    memories = data["memories"]
    if not memories or not memories["total"]:
        return None
    tiles = [_tile("Active memories", f"{memories['total']:,}", count(len(memories["by_type"]), "type"), "types")]
    context = data["context"]
    if context and len(context["sections"]) > 1:  # One section is only the guidance, which is always there.
        share = context["bytes"] / context["budget"]
        given = f"{count(context['shown_count'], 'memory', 'memories')} given"
        tiles.append(_tile("Context budget used", f"{share:.0%}", given, "context"))
    tasks = data["tasks"]
    if tasks and any(tasks["counts"].values()):
        tiles.append(_tile("Open tasks", f"{tasks['total']:,}", f"{tasks['counts']['done']:,} done", "tasks"))
    doctor = data["doctor"]
    if doctor and doctor["agents"]:
        tiles.append(_agents_tile(doctor["agents"], now))
    return h("div.figures", tiles)


def _agents_tile(agents: list[AgentRow], now: float) -> Markup:
    wired = [agent for agent in agents if agent["wired"]]
    hook_runs = []
    for agent in agents:
        hook_runs += [run for run in agent["hooks"].values() if run]
    below = ["last hook ", relative_time(max(hook_runs), now)] if hook_runs else "no hook has run"
    return _tile("Agents wired", str(len(wired)), below, "agents")


def _tile(label: str, value: str, below: object, panel_id: str) -> Markup:
    return h("a.card", h("span", label), h("b", value), h("small", below), href=f"#{panel_id}")


def welcome(data: Survey, now: float) -> Markup | None:
    is_empty = data["memories"] is not None and data["memories"]["total"] == 0
    if not is_empty:
        return None
    remember_command = 'remember "…"'
    if data["status"] and not data["status"]["project"]:
        remember_command += " --scope global"
    steps = [
        _step("Let your agents read and save memories.", "install"),
        _step("Bring in the notes that they already have.", "import"),
        _step("Save one yourself.", remember_command),
    ]
    return h("section.card.welcome", h("header", h("h2", "No memories here yet")), h("ul.rows", steps), id="welcome")


def _step(text: str, command: str) -> Markup:
    return h("li", h("div.main", text), h("code", f"crumbs {command}"))


def health(data: Survey, now: float) -> Markup:
    items = data["health"]["items"]
    selector = f"section.card.health.{data['health']['level']}"
    if not items:
        explanation = h("p.muted", "Nothing is stale, in conflict or waiting for you.")
        return h(selector, h("header", _health_heading("✓", "All is well"), explanation), id="health")
    lines = [_health_line(item) for item in items]
    return h(selector, h("header", _health_heading("!", _verdict(items))), h("ul.rows", lines), id="health")


def _health_heading(sign: str, text: str) -> Markup:
    return h("h2", h("span.sign", sign, aria_hidden="true"), text)


def _verdict(items: list[HealthItem]) -> str:
    problems = len([item for item in items if item["level"] == "problem"])
    others = len(items) - problems
    parts = []
    if problems:
        parts.append(count(problems, "problem"))
    if others:
        parts.append(count(others, "thing needs a look", "things need a look"))
    return ", and ".join(parts)


def _health_line(item: HealthItem) -> Markup:
    main = [h("a", item["message"], href=f"#{item['panel']}") if item["panel"] else with_code(item["message"])]
    if item["path"]:
        main.append(h("div.note", file_link(item["path"], os.path.basename(item["path"]) or "Untitled")))
    dot = h("span.dot", role="img", aria_label=item["level"])
    command = h("code", item["command"]) if item["command"] else None
    return h(f"li.{item['level']}", dot, h("div.main", main), command)
