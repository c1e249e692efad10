"""Reads the journal's records, newest first, and opens only those that are wanted."""

from __future__ import annotations

import heapq
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from crumbs.base import fastjson, files
from crumbs.base.text import decode, one_line
from crumbs.store import journal
from crumbs.store.layout import Store

if TYPE_CHECKING:
    from crumbs.store.journal import Edits, JournalRecord

_SUFFIX = ".json"
_REQUIRED = {"id": str, "time": str, "action": str, "door": str, "agent": str, "session": str, "memories": dict}


@dataclass
class Record:
    """One store's part of a change. `edits` leave out the housekeeping that came along with it."""

    store: Store
    about: JournalRecord
    edits: Edits

    @property
    def id(self) -> str:
        """The id of the whole change, as `log` and `undo` show it."""
        return self.about["id"].partition("-")[2]


class _RecordFile(NamedTuple):
    month: str
    name: str
    store: Store


def records(stores: Iterable[Store], *, memory: str = "", session: str = "", change: str = "") -> Iterator[Record]:
    """Yields the records of these stores, newest first. `session` may be the start of an id.

    A filter also lets every undo through, since the undos say which changes still stand.
    """
    key = _search_key(memory, session, change)
    by_store = [_record_files(store, key) for store in stores]
    for found in heapq.merge(*by_store, key=lambda file: (file.month, file.name), reverse=True):
        about = load(os.path.join(found.store.journal_folder, found.month, found.name))
        if about is None:
            continue
        tidied = set(about.get("tidied", ()))
        edits = {file: edit for file, edit in journal.edits_in(about).items() if file not in tidied}
        yield Record(found.store, about, edits)


def joined(first: Record, then: Record) -> Record:
    """Joins two steps of one change to one store. A file that came and went between them drops out."""
    edits: Edits = {}
    for file, (before, after) in (first.edits | then.edits).items():
        if file in first.edits:
            before = first.edits[file][0]
        if before != after:
            edits[file] = (before, after)

    first_files = first.about["memories"]
    then_files = then.about["memories"]
    memories: dict[str, list[str]] = {}
    for id in first_files | then_files:
        touched = dict.fromkeys([*first_files.get(id, ()), *then_files.get(id, ())])
        changed = [file for file in touched if file in edits]
        was_erased = not touched
        if changed or was_erased:
            memories[id] = changed
    about: JournalRecord = {**then.about, **first.about, "memories": memories}
    return Record(first.store, about, edits)


def load(path: str) -> JournalRecord | None:
    """Returns None for a damaged record, which must not hide the others."""
    try:
        stored = fastjson.loads(files.read(path) or b"")
        journal.edits_in(stored)  # This raises if the edits are damaged.
        is_sound = all(isinstance(stored[name], kind) for name, kind in _REQUIRED.items())
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    record: JournalRecord = stored
    return record if is_sound else None


def older_than(store: Store, instant: str, now: str) -> list[str]:
    """Returns the paths of the records from before that instant."""
    last_month = instant[:7]
    old = []
    for month in _months(store):
        # A month after the current one is searched too. Records are filed there once a clock has run ahead.
        if last_month < month <= now[:7]:
            continue
        folder = os.path.join(store.journal_folder, month)
        for name in _record_names(folder):
            path = os.path.join(folder, name)
            if month < last_month or _time_of(path) < instant:
                old.append(path)
            elif month == last_month:
                break
    return old


def drop(paths: Iterable[str]) -> None:
    """Removes these records, and each month's folder that has none left. The caller holds the store's lock."""
    folders = set()
    for path in paths:
        files.discard(path)
        folders.add(os.path.dirname(path))
    for folder in folders:
        if not _record_names(folder):
            files.remove_tree(folder)


def _search_key(memory: str, session: str, change: str) -> str:
    """Returns the text that a wanted record's `journal.key_line` contains."""
    if change:
        return f"-{change}\t"
    if memory:
        return f"\tm:{one_line(memory)}\t"
    if session:
        return f"\ts:{one_line(session)}"
    return ""


def _record_files(store: Store, key: str) -> Iterator[_RecordFile]:
    for month in reversed(_months(store)):
        folder = os.path.join(store.journal_folder, month)
        names = _record_names(folder)
        unwanted = _names_without_key(folder, key) if key else set()
        for name in reversed(names):
            if name not in unwanted:
                yield _RecordFile(month, name, store)


def _names_without_key(month_folder: str, key: str) -> set[str]:
    """Returns the records that the month's index rules out. A line that was cut short rules nothing out."""
    index = decode(files.read(os.path.join(month_folder, journal.KEYS_FILE)) or b"")
    names = set()
    for line in index.split("\n"):
        if key not in line and line.endswith("\t") and not line.endswith("\tundo\t"):
            names.add(line.partition("\t")[0] + _SUFFIX)
    return names


def _months(store: Store) -> list[str]:
    names = files.names_in(store.journal_folder)
    return [name for name in names if name[:4].isdigit() and len(name) == len("2026-03")]


def _record_names(month_folder: str) -> list[str]:
    """Returns the names of a month's records, oldest first."""
    return [name for name in files.names_in(month_folder) if name.endswith(_SUFFIX)]


def _time_of(path: str) -> str:
    """A damaged record has the empty time, which is before every other."""
    record = load(path)
    return record["time"] if record else ""
