"""Reads one of a store's files for its cache, or says why it is skipped."""

from __future__ import annotations

import os
import stat

from crumbs.base.files import open_to_read
from crumbs.base.text import decode
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.store.scan import may_change_unseen, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.store.layout import Store

UNSURE = 0  # The stamp of a file that must be read again, whatever its times say.


class LoadedFile:
    """A file's stamp, with either its bytes or the reason why it is skipped."""

    def __init__(self, stamp: int, data: bytes, why_skipped: str = "") -> None:
        self.stamp = stamp
        self.data = data
        self.why_skipped = why_skipped


def _skipped(stamp: int, reason: str) -> LoadedFile:
    return LoadedFile(stamp, b"", f"it is skipped because {reason}")


def load(store: Store, file: str) -> LoadedFile | None:
    """Returns None if the file is gone, or is a link that leads out of the store."""
    path = os.path.join(store.root, file)
    try:
        if store.leads_outside(path):
            return None
        status = os.stat(path)
        stamp = UNSURE if may_change_unseen(status) else stamp_of(status)
        if not stat.S_ISREG(status.st_mode):
            return _skipped(stamp, "it is not a regular file; move it away")
        if status.st_size > MAX_FILE_BYTES:
            return _skipped(stamp, "it is larger than 1 MB; split it into single facts")
        with open_to_read(path) as opened:
            data = opened.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return _skipped(UNSURE, f"it cannot be read ({error.strerror}); check its permissions")
    if not data.strip():
        return _skipped(stamp, "it is empty; fill or delete it")
    if b"\0" in data and "\0" in decode(data):
        return _skipped(stamp, "it is not text; save it as UTF-8")
    return LoadedFile(stamp, data)
