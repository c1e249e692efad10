"""Tells whose notes a folder of Claude Code's holds.

Claude Code names the folder after the project's path, with a dash for every character but ASCII letters and digits. So
`a-b` and `a/b` share one, and so do any two names of one length in another script. Its transcripts say who used it.
"""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.digest import digest
from crumbs.base.hosts import claude_project_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context

_HEAD_BYTES = 64 * 1024
_CWD_KEY = b'"cwd":'


def other_owner(ctx: Context, memory_folder: str, project_folder: str) -> str:
    """Returns another project that Claude Code has kept in the folder of this project's notes, if there is one.

    A project that has only been renamed is none: its old folder is gone, and the new one has a transcript.
    """
    folder = os.path.dirname(memory_folder)
    name = claude_project_name(project_folder)
    if os.path.basename(folder) != name:
        return ""  # The user's settings chose this folder.
    owners = {cwd for cwd in _working_folders(ctx, folder) if claude_project_name(cwd) == name}
    others = sorted(cwd for cwd in owners if not _is_same_folder(cwd, project_folder))
    is_ours_too = len(others) < len(owners)
    if is_ours_too:
        others = [cwd for cwd in others if os.path.isdir(cwd)]
    return others[0] if others else ""


def _is_same_folder(first: str, second: str) -> bool:
    try:
        return first == second or os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def _working_folders(ctx: Context, folder: str) -> set[str]:
    """Returns where each conversation in the folder started. A transcript is read for that only once."""
    cache_path = ctx.state("cache", "claude-folders", digest(folder).hex())
    cached: dict[str, str] = files.load_state(cache_path) or {}
    found = {}
    for name in files.names_in(folder):
        if name.endswith(".jsonl"):
            found[name] = cached.get(name) or _first_cwd(os.path.join(folder, name))
    if found != cached:
        files.save_state(cache_path, found)
    return set(found.values())


def _first_cwd(transcript: str) -> str:
    for line in files.read_start(transcript, _HEAD_BYTES).split(b"\n"):
        cwd = fastjson.from_file(line).get("cwd") if _CWD_KEY in line else None
        if isinstance(cwd, str):
            return cwd
    return ""
