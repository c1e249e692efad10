"""Gathers everything that the dashboard shows."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from crumbs import __version__
from crumbs.base import log
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.model import times
from crumbs.store.layout import is_dedicated
from crumbs.web.survey.health import health
from crumbs.web.survey.memories import read_chains, read_context, read_memories, read_use
from crumbs.web.survey.results import Panels, Survey
from crumbs.web.survey.rows import LONGEST_MESSAGE, brief
from crumbs.web.survey.upkeep import read_conflicts, read_consent, read_doubted, read_inbox, read_lapsing, read_stale
from crumbs.web.survey.work import read_doctor, read_handoffs, read_roots, read_status, read_tasks

Panel = TypeVar("Panel")


def survey(ctx: Context) -> Survey:
    """Reads every panel. One that cannot be read is None, with the reason in `failures`, and the others go on."""
    is_dedicated(ctx)  # It is called for its error: a profile that does not exist is refused.
    failures: dict[str, str] = {}

    def attempt(name: str, read: Callable[[Context], Panel]) -> Panel | None:
        try:
            return read(ctx)
        except CrumbsError as error:
            message = str(error)
        except Exception as bug:
            log.log(ctx, f"dashboard {name}", bug)
            message = str(log.as_users_error(bug))
        failures[name] = brief(message, LONGEST_MESSAGE)
        return None

    panels: Panels = {
        "status": attempt("status", read_status),
        "doctor": attempt("doctor", read_doctor),
        "memories": attempt("memories", read_memories),
        "context": attempt("context", read_context),
        "stale": attempt("stale", read_stale),
        "doubted": attempt("doubted", read_doubted),
        "conflicts": attempt("conflicts", read_conflicts),
        "inbox": attempt("inbox", read_inbox),
        "consent": attempt("consent", read_consent),
        "lapsing": attempt("lapsing", read_lapsing),
        "chains": attempt("chains", read_chains),
        "use": attempt("use", read_use),
        "handoffs": attempt("handoffs", read_handoffs),
        "tasks": attempt("tasks", read_tasks),
        "roots": attempt("roots", read_roots),
    }
    return {
        "version": __version__,
        "generated": times.stamp(ctx.clock()),
        "profile": ctx.profile or None,
        "health": health(panels, failures),
        **panels,
        "failures": failures,
    }
