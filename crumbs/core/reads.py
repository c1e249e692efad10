"""Records which files a result was built from, so that its cache can tell when it no longer holds."""

from __future__ import annotations

import os

from crumbs.store.scan import stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    Stamps = dict[str, tuple[int, int]]


class Reads:
    def __init__(self) -> None:
        self.stamps: Stamps = {}

    def note(self, path: str) -> None:
        """Call this before reading the file, so that a change during the read is seen later. It need not exist."""
        if path not in self.stamps:
            self.stamps[path] = _stamp(path)


def are_unchanged(stamps: Stamps) -> bool:
    return all(_stamp(path) == stamp for path, stamp in stamps.items())


def _stamp(path: str) -> tuple[int, int]:
    """crumbs replaces a file at each write, so its inode tells apart two writes within one tick of the clock."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return 0, 0
    return stamp_of(status), status.st_ino
