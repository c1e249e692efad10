"""Puts a change's files in place without losing an edit that someone saves at the same moment.

An editor takes no lock. So the file that is replaced or removed keeps a second name until it has been compared with
what the change started from. If it differs, it goes back.
"""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.errors import EditedMeanwhile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.store.journal import Edits
    from crumbs.store.layout import Store


def apply_all(store: Store, edits: Edits) -> None:
    """Makes every edit, or raises `EditedMeanwhile` with that file as someone saved it.

    All new content is on disk before any file is replaced, and removals come last.
    """
    staged: dict[str, files.Staged] = {}
    try:
        for file, (_, new) in edits.items():
            if new is not None:
                staged[file] = files.Staged(store.path(file), new, mode=store.file_mode, sync=False)
        files.sync_together(list(staged.values()))
        for file, new_file in staged.items():
            _replace(new_file, *edits[file])
        _sync_folders([new_file.path for new_file in staged.values()])
    except BaseException:
        for new_file in staged.values():
            new_file.discard()
        raise
    removals = {store.path(file): old for file, (old, new) in edits.items() if new is None}
    for path, old in removals.items():
        _remove(path, old)
    _sync_folders(list(removals))


def apply_unedited(store: Store, edits: Edits) -> None:
    """Makes the edits to those files that still have their old content, and leaves the others as they are."""
    while True:
        remaining = {file: edit for file, edit in edits.items() if files.read(store.path(file)) == edit[0] != edit[1]}
        try:
            apply_all(store, remaining)
        except EditedMeanwhile:
            continue
        return


def return_displaced(store: Store, edits: Edits) -> None:
    """After a kill, puts back each hand edit that had been displaced and not compared yet."""
    for file, (old, new) in edits.items():
        path = store.path(file)
        _check_displaced(os.path.realpath(path) if new is not None else path, old, new)


def _replace(staged: files.Staged, old: bytes | None, new: bytes | None) -> None:
    if files.read(staged.path) != old:
        raise EditedMeanwhile(staged.path)
    if old is not None:
        files.hard_link(staged.path, _second_name(staged.path))
    staged.publish(alone=False)
    if old is not None and not _check_displaced(staged.path, old, new):
        raise EditedMeanwhile(staged.path)


def _remove(path: str, old: bytes | None) -> None:
    if not os.path.lexists(path):
        return
    files.rename(path, _second_name(path), sync=False)
    if not _check_displaced(path, old, None):
        raise EditedMeanwhile(path)


def _check_displaced(path: str, old: bytes | None, new: bytes | None) -> bool:
    """Returns True if the displaced file is the expected one, and drops it. Otherwise it puts that file back."""
    second_name = _second_name(path)
    displaced = files.read(second_name)
    present = files.read(path)
    if displaced in (None, old) or displaced == present:
        files.discard(second_name)
        return displaced in (None, old)
    if present not in (new, None):  # Its place has been written to as well, so both versions stay.
        stem, suffix = os.path.splitext(path)
        path = f"{stem} (conflicted copy {os.urandom(2).hex()}){suffix}"
    files.rename(second_name, path)
    return False


def _second_name(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{digest(name, 6).hex()}.old{files.STAGED_SUFFIX}")


def _sync_folders(paths: list[str]) -> None:
    for folder in {os.path.dirname(path) for path in paths}:
        files.sync_folder(folder)
