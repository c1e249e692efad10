"""Reads a hook's payload, without waiting for ever on a host that never closes the pipe."""

from __future__ import annotations

import os
import sys
import time

from crumbs.base.fastjson import MAX_MESSAGE_BYTES

_CHUNK_BYTES = 1024 * 1024


def read_input(seconds: float) -> bytes:
    """Reads all input, but stops just past the size limit. Raises ValueError if the input has not ended in time."""
    deadline = time.monotonic() + seconds
    chunks = []
    size = 0
    while size <= MAX_MESSAGE_BYTES:
        chunk = _read_chunk(max(0.0, deadline - time.monotonic()))
        if chunk is None:
            raise ValueError(f"standard input was still open after {seconds} s")
        if not chunk:
            break
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


if sys.platform == "win32":

    def _read_chunk(seconds: float) -> bytes | None:
        """Windows cannot select on a pipe, so a thread waits instead."""
        import _thread

        read: list[bytes] = []
        done = _thread.allocate_lock()
        done.acquire()

        def wait() -> None:
            read.append(os.read(0, _CHUNK_BYTES))
            done.release()

        _thread.start_new_thread(wait, ())
        return read[0] if done.acquire(timeout=seconds) else None

else:

    def _read_chunk(seconds: float) -> bytes | None:
        from select import select

        # What is already there is read even when the time is up, since this process may be the one that was slow.
        ready, _, _ = select([0], [], [], seconds)
        return os.read(0, _CHUNK_BYTES) if ready else None
