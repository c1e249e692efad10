"""The routes of the API. Each runs one operation, and the table in docs/web.md is generated from them.

What is not here cannot be reached: secret pointers, `verify_with` and `verify --run`, a source's definition, a path
to read or write, and whatever erases a memory for good.
"""

from __future__ import annotations

from functools import partial
from typing import TypedDict

from crumbs.admin import doctor, install, overview, uninstall
from crumbs.base.context import Context
from crumbs.core import switch
from crumbs.documents.manage import list_documents
from crumbs.graph import queries as graph
from crumbs.history.decisions import RecentDecisions
from crumbs.history.log import log
from crumbs.memories import remember, revise
from crumbs.review import apply, conflicts, inbox, organize, resolve
from crumbs.review import walk as review
from crumbs.review.queue import queue
from crumbs.sharing.roots import remove_root
from crumbs.sharing.share import share
from crumbs.tasks import leasing, reading, transitions, writing
from crumbs.trust import consent
from crumbs.web.browsing import conversations, files, memories, reach, search, setup, workspace
from crumbs.web.browsing.version import version
from crumbs.web.route import Route, RouteData, field_arguments

# These are the groups of arguments that several routes have, or that are too long for a row.
_MEMORY_FIELDS = field_arguments(
    "body",
    "title",
    "description",
    "type",
    "subject",
    "expires",
    "tags",
    "keywords",
    "paths",
    "commands",
    "pinned",
    "role",
)
_TASK_FIELDS = {
    "title": str,
    "description": str,
    "priority": str,
    "criteria": list,
    "parent": str,
    "blocked_by": list,
}
_INSTALL_OPTIONS = {"agents": list, "local": bool, "dry_run": bool, "revision": str}
_PLAN_ITEMS = {"plan": str, "revision": str, "items": list, "all": bool, "scope": str}
_FILTERS = {"scope": str, "type": str, "tags": list}
_PAGE_OPTIONS = {**_FILTERS, "since": str, "status": str, "offset": int, "limit": int}
_GRAPH_OPTIONS = {"history": bool, "hints": bool, "limit": int}
_RELATED_MEMORIES = {"supersedes": list, "refines": list, "coexists": list}
_OVERRIDE_OPTIONS = {"because": str, "text": str, "applies_to": str}
_REF = {"ref": str, "revision": str}
_REFS = {"refs": list, "revisions": list}
_WORDING = {"text": str, "title": str, "description": str}
_IMPORT_SOURCE = {"from": str}
_CONVERSATION_FILTERS = {"query": str, "agent": str, "since": str, "until": str, "path": str, "limit": int}
_RECALL_OPTIONS = {**_CONVERSATION_FILTERS, **_FILTERS, "history": bool, "explain": bool}
_PASSAGE_FIELDS = {"text": str, "title": str, "type": str, "scope": str}


class RouteList(TypedDict):
    routes: list[RouteData]


def _list_routes(ctx: Context) -> RouteList:
    return {"routes": [route.data() for route in ROUTES]}


# A POST below one of these paths is a decision, which may change state that the journal does not cover.
DECIDING_PATHS = ("/api/inbox/", "/api/consent/", "/api/conflicts/", "/api/review/", "/api/organize/")
DECISIONS = RecentDecisions()

