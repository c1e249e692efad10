"""Finds the notes on the files that this branch has changed, for the start context."""

from __future__ import annotations

from crumbs.anchors.history import History
from crumbs.base import files, git
from crumbs.base.digest import digest
from crumbs.core.stores import project_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.recall.about_files import Match

_MAIN_BRANCHES = ("remotes/origin/HEAD", "remotes/origin/main", "remotes/origin/master", "heads/main", "heads/master")
_NAMES = ("--name-only", "-z", "--no-renames", "--diff-filter=d", "--ignore-submodules")
_MOST_FILES = 30
_MOST_NOTES = 5
_LONGEST_TEXT = 400
_SECONDS = 1.0


class BranchChanges:
    """Asks git at once which files differ from the main branch, committed or not. `notes` waits for the answer."""

    def __init__(self, ctx: Context, repository: git.Repository) -> None:
        self._ctx = ctx
        self._repository = repository
        name = f"{repository.worktree} {ctx.agent} {ctx.roles} {ctx.is_unattended}"
        self._path = ctx.state("cache", "branches", digest(name).hex())
        self._cached = files.load_state(self._path) or {}
        commits = [repository.commit(), *map(repository.ref, _MAIN_BRANCHES)]
        self._tips = list(dict.fromkeys(commit for commit in commits if commit))
        is_known = self._cached.get("tips") == self._tips
        self._base = self._cached["base"] if is_known else _fork_point(ctx, repository, self._tips)
        self._diff = None
        if self._base:
            self._diff = git.Running(ctx.env, repository.worktree, "diff", *_NAMES, self._base, "--")

    def notes(self, version: bytes, shown: list[str]) -> list[tuple[str, str]]:
        """Returns each note's id and line, best first. `version` changes when the memories do."""
        output = self._diff.output(_SECONDS) if self._diff else None
        changed = (output or "").split("\0")[:-1][:_MOST_FILES]
        key = [version, changed, shown, History(self._ctx, self._repository).tips()]
        cached = self._cached
        if cached.get("tips") != self._tips or cached["key"] != key:
            cached = {"tips": self._tips, "base": self._base, "key": key, "notes": _notes(self._ctx, changed, shown)}
            files.save_state(self._path, cached)
        notes: list[tuple[str, str]] = cached["notes"]
        return notes


def ask_for_changes(ctx: Context) -> BranchChanges | None:
    repository = git.find_repository(project_root(ctx))
    return BranchChanges(ctx, repository) if repository else None


def _fork_point(ctx: Context, repository: git.Repository, tips: list[str]) -> str:
    """Returns the commit at which this branch left the main one. On the main branch, that is the current commit."""
    if len(tips) < 2 or repository.commit() in map(repository.ref, _MAIN_BRANCHES):
        return repository.commit()
    base = git.run(ctx.env, repository.worktree, "merge-base", *tips, timeout=_SECONDS)
    return (base or repository.commit()).strip()


def _notes(ctx: Context, changed: list[str], shown: list[str]) -> list[tuple[str, str]]:
    if not changed:
        return []
    from crumbs.core.action import Action, attached_to
    from crumbs.core.view import View
    from crumbs.lifecycle.at_file import worth_giving
    from crumbs.model.claim import claim_of
    from crumbs.model.entry import entry
    from crumbs.recall.about_files import FileSearch, best_first

    with View(ctx, trust_cache=True) as view:
        overlay = view.overlay
        search = FileSearch(ctx, view)
        matches: list[Match] = []
        for path in changed:
            if ctx.seconds_left():
                matches += worth_giving(search.matches(path, overlay.may_come_up))
        action = Action(ctx, [f"{project_root(ctx)}/{path}" for path in changed])
        attached = [memory for memory in attached_to(action, view.catalogs) if overlay.may_come_up(memory)]
        lines: dict[str, str] = {}
        for memory in attached + [match.memory for match in sorted(matches, key=best_first)]:
            if len(lines) < _MOST_NOTES and memory.id not in shown and not overlay.doubts.is_withheld(claim_of(memory)):
                lines.setdefault(memory.id, entry(overlay.marked(memory), _LONGEST_TEXT, with_type=True))
    return list(lines.items())
