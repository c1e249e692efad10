"""What git has to show for a task that is being closed."""

from __future__ import annotations

import os
import re

from crumbs.base import git
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.base.text import shorten
from crumbs.model import times
from crumbs.tasks.board import Board
from crumbs.tasks.task import Task

_MOST_FILES = 200


def proof(ctx: Context, board: Board, task: Task, named: str) -> tuple[str, tuple[str, ...]]:
    """Its commit and its files. Only a checkout where it was being worked on speaks for it unasked."""

    def ask(*arguments: str) -> list[str]:
        output = git.run(ctx.env, board.desk.worktree, *arguments, timeout=10) if board.desk.repository else None
        return list(filter(None, (output or "").rstrip("\n").split("\0")))

    commit, found = "", []
    start = task.last("activated", "claimed")
    began = times.seconds(task.timeline[start].time) if start >= 0 else None
    if began is not None and (task is board.active or board.leases.of(task.id)):
        since = [f"{task.base}..HEAD" if task.base.isalnum() else "HEAD", f"--since=@{began}"]
        touched = ask("log", "-z", "--format=", "--name-only", *since)
        if not task.edited or set(touched) & set(task.edited):  # Or else the commits are other work.
            commit, found = "".join(ask("rev-list", "-1", *since)), touched
    if began is not None and task is board.active:
        changed = ask("diff", "-z", "--name-only", "HEAD") + ask("ls-files", "-z", "--others", "--exclude-standard")
        found += [file for file in changed if _modified(os.path.join(board.desk.worktree, file)) >= began]
    if not commit and (logged := task.last("commit")) > task.last("reopened"):
        commit = task.timeline[logged].text.partition(" ")[0]
    if named:
        commit = "".join(ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{named}^{{commit}}"))
        if not (commit or re.fullmatch(r"[0-9a-fA-F]{6,64}", named)):  # A hash may be one that is not fetched yet.
            raise CrumbsError(f"git knows no commit {shorten(named, 60)!r} here; give its hash, a branch or a tag.")
        found = ask("show", "-z", "--format=", "--name-only", commit) if commit else []
    return commit or named, tuple(dict.fromkeys((*task.edited, *found)))[:_MOST_FILES]


def _modified(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0
