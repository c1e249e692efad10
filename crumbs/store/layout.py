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
    from collections.abc import Callable
    from typing import TypedDict

    from crumbs.base.context import Context
    from crumbs.base.fields import Record
    from crumbs.model.memory import Memory
    from crumbs.model.types import Scope
    from crumbs.store.projects import Project
    from crumbs.store.scan import Listing

    # Takes a file's text and its path inside the store. Returns the memory, and what is wrong with the file.
    Parser = Callable[[str, str], tuple[Memory, list[str]]]

    class StoreIdentity(TypedDict, total=False):
        """What store.json holds. People can edit that file, so check a value's type before relying on it."""

        format: int
        name: str
        paths: list[str]  # The project's checkouts on this machine.
        remotes: list[str]
        former_remotes: list[str]  # Those of the `remotes` that a checkout has left for another.
        confirmed_remotes: list[str]  # Those that the user has said are one project.
        root_commit: str
        chosen_for: list[str]  # The checkouts for which the user chose this store.
        parents: list[str]  # The folder names of the parent projects' stores.
        related: list[str]  # The same for the projects that `recall` may point to.


FORMAT = 1
_CACHE_LAYOUT = 19  # Raise it when parsing, search terms or the cache's tables change.
MAX_FILE_BYTES = 1024 * 1024  # A larger file in a store is skipped and reported.
IDENTITY_FILE = "store.json"
PROFILE_FILE = "profile.json"
REMOVED_PROFILE_FILE = "removed.json"  # A removed profile keeps its settings under this name.
INDEX_FILE = "memory/MEMORY.md"
IMPORT_LEDGER = "imported.txt"

_LONGEST_KEY_NAME = 60
_LONGEST_PROFILE_NAME = 64


