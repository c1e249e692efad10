"""What a repository's history says of each path, as it was last read. All worktrees of a repository share it."""

from __future__ import annotations

from crumbs.anchors.table import PathTable
from crumbs.base import files
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.base.git import Repository

_LAYOUT = 1  # Raise it when the cached tables change.
_MOST_TIPS = 50


class Removal:
    """When a path left the repository. `moved_to` is empty if the file was deleted."""

    def __init__(self, time: str, moved_to: str) -> None:
        self.time = time
        self.moved_to = moved_to

    @classmethod
    def parse(cls, row: str) -> Removal:
        time, _, moved_to = row.partition(" ")
        return cls(time, moved_to)

    def row(self) -> str:
        return f"{self.time} {self.moved_to}"


class Changes:
    """A file's past. Each commit is the number of files that it changed, and its hash and issue numbers."""

    def __init__(self, former_paths: list[str], commits: list[tuple[int, list[str]]]) -> None:
        self.former_paths = former_paths
        self.commits = commits

    @classmethod
    def parse(cls, row: str) -> Changes:
        listed, *former_paths = row.split("\t")
        commits = []
        for commit in listed.split():
            size, *names = commit.split(",")
            commits.append((int(size), names))
        return cls(former_paths, commits)

    def row(self) -> str:
        listed = " ".join(",".join([str(size), *names]) for size, names in self.commits)
        return "\t".join([listed, *self.former_paths])


class History:
    def __init__(self, ctx: Context, repository: Repository) -> None:
        self._ctx = ctx
        self._repository = repository
        self._path = ctx.state("cache", "history", digest(f"{_LAYOUT} {repository.common_dir}").hex())
        self._tables: tuple[PathTable, PathTable] | None = None

    def tips(self) -> list[str]:
        """The commits down from which it has been read. They have a small file, which every start reads."""
        return files.load_state(self._path + "-tips") or []

    def is_current(self) -> bool:
        head = self._repository.commit()
        return not head or head in self.tips()

    def removals(self, name: str) -> dict[str, Removal]:
        """The latest removal of each path that ends with `name`."""
        rows = self._load()[0].ending_with(name)
        return {path: Removal.parse(row) for path, row in rows.items()}

    def changes(self, path: str) -> Changes:
        return Changes.parse(self._load()[1].get(path) or "")

    def catch_up(self) -> None:
        """Reads the commits that are new since the last time. This walks history, so no hook calls it."""
        stored = files.load_state(self._path)
        head = self._repository.commit()
        tips = stored["tips"] if stored else []
        if not head or (head in tips and tips == self.tips()):
            return
        from crumbs.anchors import gitlog

        commits = gitlog.commits_since(self._ctx.env, self._repository.worktree, tips)
        if commits is None:
            return
        self._tables = _tables_in(stored)
        removals = {path: Removal.parse(row) for path, row in self._tables[0].rows().items()}
        changes = {path: Changes.parse(row) for path, row in self._tables[1].rows().items()}
        for commit in commits:
            gitlog.record(commit, removals, changes)
        removal_table = PathTable.of({path: removal.row() for path, removal in removals.items()})
        change_table = PathTable.of({path: its_changes.row() for path, its_changes in changes.items()})
        self._tables = removal_table, change_table
        tips = [*tips, head][-_MOST_TIPS:]
        if files.save_state(
            self._path, {"tips": tips, "removals": removal_table.groups, "changes": change_table.groups}
        ):
            files.save_state(self._path + "-tips", tips)

    def _load(self) -> tuple[PathTable, PathTable]:
        if self._tables is None:
            self._tables = _tables_in(files.load_state(self._path))
        return self._tables


def _tables_in(stored: dict[str, dict[str, str]] | None) -> tuple[PathTable, PathTable]:
    if not stored:
        return PathTable({}), PathTable({})
    return PathTable(stored["removals"]), PathTable(stored["changes"])
