"""The `report` tool, which has every look at the store that changes nothing. Acting on it is left to the user."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.graph import queries as graph
from crumbs.graph import wording as graph_wording
from crumbs.graph.entities import entities
from crumbs.graph.results import GraphResult, PathResult
from crumbs.history import wording as history_wording
from crumbs.history.decay import decay
from crumbs.history.log import log
from crumbs.mcp.rpc import JsonObject
from crumbs.mcp.tool import Argument, Tool, check_action
from crumbs.records import wording as records_wording
from crumbs.records.timeline import timeline
from crumbs.review import wording as review_wording
from crumbs.review.conflicts import conflicts
from crumbs.review.organize import current_plan
from crumbs.review.walk import review
from crumbs.secret_pointers.pointers import list_secrets
from crumbs.secret_pointers.wording import secrets_text
from crumbs.skills.taste import taste
from crumbs.trust import verify_wording
from crumbs.trust import wording as trust_wording
from crumbs.trust.consent import due
from crumbs.trust.verify import verify

if TYPE_CHECKING:
    from crumbs.trust.verify_wording import Verification

Result = TypeVar("Result")

_MOST_NODES = 100
_LONGEST_TEXT = 20_000
_COMMANDS_ARE_THE_USERS = "The commands named above are the user's to run or to ask for."


class _Report:
    """One report. `takes` names its arguments, and the first `needs` of them are required."""

    def __init__(
        self,
        run: Callable[..., Result],
        show: Callable[[Result, float], str],
        *,
        takes: tuple[str, ...] = (),
        needs: int = 0,
    ) -> None:
        # The type checker has seen that the two agree on the result's type. From here on it does not matter.
        self.run: Callable[..., Any] = run
        self.show: Callable[[Any, float], str] = show
        self.takes = takes
        self.needs = needs


def _verify(ctx: Context, ref: str = "") -> Verification:
    return verify(ctx, [ref] if ref else [])


def _graph(ctx: Context) -> GraphResult:
    return graph.graph(ctx, limit=_MOST_NODES)


def _path(ctx: Context, to: str, ref: str = "", directed: bool = False, include_inferred: bool = False) -> PathResult:
    if ref:
        return graph.path(ctx, ref, to, directed=directed, include_inferred=include_inferred)
    if not directed:
        raise UsageError("`path` needs the argument `ref`, or `directed` to list what leads to `to`.")
    return graph.what_comes_first(ctx, to, include_inferred=include_inferred)


_REPORTS = {
    "verify": _Report(_verify, verify_wording.verification, takes=("ref",)),
    "conflicts": _Report(conflicts, review_wording.conflict_list),
    "review": _Report(review, review_wording.review_list),
    "organize": _Report(current_plan, review_wording.plan),
    "consent": _Report(due, trust_wording.instructions),
    "taste": _Report(taste, lambda result, now: result["text"]),
    "decay": _Report(decay, history_wording.decay),
    "log": _Report(log, history_wording.log, takes=("ref", "session")),
    "timeline": _Report(timeline, records_wording.timeline_text, takes=("since",)),
    "secrets": _Report(list_secrets, secrets_text),
    "graph": _Report(_graph, graph_wording.whole),
    "around": _Report(graph.around, graph_wording.around, takes=("ref",), needs=1),
    "path": _Report(_path, graph_wording.path, takes=("to", "ref", "directed", "include_inferred"), needs=1),
    "graph_doctor": _Report(graph.doctor, graph_wording.doctor),
    "entities": _Report(entities, graph_wording.entities, takes=("similar",)),
}
# The listed reports, each with what the model is told of it.
_LISTED = {
    "verify": "against the code",
    "conflicts": "contradictions",
    "review": "what needs a look",
    "log": "changes",
    "timeline": "past work",
    "secrets": "where they live",
    "around": "ref's links",
}


def _run_report(ctx: Context, what: str, **values: str | bool) -> JsonObject:
    """Returns the chosen operation's result, with the report's name added as `report`."""
    name = what.strip().lower().replace(" ", "_")
    if name not in _REPORTS:
        raise UsageError(f"There is no report {what[:40]!r}; use one of {', '.join(_REPORTS)}.")
    report = _REPORTS[name]
    check_action(name, values, report.takes, report.needs)
    return {**report.run(ctx, **values), "report": name}


def _show_report(result: JsonObject, now: float) -> str:
    text = _REPORTS[result["report"]].show(result, now)
    if len(text) > _LONGEST_TEXT:
        whole_lines, _, _ = text[:_LONGEST_TEXT].rpartition("\n")
        text = whole_lines + "\n[Cut here; the command line gives the whole.]"
    if "`crumbs " in text:
        text += "\n" + _COMMANDS_ARE_THE_USERS
    return text


REPORT = Tool(
    "report",
    "Look at memory's state; changes nothing.",
    _run_report,
    _show_report,
    (
        Argument(
            "what",
            "; ".join(f"{name}: {meaning}" for name, meaning in _LISTED.items()) + ".",
            choices=tuple(_REPORTS),
            rare_choices=tuple(name for name in _REPORTS if name not in _LISTED),
            required=True,
        ),
        Argument("ref", "A memory's id.", also=("id", "from")),
        Argument("to", is_listed=False),
        Argument("directed", kind="boolean", is_listed=False),
        Argument("include_inferred", kind="boolean", is_listed=False),
        Argument("session", is_listed=False),
        Argument("since", is_listed=False),
        Argument("similar", kind="boolean", is_listed=False),
    ),
)
