"""An operating-system lock with a bounded wait. It dies with its process, so it is never stuck."""

from __future__ import annotations

import os
import sys
import time

from crumbs.base import files
from crumbs.base.errors import Unreachable, cannot

_FIRST_PAUSE = 0.001
_LONGEST_PAUSE = 0.02

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Busy(Unreachable):
    """Another process held the lock for the whole wait."""


class Lock:
    """A `with` block that holds the lock on a file. It raises `Busy` after waiting for `wait` seconds."""

    def __init__(self, path: str, wait: float) -> None:
        self._path = path
        self._wait = wait

    def __enter__(self) -> Lock:
        while True:
            self._open_and_acquire()
            if self._is_still_there():
                return self
            os.close(self._descriptor)  # The clean-up removed the file while this process waited for it.

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)

    def _is_still_there(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._descriptor), os.stat(self._path))
        except FileNotFoundError:
            return False

    def _open_and_acquire(self) -> None:
        files.make_folder(os.path.dirname(self._path))
        try:
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, files.PRIVATE_FILE)
        except OSError as error:
            raise cannot("lock", self._path, error) from error
        try:
            self._acquire()
        except BaseException:
            os.close(self._descriptor)
            raise

    def _acquire(self) -> None:
        deadline = time.monotonic() + self._wait
        pause = _FIRST_PAUSE
        while True:
            try:
                _try_lock(self._descriptor)
                return
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= deadline:
                    raise Busy(
                        f"Another crumbs process has held {self._path} for {self._wait:.0f} s; "
                        "try again when it has finished."
                    ) from None
            except OSError as error:
                raise cannot("lock", self._path, error) from error
            time.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)
