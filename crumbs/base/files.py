"""The only module that writes files. A write is atomic, and on disk before it returns."""

from __future__ import annotations

import marshal
import os
import stat
import time

from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable, cannot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
STAGED_SUFFIX = ".crumbs-tmp"
_HUGE = 100 * 1024 * 1024
_SYNC_THREADS = 16
_RENAME_RETRIES = 20
_CHECKSUM_BYTES = 8
_BINARY = getattr(os, "O_BINARY", 0)
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)


def open_to_read(path: str, *, buffering: int = 0) -> BinaryIO:
    """Opens a regular file. Anything else raises OSError, since a pipe or a device could keep a reader for ever."""
    descriptor = os.open(path, os.O_RDONLY | _BINARY | _NO_WAITING)
    mode = os.fstat(descriptor).st_mode
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):  # `open` has an error of its own for a folder.
        os.close(descriptor)
        raise OSError(0, "Not a regular file", path)
    try:
        return open(descriptor, "rb", buffering=buffering)
    except OSError:
        os.close(descriptor)
        raise


def read(path: str) -> bytes | None:
    """Returns the file's bytes, or None when there is no such file."""
    try:
        with open_to_read(path) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise cannot("read", path, error) from error


def read_start(path: str, most: int) -> bytes:
    """Returns up to that many bytes from the start of a file. One that cannot be read is empty."""
    try:
        with open_to_read(path) as file:
            return file.read(most)
    except OSError:
        return b""


def is_huge(path: str) -> bool:
    """True if the file is larger than anything that crumbs puts in a store. Such a file is never loaded."""
    try:
        return os.path.getsize(path) > _HUGE
    except OSError:
        return False


def names_in(folder: str) -> list[str]:
    """Returns a folder's entries in sorted order, or none when there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise cannot("read", folder, error) from error


def make_folder(path: str, mode: int = PRIVATE_FOLDER) -> None:
    """Creates the folder and its parents, all with `mode`."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(path)
    if parent and parent != path:
        make_folder(parent, mode)
    try:
        os.mkdir(path, mode)
    except OSError as error:
        if not os.path.isdir(path):
            raise cannot("create", path, error) from error


class Staged:
    """A file's new content, written beside its destination. This takes the disk space, so `publish` needs none.

    A symlink is written through, and a file that exists keeps its mode.
    """

    def __init__(self, path: str, data: bytes, *, mode: int = PRIVATE_FILE, sync: bool = True) -> None:
        self.path = os.path.realpath(path) if os.path.islink(path) else path
        self._sync = sync
        folder = os.path.dirname(self.path)
        is_private = mode & 0o077 == 0
        make_folder(folder, PRIVATE_FOLDER if is_private else 0o777)
        self.temporary = os.path.join(folder, f".{os.urandom(6).hex()}{STAGED_SUFFIX}")
        try:
            descriptor = os.open(self.temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode)
            with open(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                if os.path.exists(self.path):
                    os.chmod(self.temporary, os.stat(self.path).st_mode & 0o777)
                if sync:
                    os.fsync(descriptor)
        except OSError as error:
            self.discard()
            raise cannot("write", path, error) from error

    def publish(self, *, alone: bool = True) -> None:
        """Puts the file in its place. Unless it is `alone`, the caller syncs the folder once for all its files."""
        try:
            rename(self.temporary, self.path, sync=self._sync and alone)
        except BaseException:
            self.discard()
            raise

    def discard(self) -> None:
        discard(self.temporary)

    def sync(self) -> None:
        try:
            descriptor = os.open(self.temporary, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise cannot("write", self.path, error) from error


def sync_together(staged: list[Staged]) -> None:
    """Syncs files that were staged without `sync`. A disk serves requests that wait together in one flush."""
    if len(staged) > 4 * _SYNC_THREADS:
        from concurrent.futures import ThreadPoolExecutor

        shares = [staged[start::_SYNC_THREADS] for start in range(_SYNC_THREADS)]
        try:
            with ThreadPoolExecutor(_SYNC_THREADS) as pool:
                list(pool.map(_sync_each, shares))
            return
        except RuntimeError:
            pass  # A limit on processes or memory allows no more threads.
    _sync_each(staged)


def _sync_each(staged: list[Staged]) -> None:
    for file in staged:
        file.sync()


def write(path: str, data: bytes, *, mode: int = PRIVATE_FILE, sync: bool = True) -> None:
    Staged(path, data, mode=mode, sync=sync).publish()


def rename(source: str, target: str, *, sync: bool = True) -> None:
    for attempt in range(_RENAME_RETRIES + 1):
        try:
            os.replace(source, target)
            break
        except OSError as error:
            # Windows refuses while a reader, often a virus scanner, holds the target open.
            may_pass = os.name == "nt" and isinstance(error, PermissionError)
            if not may_pass or attempt == _RENAME_RETRIES:
                raise cannot("write", target, error) from error
            time.sleep(0.025)
    if sync:
        sync_folder(os.path.dirname(target))


def hard_link(path: str, second_name: str) -> bool:
    """Gives a file a second name. It returns False if there is no such file, or the file system has no links."""
    try:
        os.link(path, second_name)
    except OSError:
        return False
    return True


def replace_with_link(path: str, target: str) -> None:
    """Puts a symbolic link in a file's place."""
    fresh = f"{path}.{os.urandom(4).hex()}{STAGED_SUFFIX}"
    try:
        os.symlink(target, fresh)
    except OSError as error:
        raise cannot("create", path, error) from error
    rename(fresh, path)


def remove(*paths: str) -> None:
    """Removes those of the files that exist."""
    folders = set()
    for path in paths:
        try:
            os.unlink(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            raise cannot("remove", path, error) from error
        folders.add(os.path.dirname(path))
    for folder in folders:
        sync_folder(folder)


def remove_tree(path: str) -> None:
    """Removes a folder with all that it holds, if it exists."""
    import shutil

    try:
        shutil.rmtree(path)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise cannot("remove", path, error) from error


def discard(path: str) -> None:
    """Removes a file or an empty folder that does not matter, if it can."""
    try:
        if os.path.isdir(path):
            os.rmdir(path)
        else:
            os.unlink(path)
    except OSError:
        pass


def append(path: str, data: bytes) -> None:
    """Adds to a log. Short appends from several processes do not interleave."""
    make_folder(os.path.dirname(path))
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | _BINARY, PRIVATE_FILE)
        with open(descriptor, "wb") as file:
            file.write(data)
    except OSError as error:
        raise cannot("write", path, error) from error


def touch(path: str) -> None:
    """Sets a file's time to now, and creates it if it is missing. A failure is ignored."""
    try:
        os.utime(path)
    except OSError:
        try:
            append(path, b"")
        except Unreachable:
            pass


def load_state(path: str) -> Any:
    """Returns what `save_state` wrote, or None when it is missing or damaged. The caller declares its type."""
    try:
        with open_to_read(path) as file:
            content = file.read()
        data = content[_CHECKSUM_BYTES:]
        if content[:_CHECKSUM_BYTES] != digest(data, _CHECKSUM_BYTES):
            return None
        return marshal.loads(data)
    except (OSError, ValueError, EOFError, TypeError):
        return None


def save_state(path: str, value: Any) -> bool:
    """Saves plain values for this machine alone. It returns False on failure, so that a read-only home can be read."""
    data = marshal.dumps(value)
    try:
        write(path, digest(data, _CHECKSUM_BYTES) + data, sync=False)
    except Unreachable:
        return False
    return True


def sync_folder(folder: str) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        pass  # Windows and some network file systems cannot sync a folder.
