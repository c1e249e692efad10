"""Finds the project that a folder belongs to, and that project's store."""

from __future__ import annotations

import os

from crumbs.base import files, git
from crumbs.base.digest import digest
from crumbs.base.errors import Unreachable
from crumbs.model.names import slug
from crumbs.store.layout import Store, global_store, is_dedicated, read_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from crumbs.base.context import Context
    from crumbs.store.layout import StoreIdentity

    FoundBy = Literal["path", "remote", "root commit", "name"]

_MOST_GIT_SECONDS = 10.0


class Identity:
    """What a store remembers about its project. A value of the wrong type in store.json is read as empty."""

    def __init__(self, root: str) -> None:
        try:
            written = read_identity(root)
        except Unreachable:
            written = {}  # One unreadable store must not cut off every other project.
        self.root = root
        self.paths = _strings(written.get("paths"))
        self.remotes = _strings(written.get("remotes"))
        self.root_commit = str(written.get("root_commit") or "")
        self.chosen_for = set(_strings(written.get("chosen_for")))
        self.is_claimed = bool(self.paths or self.remotes or self.root_commit)


class Project:
    """A git repository, or a plain folder."""

    def __init__(self, ctx: Context, folder: str, repository: git.Repository | None) -> None:
        self._ctx = ctx
        self.repository = repository
        self.folder = folder  # The repository's main checkout, or the plain folder.
        self.top = repository.worktree if repository else folder  # The checkout in use, perhaps a linked worktree.
        self.origin = repository.origin() if repository else ""
        self.name = os.path.basename(self.origin or folder).removesuffix(".git")
        self.found_by: FoundBy | Literal[""] = ""  # How its store was found.
        self.has_unrecorded_commit = False  # True if its first commit came after its store's last write.

    def store_root(self, salt: str = "") -> str:
        """Returns the folder in which a new store for this project goes."""
        suffix = digest((self.origin or self.folder) + salt, 4).hex()
        return os.path.join(self._ctx.data, "projects", f"{slug(self.name, 'project')}-{suffix}")

    def root_commit(self) -> str:
        """Returns the repository's first commit, if it has one. Git is asked once, and the answer is cached."""
        if not self.repository:
            return ""
        cache_path = self._ctx.state("cache", "root-commits", digest(self.folder).hex())
        made = _time_made(self.repository)
        head = self.repository.commit()
        cached: tuple[int, str, str] | None = files.load_state(cache_path)
        if cached:
            cached_made, cached_head, commit = cached
            # If git gave no answer, it is asked again once the head has moved.
            if cached_made == made and (commit or cached_head == head):
                return commit
        arguments = ("rev-list", "--max-parents=0", "--first-parent", "HEAD")
        timeout = min(_MOST_GIT_SECONDS, self._ctx.seconds_left() / 2)
        output = git.run(self._ctx.env, self.repository.worktree, *arguments, timeout=timeout)
        commit = (output or "").strip()
        files.save_state(cache_path, (made, head, commit))
        return commit

    def recorded_in(self, written: StoreIdentity) -> StoreIdentity:
        """Returns a store's identity with this checkout in it. Adding a checkout drops the paths that are gone."""
        paths = _strings(written.get("paths"))
        if self.folder not in paths:
            paths = [*filter(os.path.isdir, paths), self.folder]
        remotes = _strings(written.get("remotes"))
        if self.origin and self.origin not in remotes and self.folder not in written.get("chosen_for", ()):
            remotes.append(self.origin)
        identity = written.copy()
        identity.setdefault("name", self.name)
        identity["paths"] = paths
        identity["remotes"] = remotes
        root_commit = written.get("root_commit") or self.root_commit()
        if root_commit:
            identity["root_commit"] = root_commit
        return identity


def project_store(ctx: Context) -> Store | None:
    """Returns the store for the context's folder. The home folder and `/` are not projects, and have none."""
    if ctx.store_dir:
        return Store(ctx, ctx.store_dir, "project")
    if is_dedicated(ctx):
        return global_store(ctx)
    project = find_project(ctx)
    if project is None:
        return None
    root, project.found_by = _find_store(ctx, project)
    return Store(ctx, root, "project", project)


