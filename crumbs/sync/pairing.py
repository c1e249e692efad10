"""Works out which folder of a remote belongs to which store here. A project may have another name on each machine."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict, cast

from crumbs.base import fastjson, files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError
from crumbs.store.change import Change
from crumbs.store.identity import Identity, strings
from crumbs.store.layout import Store, is_profile_name, read_identity
from crumbs.store.projects import project_store
from crumbs.sync.layout import PROJECT_FILE, SHARED_FOLDER, WORK, is_plain_name, store_folder
from crumbs.sync.ledger import last_folder
from crumbs.sync.repository import Edits, Repository

if TYPE_CHECKING:
    from crumbs.store.identity import Verdict
    from crumbs.store.layout import StoreIdentity

_PATH = re.compile(r"[/\\]|\w:[/\\]")


class ProjectIdentity(TypedDict, total=False):
    """What tells a project on every machine. It is the content of project.json, and part of store.json."""

    name: str
    root_commit: str
    remotes: list[str]
    former_remotes: list[str]


@dataclass(frozen=True)
class Pair:
    """A store and its folder in the remote. `identity` is what the remote should say of its project, if it has one."""

    store: Store
    folder: str
    identity: ProjectIdentity

    def project_file(self) -> Edits:
        """Returns the edit that tells the remote which project this is. A global store has none."""
        if not self.identity:
            return {}
        return {f"{self.folder}/{PROJECT_FILE}": fastjson.to_file(self.identity)}


def personal_pairs(ctx: Context, repository: Repository, tip: str) -> list[Pair]:
    """Returns a pair for every store that is here or in the personal remote, in every profile."""
    identities = _remote_identities(repository, tip)
    profiles = set(local_profiles(ctx))
    for folder in identities:
        if folder.startswith("profiles/"):
            profiles.add(folder.split("/")[1])
    pairs = []
    for profile in ["", *sorted(profiles)]:
        prefix = f"profiles/{profile}/" if profile else ""
        data = ctx.in_profile(profile).data
        pairs.append(Pair(Store(ctx, os.path.join(data, "global"), "global"), prefix + "global", {}))
        pairs += _project_pairs(ctx, os.path.join(data, "projects"), prefix + "projects/", identities)
    return pairs


def shared_pair(ctx: Context, store: Store, repository: Repository, tip: str) -> Pair:
    """Pairs a store with the one folder of a shared remote. It raises if that holds another project."""
    _check_is_one_project(ctx, store)
    theirs = _read_project_file(repository.content(tip, f"{SHARED_FOLDER}/{PROJECT_FILE}"))
    written = read_identity(store.root)
    if store.project:
        written = store.project.recorded_in(written)
    ours = _portable(written)
    # Colleagues may each work on a fork of their own, and it is the user who connects this remote.
    if _have_different_histories(ours, theirs):
        raise CrumbsError(
            f"{repository.name} holds the memory of another project, {theirs.get('name', 'unnamed')!r}; "
            "connect it there, or give this project a repository of its own."
        )
    return Pair(store, SHARED_FOLDER, theirs or ours)


def _check_is_one_project(ctx: Context, store: Store) -> None:
    """Refuses to share a store that may hold the memories of two projects."""
    # A checkout's remote may have changed since the last write, and a note may have been added by hand.
    for path in filter(os.path.isdir, Identity(store.root).paths):
        found = project_store(ctx.at(path))
        if found and found.project and found.root == store.root:
            with Change(ctx, found, "sync", keep_record=False) as change:
                change.record_identity(found.project.recorded_in(read_identity(store.root)))
    identity = Identity(store.root)
    if identity.is_mixed():
        raise CrumbsError(
            f"{store.root} has served {' and '.join(identity.remotes)}, so it is not shared until you say that it "
            "holds one project; `crumbs doctor` says how."
        )


def record_identity(change: Change, pair: Pair) -> None:
    """Adds what the remote knows of the project to store.json, so that a checkout finds the store."""
    written = change.identity()
    ours = project_identity(written)
    joined = join_identities(ours, pair.identity)
    if joined != ours:
        change.record_identity({**written, **joined})


def join_identities(first: ProjectIdentity, second: ProjectIdentity) -> ProjectIdentity:
    """Returns all that the two know. `first` decides where they differ."""
    joined = second | first
    remotes = [*first.get("remotes", []), *second.get("remotes", [])]
    if remotes:
        joined["remotes"] = list(dict.fromkeys(remotes))
    return joined


def project_identity(written: StoreIdentity) -> ProjectIdentity:
    """Picks the project's identity from a store.json or project.json, which anyone may have written."""
    identity: ProjectIdentity = {}
    if isinstance(written.get("name"), str):
        identity["name"] = written["name"]
    if isinstance(written.get("root_commit"), str):
        identity["root_commit"] = written["root_commit"]
    if isinstance(written.get("remotes"), list):
        identity["remotes"] = [remote for remote in written["remotes"] if isinstance(remote, str)]
    if former := strings(written.get("former_remotes")):
        identity["former_remotes"] = former
    return identity


def _read_project_file(content: bytes | None) -> ProjectIdentity:
    return _portable(cast("StoreIdentity", fastjson.from_file(content)))


def _portable(written: StoreIdentity) -> ProjectIdentity:
    """Returns the part of an identity that holds on every machine. So it has no remote that is a path."""
    identity = project_identity(written)
    portable: ProjectIdentity = {}
    if name := identity.get("name"):
        portable["name"] = name
    if root_commit := identity.get("root_commit"):
        portable["root_commit"] = root_commit
    if remotes := [remote for remote in identity.get("remotes", []) if not _PATH.match(remote)]:
        portable["remotes"] = remotes
    if former := [remote for remote in identity.get("former_remotes", []) if not _PATH.match(remote)]:
        portable["former_remotes"] = former
    return portable


