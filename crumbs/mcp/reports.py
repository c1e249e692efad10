"""The one tool for every look at the store that changes nothing. Acting on what it shows stays with the user."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.graph import queries as graph
from crumbs.graph import wording as relations
from crumbs.graph.entities import entities
from crumbs.history import wording as history
from crumbs.history.decay import decay
from crumbs.history.log import log
from crumbs.mcp.rpc import Data
from crumbs.mcp.tool import Argument, Tool, check_action
from crumbs.records import wording as records
from crumbs.records.timeline import timeline
from crumbs.review import wording as tidying
from crumbs.review.conflicts import conflicts
from crumbs.review.organize import current_plan
from crumbs.review.walk import review
from crumbs.secret_pointers import file as secret
from crumbs.secret_pointers.pointers import list_secrets
from crumbs.skills.taste import taste
from crumbs.trust import verify_wording
from crumbs.trust import wording as trust
from crumbs.trust.consent import due
from crumbs.trust.verify import verify

_MOST_NODES = 100
_LONGEST = 20_000
_THE_USERS = "The commands named above are the user's to run or to ask for."


class _Report(NamedTuple):
    """`takes` are its arguments, the first `needs` of them required."""

    run: Callable[..., Data]
    show: Callable[[Data, float], str]
    takes: str = ""
    needs: int = 0


_REPORTS = {
    "verify": _Report(lambda ctx, ref="": verify(ctx, [ref] * bool(ref)), verify_wording.verification, "ref"),
    "conflicts": _Report(conflicts, tidying.conflict_list),
    "review": _Report(review, tidying.review_list),
    "organize": _Report(current_plan, tidying.plan),
    "consent": _Report(due, trust.instructions),
    "taste": _Report(taste, lambda data, now: str(data["text"])),
    "decay": _Report(decay, history.decay),
    "log": _Report(log, history.log, "ref session"),
    "timeline": _Report(timeline, records.timeline_text, "since"),
    "secrets": _Report(list_secrets, secret.secrets_text),
    "graph": _Report(lambda ctx: graph.graph(ctx, limit=_MOST_NODES), relations.whole),
    "around": _Report(graph.around, relations.around, "ref", 1),
    "path": _Report(
        lambda ctx, ref, to, **more: graph.path(ctx, ref, to, **more), relations.path, "ref to include_inferred", 2
    ),
    "graph_doctor": _Report(graph.doctor, relations.doctor),
    "entities": _Report(entities, relations.entities, "similar"),
}


def _report(ctx: Context, what: str, **values: Any) -> Data:
    name = what.strip().lower().replace(" ", "_")
    if name not in _REPORTS:
        raise UsageError(f"There is no report {what[:40]!r}; use one of {', '.join(_REPORTS)}.")
    check_action(name, values, (report := _REPORTS[name]).takes.split(), report.needs)
    return report.run(ctx, **values) | {"report": name}


def _show(data: Data, now: float) -> str:
    text = _REPORTS[data["report"]].show(data, now)
    if len(text) > _LONGEST:
        text = text[:_LONGEST].rpartition("\n")[0] + "\n[Cut here; the command line gives the whole.]"
    return f"{text}\n{_THE_USERS}" if "`crumbs " in text else text


REPORT = Tool(
    "report",
    "Look without changing: verify (memories against the code), what needs tidying, history, where secrets live, "
    "relations (around ref; path from ref to `to`).",
    _report,
    _show,
    (
        Argument("what", choices=tuple(_REPORTS), required=True),
        Argument("ref", also=("id", "from")),
        Argument("to"),
        Argument("include_inferred", kind="boolean"),
        *(Argument(name, is_listed=False) for name in ("session", "since")),
        Argument("similar", kind="boolean", is_listed=False),
    ),
)
