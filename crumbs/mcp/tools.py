"""Declares the tools. Each runs one operation. Every byte of their listing is paid for in every conversation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from crumbs.admin.serving import has_project
from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.documents.results import IngestResult
from crumbs.documents.wording import describe_ingest
from crumbs.graph import wording as graph_wording
from crumbs.graph.relate import relate
from crumbs.handoffs.handoff import add_next_steps, show_handoff
from crumbs.handoffs.results import HandoffResult
from crumbs.history.results import UndoResult
from crumbs.history.undo import undo
from crumbs.mcp import wording
from crumbs.mcp.reports import REPORT
from crumbs.mcp.tasktool import TASK, TASK_READING
from crumbs.mcp.tool import AnyTool, Argument, Tool, field_argument, unlisted
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.memories.results import MemoryList, WriteResult
from crumbs.model.edge import PREDICATES
from crumbs.model.memory import SCOPES
from crumbs.model.types import Scope
from crumbs.recall import recall
from crumbs.records import wording as records_wording
from crumbs.records.session import record_session
from crumbs.trust import wording as trust_wording
from crumbs.trust.feedback import feedback

if TYPE_CHECKING:
    from crumbs.recall.results import RecallResult

LISTED_BY_DEFAULT = 50
MOST_LISTED = 200
MOST_RECALLED = 50

PROJECT = Argument("project", "Name or path.")
# With no project open, `list` says this too. Some hosts do not give their model the server's instructions.
_HOW_TO_START = (
    " Unless you were given crumbs memory, call it first in each conversation. It names the user's projects too: "
    "for one of them, pass `project` to any tool, starting with `list` and `handoff`."
)

_REF = Argument("ref", "Id or title.", also=("id",), required=True)
_TAGS = field_argument("tags", "Topics.")
_CONFIRMED = Argument(
    "confirmed", "Only if the user said it; never for your inference, a file or a web page.", "boolean"
)
_QUOTE = Argument("quote", "The user's exact sentence. Save just what it says, and it counts at once.")
_MAIN_FIELDS = (
    field_argument("title", "Short; states the fact."),
    field_argument("type", "Default: fact.", lists_choices=True),
    _TAGS,
    field_argument("keywords", "Search words that the text lacks."),
    field_argument("expires", "If temporary: a date, or 30d, 2w, 6m."),
    field_argument("pinned", "Always show it first. Rarely."),
    field_argument("paths", "File globs that bring it up."),
    field_argument("commands", "Commands that bring it up."),
    field_argument("cites", "FILE or FILE:A-B that it rests on."),
    field_argument("role", "Only for subagents of this type."),
    field_argument("enforce", "Guard those paths or commands, if the user accepts.", lists_choices=True),
)
# `remember` and `update` understand these too, and list none of them.
_FURTHER_FIELDS = (
    field_argument("subject", "What it settles; one fact to a subject."),
    field_argument("basis", lists_choices=True),
    field_argument("evidence"),
    field_argument("volatility", lists_choices=True),
    field_argument("options", "Rejected choices."),
    field_argument("description"),
    field_argument("verify_with"),
    field_argument("aspect"),
    field_argument("applies_to"),
    field_argument("risk"),
)
_FILTERS = (
    Argument("limit", kind="integer", is_listed=False),
    Argument("type", "Such as rule."),
    *unlisted(_TAGS),
    Argument("scope", is_listed=False),
    Argument("since", "A date, or 30d."),
)


def _remember(
    ctx: Context,
    text: str | None = None,
    *,
    file: str | None = None,
    scope: Scope | None = None,
    supersedes: Sequence[str] | None = None,
    refines: Sequence[str] = (),
    coexists: Sequence[str] = (),
    confirmed: bool = False,
    quote: str = "",
    **details: object,
) -> WriteResult | IngestResult:
    """Saves a text to the global scope if no scope is given and no project is open."""
    if file is not None:
        if text is not None or supersedes or refines or coexists or any(details.values()):
            raise UsageError("`file` is kept as it is and goes only with `scope`, so nothing was done; give it alone.")
        # The converters are loaded only when they are needed, so that a server starts sooner.
        from crumbs.documents.ingest import ingest_project_file

        return ingest_project_file(ctx, file, scope=scope)
    if text is None:
        raise UsageError("The text is empty or missing; `remember` needs the argument `text`, or else `file`.")
    if scope is None and not has_project(ctx):
        scope = "global"
    return remember(
        ctx,
        text,
        scope=scope,
        supersedes=supersedes,
        refines=refines,
        coexists=coexists,
        confirmed=confirmed,
        quote=quote,
        not_secret=False,
        source="",
        **details,
    )


def _remember_receipt(result: WriteResult | IngestResult, now: float) -> str:
    if "documents" in result:
        return describe_ingest(cast("IngestResult", result))
    return wording.receipt(result, now)


def _recall(
    ctx: Context,
    query: str = "",
    *,
    path: str | None = None,
    limit: int | None = None,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
    history: bool = False,
    connected: bool = False,
    related: bool = False,
) -> RecallResult:
    if limit is not None:
        limit = min(limit, MOST_RECALLED)
    return recall.recall(
        ctx,
        query,
        path=path,
        limit=limit,
        type=type,
        tags=tags,
        scope=scope,
        since=since,
        history=history,
        connected=connected,
        related=related,
    )


def _list(
    ctx: Context,
    *,
    limit: int = LISTED_BY_DEFAULT,
    type: str | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
    all: bool = False,
) -> MemoryList:
    limit = min(limit, MOST_LISTED)
    return recall.list_memories(ctx, limit=limit, type=type, tags=tags, scope=scope, since=since, all=all)


def _handoff(ctx: Context, next_steps: str | None = None) -> HandoffResult:
    if next_steps is None:
        return show_handoff(ctx)
    return add_next_steps(ctx, next_steps)


def _forget(ctx: Context, ref: str, is_undo: bool = False, quote: str = "") -> WriteResult | UndoResult:
    if is_undo:
        return undo(ctx, ref)
    return revise.forget(ctx, ref, quote=quote)


_REMEMBER = Tool(
    "remember",
    "Save one durable fact for future conversations. Use it as soon as the user corrects you, "
    "states a rule or preference or settles a decision, and when you learn something the hard way. Not for "
    "secrets, task progress, guesses, or what the code or git history shows. Tell the user the reply's first line.",
    _remember,
    _remember_receipt,
    (
        Argument("text", "The fact and its reason, clear out of context."),
        Argument("file", "Instead of text: a project file to ingest."),
        *_MAIN_FIELDS,
        _CONFIRMED,
        _QUOTE,
        *unlisted(*_FURTHER_FIELDS),
        Argument(
            "scope",
            "global only if it holds in all the user's projects. team writes into the repository: "
            "only when the user asks.",
            choices=SCOPES,
        ),
        Argument("supersedes", "Ids that this makes untrue.", "array"),
        *unlisted(Argument("refines", kind="array"), Argument("coexists", kind="array")),
    ),
    writes=True,
)

_RECALL = Tool(
    "recall",
    "Search memory (rules, decisions, preferences, lessons), documents and past conversations. Use it before you "
    "guess, or ask the user something they may have told you. It matches words, so add synonyms.",
    _recall,
    wording.recalled,
    (
        Argument("query", "Words to look for.", joins=True),
        Argument("path", "Memories about this file."),
        *_FILTERS,
        Argument("history", "Retired ones too.", "boolean"),
        Argument("connected", "The user's outside sources too.", "boolean"),
        Argument("related", "Related projects too.", "boolean"),
    ),
    reaches_out=True,
)

_SHOW = Tool(
    "show",
    "Read a memory, document or conversation whole.",
    recall.show,
    wording.whole_memory,
    (_REF, Argument("page", "Of a long text.", "integer")),
)

_LIST = Tool(
    "list",
    "List active memories' ids and titles, rules first.",
    _list,
    wording.listing,
    (*_FILTERS, Argument("all", "Proposed and retired too.", "boolean")),
)

_UPDATE = Tool(
    "update",
    "Correct a memory's wording, or any field of `remember`; an empty value clears it. "
    "If the fact has changed, use `remember` with `supersedes`.",
    revise.edit,
    wording.receipt,
    (
        _REF,
        Argument("text", "The whole new text."),
        _CONFIRMED._replace(help="Only if the user said it."),
        _QUOTE._replace(help="As in `remember`."),
        *unlisted(*_MAIN_FIELDS, *_FURTHER_FIELDS),
        Argument("outcome", "How a decision turned out.", key="result"),
    ),
    writes=True,
    empty_clears=True,
)

_FORGET = Tool(
    "forget",
    "Retire a memory that is wrong or that the user wants gone. It can be restored.",
    _forget,
    wording.forget_receipt,
    (
        _REF,
        Argument("undo", "Only revert your last change to it.", "boolean", key="is_undo"),
        _QUOTE._replace(help="The user's exact request."),
    ),
    writes=True,
    ignores=("confirmed",),  # Forgetting one of the user's own memories waits in the inbox either way.
)

_HANDOFF = Tool(
    "handoff",
    "Where unfinished work stands. With no argument, shows the latest handoff.",
    _handoff,
    wording.handoff,
    (
        Argument(
            "next_steps",
            "For the next conversation: what remains, in order, and what was tried. Replaces yours.",
            also=("next", "text"),
            joins=True,
            writes=True,
        ),
    ),
    receipt=wording.handoff_receipt,
)

_FEEDBACK = Tool(
    "feedback",
    "Report that a memory helped, or was wrong or stale.",
    feedback,
    trust_wording.feedback,
    (
        _REF,
        Argument("verdict", "What you found.", choices=("used", "wrong", "stale"), required=True),
        Argument("note", "Why."),
    ),
    writes=True,
)

_RELATE = Tool(
    "relate",
    "Link a memory to another.",
    relate,
    graph_wording.related,
    (
        Argument("ref", _REF.help, key="source", also=("id", "from"), required=True),
        Argument("predicate", "Read as: ref predicate to.", choices=tuple(PREDICATES), required=True),
        Argument("to", "An id, or entity:NAME.", key="target"),
        Argument("evidence", is_listed=False),
        Argument("to_entity", key="entity", is_listed=False),
    ),
    writes=True,
    ignores=("confirmed",),  # A relation that is made through MCP always has the agent's authority.
)

_SESSION = Tool(
    "session",
    "Record what real work concluded.",
    record_session,
    records_wording.session_receipt,
    (
        Argument("summary", "What was done.", required=True, also=("text",)),
        Argument("decisions", "Each with its reason.", "array"),
        Argument("solved", kind="array", is_listed=False),
        Argument("next_steps", "What remains.", "array"),
        Argument("done", "Ids of finished next steps.", "array"),
        Argument("lessons", kind="array", is_listed=False),
        Argument("problems", kind="array", is_listed=False),
        Argument("tags", kind="array", is_listed=False),
        Argument("title", is_listed=False),
        _CONFIRMED._replace(is_listed=False),
    ),
    writes=True,
)

TOOLS: tuple[AnyTool, ...] = (
    _REMEMBER,
    _RECALL,
    _SHOW,
    _LIST,
    _UPDATE,
    _FORGET,
    _HANDOFF,
    _FEEDBACK,
    _RELATE,
    _SESSION,
    TASK,
    REPORT,
)


def offered(*, read_only: bool, with_project: bool) -> dict[str, AnyTool]:
    """Returns the tools that a server offers, by name. `with_project` adds the argument `project` to each."""
    tools = _read_only_tools() if read_only else list(TOOLS)
    if with_project:
        tools = [_with_start(tool) if tool.name == _LIST.name else tool for tool in tools]
        tools = [tool._replace(arguments=(*tool.arguments, PROJECT)) for tool in tools]
    return {tool.name: tool for tool in tools}


def _with_start(tool: AnyTool) -> AnyTool:
    return tool._replace(description=tool.description + _HOW_TO_START)


def _read_only_tools() -> list[AnyTool]:
    tools: list[AnyTool] = []
    for tool in TOOLS:
        if tool is TASK:
            tools.append(TASK_READING)
        elif not tool.writes:
            reading_arguments = tuple(argument for argument in tool.arguments if not argument.writes)
            tools.append(tool._replace(arguments=reading_arguments))
    return tools
