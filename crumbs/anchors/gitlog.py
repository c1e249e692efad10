"""Reads from git's history which files each commit changed, moved and deleted. No hook does this."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from crumbs.anchors.rows import Changes, FileCommit, Removal
from crumbs.base import git
from crumbs.model import times
from crumbs.model.mentions import COMMIT_LENGTH, mentions_in, names_of_kind

MOST_COMMITS = 20_000
_SECONDS = 120
_SWEEPING = 40  # A commit that changes more files than this is not about any one of them.
_KEPT_FOR_A_FILE = 60  # How many of its latest commits.
_COMMIT_MARK = "\x01"
# Unrelated files share these names, so the name alone does not show that one took another's place.
_COMMON_STEMS = ("index", "main", "mod", "lib", "__init__", "page", "route", "layout", "readme", "types", "utils")


@dataclass
class Commit:
    id: str
    time: str
    subject: str
    is_merge: bool
    changed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # These are in `changed` too.
    removed: dict[str, str] = field(default_factory=dict)  # Each has its new path, if it was moved.


def commits_since(env: Mapping[str, str], top: str, known: Sequence[str]) -> list[Commit] | None:
    """Returns the commits that lead to HEAD and not to a known one, oldest first, or None if git fails."""
    command = ["-c", "log.diffMerges=first-parent", "log", "-m", "-z", "--name-status", "--no-show-signature"]
    command += ["--reverse", f"--max-count={MOST_COMMITS}", f"--format={_COMMIT_MARK}%H %ct %P%n%s", "--ignore-missing"]
    revisions = ["HEAD", *(f"^{commit}" for commit in known), "--"]
    # A partial clone lacks the contents that git compares to find renames, but it can still tell exact moves.
    for renames in ("-M", "-M100%"):
        output = git.run(env, top, *command, renames, *revisions, timeout=_SECONDS)
        if output is not None:
            commits = list(_parse(output))
            for commit in commits:
                _pair_by_name(commit)
            return commits
    return None


def record(commit: Commit, removals: dict[str, Removal], changes: dict[str, Changes]) -> None:
    """Adds what a commit did to what is known of each path."""
    if not commit.is_merge:  # A merge only repeats what the commits of its branch removed.
        for old, new in commit.removed.items():
            removals[old] = Removal(commit.time, new)
            if new:
                before = changes.get(old, Changes([], []))
                former = [path for path in dict.fromkeys([*before.former_paths, old]) if path != new]
                changes[new] = Changes(former, list(before.commits))
        _record_folders(commit, removals)
    if len(commit.changed) > _SWEEPING:
        return
    numbers = names_of_kind(mentions_in(commit.subject), "number")
    file_commit = FileCommit(len(commit.changed), commit.id[:COMMIT_LENGTH], numbers)
    for path in commit.changed:
        commits = changes.setdefault(path, Changes([], [])).commits
        commits.append(file_commit)
        del commits[:-_KEPT_FOR_A_FILE]


def _record_folders(commit: Commit, removals: dict[str, Removal]) -> None:
    """Notes when each folder last lost a file, which is when it went if it is empty now. Its key ends with a slash."""
    destinations: dict[str, set[str]] = {}
    for old, new in commit.removed.items():
        folder = old.rpartition("/")[0]
        while folder:
            inside = old.removeprefix(folder)
            places = destinations.setdefault(folder, set())
            if new:
                places.add(new.removesuffix(inside) if new.endswith(inside) else "")
            folder = folder.rpartition("/")[0]
    for folder, places in destinations.items():
        # A folder whose files were scattered has no new place to name.
        moved_to = places.pop() if len(places) == 1 else ""
        removals[folder + "/"] = Removal(commit.time, moved_to)


def _pair_by_name(commit: Commit) -> None:
    """Takes a deleted file as moved if the commit adds just one with its name. Git misses a move with a rewrite."""
    if not commit.removed:
        return
    added = _by_name(commit.added)
    deleted = _by_name([path for path, new in commit.removed.items() if not new])
    for name, paths in deleted.items():
        is_common = name.partition(".")[0].lower() in _COMMON_STEMS
        if len(paths) == 1 and len(added.get(name, ())) == 1 and not is_common:
            commit.removed[paths[0]] = added[name][0]


def _by_name(paths: list[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for path in paths:
        grouped.setdefault(path.rpartition("/")[2], []).append(path)
    return grouped


def _parse(output: str) -> Iterator[Commit]:
    commit = None
    fields = iter(output.split("\0"))
    for text in fields:
        status = text.lstrip("\n")
        if status.startswith(_COMMIT_MARK):
            if commit:
                yield commit
            header, _, subject = status[1:].partition("\n")
            id, seconds, *parents = header.split()
            commit = Commit(id, times.stamp(int(seconds)), subject, is_merge=len(parents) > 1)
        elif commit and status.startswith("R"):
            old = next(fields)
            commit.removed[old] = next(fields)
            commit.changed.append(commit.removed[old])
        elif commit and status == "D":
            commit.removed[next(fields)] = ""
        elif commit and status:
            path = next(fields)
            commit.changed.append(path)
            if status == "A":
                commit.added.append(path)
    if commit:
        yield commit
