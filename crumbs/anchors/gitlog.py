"""Reads from git's history which files each commit changed, moved and deleted. No hook does this."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from crumbs.anchors.history import Changes, Removal
from crumbs.base import git
from crumbs.model import times
from crumbs.model.mentions import COMMIT_LENGTH, mentions_in, names_of_kind

MOST_COMMITS = 20_000
_SECONDS = 120
_SWEEPING = 40  # A commit that changes more files than this is not about any one of them.
_KEPT_FOR_A_FILE = 60  # How many of its latest commits.
_COMMIT_MARK = "\x01"


@dataclass
class Commit:
    """`removed` has each file that it took away, with its new path if it was moved."""

    id: str
    time: str
    subject: str
    is_merge: bool
    changed: list[str] = field(default_factory=list)
    removed: dict[str, str] = field(default_factory=dict)


def commits_since(env: Mapping[str, str], top: str, known: Sequence[str]) -> list[Commit] | None:
    """The commits that lead to HEAD and not to a known one, oldest first. None if git fails."""
    command = ["-c", "log.diffMerges=first-parent", "log", "-m", "-z", "--name-status", "--no-show-signature"]
    command += ["--reverse", f"--max-count={MOST_COMMITS}", f"--format={_COMMIT_MARK}%H %ct %P%n%s", "--ignore-missing"]
    revisions = ["HEAD", *(f"^{commit}" for commit in known), "--"]
    # A partial clone lacks the contents that git compares to find renames, but it can still tell exact moves.
    for renames in ("-M", "-M100%"):
        output = git.run(env, top, *command, renames, *revisions, timeout=_SECONDS)
        if output is not None:
            return list(_parse(output))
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
    if len(commit.changed) > _SWEEPING:
        return
    names = [commit.id[:COMMIT_LENGTH], *names_of_kind(mentions_in(commit.subject), "number")]
    for path in commit.changed:
        commits = changes.setdefault(path, Changes([], [])).commits
        commits.append((len(commit.changed), names))
        del commits[:-_KEPT_FOR_A_FILE]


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
            commit.changed.append(next(fields))
    if commit:
        yield commit
