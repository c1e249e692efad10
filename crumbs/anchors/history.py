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

_LAYOUT = 3  # Raise it when the cached tables change.
_MOST_TIPS = 50


class History:
    def __init__(self, ctx: Context, repository: Repository) -> None:
        self._ctx = ctx
        self._repository = repository
        self._path = ctx.state("cache", "history", digest(f"{_LAYOUT} {repository.common_dir}").hex())
        self._tables: dict[str, PathTable] = {}

    def tips(self) -> list[str]:
        """Returns the commits whose ancestors have been read. They have a small file, since every start reads them."""
        return files.load_state(self._path + "-tips") or []

    def is_current(self) -> bool:
        head = self._repository.commit()
        return not head or head in self.tips()

    def removals(self, name: str) -> dict[str, Removal]:
        """Returns the latest removal of each path that ends with `name`. A folder's name ends with a slash."""
        rows = self._table("removals").ending_with(name)
        return {path: Removal.parse(row) for path, row in rows.items()}

    def has_removal(self, name: str) -> bool:
        """True if a file or a folder whose path ends with `name` was ever removed."""
        removals = self._table("removals")
        return removals.has_ending(name) or removals.has_ending(name + "/")

    def changes(self, path: str) -> Changes:
        return Changes.parse(self._table("changes").get(path) or "")

    def catch_up(self) -> None:
        """Reads the commits that are new since the last time. This walks history, so no hook calls it."""
        head = self._repository.commit()
        tips = self.tips()
        old_removals = self._stored("removals", tips)
        old_changes = self._stored("changes", tips)
        if old_removals is None or old_changes is None:
            tips = []
        if not head or head in tips:
            return
        from crumbs.anchors import gitlog

        commits = gitlog.commits_since(self._ctx.env, self._repository.worktree, tips)
        if commits is None:
            return
        removals = {}
        changes = {}
        if tips and old_removals and old_changes:
            removals = {path: Removal.parse(row) for path, row in old_removals.rows().items()}
            changes = {path: Changes.parse(row) for path, row in old_changes.rows().items()}
        for commit in commits:
            gitlog.record(commit, removals, changes)
        self._tables = {
            "removals": PathTable.of({path: removal.row() for path, removal in removals.items()}),
            "changes": PathTable.of({path: its_changes.row() for path, its_changes in changes.items()}),
        }
        tips = [*tips, head][-_MOST_TIPS:]
        saved = [files.save_state(f"{self._path}-{name}", (tips, table.groups)) for name, table in self._tables.items()]
        if all(saved):
            files.save_state(self._path + "-tips", tips)

    def _table(self, name: str) -> PathTable:
        """Each table has a file of its own, since most hooks need only the small one of removals."""
        if name not in self._tables:
            _, groups = files.load_state(f"{self._path}-{name}") or ([], {})
            self._tables[name] = PathTable(groups)
        return self._tables[name]

    def _stored(self, name: str, tips: list[str]) -> PathTable | None:
        """Returns None if the table is missing, or was read up to other commits than these."""
        its_tips, groups = files.load_state(f"{self._path}-{name}") or (None, {})
        if its_tips != tips:
            return None
        self._tables[name] = PathTable(groups)
        return self._tables[name]
