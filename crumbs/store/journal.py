"""Makes a change to several files all or nothing, and keeps a record of what it replaced.

The record is written first, as pending. If the process dies, the next holder of the store's lock finishes the change.
"""

from __future__ import annotations

import os
import time

from crumbs.base import fastjson, files
from crumbs.base.errors import Unreachable
from crumbs.base.text import encode, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NotRequired, TypedDict

    from crumbs.base.context import Context, Door
    from crumbs.store.layout import Store

    # Each file's content before and after, by its path inside the store. None means that there is no such file.
    Edits = dict[str, tuple[bytes | None, bytes | None]]
    # A file's content in JSON: its text, or {"hex": ...} if it is not UTF-8, or None if there is no such file.
    StoredContent = str | dict[str, str] | None

    class StoredEdit(TypedDict):
        file: str
        before: StoredContent
        after: StoredContent

    class Notes(TypedDict, total=False):
        """What an operation may add to the record of its change."""

        undoes: str  # The id of the change that this one undoes.
        way_back: str  # The backup that reverts this change, which the journal alone cannot.
        tasks_before: str  # This machine's active tasks and leases, as JSON.
        tasks_after: str

    class JournalRecord(Notes):
        """The JSON that the journal keeps for one change to one store."""

        id: str  # Its place in the order of all changes, a hyphen, and the change's id.
        time: str
        action: str
        door: Door
        agent: str
        session: str
        user_present: NotRequired[bool]
        memories: dict[str, list[str]]  # The files of each memory that it touched, by id.
        files: list[StoredEdit]
        month: NotRequired[str]  # The folder that it is filed in, if that is not the month of its `time`.
        tidied: NotRequired[list[str]]  # The files that changed only as housekeeping.
        is_transient: NotRequired[bool]  # The record is dropped once the change is complete.
        scrubbed: NotRequired[bool]  # `forget --hard` has taken text out of it.


# Each month's folder has this index. A record that is missing from it is still found, only more slowly.
KEYS_FILE = "keys.tsv"
# A restore may write secret pointers. They are left out of its record, since `log` shows whatever a record holds.
_UNRECORDED_FOLDER = "secrets/"


def next_id_and_month(ctx: Context, change_id: str, now: str) -> tuple[str, str]:
    """Returns a new record's id and month. Both sort after those of all stores so far, even if the clock went back."""
    order = time.time_ns()
    month = now[:7]
    path = ctx.state("last-change")
    last = files.load_state(path)
    if last:
        last_order, last_month = last
        if last_order >= order:
            order = last_order + 1
            month = max(last_month, month)
    files.save_state(path, (order, month))
    return f"{order:016x}-{change_id}", month


def commit(store: Store, edits: Edits, record: JournalRecord, afterwards: Callable[[], None]) -> None:
    """Applies the edits, then runs `afterwards`. If either fails, the files are put back as they were."""
    write_record(store.pending_path, record)
    is_applied = False
    try:
        _apply(store, edits)
        is_applied = True
        afterwards()
    except Unreachable:
        reverse = {file: (new, old) for file, (old, new) in edits.items()}
        try:
            _apply(store, reverse)
        except Unreachable:
            if is_applied:
                return  # There is no room for the old files, so the change stands. The next command does the rest.
            raise
        files.remove(store.pending_path)
        if is_applied:
            afterwards()  # The cache may have seen the new files.
        raise
    _file_record(store, record)


def finish_interrupted(store: Store, afterwards: Callable[[], None]) -> None:
    """Completes the change that a killed process left pending, if there is one. The caller holds the store's lock.

    A file that someone has edited since then is left as they made it.
    """
    _discard_staged(store.journal_folder)
    _discard_staged(store.root)
    pending = files.read(store.pending_path)
    if pending is None:
        return
    try:
        record: JournalRecord = fastjson.loads(pending)
        edits = edits_in(record)
    except (ValueError, KeyError, TypeError):
        files.rename(store.pending_path, store.pending_path + ".damaged")
        return
    if store.exists():
        for folder in {os.path.dirname(store.path(file)) for file in edits}:
            _discard_staged(folder)
        _apply(store, edits)
        afterwards()
    _file_record(store, record)


def stored_edits(edits: Edits) -> list[StoredEdit]:
    """Returns the edits in the form that a record stores. `edits_in` reads them back."""
    return [{"file": file, "before": _to_json(old), "after": _to_json(new)} for file, (old, new) in edits.items()]


def edits_in(record: JournalRecord) -> Edits:
    return {edit["file"]: (_from_json(edit["before"]), _from_json(edit["after"])) for edit in record["files"]}


def write_record(path: str, record: JournalRecord) -> None:
    files.write(path, encode(fastjson.dumps(record, 1) + "\n"))


def key_line(record: JournalRecord) -> bytes:
    """Returns the record's line in `KEYS_FILE`. It holds ids alone, and no memory's text."""
    keys = [record["id"], f"s:{record['session']}"]
    keys += [f"m:{id}" for id in record["memories"]]
    if "undoes" in record:
        keys.append("undo")
    return encode("\t".join(map(one_line, keys)) + "\t\n")


def _apply(store: Store, edits: Edits) -> None:
    """Changes each file that still has its old content.

    All new content is on disk before any file is replaced, and removals come last.
    """
    to_write: dict[str, bytes] = {}
    to_remove: list[str] = []
    for file, (old, new) in edits.items():
        path = store.path(file)
        if files.read(path) != old or old == new:
            continue
        if new is None:
            to_remove.append(path)
        else:
            to_write[path] = new
    _write_together(to_write, store.file_mode)
    files.remove(*to_remove)


def _write_together(contents: dict[str, bytes], mode: int) -> None:
    staged: list[files.Staged] = []
    try:
        for path, content in contents.items():
            staged.append(files.Staged(path, content, mode=mode, sync=False))
        files.sync_together(staged)
        for file in staged:
            file.publish(alone=False)
        for folder in {os.path.dirname(file.path) for file in staged}:
            files.sync_folder(folder)
    except BaseException:
        for file in staged:
            file.discard()
        raise


def _discard_staged(folder: str) -> None:
    for name in files.names_in(folder):
        if name.endswith(files.STAGED_SUFFIX):
            files.discard(os.path.join(folder, name))


def _file_record(store: Store, record: JournalRecord) -> None:
    """Moves the pending record of a complete change into its month's folder."""
    month_folder = os.path.join(store.journal_folder, record.get("month") or record["time"][:7])
    try:
        if record.get("is_transient"):
            files.remove(store.pending_path)
            return
        kept = [edit for edit in record["files"] if not edit["file"].startswith(_UNRECORDED_FOLDER)]
        if len(kept) < len(record["files"]):
            write_record(store.pending_path, {**record, "files": kept})
        files.make_folder(month_folder)
        files.rename(store.pending_path, os.path.join(month_folder, record["id"] + ".json"), sync=False)
        files.append(os.path.join(month_folder, KEYS_FILE), key_line(record))
    except Unreachable:
        pass  # The change is complete. The next writer finds nothing left to apply, and files the record.


def _to_json(content: bytes | None) -> StoredContent:
    if content is None:
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return {"hex": content.hex()}


def _from_json(stored: StoredContent) -> bytes | None:
    if stored is None:
        return None
    if isinstance(stored, dict):
        return bytes.fromhex(stored["hex"])
    return stored.encode()
