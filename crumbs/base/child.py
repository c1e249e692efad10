"""Runs a program for its output, while the caller goes on with other work.

Hooks use this, so it does without `subprocess` where it can: to import that takes longer than to run git.
"""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_CHUNK_BYTES = 65536
_LONGEST_WAIT_SECONDS = 86400
_SIGKILL = 9  # The module `signal` is slow to import too.

if sys.platform == "win32":

    class Child:
        def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
            from subprocess import DEVNULL, PIPE, Popen

            self._process = Popen(command, env=env, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)

        def finish(self, timeout: float) -> tuple[int | None, bytes]:
            from subprocess import TimeoutExpired

            try:
                output, _ = self._process.communicate(timeout=min(timeout, _LONGEST_WAIT_SECONDS))
            except TimeoutExpired:
                self._process.kill()
                self._process.wait()
                return None, b""
            return self._process.returncode, output

else:

    class Child:
        """`command` starts with the program's whole path. It raises OSError if that cannot be started."""

        def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
            self._pipe, writing = os.pipe()
            actions: list[tuple[int | str, ...]] = [(os.POSIX_SPAWN_DUP2, writing, 1)]
            actions += [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 2)]
            try:
                self._id = os.posix_spawn(command[0], list(command), env, file_actions=actions)
            except BaseException:
                os.close(self._pipe)
                raise
            finally:
                os.close(writing)

        def finish(self, timeout: float) -> tuple[int | None, bytes]:
            """Returns the exit code and the output. One that takes too long is killed, and has no code."""
            output = None
            try:
                output = self._read(time.monotonic() + min(timeout, _LONGEST_WAIT_SECONDS))
            finally:
                os.close(self._pipe)
                if output is None:
                    os.kill(self._id, _SIGKILL)
                _, status = os.waitpid(self._id, 0)
            if output is None:
                return None, b""
            return os.waitstatus_to_exitcode(status), output

        def _read(self, deadline: float) -> bytes | None:
            import select

            waiting = select.poll()
            waiting.register(self._pipe, select.POLLIN)
            chunks = []
            while waiting.poll(1000 * max(0.0, deadline - time.monotonic())):
                chunks.append(os.read(self._pipe, _CHUNK_BYTES))
                if not chunks[-1]:
                    return b"".join(chunks)
            return None
