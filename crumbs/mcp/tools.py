"""The tools, each a row over an operation. Every byte of their listing is paid for in every conversation."""

from __future__ import annotations

from typing import Any

from crumbs.base.context import Context
from crumbs.mcp import wording
from crumbs.mcp.rpc import Data
from crumbs.mcp.tool import Argument, Tool
from crumbs.model import display
from crumbs.model.memory import SCOPES, TYPES
from crumbs.ops.handoffs.handoff import add_next_steps, show_handoff
from crumbs.ops.memory import recall, revise
from crumbs.ops.memory.remember import remember
from crumbs.ops.setup.serving import has_project

LISTED_BY_DEFAULT, MOST_LISTED, MOST_RECALLED = 50, 200, 50

PROJECT = Argument("project", "A project's name or full path.")

_REF = Argument("ref", "Id, file name or exact title.", also=("id",), required=True)
_TAGS = Argument("tags", kind="array", also=("tag",))
_FIELDS = (
    Argument("title", "Short; states the fact."),
    Argument("description", "One line, for a long text."),
    Argument("type", choices=tuple(TYPES)),
    _TAGS,
    Argument("keywords", "Words to find it by that the text lacks.", "array", also=("keyword",)),
    Argument("expires", "If temporary: a date, or 30d, 2w, 6m."),
    Argument("pin", "Show first in every conversation. Rarely.", "boolean", "pinned"),
    Argument("on_path", "Globs: bring it up when such a file is touched.", "array", "paths"),
    Argument("on_command", "Bring it up when such a command is run.", "array", "commands"),
    Argument("cite", "FILE or FILE:A-B that it rests on.", "array", "cites"),
    Argument("confirmed", "Only if the user said it; never for your inference, a file or a web page.", "boolean"),
)
_FILTERS = (
    Argument("limit", kind="integer"),
    Argument("type"),
    _TAGS,
    Argument("scope", choices=SCOPES),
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
            Argument(
                "scope",
                "global only if it holds in all the user's projects. team writes into the repository: "
                "only when the user asks for that.",
                choices=SCOPES,
            ),
            Argument("supersedes", "Ids of memories that this makes untrue.", "array"),
        ),
        writes=True,
    ),
    Tool(
        "recall",
        "Search memory from earlier conversations: rules, decisions, preferences, lessons. Use it before you guess, "
        "or ask the user something they may have told you. It matches words, so include synonyms.",
        _recall,
        wording.results,
        (
            Argument("query", "Plain words.", joins=True),
            Argument("path", "Find the memories attached to this file."),
            *_FILTERS,
            Argument("history", "Retired ones too, with what replaced them.", "boolean"),
        ),
    ),
    Tool("show", "Read one memory in full.", recall.show, display.whole, (_REF,)),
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
        (_REF, Argument("text"), *(field._replace(help="", choices=()) for field in _FIELDS)),
        writes=True,
        empty_clears=True,
    ),
    Tool(
        "forget",
        "Retire a memory that is wrong or that the user wants gone. It is archived and can be restored.",
        revise.forget,
        wording.receipt,
        (_REF,),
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
)


def offered(*, read_only: bool, with_project: bool) -> dict[str, Tool]:
    extra = (PROJECT,) if with_project else ()
    return {
        tool.name: tool._replace(arguments=(*(a for a in tool.arguments if not (read_only and a.writes)), *extra))
        for tool in TOOLS
        if not (read_only and tool.writes)
    }
