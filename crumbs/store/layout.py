"""Where a store's files are, and the format version that it records."""

from __future__ import annotations

import os
import sys
import time

from crumbs import __version__
from crumbs.base import fastjson, files
from crumbs.base.digest import digest
from crumbs.base.errors import NotFound, Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.model.memory import Memory
    from crumbs.model.types import Scope
    from crumbs.store.projects import Project
    from crumbs.store.scan import Listing

FORMAT = 1
_CACHE_LAYOUT = 11  # Raise it when parsing, search terms or the cache's tables change.
MAX_FILE_BYTES = 1024 * 1024  # A larger file in a store is skipped and reported.
IDENTITY_FILE = "store.json"
PROFILE_FILE = "profile.json"
INDEX_FILE = "memory/MEMORY.md"
# The folders that `recall` searches besides the memories, each with the module whose `searchable` reads its files.
SHELVES = {"tasks": "crumbs.tasks.task", "documents": "crumbs.recall.wording"}


class Store:
    """A folder of memories, which need not exist yet. `project` is set when it belongs to one.

    `origin` labels the memories of a store that is neither this project's own nor the global one.
    """

    shelf = ""  # Set by `on_shelf`.
    hops = 0  # For a parent: how far above this project it is.
    # For a peer: whether its memories lie directly in `root`, its files as they were listed in time,
    # whether that failed, and the agent that loads its MEMORY.md without crumbs.
    is_flat = False
    listing: Listing | None = None
    is_unreachable = False
    loaded_by = ""

    def __init__(self, ctx: Context, root: str, scope: Scope, project: Project | None = None, origin: str = "") -> None:
        self.root, self.scope, self.project, self.origin = root, scope, project, origin
        self.is_own = scope in ("project", "global")
        self.is_foreign = scope in ("team", "peer")
        self.file_mode = 0o666 if scope == "team" else files.PRIVATE_FILE
        self.memory_folder = os.path.join(root, "memory")
        # A peer's path is not resolved, since touching it could hang.
        place = f"peer {root}" if scope == "peer" else os.path.realpath(root)
        name = os.path.basename(root)[:60].lstrip(".")
        self.cache_folder = ctx.state("cache", f"{name}-{digest(place, 4).hex()}")
        # An empty file that exists once a memory has named something. Until then, tool hooks skip the database.
        self.anchors_flag = os.path.join(self.cache_folder, "has-anchors")
        # Names its state. From the home down, so that a home which moves, or is mounted twice, keeps that.
        within = place.removeprefix(os.path.realpath(ctx.home) + os.sep).replace(os.sep, "/")
        self.key = key = f"{name}-{digest(within, 4).hex()}"
        self.journal_folder = ctx.state("journal", key)
        self.use_path = ctx.state("use", key + ".json")
        self.serves_every_project = root == os.path.join(ctx.data, "global")
        self.lock_path = ctx.state("locks", key)
        self.pending_path = os.path.join(self.journal_folder, "pending.json")

    def path(self, file: str) -> str:
        path = os.path.join(self.root, *file.split("/"))
        if self.leads_outside(path):
            raise Unreachable(f"{path} is a link that leads out of the team store; remove it.")
        return path

    def on_shelf(self, shelf: str) -> Store:
        """The store as if one of `SHELVES` held its only files, with a cache of its own. It is for reading."""
        narrowed = object.__new__(Store)
        vars(narrowed).update(vars(self), shelf=shelf, cache_folder=f"{self.cache_folder}.{shelf}")
        return narrowed

    def placed(self, memory: Memory) -> Memory:
        """A memory as it reads in this store, whatever its file claims."""
        memory = memory.replace(root=self.root, scope=self.scope)
        if self.is_foreign:
            from crumbs.model.sharing import as_foreign

            return as_foreign(memory, self.origin)
        return memory.replace(origin=self.origin) if self.origin and not memory.origin else memory

    def leads_outside(self, path: str) -> bool:
        """A cloned repository must not get crumbs to read or write anything else."""
        return self.scope == "team" and not (os.path.realpath(path) + os.sep).startswith(self.root + os.sep)

    def exists(self) -> bool:
        try:
            os.stat(os.path.join(self.root, os.curdir))
        except FileNotFoundError:
            return False
        except OSError as error:
            raise Unreachable(f"Cannot open the store {self.root} ({error.strerror}); check that path.") from error
        return True

    def check_format(self) -> None:
        version = read_identity(os.path.dirname(self.path(IDENTITY_FILE))).get("format", FORMAT)
        if not isinstance(version, int) or version > FORMAT:
            raise Unreachable(
                f"The store {self.root} has format {version}, newer than this crumbs reads ({FORMAT}); "
                "upgrade crumbs to use it."
            )


def global_store(ctx: Context) -> Store:
    """A dedicated profile has this store alone, and it serves as every project's."""
    return Store(ctx, os.path.join(ctx.data, "global"), "project" if is_dedicated(ctx) else "global")


def is_dedicated(ctx: Context) -> bool:
    if not ctx.profile:
        return False
    described = read_json(os.path.join(ctx.data, PROFILE_FILE)) if is_profile_name(ctx.profile) else {}
    if not described:
        raise NotFound(f"There is no profile {ctx.profile!r}; `crumbs profile add` makes one.")
    return described.get("kind") == "dedicated"


def is_profile_name(name: str) -> bool:
    return name[:1].isalnum() and len(name) <= 64 and all(c.isalnum() or c in "-_." for c in name)


def edition() -> str:
    """All that decides a cache's content besides the files. A date-only expiry depends on the time zone."""
    return f"{_CACHE_LAYOUT} {__version__} {sys.byteorder} {time.timezone} {time.altzone}"


def read_identity(root: str) -> dict[str, Any]:
    return read_json(os.path.join(root, IDENTITY_FILE))


def read_json(path: str) -> dict[str, Any]:
    """A missing or damaged file is empty: it must not hide the memories."""
    return fastjson.from_file(files.read(path))