ROUTES = (
    Route("GET /routes", _list_routes, "This table"),
    Route("GET /workspace", workspace.workspace, "The projects, and the names of types, agents and import sources"),
    Route("GET /status", overview.status, "`status`"),
    Route("GET /waiting", workspace.waiting_counts, "How much waits in `inbox`, `consent`, `conflicts` and `review`"),
    Route("GET /version", version, "Stamps that change when the stores or the state in view do"),
    Route("GET /context", overview.context, "`context`", agent=str, subagent=bool),
    # Memories
    Route("GET /memories", memories.browse, "A page of memories", query=str, **_PAGE_OPTIONS),
    Route("POST /memories", remember.remember, "`remember`", **_MEMORY_FIELDS, scope=str, **_RELATED_MEMORIES),
    Route("GET /memories/{ref}", memories.open_memory, "`show`, and more about it"),
    Route("POST /memories/{ref}/edit", revise.edit, "`edit`", **_MEMORY_FIELDS, revision=str),
    Route("POST /memories/{ref}/forget", revise.forget, "`forget`", revision=str),
    Route("POST /memories/{ref}/restore", revise.restore, "`restore`", revision=str),
    Route("POST /memories/{ref}/share", share, "`share`", revision=str),
    Route("GET /link", graph.follow_link, "The `{id}` that `[[name]]` leads to, or null", name=str),
    Route("GET /graph", graph.graph, "`graph`", **_FILTERS, isolated=bool, **_GRAPH_OPTIONS),
    Route("GET /graph/around", graph.around, "`graph around`", ref=str, depth=int, **_GRAPH_OPTIONS),
    # What waits for the user
    Route("GET /decide", queue, "All that waits, in one list", kind=str, scope=str, tidying=bool, limit=int),
    Route("GET /inbox", inbox.inbox, "`inbox`"),
    Route("POST /inbox/accept", inbox.accept, "`inbox accept`", **_REFS, all=bool, keep_both=bool, text=str),
    Route("POST /inbox/reject", inbox.reject, "`inbox reject`", **_REFS, all=bool),
    Route("GET /consent", consent.listing, "`consent`", all=bool),
    Route("POST /consent/confirm", consent.confirm, "`consent confirm`", **_REFS, all=bool, always=bool),
    Route("POST /consent/reject", consent.reject, "`consent reject`", **_REFS),
    Route("POST /consent/override", consent.override, "`consent override`", **_REF, **_OVERRIDE_OPTIONS),
    Route("GET /conflicts", conflicts.conflicts, "`conflicts`"),
    Route(
        "POST /conflicts/resolve", resolve.resolve, "`conflicts resolve`", keep=str, ids=list, revisions=list, all=bool
    ),
    Route("GET /review", review.review, "`review`", scope=str, limit=int),
    Route("POST /review/keep", partial(review.decide, action="keep"), "`review keep`", **_REFS),
    Route("POST /review/edit", partial(review.decide, action="edit"), "`review edit`", **_REFS, **_WORDING),
    Route("POST /review/retire", partial(review.decide, action="retire"), "`review retire`", **_REFS),
    Route("POST /review/skip", partial(review.decide, action="skip"), "`review skip`", **_REFS),
    Route("POST /review/restart", review.restart, "`review restart`", scope=str),
    Route("GET /organize", organize.current_plan, "The saved plan, or else what the local rules propose", scope=str),
    Route("POST /organize", organize.organize, "`organize`", instruction=str, model=bool, scope=str),
    Route("POST /organize/apply", apply.apply, "`organize --apply`", **_PLAN_ITEMS),
    Route("POST /organize/dismiss", apply.dismiss, "`organize --dismiss`", **_PLAN_ITEMS),
    # Tasks and history
    Route("GET /tasks", reading.list_tasks, "`task list`", state=str, priority=str, all=bool, limit=int),
    Route("POST /tasks", writing.new_task, "`task new`", **_TASK_FIELDS, activate=bool),
    Route("GET /tasks/{ref}", reading.show_task, "`task show`"),
    Route("POST /tasks/{ref}/edit", writing.edit_task, "`task edit`", **_TASK_FIELDS),
    Route("POST /tasks/{ref}/log", writing.log_work, "`task log`", text=str),
    Route("POST /tasks/{ref}/evidence", files.add_artifact, "`task evidence`, inside the project", artifact=str),
    Route("POST /tasks/{ref}/fitness", leasing.set_fitness, "`task fitness --set`", label=str, why=str),
    Route("POST /tasks/{ref}/activate", transitions.activate, "`task activate`"),
    Route("POST /tasks/{ref}/pause", transitions.pause, "`task pause`"),
    Route("POST /tasks/{ref}/block", transitions.block, "`task block`", why=str, blocked_by=list),
    Route("POST /tasks/{ref}/unblock", transitions.unblock, "`task unblock`"),
    Route("POST /tasks/{ref}/done", transitions.done, "`task done`", pr=str),
    Route("POST /tasks/{ref}/cancel", transitions.cancel, "`task cancel`", why=str),
    Route("POST /tasks/{ref}/reopen", transitions.reopen, "`task reopen`", why=str),
    Route("GET /log", log, "`log`", ref=str, session=str, scope=str, limit=int, before=str, diff=bool),
    Route("POST /undo", DECISIONS.undo, "`undo`", ref=str),
    # Recall, conversations and files
    Route("GET /recall", files.recall_in_project, "`recall`, with a `path` inside the project", **_RECALL_OPTIONS),
    Route("GET /search", search.search, "`recall`, with conversations apart", query=str, type=str, limit=int),
    Route("GET /conversations", conversations.list_conversations, "A list of conversations", **_CONVERSATION_FILTERS),
    Route("GET /conversations/{ref}", conversations.open_conversation, "A page of one", page=int, query=str),
    Route(
        "POST /conversations/{ref}/remember",
        conversations.remember_passage,
        "`remember`, with the conversation as the source",
        **_PASSAGE_FIELDS,
    ),
    Route("POST /conversations/{ref}/forget", conversations.remove_conversation, "`forget`, which is for good"),
    Route("GET /sessions", conversations.recent_sessions, "The conversations that were given something lately"),
    Route("GET /sessions/{session}", conversations.session_record, "`context --session`, with its `conversation`"),
    Route("GET /files", files.find_files, "The project's files whose path has these words", query=str),
    Route("GET /file", files.known_of_file, "All that is known of a file", path=str),
    # Agents, sources and settings
    Route("GET /switch", reach.switch_state, "Whether crumbs is off in the project"),
    Route("POST /on", switch.turn_on, "`on`"),
    Route("POST /off", switch.turn_off, "`off`"),
    Route("GET /roots", reach.roots, "`roots`, with those that are `registered` and `found`"),
    Route("POST /roots/add", reach.add_found_root, "`roots add`, for one that was found", path=str),
    Route("POST /roots/remove", remove_root, "`roots remove`", root=str),
    Route("GET /doctor", doctor.doctor, "`doctor`"),
    Route("POST /install", install.install, "`install`", **_INSTALL_OPTIONS),
    Route("POST /uninstall", uninstall.uninstall, "`uninstall`", **_INSTALL_OPTIONS),
    Route("GET /import", setup.plan_import, "`import`, for a source by name", **_IMPORT_SOURCE),
    Route("POST /import/apply", setup.apply_import, "`import --apply`", **_IMPORT_SOURCE, revision=str),
    Route("GET /documents", list_documents, "`ingest --list`", scope=str),
    Route("GET /documents/{ref}", search.open_document, "`show`, for a document", page=int, query=str),
    Route("GET /sources", setup.sources, "`source list`, without the definitions"),
    Route("POST /sources/{name}/check", setup.check_source, "`source check`, unless it starts a program"),
    Route("POST /sources/{name}/sync", setup.sync_source, "`source sync`, unless it starts a program"),
    Route("GET /config", setup.settings, "`config`, and whether each is `editable` here"),
    Route("POST /config/set", setup.change_setting, "`config set`", key=str, value=str),
    Route("POST /config/unset", setup.unset_setting, "`config unset`", key=str),
)
