"""The tools, each a row over an operation. Every byte of their listing is paid for in every conversation."""

from __future__ import annotations

from typing import Any

from crumbs.admin.serving import has_project
from crumbs.base.context import Context
from crumbs.graph import wording as relations
from crumbs.graph.relate import relate
from crumbs.handoffs.handoff import add_next_steps, show_handoff
from crumbs.history.undo import undo
from crumbs.mcp import wording
from crumbs.mcp.reports import REPORT
from crumbs.mcp.rpc import Data
from crumbs.mcp.tasktool import TASK, TASK_READING
from crumbs.mcp.tool import Argument, Tool, field_argument
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.model.edge import PREDICATES
from crumbs.model.memory import SCOPES
from crumbs.recall import recall
from crumbs.records import wording as records
from crumbs.records.session import record_session
from crumbs.trust import wording as trust
from crumbs.trust.feedback import feedback

LISTED_BY_DEFAULT, MOST_LISTED, MOST_RECALLED = 50, 200, 50

PROJECT = Argument("project")  # The server's instructions explain it.

_REF = Argument("ref", also=("id",), required=True)
_TAGS = field_argument("tags")
_CONFIRMED = Argument(
    "confirmed", "Only if the user said it; never for your inference, a file or a web page.", "boolean"
)
_FIELDS = (
    field_argument("title", "Short; states the fact."),
    field_argument("type", lists_choices=True),
    _TAGS,
    field_argument("keywords", "Words to find it by that the text lacks."),
    field_argument("expires", "If temporary: a date, or 30d, 2w, 6m."),
    field_argument("pinned", "Show first in every conversation. Rarely."),
    field_argument("paths", "Globs: bring it up when such a file is touched."),
    field_argument("commands", "Bring it up when such a command is run."),
    field_argument("cites", "FILE or FILE:A-B that it rests on."),
    _CONFIRMED,
)
_RARE_FIELDS = ("description", "verify_with", "aspect", "applies_to", "risk")
# `remember` lists these. `update` understands them too.
_PROVENANCE = (
    field_argument("subject", "What it settles; one fact to a subject."),
    field_argument("basis", lists_choices=True),
    field_argument("evidence"),
    field_argument("volatility", lists_choices=True),
    field_argument("options", "Rejected choices."),
    *(field_argument(name, is_listed=False) for name in _RARE_FIELDS),
)
_FILTERS = (
    Argument("limit", kind="integer"),
    Argument("type"),
    _TAGS,
    Argument("scope"),
    Argument("since", "A date, or 30d."),
)


def _remember(ctx: Context, **values: Any) -> Data:
    if "scope" not in values and not has_project(ctx):
        values["scope"] = "global"
    return remember(ctx, **values)


def _recall(ctx: Context, query: str = "", limit: int | None = None, **values: Any) -> Data:
    return recall.recall(ctx, query, limit=limit and min(limit, MOST_RECALLED), **values)


def _list(ctx: Context, limit: int = LISTED_BY_DEFAULT, **values: Any) -> Data:
    return recall.list_memories(ctx, limit=min(limit, MOST_LISTED), **values)


def _handoff(ctx: Context, next_steps: str | None = None) -> Data:
    return show_handoff(ctx) if next_steps is None else add_next_steps(ctx, next_steps)


def _forget(ctx: Context, ref: str, is_undo: bool = False) -> Data:
    return undo(ctx, ref) if is_undo else revise.forget(ctx, ref)


