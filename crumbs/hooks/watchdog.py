"""Ends a hook that is stuck, even inside a call to a dead mount, which no signal interrupts."""

from __future__ import annotations

import _thread
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_RESCUE_SECONDS = 6.5
_ABANDON_SECONDS = 8  # This is inside the 10 s that hosts are told to wait.


class Abandoned(BaseException):
    """Raised by the alarm. It is not an Exception, so that nothing catches it before the hook's `main`."""


class Watchdog:
    """Runs `rescue` in a thread of its own if the hook is late, and ends the process soon after that."""

    def __init__(self) -> None:
        self.rescue: Callable[[], None] = lambda: None
        self._reply = _thread.allocate_lock()
        self._done = _thread.allocate_lock()

    def start(self) -> None:
        self._done.acquire()
        try:
            _thread.start_new_thread(self._watch, ())
        except RuntimeError:
            pass  # A limit on processes or memory allows no thread. The alarm is still there.
        _set_alarm()

    def stop(self) -> None:
        if self._done.locked():
            self._done.release()

    def claim_reply(self) -> bool:
        """True for the first to ask, of the hook and its rescue. Only that one may print."""
        return self._reply.acquire(blocking=False)

    def _watch(self) -> None:
        if self._done.acquire(timeout=_RESCUE_SECONDS):
            return
        _thread.start_new_thread(self.rescue, ())
        time.sleep(_ABANDON_SECONDS + 0.5 - _RESCUE_SECONDS)
        os._exit(0)


def _set_alarm() -> None:
    """The alarm ends what no other thread can, such as a long match of a regular expression."""
    if sys.platform != "win32":
        import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`.

        def abandon(*frame: object) -> None:
            raise Abandoned(f"gave up after {_ABANDON_SECONDS} s")

        _signal.signal(_signal.SIGALRM, abandon)
        _signal.alarm(_ABANDON_SECONDS)
