"""The SQLite file behind a cache. Whatever goes wrong with it, the caller still gets its answer."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.errors import Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")
else:
    import _sqlite3 as sqlite3  # The wrapper only adds date adapters, at the price of importing datetime.


# After one of these errors the file is sound, so it must not be replaced.
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR_WRITE")


class Damaged(Exception):
    """SQLite can read the file, but what it holds is not what was put there."""


class Database:
    """Opens the file, or a new one if that is damaged, or a copy in memory if it cannot be written.

    `prepare` brings a connection up to date. It runs again on each replacement.
    """

    def __init__(self, path: str, wait: float, prepare: Callable[[sqlite3.Connection], None]) -> None:
        self._path = path
        self._wait = wait
        self._prepare = prepare
        # After each failure, the next of these is tried.
        self._openers = [self._open_file, self._open_new_file, self._open_copy, self._open_empty]
        self._connection: sqlite3.Connection | None = None

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Returns what `work` returns. If the database fails, the work is done again on its replacement."""
        while True:
            try:
                if self._connection is None:
                    open_next = self._openers.pop(0)
                    self._connection = open_next()
                    self._prepare(self._connection)
                return work(self._connection)
            except (sqlite3.Error, Damaged, OSError, Unreachable) as error:
                if not self._openers:
                    raise
                self.close()
                is_sound = getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE)
                if is_sound and self._openers[0] == self._open_new_file:
                    self._openers.pop(0)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None

    def _open_file(self) -> sqlite3.Connection:
        if not os.path.exists(self._path):
            files.append(self._path, b"")  # SQLite would make it readable by everyone.
        return sqlite3.connect(self._path, timeout=self._wait, isolation_level=None)

    def _open_new_file(self) -> sqlite3.Connection:
        files.discard(self._path + "-journal")
        files.discard(self._path)
        return self._open_file()

    def _open_copy(self) -> sqlite3.Connection:
        copy = self._open_empty()
        source = sqlite3.connect(self._path, timeout=0, isolation_level=None)
        try:
            source.execute("BEGIN")
            # If the file is locked, this fails at once, whereas the backup would wait.
            source.execute("SELECT count(*) FROM sqlite_master").fetchall()
            source.backup(copy)
        finally:
            source.close()
        return copy

    def _open_empty(self) -> sqlite3.Connection:
        return sqlite3.connect(":memory:", isolation_level=None)