def _remote_identities(repository: Repository, tip: str) -> dict[str, ProjectIdentity]:
    """Returns the identity of each store in the remote, by its folder."""
    tree = repository.tree(tip)
    folders = sorted({store_folder(path.removeprefix(WORK + "/")) for path in tree} - {""})
    blobs = {}
    for folder in folders:
        entry = tree.get(f"{folder}/{PROJECT_FILE}")
        if entry and entry.is_plain:
            blobs[folder] = entry.blob
    contents = repository.read(blobs.values())
    identities = {}
    for folder in folders:
        content = contents.get(blobs.get(folder, ""))
        identities[folder] = _read_project_file(content)
    return identities


class _LocalProject:
    """A project's store here. `last_match` is the name of the remote folder that it last synced with, if any."""

    def __init__(self, ctx: Context, parent: str, name: str, prefix: str) -> None:
        self.name = name
        self.store = Store(ctx, os.path.join(parent, name), "project")
        try:
            self.identity = _portable(read_identity(self.store.root))
            folder = last_folder(self.store)
        except CrumbsError:  # Its own exchange reports that it cannot be read.
            self.identity = {}
            folder = prefix + name
        self.last_match = folder.removeprefix(prefix) if folder.startswith(prefix) else ""


@dataclass(frozen=True)
class _RemoteProject:
    name: str
    identity: ProjectIdentity


def _project_pairs(ctx: Context, parent: str, prefix: str, identities: dict[str, ProjectIdentity]) -> Iterator[Pair]:
    """Pairs the stores in the folder `parent` with the remote's folders that start with `prefix`."""
    local = []
    for name in files.names_in(parent):
        if is_plain_name(name) and os.path.isdir(os.path.join(parent, name)):
            local.append(_LocalProject(ctx, parent, name, prefix))
    remote = []
    for folder, identity in identities.items():
        if folder.startswith(prefix):
            remote.append(_RemoteProject(folder.removeprefix(prefix), identity))
    matches = _match_projects(local, remote)

    remote_names = {theirs.name for theirs in remote}
    for ours in local:
        if match := matches.get(ours.name):
            yield Pair(ours.store, prefix + match.name, join_identities(match.identity, ours.identity))
        else:
            name = _claim_name(ours.name, remote_names)
            yield Pair(ours.store, prefix + name, join_identities({}, ours.identity))

    local_names = set(files.names_in(parent))
    for theirs in remote:
        if theirs not in matches.values():
            name = _claim_name(theirs.name, local_names)
            yield Pair(Store(ctx, os.path.join(parent, name), "project"), prefix + theirs.name, theirs.identity)


def _match_projects(local: list[_LocalProject], remote: list[_RemoteProject]) -> dict[str, _RemoteProject]:
    """Returns the remote project for each local name that has one. The surest signs are tried first."""
    signs: tuple[Callable[[_LocalProject, _RemoteProject], bool], ...] = (
        _synced_before,
        _have_same_name,
        lambda ours, theirs: _compare(ours.identity, theirs.identity) == "same",
        lambda ours, theirs: _is_the_only_one_alike(ours, theirs, local, remote),
    )
    matches: dict[str, _RemoteProject] = {}
    unmatched = list(remote)
    for is_match in signs:
        for ours in local:
            if ours.name in matches:
                continue
            for theirs in unmatched:
                if is_match(ours, theirs):
                    matches[ours.name] = theirs
                    unmatched.remove(theirs)
                    break
    return matches


def _synced_before(ours: _LocalProject, theirs: _RemoteProject) -> bool:
    return ours.last_match == theirs.name and not _have_different_histories(ours.identity, theirs.identity)


def _have_same_name(ours: _LocalProject, theirs: _RemoteProject) -> bool:
    return ours.name == theirs.name and _compare(ours.identity, theirs.identity) not in ("different", "forks")


def _is_the_only_one_alike(
    ours: _LocalProject, theirs: _RemoteProject, local: list[_LocalProject], remote: list[_RemoteProject]
) -> bool:
    """A history in common counts only if no third project has it too, as those from one template do."""
    if _compare(ours.identity, theirs.identity) != "alike":
        return False
    root_commit = ours.identity.get("root_commit")
    here = [project for project in local if project.identity.get("root_commit") == root_commit]
    there = [project for project in remote if project.identity.get("root_commit") == root_commit]
    return len(here) == len(there) == 1


def _have_different_histories(ours: ProjectIdentity, theirs: ProjectIdentity) -> bool:
    has_both = "root_commit" in ours and "root_commit" in theirs
    return has_both and _compare(ours, theirs) == "different"


def _compare(ours: ProjectIdentity, theirs: ProjectIdentity) -> Verdict:
    return Identity("", cast("StoreIdentity", ours)).compared_with(Identity("", cast("StoreIdentity", theirs)))


def _claim_name(wanted: str, taken: set[str]) -> str:
    """Returns the name, with a number after it if it is taken, and adds that to `taken`."""
    name = wanted
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted}-{number}"
    taken.add(name)
    return name


def local_profiles(ctx: Context) -> Iterator[str]:
    parent = os.path.join(ctx.home, "profiles")
    for name in files.names_in(parent):
        if is_profile_name(name) and os.path.isdir(os.path.join(parent, name)):
            yield name
