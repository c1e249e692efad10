"""Recall for a browser, and all that is known of one file. A browser can name only what lies inside the project."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from crumbs.admin.proof import what_a_call_meets
from crumbs.base import git
from crumbs.base.context import Context
from crumbs.base.errors import UsageError
from crumbs.base.text import shorten
from crumbs.conversations.index import ConversationIndex
from crumbs.core.stores import stores_in_view, with_conversations
from crumbs.model.shapes import MemoryData
from crumbs.model.types import Scope
from crumbs.recall.recall import recall
from crumbs.recall.results import FoundMemory, RecallResult
from crumbs.store.projects import find_project
from crumbs.tasks.evidence import add_evidence
from crumbs.tasks.reading import list_tasks
from crumbs.tasks.results import TaskChange, TaskData

_MOST_FILES = 50
_GIT_SECONDS = 10


class KnownOfFile(TypedDict):
    path: str  # From the project's top.
    exists: bool
    outcome: str  # What an edit of it would meet, as in `context --path`.
    enforced: list[MemoryData]
    memories: list[FoundMemory]
    conversations: list[FoundMemory]
    tasks: list[TaskData]


class ListedFile(TypedDict):
    path: str
    conversations: int  # How many changed it.


class FileList(TypedDict):
    files: list[ListedFile]
    total: int


def recall_in_project(
    ctx: Context,
    query: str = "",
    *,
    type: str | None = None,
    limit: int | None = None,
    tags: Sequence[str] | None = None,
    scope: Scope | None = None,
    since: str | None = None,
    until: str | None = None,
    agent: str | None = None,
    history: bool = False,
    explain: bool = False,
    path: str | None = None,
) -> RecallResult:
    if path:
        ctx, path = _inside_project(ctx, path)
    return recall(
        ctx,
        query,
        type=type,
        limit=limit,
        tags=tags,
        scope=scope,
        since=since,
        until=until,
        agent=agent,
        history=history,
        explain=explain,
        path=path,
    )


def known_of_file(ctx: Context, path: str) -> KnownOfFile:
    ctx, path = _inside_project(ctx, path)
    found = recall(ctx, path=path, conversations=False)["memories"]
    call = what_a_call_meets(ctx, "", path)
    tasks = list_tasks(ctx, all=True)["tasks"]
    return {
        "path": path,
        "exists": os.path.exists(ctx.absolute(path)),
        "outcome": call["outcome"],
        "enforced": call["enforced"],
        "memories": found,
        "conversations": recall(ctx, path=path, type="conversation")["memories"],
        "tasks": [task for task in tasks if any((file + "/").startswith(path + "/") for file in task["files"])],
    }


def add_artifact(ctx: Context, ref: str, artifact: str) -> TaskChange:
    ctx, path = _inside_project(ctx, artifact)
    return add_evidence(ctx, ref, artifact=path)


def find_files(ctx: Context, query: str = "") -> FileList:
    """Lists the project's files whose path has each word. Those that the most conversations changed come first."""
    edits: Counter[str] = Counter()
    for store in with_conversations(stores_in_view(ctx, peers="none")):
        with ConversationIndex(ctx, store) as index:
            edits.update(index.edited_files())
    tracked = git.run(ctx.env, _project_top(ctx), "ls-files", "-z", timeout=_GIT_SECONDS) or ""
    words = query.casefold().split()
    paths = []
    for path in {*edits, *tracked.split("\0")}:
        if path and _is_plain(path) and all(word in path.casefold() for word in words):
            paths.append(path)
    paths.sort(key=lambda path: (os.path.basename(path).casefold() not in words, -edits[path], path))
    files: list[ListedFile] = [{"path": path, "conversations": edits[path]} for path in paths[:_MOST_FILES]]
    return {"files": files, "total": len(paths)}


def _inside_project(ctx: Context, path: str) -> tuple[Context, str]:
    """Returns a context at the project's top, and the path from there. A link that leads outside is refused too."""
    ctx = ctx.at(_project_top(ctx))
    top = os.path.realpath(ctx.cwd)
    if not _is_plain(path) or not os.path.realpath(ctx.absolute(path)).startswith(top + os.sep):
        raise UsageError(f"{shorten(path, 80)!r} is not inside the project; give a path from its top, like src/app.py.")
    return ctx, os.path.normpath(path).replace(os.sep, "/")


def _is_plain(path: str) -> bool:
    """True if the path is relative and only leads downwards."""
    if "\0" in path or path.startswith(("/", "\\", "~")) or os.path.splitdrive(path)[0]:
        return False
    return ".." not in path.replace("\\", "/").split("/")


def _project_top(ctx: Context) -> str:
    project = find_project(ctx)
    if project is None:
        raise UsageError("Files belong to a project; choose one first.")
    return project.top
