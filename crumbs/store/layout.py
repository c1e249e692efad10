"""Where a store's files are, and the format version that it records."""

from __future__ import annotations

import os
import sys
import time

from crumbs import __version__
from crumbs.base import fastjson, files
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.base.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.store.projects import Project

FORMAT = 1
_CACHE_LAYOUT = 3  # Raise it when parsing, search terms or the cache's tables change.
IDENTITY_FILE = "store.json"
INDEX_FILE = "memory/MEMORY.md"


class Store:
    """A folder of memories, which need not exist yet. `project` is set when it belongs to one."""

    def __init__(self, ctx: Context, root: str, scope: str, project: Project | None = None) -> None:
        self.root, self.scope, self.project = root, scope, project
        self.memory_folder = os.path.join(root, "memory")
        key = f"{os.path.basename(root)[:60]}-{digest(os.path.realpath(root), 4).hex()}"
        self.cache_folder = ctx.state("cache", key)
        self.journal_folder = ctx.state("journal", key)
        self.lock_path = ctx.state("locks", key)
        self.pending_path = os.path.join(self.journal_folder, "pending.json")

    def path(self, file: str) -> str:
        return os.path.join(self.root, *file.split("/"))

    def exists(self) -> bool:
        try:
            os.stat(os.path.join(self.root, os.curdir))
        except FileNotFoundError:
            return False
        except OSError as error:
            raise Unreachable(f"Cannot open the store {self.root} ({error.strerror}); check that path.") from error
        return True

    def check_format(self) -> None:
        version = read_identity(self.root).get("format", FORMAT)
        if not isinstance(version, int) or version > FORMAT:
            raise Unreachable(
                f"The store {self.root} has format {version}, newer than this crumbs reads ({FORMAT}); "
                "upgrade crumbs to use it."
            )


def global_store(ctx: Context) -> Store:
    return Store(ctx, os.path.join(ctx.home, "global"), "global")


def edition() -> str:
    """All that decides a cache's content besides the files. A date-only expiry depends on the time zone."""
    return f"{_CACHE_LAYOUT} {__version__} {sys.byteorder} {time.timezone} {time.altzone}"


def read_identity(root: str) -> dict[str, Any]:
    """A store's identity file. A missing or damaged one is empty: it must not hide the memories."""
    data = files.read(os.path.join(root, IDENTITY_FILE))
    try:
        identity = fastjson.loads(decode(data)) if data else {}
    except ValueError:
        return {}
    return identity if isinstance(identity, dict) else {}
