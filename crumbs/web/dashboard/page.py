"""Puts the dashboard's panels together, in order."""

from __future__ import annotations

import os
from collections.abc import Callable

from crumbs.base import log
from crumbs.base.context import Context
from crumbs.model import times
from crumbs.web.dashboard import memorypanels as memory
from crumbs.web.dashboard import summary
from crumbs.web.dashboard import workpanels as work
from crumbs.web.dashboard.frame import document
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.dashboard.parts import card, group
from crumbs.web.survey.results import Survey

# A panel takes the survey and the time. It returns None if it has nothing to show.
Panel = Callable[[Survey, float], Markup | None]

_TOP: tuple[Panel, ...] = (summary.figures, summary.welcome, summary.health)
_GROUPS: dict[str, tuple[Panel, ...]] = {
    "Memories": (memory.growth, memory.latest, memory.types, memory.trust, memory.chains),
    "What agents start with": (memory.context, memory.left_out),
    "Upkeep": (
        memory.doubted,
        memory.stale,
        memory.inbox,
        memory.consent,
        memory.conflicts,
        memory.lapsing,
        memory.recheck,
    ),
    "Work": (work.tasks, work.handoffs),
    "Setup": (work.agents, work.stores, work.roots),
}


def dashboard_page(ctx: Context, data: Survey) -> str:
    now = times.seconds(data["generated"])
    content = [_draw(ctx, panel, data, now) for panel in _TOP]
    for heading, panels in _GROUPS.items():
        cards = [_draw(ctx, panel, data, now) for panel in panels]
        content.append(group(heading, cards))
    return document("dashboard", _title(data), _subtitle(ctx, data), now, content)


def _draw(ctx: Context, panel: Panel, data: Survey, now: float) -> Markup | None:
    """Draws one panel. If a bug stops it, a card says so, and the rest of the page is still drawn."""
    try:
        return panel(data, now)
    except Exception as bug:
        name = panel.__name__
        log.log(ctx, f"dashboard {name}", bug)
        message = h("p.plot.muted", "A bug in crumbs kept this from being drawn; ", h("code", "crumbs doctor"))
        return card(name, name.replace("_", " ").capitalize(), message)


def _title(data: Survey) -> str:
    status = data["status"]
    if not status:
        return "Memory"
    if not status["project"]:
        return "Global memory"
    return os.path.basename(status["project"])


def _subtitle(ctx: Context, data: Survey) -> str:
    project = data["status"]["project"] if data["status"] else None
    folder = project or ctx.data
    if folder.startswith(ctx.user_home + os.sep):
        folder = "~" + folder.removeprefix(ctx.user_home)
    if data["profile"]:
        return f"{folder} · profile {data['profile']}"
    return folder
