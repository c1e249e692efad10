"""Finds the commit and the files that show what was done for a task that is being closed."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from crumbs.base import git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.text import shorten
from crumbs.model import times
from crumbs.tasks.board import Board
from crumbs.tasks.task import Task

_MOST_FILES = 200
_HASH = r"[0-9a-fA-F]{6,64}"


class Proof(NamedTuple):
    commit: str = ""
    files: tuple[str, ...] = ()


def find_proof(ctx: Context, board: Board, task: Task, named_commit: str) -> Proof:
    """Returns the commit that the user named, or else the one that was found. The recorded edits always count."""
    found = _named_commit(ctx, board, named_commit) if named_commit else _work_in_checkout(ctx, board, task)
    commit = found.commit or _last_logged_commit(task)
    unique_files = tuple(dict.fromkeys([*task.edited, *found.files]))
    return Proof(commit, unique_files[:_MOST_FILES])


def _named_commit(ctx: Context, board: Board, name: str) -> Proof:
    commit = _ask_git(ctx, board, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    if commit:
        return Proof(commit, _ask_git_for_files(ctx, board, "show", "--format=", "--name-only", commit))
    if re.fullmatch(_HASH, name):  # It may be a commit that has not been fetched yet.
        return Proof(name)
    raise CrumbsError(f"git knows no commit {shorten(name, 60)!r} here; give its hash, a branch or a tag.")


def _work_in_checkout(ctx: Context, board: Board, task: Task) -> Proof:
    """Returns what changed here since work last began. That counts only if the task is active here, or leased."""
    is_active_here = task is board.active
    start_index = task.last("activated", "claimed")
    if start_index < 0 or not (is_active_here or board.leases.of(task.id)):
        return Proof()
    began = times.seconds(task.timeline[start_index].time)
    committed = _commits_since(ctx, board, task, began)
    if not is_active_here:
        return committed
    return Proof(committed.commit, committed.files + _uncommitted_since(ctx, board, began))


def _commits_since(ctx: Context, board: Board, task: Task, began: int) -> Proof:
    """Returns the newest of those commits, and the files of them all."""
    revisions = f"{task.base}..HEAD" if task.base.isalnum() else "HEAD"
    since = f"--since=@{began}"
    touched = _ask_git_for_files(ctx, board, "log", "--format=", "--name-only", revisions, since)
    is_other_work = task.edited and set(touched).isdisjoint(task.edited)
    if is_other_work:
        return Proof()
    return Proof(_ask_git(ctx, board, "rev-list", "-1", revisions, since), touched)


def _uncommitted_since(ctx: Context, board: Board, began: int) -> tuple[str, ...]:
    changed = _ask_git_for_files(ctx, board, "diff", "--name-only", "HEAD")
    untracked = _ask_git_for_files(ctx, board, "ls-files", "--others", "--exclude-standard")
    return tuple(file for file in changed + untracked if _modified_at(board.local.worktree, file) >= began)


def _last_logged_commit(task: Task) -> str:
    """Returns the newest commit in the timeline, unless the task was reopened after it."""
    index = task.last("commit")
    if index <= task.last("reopened"):
        return ""
    return task.timeline[index].text.partition(" ")[0]


def _ask_git(ctx: Context, board: Board, *arguments: str) -> str:
    """Returns git's output, or "" if git fails or there is no repository."""
    if board.local.repository is None:
        return ""
    output = git.run(ctx.env, board.local.worktree, *arguments, timeout=10) or ""
    return output.rstrip("\n")


def _ask_git_for_files(ctx: Context, board: Board, command: str, *arguments: str) -> tuple[str, ...]:
    output = _ask_git(ctx, board, command, "-z", *arguments)
    return tuple(file for file in output.split("\0") if file)


def _modified_at(worktree: str, file: str) -> float:
    try:
        return os.lstat(os.path.join(worktree, file)).st_mtime
    except OSError:
        return 0.0
