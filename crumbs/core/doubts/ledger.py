"""A ledger is a small JSON file under state/ with an entry for each memory. Nothing else holds what it says."""

from __future__ import annotations

import os

from crumbs.base import fastjson, files
from crumbs.base.errors import Unreachable
from crumbs.base.text import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Generic, TypeVar

    # A `use.UseEntry` or a `ladder.ConsentEntry`.
    LedgerEntry = TypeVar("LedgerEntry", bound=Mapping[str, object])
    # For each memory's id, a function that takes its entry and returns the new one.
    Changes = Mapping[str, Callable[[LedgerEntry], LedgerEntry]]
else:
    # Hooks do not import typing, so at run time `Generic[LedgerEntry]` only has to give `object`.
    LedgerEntry = "LedgerEntry"
    Generic = {LedgerEntry: object}


class MemoryLedger(Generic[LedgerEntry]):
    """Reads and changes one ledger. `blank` is the entry of a memory that the file does not have."""

    def __init__(self, path: str, blank: LedgerEntry) -> None:
        self.path = path
        self._blank = blank
        self._entries: dict[str, Any] | None = None

    @property
    def entries(self) -> dict[str, Any]:
        """Returns the file's JSON, unchecked. A file that cannot be read counts as empty, so it hides no memory."""
        if self._entries is None:
            try:
                found = fastjson.loads(files.read(self.path) or b"{}")
            except (ValueError, Unreachable):
                found = None
            self._entries = found if isinstance(found, dict) else {}
        return self._entries

    def __getitem__(self, id: str) -> LedgerEntry:
        """Returns a memory's entry. A value that is missing, or has the wrong type, is taken from the blank one."""
        written = self.entries.get(id)
        if not isinstance(written, dict):
            written = {}
        values: Any = {}
        for key, default in self._blank.items():
            value = written.get(key)
            values[key] = value if type(value) is type(default) else default
        entry: LedgerEntry = values
        return entry

    def update(self, changes: Changes[LedgerEntry], wait: float) -> None:
        """Makes the changes at once, waiting at most `wait` seconds for the lock."""
        with Update(self, changes, wait):
            pass

    def staged(self, changes: Changes[LedgerEntry]) -> files.Staged:
        """Reads the file again, applies the changes, and writes the result beside it. Blank values are left out."""
        self._entries = None
        for id, change in changes.items():
            old = self[id]
            new = {**old, **change(old)}
            self.entries[id] = {key: value for key, value in new.items() if value != self._blank[key]}
        return files.Staged(self.path, encode(fastjson.dumps(self.entries) + "\n"))


class Update:
    """Changes a ledger only if the `with` block, which may hold a `Change` to the store, ends without an error."""

    def __init__(self, ledger: MemoryLedger[LedgerEntry], changes: Changes[LedgerEntry], wait: float) -> None:
        from crumbs.base.locks import Lock

        self._has_changes = bool(changes)
        self._stage: Callable[[], files.Staged] = lambda: ledger.staged(changes)
        self._lock = Lock(ledger.path + ".lock", wait)

    def __enter__(self) -> files.Staged | None:
        """Returns the new ledger. A change that is given it with `move_state` puts it in place even after a kill."""
        if not self._has_changes:
            return None
        self._lock.__enter__()
        try:
            self._staged = self._stage()
        except BaseException:
            self._lock.__exit__()
            raise
        return self._staged

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        if not self._has_changes:
            return
        try:
            if error_type:
                self._staged.discard()
            elif os.path.exists(self._staged.temporary):
                self._staged.publish()
        finally:
            self._lock.__exit__()