def find_project(ctx: Context) -> Project | None:
    """Returns the repository around the context's folder, or else the nearest folder with a store, or else itself."""
    folder = os.path.realpath(ctx.cwd)
    home = os.path.realpath(ctx.user_home)

    def can_be_project(path: str) -> bool:
        return path != home and os.path.dirname(path) != path

    repository = git.find_repository(folder)
    if repository and can_be_project(repository.root):
        return Project(ctx, repository.root, repository)
    if not can_be_project(folder):
        return None
    here = Project(ctx, folder, None)
    if os.path.isdir(here.store_root()):  # This also finds a store that was made by hand and has no identity yet.
        return here
    known_paths: set[str] = set()
    for identity in identities(ctx):
        known_paths.update(identity.paths)
    above = folder
    while can_be_project(above):
        if above in known_paths:
            return Project(ctx, above, None)
        above = os.path.dirname(above)
    return here


def identities(ctx: Context) -> list[Identity]:
    """Returns the identity of every project's store."""
    folder = os.path.join(ctx.data, "projects")
    roots = [os.path.join(folder, name) for name in files.names_in(folder) if not name.startswith(".")]
    return [Identity(root) for root in roots if os.path.isdir(root)]


def _find_store(ctx: Context, project: Project) -> tuple[str, FoundBy]:
    """Returns the root of the project's store, which may not exist yet, and how it was found."""
    expected = Identity(project.store_root())
    if _has_same_path(project, expected):
        if project.repository and not expected.root_commit:
            project.has_unrecorded_commit = bool(project.repository.commit())
        return expected.root, "path"

    known = identities(ctx)
    for identity in known:
        if _has_same_path(project, identity):
            return identity.root, "path"
    for identity in known:
        if _has_same_remote(project, identity):
            return identity.root, "remote"
    for identity in known:
        if _has_moved(project, identity):
            return identity.root, "root commit"

    # A folder that was made by hand has no identity yet, and is adopted. One that another project owns is not.
    root = expected.root
    attempt = 0
    while Identity(root).is_claimed:
        attempt += 1
        root = project.store_root(salt=str(attempt))
    return root, "name"


def _has_same_path(project: Project, identity: Identity) -> bool:
    if project.folder not in identity.paths:
        return False
    if not identity.remotes or project.origin in identity.remotes or project.folder in identity.chosen_for:
        return True
    # The remote differs. Either it was renamed, or another repository now stands in this place.
    if identity.root_commit and project.repository:
        return identity.root_commit == project.root_commit()
    return True


def _has_same_remote(project: Project, identity: Identity) -> bool:
    if not project.origin or identity.remotes:
        return project.origin in identity.remotes
    # The store's checkout may have gained a remote since the store was last written.
    for path in identity.paths:
        if os.path.exists(f"{path}/.git"):
            checkout = git.find_repository(path)
            if checkout and checkout.origin() == project.origin:
                return True
    return False


def _has_moved(project: Project, identity: Identity) -> bool:
    """True if the store has this project's root commit, and its old checkout is gone.

    The root commit alone is not enough, since forks and templates share one.
    """
    if not identity.root_commit or any(map(os.path.isdir, identity.paths)):
        return False
    # A store that came from another machine has no checkout yet. If its remote is another one, it is a fork's.
    has_hosted_origin = bool(project.origin) and not os.path.isabs(project.origin)
    if not identity.paths and identity.remotes and has_hosted_origin:
        return False
    return identity.root_commit == project.root_commit()


def _time_made(repository: git.Repository) -> int:
    """A repository that is made anew in the same place has a new description file."""
    try:
        return os.stat(os.path.join(repository.common_dir, "description")).st_ctime_ns
    except OSError:
        return 0


def _strings(value: object) -> list[str]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]