class Store:
    """A folder of memories, which need not exist yet. `project` is set when it belongs to one.

    `origin` labels the memories of a store that is neither this project's own nor the global one.
    """

    # These are set only in a copy that `for_folder` made.
    only_folder = ""
    parser: Parser | None = None

    hops = 0  # How many generations a parent is above this project.

    # These are set only for a peer.
    is_flat = False  # Its memories lie directly in `root`.
    listing: Listing | None = None  # Its files, if they could be listed in time.
    is_unreachable = False  # They could not.
    loaded_by = ""  # The agent that loads its MEMORY.md without crumbs.
    role = ""  # If it belongs to a role's profile, that role. All its memories are then for the role.

    def __init__(self, ctx: Context, root: str, scope: Scope, project: Project | None = None, origin: str = "") -> None:
        self.root = root
        self.scope = scope
        self.project = project
        self.origin = origin
        self.is_own = scope in ("project", "global")
        self.is_foreign = scope in ("team", "peer")
        self.serves_every_project = root == os.path.join(ctx.data, "global")
        self.file_mode = 0o666 if scope == "team" else files.PRIVATE_FILE
        self.memory_folder = os.path.join(root, "memory")

        name = os.path.basename(root)[:_LONGEST_KEY_NAME].lstrip(".")
        # A peer's path is not resolved, since touching it could hang.
        location = f"peer {root}" if scope == "peer" else os.path.realpath(root)
        self.cache_folder = ctx.state("cache", f"{name}-{digest(location, 4).hex()}")
        # This empty file exists once a memory has an anchor. Until then, tool hooks skip the database.
        self.anchors_flag = os.path.join(self.cache_folder, "has-anchors")

        # The key names this store's state files. It is relative to the home, so it stays the same when the home
        # moves or is mounted twice.
        inside_home = location.removeprefix(os.path.realpath(ctx.home) + os.sep).replace(os.sep, "/")
        self.key = f"{name}-{digest(inside_home, 4).hex()}"
        self.journal_folder = ctx.state("journal", self.key)
        self.pending_path = os.path.join(self.journal_folder, "pending.json")
        self.use_path = ctx.state("use", self.key + ".json")
        self.lock_path = ctx.state("locks", self.key)

    @property
    def catalog_path(self) -> str:
        return os.path.join(self.cache_folder, "catalog.sqlite")

    @property
    def plan_path(self) -> str:
        """The plan lies among the caches because it may quote a memory, and `forget --hard` empties those."""
        return os.path.join(self.cache_folder, "plan")

    def path(self, file: str) -> str:
        """Returns the full path of a file that is named from the store's root, with forward slashes."""
        path = os.path.join(self.root, *file.split("/"))
        if self.leads_outside(path):
            raise Unreachable(f"{path} is a link that leads out of the team store; remove it.")
        return path

    def for_folder(self, folder: str, parser: Parser | None = None) -> Store:
        """Returns a copy with a cache of its own, for one folder. `parser` reads its files as if they were memories."""
        narrowed = object.__new__(Store)
        vars(narrowed).update(vars(self))
        narrowed.only_folder = folder
        narrowed.parser = parser
        narrowed.cache_folder = f"{self.cache_folder}.{folder}"
        return narrowed

    def placed(self, memory: Memory) -> Memory:
        """Returns the memory with this store's root, scope and origin, whatever its file claims."""
        memory = memory.replace(root=self.root, scope=self.scope)
        if self.role and not memory.role:
            memory = memory.replace(role=self.role)
        if self.is_foreign:
            from crumbs.model.sharing import as_foreign

            return as_foreign(memory, self.origin)
        if self.origin and not memory.origin:
            return memory.replace(origin=self.origin)
        return memory

    def leads_outside(self, path: str) -> bool:
        """True if a link takes this path out of a team store. A cloned repository must not reach other files."""
        if self.scope != "team":
            return False
        return not (os.path.realpath(path) + os.sep).startswith(self.root + os.sep)

    def exists(self) -> bool:
        try:
            os.stat(os.path.join(self.root, os.curdir))
        except FileNotFoundError:
            return False
        except OSError as error:
            raise Unreachable(f"Cannot open the store {self.root} ({error.strerror}); check that path.") from error
        return True

    def check_format(self) -> None:
        """Refuses a store that a newer crumbs wrote."""
        version = read_json(self.path(IDENTITY_FILE)).get("format", FORMAT)
        if not isinstance(version, int) or version > FORMAT:
            raise Unreachable(
                f"The store {self.root} has format {version}, newer than this crumbs reads ({FORMAT}); "
                "upgrade crumbs to use it."
            )


def global_store(ctx: Context) -> Store:
    """A dedicated profile has only this store, which then serves as every project's own."""
    scope: Scope = "project" if is_dedicated(ctx) else "global"
    return Store(ctx, os.path.join(ctx.data, "global"), scope)


def is_dedicated(ctx: Context) -> bool:
    """True if the profile in use has one store for all projects. Raises NotFound if there is no such profile."""
    if not ctx.profile:
        return False
    profile = read_json(os.path.join(ctx.data, PROFILE_FILE)) if is_profile_name(ctx.profile) else {}
    if not profile:
        raise NotFound(f"There is no profile {ctx.profile!r}; `crumbs profile add` makes one.")
    return profile.get("kind") == "dedicated"


def is_profile_name(name: str) -> bool:
    if not name[:1].isalnum() or len(name) > _LONGEST_PROFILE_NAME:
        return False
    return all(character.isalnum() or character in "-_." for character in name)


def edition() -> str:
    """Returns all that a cache depends on besides the files and the `time_zone`."""
    return f"{_CACHE_LAYOUT} {__version__} {sys.byteorder}"


def time_zone() -> str:
    """An expiry that is only a date depends on it. A shell and a host on one machine may each have their own."""
    return f"{time.timezone} {time.altzone}"


def read_identity(root: str) -> StoreIdentity:
    # This is a cast, but hooks cannot afford to import `typing` for one.
    return read_json(os.path.join(root, IDENTITY_FILE))  # type: ignore[return-value]


def read_json(path: str) -> Record:
    """Returns the object in a JSON file. A missing or damaged file is empty, so that it cannot hide the memories."""
    return fastjson.from_file(files.read(path))
