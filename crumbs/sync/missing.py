"""Tells when memories that are missing here were probably not deleted on purpose."""

from __future__ import annotations

import os

from crumbs.base.text import count
from crumbs.store.layout import Store
from crumbs.sync.layout import SYNCED_FOLDERS
from crumbs.sync.version import Version, Versions

_LEAST_DOUBTED = 5  # To delete fewer than this is ordinary, even if they are most of a store.
_EVICTED_SUFFIX = ".icloud"


def why_doubted(store: Store, local: Versions, deleted: list[Version]) -> str:
    """Returns why these deletions wait for the user, or nothing if they may be sent."""
    if not deleted:
        return ""
    cause = _cause(store, local, [version for version in deleted if not version.is_retired])
    if not cause:
        return ""
    return question_about(count(len(deleted), "file"), cause)


def question_about(deleted: str, cause: str) -> str:
    return (
        f"{deleted} would be deleted on every machine, and {cause}; run `crumbs sync "
        "--missing restore` to fetch what is missing, or `crumbs sync --missing delete` if you meant it"
    )


def is_most_of_them(deleted: int, kept: int) -> bool:
    return deleted >= _LEAST_DOUBTED and deleted > kept


def _cause(store: Store, local: Versions, deleted_in_use: list[Version]) -> str:
    for version in local.values():
        if version.is_damaged:
            return f"{version.file} looks damaged"
    if placeholder := _placeholder_in(store):
        return f"{placeholder} stands for a file that is only in the cloud"
    memories = [version for version in deleted_in_use if not version.is_handoff]
    were_active = any(version.file.startswith("memory/") for version in memories)
    if were_active and not os.path.isdir(store.memory_folder):
        return "the whole folder memory/ is gone"
    kept = [version for version in local.values() if not version.is_handoff and not version.is_retired]
    return "that is most of the store" if is_most_of_them(len(memories), len(kept)) else ""


def _placeholder_in(store: Store) -> str:
    """iCloud Drive replaces a file that it evicts with a hidden one."""
    for folder in SYNCED_FOLDERS:
        for parent, _, names in os.walk(store.path(folder)):
            for name in names:
                if name.startswith(".") and name.endswith(_EVICTED_SUFFIX):
                    return os.path.relpath(os.path.join(parent, name), store.root)
    return ""
