"""Finds when each note was written and last changed: from the note itself, else from git, else from the file's time."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from crumbs.base import git
from crumbs.base.context import Context
from crumbs.importing.source import ImportItem
from crumbs.model import times

_MODIFIED_KEYS = ("modified", "metadata.modified")
_MOST_PATHSPECS = 200
_FILES_WORTH_A_FOLDER = 3
_GIT_SECONDS = 30


class CommitDates(NamedTuple):
    """The instants of a file's first and last commit."""

    first: str
    last: str


def with_dates(item: ImportItem, path: str, commits: CommitDates | None, now: str) -> ImportItem:
    """Returns the item with `created` and `updated`. `path` is the file that it came from."""
    modified = item.draft.updated or _stated_modification(item)
    created = item.draft.created
    if not created:
        known = []
        if modified:
            known.append(modified)
        if commits:
            known.append(commits.first)
        if not known:
            known.append(_file_time(path, now))
        created = min(*known, now)
    if not modified and commits and commits.last != commits.first:
        modified = min(commits.last, now)
    updated = item.draft.updated
    if not updated and modified > created:
        updated = modified
    return item.replace(created=created, updated=updated)


def commit_dates(ctx: Context, paths: Iterable[str]) -> dict[str, CommitDates]:
    """Returns the dates of those files that git knows. It takes one call for each repository."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_folder[os.path.dirname(path)].append(path)
    by_worktree: dict[str, list[str]] = defaultdict(list)
    for folder, files in by_folder.items():
        repository = git.find_repository(folder)
        if repository is None:
            continue
        if len(files) >= _FILES_WORTH_A_FOLDER and folder != repository.worktree:
            by_worktree[repository.worktree].append(folder)
        else:
            by_worktree[repository.worktree] += files
    dates: dict[str, CommitDates] = {}
    for top, wanted in by_worktree.items():
        dates.update(_dates_in_log(top, _git_log(ctx, top, wanted)))
    return dates


def _git_log(ctx: Context, top: str, wanted: list[str]) -> str:
    """Returns the log of these paths. Each commit is byte 1, its time and the changed files, with NUL between them."""
    names = [os.path.relpath(path, top).replace(os.sep, "/") for path in wanted]
    # A command line has a limit, so ask about whole top folders, or else about everything.
    if len(names) > _MOST_PATHSPECS:
        names = sorted({name.partition("/")[0] for name in names})
    if len(names) > _MOST_PATHSPECS:
        names = []
    # With no protocol allowed, a partial clone cannot fetch what it lacks.
    env = {**ctx.env, "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
    settings = ("--literal-pathspecs", "-c", "log.follow=false", "-c", "log.showSignature=false")
    command = ("log", "--root", "--no-renames", "--name-only", "-z", "--format=%x01%at", "--", *names)
    return git.run(env, top, *settings, *command, timeout=_GIT_SECONDS) or ""


def _dates_in_log(top: str, log: str) -> dict[str, CommitDates]:
    instants: dict[str, list[str]] = defaultdict(list)
    for commit in log.split("\x01"):
        seconds, *changed = commit.split("\0")
        if seconds.isdigit():
            instant = times.stamp(int(seconds))
            for name in filter(None, changed):
                instants[name.removeprefix("\n")].append(instant)
    dates = {}
    for name, when in instants.items():
        dates[os.path.join(top, *name.split("/"))] = CommitDates(min(when), max(when))
    return dates


def _stated_modification(item: ImportItem) -> str:
    for key in _MODIFIED_KEYS:
        if key in item.extra and (instant := times.parse_instant(item.extra[key])):
            return instant
    return ""


def _file_time(path: str, now: str) -> str:
    try:
        return times.stamp(os.stat(path).st_mtime)
    except OSError:
        return now
