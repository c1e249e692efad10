"""When each note was written and last changed: by its own word, else by git, else by the file's time."""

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


class History(NamedTuple):
    """The instants of a file's first and last commit."""

    first: str
    last: str


def dated(item: ImportItem, path: str, history: History | None, now: str) -> ImportItem:
    """`path` is the file that the item came from."""
    stated = (times.parse_instant(item.extra[key]) for key in _MODIFIED_KEYS if key in item.extra)
    modified = item.draft.updated or next(filter(None, stated), "")
    created = item.draft.created
    if not created:
        known = [instant for instant in (modified, history.first if history else "") if instant]
        created = min(*(known or [_file_time(path, now)]), now)
    if not modified and history and history.last != history.first:
        modified = min(history.last, now)
    updated = item.draft.updated or (modified if modified > created else "")
    return item.replace(created=created, updated=updated)


def histories(ctx: Context, paths: Iterable[str]) -> dict[str, History]:
    """Of those files that git knows. It takes one call for each repository."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_folder[os.path.dirname(path)].append(path)
    pathspecs: dict[str, list[str]] = defaultdict(list)
    for folder, files in by_folder.items():
        if repository := git.find_repository(folder):
            is_whole = len(files) >= _FILES_WORTH_A_FOLDER and folder != repository.worktree
            pathspecs[repository.worktree] += [folder] if is_whole else files
    found: dict[str, History] = {}
    for top, wanted in pathspecs.items():
        found |= _log(ctx, top, wanted)
    return found


def _log(ctx: Context, top: str, wanted: list[str]) -> dict[str, History]:
    names = [os.path.relpath(path, top).replace(os.sep, "/") for path in wanted]
    if len(names) > _MOST_PATHSPECS:  # A command line has a limit.
        names = sorted({name.partition("/")[0] for name in names})
    if len(names) > _MOST_PATHSPECS:
        names = []
    # With no protocol allowed, a partial clone cannot fetch what it lacks.
    env = {**ctx.env, "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
    settings = ("--literal-pathspecs", "-c", "log.follow=false", "-c", "log.showSignature=false")
    command = ("log", "--root", "--no-renames", "--name-only", "-z", "--format=%x01%at", "--", *names)
    output = git.run(env, top, *settings, *command, timeout=_GIT_SECONDS) or ""
    instants: dict[str, list[str]] = defaultdict(list)
    for commit in output.split("\x01"):
        seconds, *changed = commit.split("\0")
        if seconds.isdigit():
            instant = times.stamp(int(seconds))
            for name in filter(None, changed):
                instants[name.removeprefix("\n")].append(instant)
    return {os.path.join(top, *name.split("/")): History(min(when), max(when)) for name, when in instants.items()}


def _file_time(path: str, now: str) -> str:
    try:
        return times.stamp(os.stat(path).st_mtime)
    except OSError:
        return now
