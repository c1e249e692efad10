"""A change as people see it: who made it, what became of each memory, and whether it still stands."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from crumbs.base.text import decode, unix_lines
from crumbs.model import codec
from crumbs.model.memory import Memory
from crumbs.store.layout import IDENTITY_FILE, Store
from crumbs.store.past import Record, joined, records
from crumbs.sync.ledger import LEDGER_FILE
from crumbs.tasks import task

MOST_ITEMS = 20  # Of a change that is not asked for by name.
_HOUSEKEEPING = ("index", "recover", "handoff")
_BOOKKEEPING = (IDENTITY_FILE, LEDGER_FILE, "imported.txt")
_BECOMES = {"active": "restored", "deleted": "forgotten", "pending": "proposed"}
_LEAVES_THE_INBOX = {"active": "accepted", "deleted": "rejected"}
_UNREMARKABLE = {"id", "file", "status", "updated"}
_MOST_DIFF_LINES = 2000


@dataclass
class ChangedItem:
    """A memory, or another file when there is no `id`. `old` and `new` are a file's name and content."""

    store: Store
    id: str
    old: tuple[str, bytes] | None
    new: tuple[str, bytes] | None

    @property
    def file(self) -> str:
        return next((side[0] for side in (self.new, self.old) if side), "")

    def versions(self) -> list[Memory | None]:
        sides = (self.old, self.new)
        return [codec.parse(decode(side[1]), side[0])[0] if side and self.id else None for side in sides]

    def data(self, *, diff: bool) -> dict[str, Any]:
        old, new = self.versions()
        memory = new or old
        keys = sorted({*vars(old), *vars(new)} - _UNREMARKABLE) if old and new else []
        fields = [key for key in keys if getattr(old, key) != getattr(new, key)]
        if old and new and not (old.has_own_title or new.has_own_title):
            fields = [key for key in fields if key != "title"]
        type, title = (memory.type, memory.title) if memory else self._other_file()
        return {
            "id": self.id or None,
            "title": title,
            "type": type,
            "scope": self.store.scope,
            "path": self.store.path(self.file) if self.file else None,
            "what": self._what(old, new),
            "fields": fields,
            "diff": self._diff() if diff else None,
        }

    def _other_file(self) -> tuple[str | None, str | None]:
        """Its type and its title."""
        if (side := self.new or self.old) and side[0].startswith(f"{task.FOLDER}/"):
            return "task", task.Task(side[0], decode(side[1])).title
        return None, self.file or None

    def _what(self, old: Memory | None, new: Memory | None) -> str:
        if not self.new:
            return "removed" if self.old else "erased"
        if not self.old:
            return "proposed" if new and new.status == "pending" else "added"
        if old and new and old.status != new.status:
            return (_BECOMES | (_LEAVES_THE_INBOX if old.status == "pending" else {})).get(new.status, new.status)
        folders = [side[0].partition("/")[0] for side in (self.old, self.new)]
        return "edited" if folders[0] == folders[1] else "archived" if folders[1] == "archive" else "moved"

    def _diff(self) -> str:
        (old_name, old), (new_name, new) = (side or ("/dev/null", b"") for side in (self.old, self.new))
        was, now = (unix_lines(decode(content)).splitlines() for content in (old, new))
        lines = list(islice(difflib.unified_diff(was, now, old_name, new_name, lineterm=""), _MOST_DIFF_LINES + 1))
        return "\n".join(lines[:_MOST_DIFF_LINES] + ["…"] * (len(lines) > _MOST_DIFF_LINES))


@dataclass
class LoggedChange:
    """`parts` has a record for each store that the change wrote to."""

    parts: list[Record]
    undone_by: str

    def __post_init__(self) -> None:
        by_store: dict[str, Record] = {}
        for part in self.parts:
            earlier = by_store.get(part.store.root)
            by_store[part.store.root] = joined(earlier, part) if earlier else part
        self.parts = list(by_store.values())

    @property
    def id(self) -> str:
        return self.parts[0].id

    @property
    def about(self) -> dict[str, Any]:
        return self.parts[0].about

    @property
    def action(self) -> str:
        return str(self.about["action"])

    @property
    def is_housekeeping(self) -> bool:
        is_idle = not any(part.edits or part.about.get("scrubbed") for part in self.parts)
        return is_idle or self.action in _HOUSEKEEPING or self.about["door"] == "hook"

    def items(self) -> list[ChangedItem]:
        found = [item for part in self.parts for item in _items(part)]
        return [item for item in found if item.id or item.file not in _BOOKKEEPING] or found

    def obstacle(self) -> str:
        """Why it cannot be undone, whatever the files are now. Empty when nothing is known to stand in the way."""
        if self.undone_by:
            return f"it has been undone; `crumbs undo {self.undone_by}` does it again"
        if self.action == "sync":
            return "the next sync would bring it back; edit or forget the memory, or undo it on the machine that did it"
        if way_back := self.about.get("way_back"):
            return f"it is not all in the journal; `crumbs backup restore {way_back}` is the way back"
        if self.action == "erase" or any(part.about.get("scrubbed") and not part.edits for part in self.parts):
            return "its text was erased for good; only a backup can still have it"
        if not any(part.edits for part in self.parts) or self.action in _HOUSEKEEPING:
            return "it only put the folders in order; `crumbs restore` brings a memory back"
        return ""

    def data(self, *, diff: bool = False, memory: str = "", most: int | None = None) -> dict[str, Any]:
        """With `memory`, that one's item comes first."""
        about, items = self.about, sorted(self.items(), key=lambda item: not memory or item.id != memory)
        return {
            "id": self.id,
            "time": about["time"],
            "action": self.action,
            "who": "user" if about.get("user_present") else about["agent"] or None,
            "door": about["door"],
            "agent": about["agent"] or None,
            "session": about["session"] or None,
            "items": [item.data(diff=diff) for item in items[:most]],
            "total": len(items),
            "undoes": about.get("undoes"),
            "undone_by": self.undone_by or None,
            "obstacle": self.obstacle() or None,
            "housekeeping": self.is_housekeeping,
        }


def entries(
    stores: Sequence[Store], *, memory: str = "", session: str = "", change: str = ""
) -> Iterator[LoggedChange]:
    """Newest first. An undo that was itself undone counts for nothing."""
    undone: dict[str, str] = {}
    for id, group in groupby(records(stores, memory=memory, session=session, change=change), lambda part: part.id):
        entry = LoggedChange(list(group)[::-1], undone.get(id, ""))
        if "undoes" in entry.about and not entry.undone_by:
            undone.setdefault(entry.about["undoes"], id)
        is_about = not memory or any(memory in part.about["memories"] for part in entry.parts)
        if is_about and entry.about["session"].startswith(session) and change in ("", id):
            yield entry


def _items(record: Record) -> Iterator[ChangedItem]:
    def item(id: str, its_files: Sequence[str]) -> ChangedItem:
        contents = [(file, record.edits[file]) for file in its_files if file in record.edits]
        old, new = (next(((f, c) for f, edit in contents if (c := edit[n]) is not None), None) for n in (0, 1))
        return ChangedItem(record.store, id, old, new)

    memories = record.about["memories"]
    for id, its_files in memories.items():
        if not its_files or any(file in record.edits for file in its_files):
            yield item(id, its_files)
    known = {file for its_files in memories.values() for file in its_files}
    yield from (item("", [file]) for file in record.edits if file not in known)
