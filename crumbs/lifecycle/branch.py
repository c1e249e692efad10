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
_MOST_FILES = 30
_MOST_NOTES = 5
_LONGEST_TEXT = 400
_SECONDS = 1.0


def notes_on_changes(ctx: Context, version: bytes, shown: list[str]) -> list[tuple[str, str]]:
    """Returns each note's id and line, best first. `version` changes when the memories do."""
    repository = git.find_repository(project_root(ctx))
    if not repository:
        return []
    path = ctx.state("cache", "branches", digest(f"{repository.worktree} {ctx.agent} {ctx.is_unattended}").hex())
    cached = files.load_state(path) or {}
    commits = [repository.commit(), *map(repository.ref, _MAIN_BRANCHES)]
    tips = list(dict.fromkeys(commit for commit in commits if commit))
    base = cached["base"] if cached.get("tips") == tips else _fork_point(ctx, repository, tips)
    changed = _changed_since(ctx, repository, base) if base else []
    key = [version, changed, shown, History(ctx, repository).tips()]
    if cached.get("tips") != tips or cached["key"] != key:
        cached = {"tips": tips, "base": base, "key": key, "notes": _notes(ctx, changed, shown)}
        files.save_state(path, cached)
    notes: list[tuple[str, str]] = cached["notes"]
    return notes


def _fork_point(ctx: Context, repository: git.Repository, tips: list[str]) -> str:
    """Returns the commit at which this branch left the main one. On the main branch, that is the current commit."""
    if len(tips) < 2 or repository.commit() in map(repository.ref, _MAIN_BRANCHES):
        return repository.commit()
    base = git.run(ctx.env, repository.worktree, "merge-base", *tips, timeout=_SECONDS)
    return (base or repository.commit()).strip()


def _changed_since(ctx: Context, repository: git.Repository, base: str) -> list[str]:
    """Returns the files that differ from that commit, whether the changes are committed or not."""
    options = ("--name-only", "-z", "--no-renames", "--diff-filter=d", "--ignore-submodules")
    output = git.run(ctx.env, repository.worktree, "diff", *options, base, "--", timeout=_SECONDS)
    return (output or "").split("\0")[:-1][:_MOST_FILES]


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
