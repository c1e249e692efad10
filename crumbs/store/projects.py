"""Finds the project that a folder belongs to, and that project's store."""

from __future__ import annotations

import os

from crumbs.base import files, git
from crumbs.base.digest import digest
from crumbs.model.names import slug
from crumbs.store.identity import Identity, compare, strings
from crumbs.store.layout import IDENTITY_FILE, Store, global_store, is_dedicated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from crumbs.base.context import Context
    from crumbs.store.identity import Verdict
    from crumbs.store.layout import StoreIdentity

    FoundBy = Literal["path", "remote", "root commit", "name"]

_MOST_GIT_SECONDS = 10.0


class Project:
    """A git repository, or a plain folder."""

    def __init__(self, ctx: Context, folder: str, repository: git.Repository | None) -> None:
        self._ctx = ctx
        self.repository = repository
        self.folder = folder  # The repository's main checkout, or the plain folder.
        self.top = repository.worktree if repository else folder  # The checkout in use, perhaps a linked worktree.
        self._origin: str | None = None
        self.found_by: FoundBy | Literal[""] = ""  # How its store was found.
        self.doubted_store = ""  # A store that has had this folder or remote, if the project was not given it.
        self.has_unrecorded_commit = False  # True if its first commit came after its store's last write.

    @property
    def origin(self) -> str:
        """It is read when it is first needed, since most callers want only the checkout's folder."""
        if self._origin is None:
            self._origin = self.repository.origin() if self.repository else ""
        return self._origin

    @property
    def name(self) -> str:
        return os.path.basename(self.origin or self.folder).removesuffix(".git")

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
        paths = strings(written.get("paths"))
        if self.folder not in paths:
            paths = [*filter(os.path.isdir, paths), self.folder]
        remotes = strings(written.get("remotes"))
        identity = written.copy()
        if self.origin and self.origin not in remotes and self.folder not in strings(written.get("chosen_for")):
            if remotes:
                identity["former_remotes"] = list(remotes)
            remotes.append(self.origin)
        identity.setdefault("name", self.name)
        identity["paths"] = paths
        identity["remotes"] = remotes
        root_commit = written.get("root_commit") or self.root_commit()
        if root_commit:
            identity["root_commit"] = root_commit
        return identity


def project_store(ctx: Context) -> Store | None:
    """Returns the store for the context's folder. The home folder, `/` and an agent's settings folder have none."""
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
    from crumbs.base.hosts import is_in_settings_folder

    # A host with no project open may start its MCP servers there.
    return None if is_in_settings_folder(ctx, folder) else here


def identities(ctx: Context) -> list[Identity]:
    """Returns the identity of every project's store."""
    return _identities_in(os.path.join(ctx.data, "projects"))


def _identities_in(folder: str) -> list[Identity]:
    roots = [os.path.join(folder, name) for name in files.names_in(folder) if not name.startswith(".")]
    return [Identity(root) for root in roots if os.path.isdir(root)]


def lookalikes(ctx: Context, project: Project, own_root: str) -> list[Identity]:
    """Returns the other stores that could be this project's, and were not taken because that is not certain."""
    if project.folder in Identity(own_root).chosen_for:
        return []  # The user has settled it.
    found = []
    for identity in identities(ctx):
        if identity.root == own_root:
            continue
        was_here = project.folder in identity.paths
        has_old_address = project.origin in identity.former_remotes
        is_waiting = not identity.has_checkout() and _compare(project, identity) in ("same", "alike", "forks")
        if was_here or has_old_address or is_waiting:
            found.append(identity)
    return found


def place_for(ctx: Context, name: str, incoming: Identity) -> str:
    """Returns where a project's store goes that comes in an export or a backup. Both are paths under the home."""
    parent, _, folder = name.rpartition("/")
    if parent.rpartition("/")[2] != "projects":
        return name
    parent_path = os.path.join(ctx.home, *parent.split("/"))
    known = _identities_in(parent_path)
    for identity in known:
        if identity.name == folder and incoming.compared_with(identity) not in ("different", "forks"):
            return name
    same = [identity for identity in known if incoming.compared_with(identity) == "same"]
    if not same and not incoming.has_checkout():
        same = [identity for identity in known if _may_follow(incoming, incoming.compared_with(identity))]
    if len(same) == 1:
        return f"{parent}/{same[0].name}"
    for identity in known:
        if identity.name == folder:  # Another project has its name.
            suffix = digest(repr((incoming.remotes, incoming.root_commit)), 2).hex()
            return f"{name}{suffix}"
    return name


