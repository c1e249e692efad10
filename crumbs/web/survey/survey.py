"""All that the dashboard shows. docs/dashboard.md describes the keys."""

from __future__ import annotations

from collections.abc import Callable

from crumbs import __version__
from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.errors import Bug, CrumbsError
from crumbs.model import times
from crumbs.store.layout import is_dedicated
from crumbs.web.survey import holdings, surroundings, waiting
from crumbs.web.survey.budget import budget
from crumbs.web.survey.health import health
from crumbs.web.survey.rows import Data, brief

PANELS: dict[str, Callable[[Context], Data]] = {
    "status": surroundings.status,
    "doctor": surroundings.setup,
    "memories": holdings.memories,
    "context": budget,
    "stale": waiting.stale,
    "doubted": waiting.doubted,
    "conflicts": waiting.conflicts,
    "inbox": waiting.proposals,
    "consent": waiting.confirmations,
    "lapsing": waiting.lapsing,
    "chains": holdings.chains,
    "use": holdings.use,
    "handoffs": surroundings.handoffs,
    "tasks": surroundings.tasks,
    "roots": surroundings.roots,
}


def survey(ctx: Context) -> Data:
    """A panel that cannot be read is None, with the reason in `failures`, and the others go on."""
    is_dedicated(ctx)  # Refuses a profile that does not exist.
    panels: Data = dict.fromkeys(PANELS)
    failures = {}
    for name, gather in PANELS.items():
        try:
            panels[name] = gather(ctx)
        except CrumbsError as error:
            failures[name] = brief(str(error), 400)
        except Exception as bug:
            log.log(ctx, f"dashboard {name}", bug)
            failures[name] = brief(str(Bug(log.describe(bug))), 400)
    about = {"version": __version__, "generated": times.stamp(ctx.clock()), "profile": ctx.profile or None}
    return about | {"health": health(panels, failures), **panels, "failures": failures}
