"""A change as people see it: who made it, what became of each memory, and whether it still stands."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from crumbs.base.text import decode, unix_lines
from crumbs.history.results import ChangeData, ItemData, ItemOutcome
from crumbs.model import codec
from crumbs.model.memory import Memory
from crumbs.model.types import Status
from crumbs.store.layout import IDENTITY_FILE, IMPORT_LEDGER, Store
from crumbs.store.past import Record, joined, records
from crumbs.sync.ledger import LEDGER_FILE
from crumbs.tasks import task

MOST_ITEMS = 20  # How many items are listed for a change that was not asked for by its id.
_MOST_DIFF_LINES = 2000
_HOUSEKEEPING_ACTIONS = ("index", "recover", "handoff")
BOOKKEEPING_FILES = (IDENTITY_FILE, LEDGER_FILE, IMPORT_LEDGER)
_UNLISTED_FIELDS = {"id", "file", "status", "updated"}
_OUTCOME_BY_NEW_STATUS: dict[Status, ItemOutcome] = {
    "active": "restored",
    "pending": "proposed",
    "superseded": "superseded",
    "archived": "archived",
    "deleted": "forgotten",
}


@dataclass(frozen=True)
class FileVersion:
    """A file as it was before or after a change. `file` is its path inside the store."""

    file: str
    content: bytes

    @property
    def top_folder(self) -> str:
        return self.file.partition("/")[0]

    def lines(self) -> list[str]:
        return unix_lines(decode(self.content)).splitlines()


_NO_FILE = FileVersion("/dev/null", b"")


def parse_memory(file: str, content: bytes) -> Memory:
    """Reads a memory from the content that the journal holds for its file."""
    memory, _ = codec.parse(decode(content), file)
    return memory


@dataclass
class ChangedItem:
    """A memory that a change touched, or another file if there is no `id`."""

    store: Store
    id: str
    old: FileVersion | None
    new: FileVersion | None

    @property
    def file(self) -> str:
        version = self.new or self.old
        return version.file if version else ""

    def memories(self) -> list[Memory]:
        """Returns the memory before and after the change, as far as it existed."""
        versions = (self._memory_in(self.old), self._memory_in(self.new))
        return [memory for memory in versions if memory]

    def data(self, *, diff: bool) -> ItemData:
        old = self._memory_in(self.old)
        new = self._memory_in(self.new)
        data: ItemData = {
            "id": self.id or None,
            "title": self.file or None,
            "type": None,
            "scope": self.store.scope,
            "path": self.store.path(self.file) if self.file else None,
            "what": self._outcome(old, new),
            "fields": _changed_fields(old, new) if old and new else [],
            "diff": self._diff() if diff else None,
        }
        memory = new or old
        version = self.new or self.old
        if memory:
            data["type"] = memory.type
            data["title"] = memory.title
        elif version and version.file.startswith(f"{task.FOLDER}/"):
            data["type"] = "task"
            data["title"] = task.Task(version.file, decode(version.content)).title
        return data

    def _memory_in(self, version: FileVersion | None) -> Memory | None:
        if version and self.id:
            return parse_memory(version.file, version.content)
        return None

    def _outcome(self, old: Memory | None, new: Memory | None) -> ItemOutcome:
        if not self.new:
            return "removed" if self.old else "erased"
        if not self.old:
            return "proposed" if new and new.status == "pending" else "added"
        if old and new and old.status != new.status:
            return _status_outcome(old.status, new.status)
        if self.old.top_folder == self.new.top_folder:
            return "edited"
        return "archived" if self.new.top_folder == "archive" else "moved"

    def _diff(self) -> str:
        old = self.old or _NO_FILE
        new = self.new or _NO_FILE
        diff = difflib.unified_diff(old.lines(), new.lines(), old.file, new.file, lineterm="")
        lines = list(islice(diff, _MOST_DIFF_LINES + 1))
        if len(lines) > _MOST_DIFF_LINES:
            lines[-1] = "…"
        return "\n".join(lines)


def _status_outcome(old: Status, new: Status) -> ItemOutcome:
    if old == "pending" and new == "active":
        return "accepted"
    if old == "pending" and new == "deleted":
        return "rejected"
    return _OUTCOME_BY_NEW_STATUS[new]


def _changed_fields(old: Memory, new: Memory) -> list[str]:
    names = {*old.fields(), *new.fields()} - _UNLISTED_FIELDS
    if not (old.has_own_title or new.has_own_title):
        names.discard("title")  # It only follows the text.
    return [name for name in sorted(names) if getattr(old, name) != getattr(new, name)]


class LoggedChange:
    """One change in the log.

    `parts` has one record for each store that it wrote to, and `undone_by` is the id of the undo that reverted it.
    """

    def __init__(self, parts: Sequence[Record], undone_by: str) -> None:
        by_store: dict[str, Record] = {}
        for part in parts:
            earlier = by_store.get(part.store.root)
            by_store[part.store.root] = joined(earlier, part) if earlier else part
        self.parts = list(by_store.values())
        self.undone_by = undone_by
        self.id = self.parts[0].id
        self.about = self.parts[0].about
        self.action: str = self.about["action"]

    @property
    def is_undo(self) -> bool:
        return "undoes" in self.about

    @property
    def is_by_user(self) -> bool:
        return bool(self.about.get("user_present"))

    @property
    def is_housekeeping(self) -> bool:
        is_empty = not any(part.edits or part.about.get("scrubbed") for part in self.parts)
        return is_empty or self.action in _HOUSEKEEPING_ACTIONS or self.about["door"] == "hook"

    def items(self) -> list[ChangedItem]:
        """Returns what it touched. The store's own bookkeeping is listed only if there is nothing else."""
        items: list[ChangedItem] = []
        for part in self.parts:
            items += _items_of(part)
        notable = [item for item in items if item.id or item.file not in BOOKKEEPING_FILES]
        return notable or items

    def obstacle(self) -> str:
        """Returns why it cannot be undone whatever the files are now, or nothing if no such reason is known."""
        if self.undone_by:
            return f"it has been undone; `crumbs undo {self.undone_by}` does it again"
        if way_back := self.about.get("way_back"):
            return f"it is not all in the journal; `crumbs backup restore {way_back}` is the way back"
        if self.action == "erase" or any(part.about.get("scrubbed") and not part.edits for part in self.parts):
            return "its text was erased for good; only a backup can still have it"
        if not any(part.edits for part in self.parts) or self.action in _HOUSEKEEPING_ACTIONS:
            return "it only put the folders in order; `crumbs restore` brings a memory back"
        return ""

    def data(self, *, diff: bool = False, memory: str = "", most: int | None = None) -> ChangeData:
        """Returns the JSON form, with at `most` so many items. The item of the `memory` with that id comes first."""
        items = self.items()
        if memory:
            items.sort(key=lambda item: item.id != memory)
        agent = self.about["agent"] or None
        return {
            "id": self.id,
            "time": self.about["time"],
            "action": self.action,
            "who": "user" if self.is_by_user else agent,
            "door": self.about["door"],
            "agent": agent,
            "session": self.about["session"] or None,
            "items": [item.data(diff=diff) for item in items[:most]],
            "total": len(items),
            "undoes": self.about.get("undoes"),
            "undone_by": self.undone_by or None,
            "obstacle": self.obstacle() or None,
            "housekeeping": self.is_housekeeping,
        }


