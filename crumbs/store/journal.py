"""Makes a change to several files all or nothing, and keeps a record of what it replaced.

The record is written first, as pending. If the process dies, the next holder of the store's lock finishes the change.
"""

from __future__ import annotations

import os
import time

from crumbs.base import fastjson, files
from crumbs.base.errors import Unreachable
from crumbs.base.text import encode, one_line
from crumbs.store.applying import apply_all, apply_unedited, return_displaced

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
        # Files under state/ that go with the change: each is renamed to the other, or removed if that is empty.
        # The paths start from the store's journal folder, since the home may move before they are used.
        state_moves: list[list[str]]
        may_be_elided: bool  # Once it is complete, its record need not keep the lines that stayed as they were.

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
        links: NotRequired[dict[str, str]]  # The target of each symbolic link that it removed.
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
        apply_all(store, edits)
        is_applied = True
        afterwards()
    except Unreachable:
        reverse = {file: (new, old) for file, (old, new) in edits.items()}
        try:
            apply_unedited(store, reverse)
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
    pending = files.read(store.pending_path)
    if pending is None:
        _discard_staged(store.root)
        return
    try:
        record: JournalRecord = fastjson.loads(pending)
        edits = edits_in(record)
    except (ValueError, KeyError, TypeError):
        files.rename(store.pending_path, store.pending_path + ".damaged")
        return
    if store.exists():
        return_displaced(store, edits)
        for folder in {store.root, *(os.path.dirname(store.path(file)) for file in edits)}:
            _discard_staged(folder)
        apply_unedited(store, edits)
        afterwards()
    if "state_moves" in record and not _has_taken_effect(store, edits):
        del record["state_moves"]  # Evidence that a hand edit kept out of its task must stay in the queue.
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


def _discard_staged(folder: str) -> None:
    for name in files.names_in(folder):
        if name.endswith(files.STAGED_SUFFIX):
            files.discard(os.path.join(folder, name))


def _file_record(store: Store, record: JournalRecord) -> None:
    """Moves the pending record of a complete change into its month's folder."""
    month_folder = os.path.join(store.journal_folder, record.get("month") or record["time"][:7])
    try:
        _move_state(store, record.get("state_moves", []))
        if record.get("is_transient"):
            files.remove(store.pending_path)
            return
        kept = [edit for edit in record["files"] if not edit["file"].startswith(_UNRECORDED_FOLDER)]
        if record.get("may_be_elided"):
            kept = [_elided(edit) for edit in kept]
        if kept != record["files"]:
            write_record(store.pending_path, {**record, "files": kept})
        files.make_folder(month_folder)
        files.rename(store.pending_path, os.path.join(month_folder, record["id"] + ".json"), sync=False)
        files.append(os.path.join(month_folder, KEYS_FILE), key_line(record))
    except Unreachable:
        pass  # The change is complete. The next writer finds nothing left to apply, and files the record.


def _has_taken_effect(store: Store, edits: Edits) -> bool:
    """True if each file has the lines that the change added, whatever else has been done to it since."""
    for file, (old, new) in edits.items():
        added = set((new or b"").splitlines()) - set((old or b"").splitlines())
        if not added.issubset((files.read(store.path(file)) or b"").splitlines()):
            return False
    return True


def _move_state(store: Store, moves: list[list[str]]) -> None:
    for source, target in moves:
        path = os.path.normpath(os.path.join(store.journal_folder, source))
        if not target:
            files.remove(path)
        elif os.path.exists(path):
            files.rename(path, os.path.normpath(os.path.join(store.journal_folder, target)))


def _elided(edit: StoredEdit) -> StoredEdit:
    from crumbs.store.eliding import elided

    before = _from_json(edit["before"])
    after = _from_json(edit["after"])
    if before and after:
        before, after = elided(before, after)
    return {"file": edit["file"], "before": _to_json(before), "after": _to_json(after)}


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
