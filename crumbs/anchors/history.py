"""Caches what a repository's history says of each path. All worktrees of a repository share the cache."""

from __future__ import annotations

from crumbs.anchors.rows import Changes, Removal
from crumbs.anchors.table import PathTable
from crumbs.base import files
from crumbs.base.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.base.git import Repository

_LAYOUT = 2  # Raise it when the cached tables change.
_MOST_TIPS = 50


class History:
    def __init__(self, ctx: Context, repository: Repository) -> None:
        self._ctx = ctx
        self._repository = repository
        self._path = ctx.state("cache", "history", digest(f"{_LAYOUT} {repository.common_dir}").hex())
        self._tables: _Tables | None = None

    def tips(self) -> list[str]:
        """Returns the commits whose ancestors have been read. They have a small file, since every start reads them."""
        return files.load_state(self._path + "-tips") or []

    def is_current(self) -> bool:
        head = self._repository.commit()
        return not head or head in self.tips()

    def removals(self, name: str) -> dict[str, Removal]:
        """Returns the latest removal of each path that ends with `name`. A folder's name ends with a slash."""
        rows = self._load().removals.ending_with(name)
        return {path: Removal.parse(row) for path, row in rows.items()}

    def changes(self, path: str) -> Changes:
        return Changes.parse(self._load().changes.get(path) or "")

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
        tables = _Tables(stored)
        removals = {path: Removal.parse(row) for path, row in tables.removals.rows().items()}
        changes = {path: Changes.parse(row) for path, row in tables.changes.rows().items()}
        for commit in commits:
            gitlog.record(commit, removals, changes)
        tables.removals = PathTable.of({path: removal.row() for path, removal in removals.items()})
        tables.changes = PathTable.of({path: its_changes.row() for path, its_changes in changes.items()})
        self._tables = tables
        tips = [*tips, head][-_MOST_TIPS:]
        stored = {"tips": tips, "removals": tables.removals.groups, "changes": tables.changes.groups}
        if files.save_state(self._path, stored):
            files.save_state(self._path + "-tips", tips)

    def _load(self) -> _Tables:
        if self._tables is None:
            self._tables = _Tables(files.load_state(self._path))
        return self._tables


class _Tables:
    def __init__(self, stored: dict[str, dict[str, str]] | None) -> None:
        self.removals = PathTable(stored["removals"] if stored else {})
        self.changes = PathTable(stored["changes"] if stored else {})