def logged_changes(
    stores: Sequence[Store], *, memory: str = "", session: str = "", change: str = ""
) -> Iterator[LoggedChange]:
    """Yields the changes that match the filters, newest first. An undo that was itself undone has no effect."""
    undone_by: dict[str, str] = {}
    found = records(stores, memory=memory, session=session, change=change)
    for id, group in groupby(found, lambda record: record.id):
        oldest_first = list(reversed(list(group)))
        logged = LoggedChange(oldest_first, undone_by.get(id, ""))
        if logged.is_undo and not logged.undone_by:
            undone_by.setdefault(logged.about["undoes"], id)
        if memory and not any(memory in part.about["memories"] for part in logged.parts):
            continue
        if change and change != id:
            continue
        if logged.about["session"].startswith(session):
            yield logged


def _items_of(record: Record) -> list[ChangedItem]:
    items = []
    memory_files: set[str] = set()
    for id, its_files in record.about["memories"].items():
        memory_files.update(its_files)
        edited = [file for file in its_files if file in record.edits]
        was_erased = not its_files
        if edited or was_erased:
            items.append(_item(record, id, edited))
    for file in record.edits:
        if file not in memory_files:
            items.append(_item(record, "", [file]))
    return items


def _item(record: Record, id: str, edited: Sequence[str]) -> ChangedItem:
    """Joins the edits of one item. A memory that moved has two files, of which one went and one came."""
    item = ChangedItem(record.store, id, None, None)
    for file in edited:
        before, after = record.edits[file]
        if item.old is None and before is not None:
            item.old = FileVersion(file, before)
        if item.new is None and after is not None:
            item.new = FileVersion(file, after)
    return item
