"""Finds the transcripts that the hosts keep of a project's past conversations."""

from __future__ import annotations

import glob
import hashlib
import os
from collections.abc import Iterator

from crumbs.base import fastjson, files, git
from crumbs.base.context import Context
from crumbs.base.errors import Unreachable
from crumbs.base.hosts import (
    LONGEST_CLAUDE_NAME,
    claude_config_folder,
    claude_project_name,
    codex_config_folder,
    gemini_config_folder,
)
from crumbs.base.text import decode
from crumbs.transcripts.read import Origin, origin_of


def past_transcripts(ctx: Context, folder: str) -> list[str]:
    """Returns the conversations held in the folder, below it or in its worktrees, oldest first, without subagents'."""
    project = _ProjectFolders(folder)
    paths = {*_claude_transcripts(ctx, project), *_codex_transcripts(ctx, project), *_gemini_transcripts(ctx, project)}
    modified = {}
    for path in sorted(paths):
        try:
            modified[path] = os.path.getmtime(path)
        except OSError:
            continue
    return sorted(modified, key=lambda path: modified[path])


class _ProjectFolders:
    """`roots` are the folder and its repository's worktrees, each both with and without its links resolved."""

    def __init__(self, folder: str) -> None:
        self._repository = git.find_repository(os.path.realpath(folder))
        roots = [folder]
        if self._repository:
            roots.append(self._repository.root)
            for pointer in _glob(self._repository.common_dir, "worktrees", "*", "gitdir"):
                git_file = os.path.join(os.path.dirname(pointer), _read_text(pointer).strip())
                roots.append(os.path.dirname(git_file))
        self.roots: set[str] = set()
        for root in roots:
            self.roots.add(os.path.abspath(root))
            self.roots.add(os.path.realpath(root))

    def contains(self, cwd: str) -> bool:
        """True if `cwd` is part of the project. Another repository inside the project's folder is not."""
        if not os.path.isabs(cwd) or "\0" in cwd:
            return False
        real_path = os.path.realpath(cwd)
        prefixes = tuple(os.path.join(root, "") for root in self.roots)
        if not os.path.join(real_path, "").startswith(prefixes):
            return False
        repository = git.find_repository(real_path)
        if repository is None:
            return True
        return self._repository is not None and repository.root == self._repository.root


def _claude_transcripts(ctx: Context, project: _ProjectFolders) -> Iterator[str]:
    """A folder is named by its path with dashes, which `a-b` and `a/b` share. So a transcript's own `cwd` decides."""
    names = tuple(claude_project_name(root)[:LONGEST_CLAUDE_NAME] for root in project.roots)
    for folder in _glob(claude_config_folder(ctx), "projects", "*"):
        name = os.path.basename(folder)
        if not name.startswith(names):
            continue
        for path in _glob(folder, "*.jsonl"):
            if os.path.basename(path).startswith("agent-"):  # It is a subagent's.
                continue
            cwd = _read_origin(path).cwd
            is_ours = project.contains(cwd) if cwd else name in names
            if is_ours:
                yield path


def _codex_transcripts(ctx: Context, project: _ProjectFolders) -> Iterator[str]:
    for folder in ("sessions", "archived_sessions"):
        for path in _glob(codex_config_folder(ctx), folder, "**", "rollout-*.jsonl"):
            origin = _read_origin(path)
            if not origin.is_subagent and project.contains(origin.cwd):
                yield path


def _gemini_transcripts(ctx: Context, project: _ProjectFolders) -> Iterator[str]:
    home = gemini_config_folder(ctx)
    for name in _gemini_project_names(home, project):
        chats = os.path.join(home, "tmp", name, "chats")
        for path in _glob(chats, "session-*.jsonl") + _glob(chats, "session-*.json"):
            if not _read_origin(path).is_subagent:
                yield path


def _gemini_project_names(home: str, project: _ProjectFolders) -> set[str]:
    """projects.json names each project's folder. Earlier versions named it by a hash of the path."""
    names = {hashlib.sha256(os.fsencode(root)).hexdigest() for root in project.roots}
    try:
        registry = fastjson.loads(_read_text(os.path.join(home, "projects.json")))
        names_by_cwd = registry.get("projects", registry)
        listed = {str(name) for cwd, name in names_by_cwd.items() if project.contains(cwd)}
    except (ValueError, AttributeError):
        return names
    return names | listed


def _glob(folder: str, *pattern: str) -> list[str]:
    return glob.glob(os.path.join(glob.escape(folder), *pattern), recursive=True)


def _read_origin(path: str) -> Origin:
    try:
        return origin_of(path)
    except Unreachable:
        return Origin()


def _read_text(path: str) -> str:
    try:
        return decode(files.read(path) or b"")
    except Unreachable:
        return ""