def _find_store(ctx: Context, project: Project) -> tuple[str, FoundBy]:
    """Returns the root of the project's store, which may not exist yet, and how it was found."""
    expected = Identity(project.store_root())
    if _is_recorded(project, expected):
        if project.repository and not expected.root_commit:
            project.has_unrecorded_commit = bool(project.repository.commit())
        return expected.root, "path"

    known = identities(ctx)
    here = [identity for identity in known if project.folder in identity.paths]
    for identity in here:
        if _is_recorded(project, identity):
            return identity.root, "path"
    for identity in here:
        if _has_only_changed_remote(project, identity):
            return identity.root, "path"
    for identity in known:
        if _has_same_remote(project, identity):
            return identity.root, "remote"
    moved = [identity for identity in known if _has_moved(project, identity)]
    if len(moved) == 1:
        return moved[0].root, "root commit"

    doubted = here + [identity for identity in known if project.origin in identity.former_remotes]
    if doubted:
        project.doubted_store = doubted[0].root
    # A folder that was made by hand has no identity yet, and is adopted. One that another project owns is not.
    root = expected.root
    attempt = 0
    while Identity(root).is_claimed:
        attempt += 1
        root = project.store_root(salt=str(attempt))
    return root, "name"


def _is_recorded(project: Project, identity: Identity) -> bool:
    """True if the store has this folder, and no remote speaks against it. This usual case needs no git."""
    if project.folder not in identity.paths:
        return False
    has_no_remotes = not project.origin and not identity.remotes
    return has_no_remotes or project.origin in identity.remotes or project.folder in identity.chosen_for


def _has_only_changed_remote(project: Project, identity: Identity) -> bool:
    """True if this is the very checkout that the store knows, and not another repository that stands in its place."""
    if not project.repository:
        return False
    for checkout in _checkouts(identity):
        if checkout.root != project.folder and checkout.origin() in identity.remotes:
            return False  # The two were clones of one remote, and this one has gone its own way.
    has_same_history = identity.root_commit in ("", project.root_commit())
    if _is_older_than_record(project.repository, identity):
        return has_same_history or not identity.remotes
    return has_same_history and not identity.remotes


def _has_same_remote(project: Project, identity: Identity) -> bool:
    if not project.origin:
        return False
    # The store's checkout may have gained a remote, or changed it, since the store was last written.
    if not identity.remotes:
        return any(checkout.origin() == project.origin for checkout in _checkouts(identity))
    if project.origin not in identity.current_remotes():
        return False
    origins = [checkout.origin() for checkout in _checkouts(identity) if checkout.root not in identity.chosen_for]
    origins = [origin for origin in origins if origin]
    return not origins or any(origin in identity.remotes for origin in origins)


def _has_moved(project: Project, identity: Identity) -> bool:
    """True if the store has this project's history, and its old checkout is gone."""
    if not identity.root_commit or identity.has_checkout():
        return False
    return _may_follow(identity, _compare(project, identity))


def _may_follow(waiting: Identity, verdict: Verdict) -> bool:
    """A repository keeps its remote when it moves. So a store that has one is never matched by its history alone."""
    return verdict == "alike" and not waiting.telling_remotes()


def _compare(project: Project, identity: Identity) -> Verdict:
    origins = [project.origin] if project.origin else []
    return compare(origins, project.root_commit(), identity.telling_remotes(), identity.root_commit)


def _checkouts(identity: Identity) -> list[git.Repository]:
    """Returns the repositories that stand at the store's paths."""
    found = [git.find_repository(path) for path in identity.paths if os.path.exists(f"{path}/.git")]
    return [repository for repository in found if repository]


def _is_older_than_record(repository: git.Repository, identity: Identity) -> bool:
    """Git writes the description file once, when it makes the repository."""
    try:
        made = os.path.getmtime(os.path.join(repository.common_dir, "description"))
        return made <= os.path.getmtime(os.path.join(identity.root, IDENTITY_FILE))
    except OSError:
        return False


def _time_made(repository: git.Repository) -> int:
    """A repository that is made anew in the same place has a new description file."""
    try:
        return os.stat(os.path.join(repository.common_dir, "description")).st_ctime_ns
    except OSError:
        return 0