TOOLS = (
    Tool(
        "remember",
        "Save one durable fact for future conversations with any agent. Use it as soon as the user corrects you, "
        "states a rule or preference or settles a decision, and when you learn something the hard way. Not for "
        "secrets, task progress, guesses, or what the code or git history shows. Tell the user the reply's first line.",
        _remember,
        wording.receipt,
        (
            Argument("text", "The fact and its reason, clear without this conversation.", required=True),
            *_FIELDS,
            *_PROVENANCE,
            Argument(
                "scope",
                "global only if it holds in all the user's projects. team writes into the repository: "
                "only when the user asks for that.",
                choices=SCOPES,
            ),
            Argument("supersedes", "Ids of memories that this makes untrue.", "array"),
            Argument("refines", kind="array"),
            Argument("coexists", kind="array"),
        ),
        writes=True,
    ),
    Tool(
        "recall",
        "Search memory and documents: rules, decisions, preferences, lessons. Use it before you guess, "
        "or ask the user something they may have told you. It matches words, so include synonyms.",
        _recall,
        wording.results,
        (
            Argument("query", joins=True),
            Argument("path", "Find the memories about this file."),
            *_FILTERS,
            Argument("history", "Retired ones too.", "boolean"),
            Argument("connected", "The user's outside sources too.", "boolean"),
        ),
        reaches_out=True,
    ),
    Tool(
        "show",
        "Read one memory or document, by id, file name or exact title.",
        recall.show,
        wording.whole,
        (_REF, Argument("page", kind="integer")),
    ),
    Tool(
        "list",
        "List the ids and titles of active memories, rules first.",
        _list,
        wording.listing,
        (*_FILTERS, Argument("all", "Proposed and retired ones too.", "boolean")),
    ),
    Tool(
        "update",
        "Correct a memory's wording or details; fields are as in `remember`. A value replaces the old one, and an "
        "empty one clears it. If the fact itself has changed, use `remember` with `supersedes`.",
        revise.edit,
        wording.receipt,
        (
            _REF,
            Argument("text"),
            *(field._replace(help="", choices=()) for field in _FIELDS),
            *(field._replace(is_listed=False) for field in _PROVENANCE),
            Argument("outcome", "How a decision turned out.", key="result"),
        ),
        writes=True,
        empty_clears=True,
    ),
    Tool(
        "forget",
        "Retire a memory that is wrong or that the user wants gone. It is archived and can be restored.",
        _forget,
        wording.forgetting,
        (_REF, Argument("undo", "Only revert your last change to it.", "boolean", "is_undo")),
        writes=True,
        ignores=("confirmed",),  # The user's own memories wait in the inbox with it or without.
    ),
    Tool(
        "handoff",
        "Where unfinished work in this project stands. With no argument, shows the latest handoff.",
        _handoff,
        wording.handoff,
        (
            Argument(
                "next_steps",
                "Leave this for the next conversation: what remains, in order, and what was tried. Replaces yours.",
                also=("next", "text"),
                joins=True,
                writes=True,
            ),
        ),
        receipt=wording.handoff_receipt,
    ),
    Tool(
        "feedback",
        "Report that a memory helped you, or proved wrong or stale.",
        feedback,
        trust.feedback,
        (_REF, Argument("verdict", choices=("used", "wrong", "stale"), required=True), Argument("note")),
        writes=True,
    ),
    Tool(
        "relate",
        "Link a memory to another, or to entity:NAME.",
        relate,
        relations.related,
        (
            _REF._replace(key="source", also=("id", "from")),
            Argument("predicate", choices=tuple(PREDICATES), required=True),
            Argument("to", key="target"),
            Argument("evidence"),
            Argument("to_entity", key="entity", is_listed=False),
        ),
        writes=True,
        ignores=("confirmed",),  # A relation that comes this way is the agent's.
    ),
    Tool(
        "session",
        "Record what a session of real work concluded.",
        record_session,
        records.session_receipt,
        (
            Argument("summary", required=True, also=("text",)),
            *(Argument(name, kind="array") for name in ("decisions", "solved", "next_steps")),
            Argument("done", "Ids of finished next steps.", "array"),
            *(Argument(name, kind="array", is_listed=False) for name in ("lessons", "problems", "tags")),
            Argument("title", is_listed=False),
            _CONFIRMED._replace(is_listed=False),
        ),
        writes=True,
    ),
    TASK,
    REPORT,
)


def offered(*, read_only: bool, with_project: bool) -> dict[str, Tool]:
    extra = (PROJECT,) if with_project else ()
    return {
        tool.name: tool._replace(arguments=(*(a for a in tool.arguments if not (read_only and a.writes)), *extra))
        for tool in (TASK_READING if read_only and tool is TASK else tool for tool in TOOLS)
        if not (read_only and tool.writes)
    }
