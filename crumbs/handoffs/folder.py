"""The handoffs/ folder. A file's name holds its branch and its conversation, so finding one reads few files."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.digest import digest
from crumbs.base.text import decode
from crumbs.model import times
from crumbs.model.names import slug
from crumbs.store.layout import MAX_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.handoffs.file import Handoff
    from crumbs.store.layout import Store

FOLDER = "handoffs"
_MOST_ON_A_BRANCH = 100
_MOST_COMPARED = 8


def name_for(branch: str, worktree: str, agent: str, key: str) -> str:
    """Such as `fix-login-3fa2_9c1e07_codex_<key>.md`."""
    return f"{_prefix(branch, worktree)}{slug(agent, 'note')}_{key}.md"


class Handoffs:
    """The folder as it is now. One that has aged out is not read, whether or not it has been removed yet."""

    def __init__(self, ctx: Context, store: Store) -> None:
        self._folder, self._now = store.path(FOLDER), ctx.clock()
        self._oldest = self._now - ctx.settings["handoff.keep_days"] * times.DAY
        self._horizon = self._now + times.DAY  # A later time came from a wrong clock, and counts as the oldest.
        self.names = [name for name in files.names_in(self._folder) if name.endswith(".md") and name[0] != "."]

    def names_of(self, key: str) -> list[str]:
        """A conversation has one file, unless two machines have synced theirs."""
        ending = f"_{key}.md"
        return self._newest_first([name for name in self.names if name.endswith(ending)])

    def of(self, key: str) -> Handoff | None:
        return next(filter(None, map(self.read, self.names_of(key))), None)

    def newest(self, branch: str, worktree: str) -> Handoff | None:
        """This worktree's newest on the branch, or else that of another checkout of the branch."""
        here = _prefix(branch, worktree)
        on_branch = here.partition("_")[0] + "_"
        for start in (here, on_branch) if branch else (here,):
            names = [name for name in self.names if name.startswith(start) or not _is_ours(name)]
            found = filter(None, map(self.read, self._newest_first(names)[:_MOST_COMPARED]))
            if fitting := [handoff for handoff in found if handoff.branch in (branch, "")]:
                return max(fitting, key=self._recency)
        return None

    def every(self) -> list[Handoff]:
        found = filter(None, map(self.read, self._newest_first(self.names)))
        return sorted(found, key=self._recency, reverse=True)

    def next_time(self, branch: str, worktree: str) -> float:
        """Now, or just after the newest here if the clock has since been set back a little."""
        here = _prefix(branch, worktree)
        changes = (self._changed(name) for name in self.names if name.startswith(here))
        return max([self._now, *(changed + 1 for changed in changes if self._now < changed <= self._horizon)])

    def read(self, name: str) -> Handoff | None:
        from crumbs.handoffs.file import Handoff

        path = os.path.join(self._folder, name)
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > MAX_FILE_BYTES:
                return None
            with open(path, "rb", buffering=0) as file:
                handoff = Handoff(name, decode(file.read()))
        except OSError:
            return None
        handoff.updated = handoff.updated or times.stamp(self._changed(name))
        return handoff if handoff.body() and handoff.updated >= times.stamp(self._oldest) else None

    def aged_out(self, branch: str, worktree: str) -> list[str]:
        """The files that crumbs made and nobody has touched for too long, and a crowded branch's oldest."""
        ours, here = self._newest_first([name for name in self.names if _is_ours(name)]), _prefix(branch, worktree)
        crowded = [name for name in ours if name.startswith(here)][_MOST_ON_A_BRANCH - 1 :]
        return list(dict.fromkeys([*(name for name in ours if self._changed(name) < self._oldest), *crowded]))

    def _newest_first(self, names: list[str]) -> list[str]:
        return sorted(
            names, key=lambda name: ((changed := self._changed(name)) <= self._horizon, changed), reverse=True
        )

    def _recency(self, handoff: Handoff) -> tuple[bool, str]:
        return handoff.updated <= times.stamp(self._horizon), handoff.updated

    def _changed(self, name: str) -> float:
        try:
            return os.stat(f"{self._folder}{os.sep}{name}").st_mtime
        except OSError:
            return 0.0


def _prefix(branch: str, worktree: str) -> str:
    return f"{slug(branch, 'no-branch')}-{digest(branch, 2).hex()}_{digest(worktree, 3).hex()}_"


def _is_ours(name: str) -> bool:
    return name.count("_") == 3 and name[-20:-19] == "_"
