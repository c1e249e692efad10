"""A small JSON file under state/ with an entry for each memory. It is no cache: nothing else holds what it says."""

from __future__ import annotations

from crumbs.base import fastjson, files
from crumbs.base.errors import Unreachable
from crumbs.base.text import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    LedgerEntry = dict[str, Any]
    Changes = Mapping[str, Callable[[LedgerEntry], LedgerEntry]]


class MemoryLedger:
    """`blank` has an entry's keys, each with its default. A value of another type is ignored."""

    def __init__(self, path: str, blank: Mapping[str, Any]) -> None:
        self.path, self._blank = path, blank
        self._entries: dict[str, Any] | None = None

    @property
    def entries(self) -> dict[str, Any]:
        """A file that cannot be read is empty: it must not hide the memories."""
        if self._entries is None:
            try:
                found = fastjson.loads(files.read(self.path) or b"{}")
            except (ValueError, Unreachable):
                found = None
            self._entries = found if isinstance(found, dict) else {}
        return self._entries

    def __getitem__(self, id: str) -> LedgerEntry:
        written = self.entries.get(id)
        written = written if isinstance(written, dict) else {}
        return {
            key: written[key] if type(written.get(key)) is type(default) else default
            for key, default in self._blank.items()
        }

    def update(self, changes: Changes, wait: float) -> None:
        with Update(self, changes, wait):
            pass

    def staged(self, changes: Changes) -> files.Staged:
        """Gives each function its memory's entry as the file has it now, and keeps what that returns."""
        self._entries = None
        for id, change in changes.items():
            entry = self[id] | change(self[id])
            self.entries[id] = {key: value for key, value in entry.items() if value != self._blank[key]}
        return files.Staged(self.path, encode(fastjson.dumps(self.entries) + "\n"))


class Update:
    """Stages a ledger's change, and makes it only if its block, such as a `Change` to the store, ends well."""

    def __init__(self, ledger: MemoryLedger, changes: Changes, wait: float) -> None:
        from crumbs.base.locks import Lock

        self._ledger, self._changes, self._lock = ledger, changes, Lock(ledger.path + ".lock", wait)

    def __enter__(self) -> None:
        if self._changes:
            self._lock.__enter__()
            try:
                self._staged = self._ledger.staged(self._changes)
            except BaseException:
                self._lock.__exit__()
                raise

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if self._changes:
            try:
                self._staged.discard() if kind else self._staged.publish()
            finally:
                self._lock.__exit__()
