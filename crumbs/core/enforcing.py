"""Finds the enforced rules that a tool's call would meet."""

from __future__ import annotations

import os

from crumbs.core.stores import stores_in_view
from crumbs.store.triggers import triggers_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crumbs.base.context import Context
    from crumbs.store.layout import Store
    from crumbs.store.triggers import Trigger

    Rules = list[tuple[Store, Trigger]]

_STRICTEST_FIRST = ("deny", "ask", "first")


def rules_in_force(ctx: Context) -> Rules:
    triggers = triggers_in(ctx, stores_in_view(ctx, peers="cached"))
    rules = [(store, trigger) for store, trigger in triggers if trigger.enforce]
    if not rules:
        return []
    from crumbs.model.times import stamp

    now = stamp(ctx.clock())
    return [(store, rule) for store, rule in rules if _holds(ctx, rule, now)]


def _holds(ctx: Context, rule: Trigger, now: str) -> bool:
    from crumbs.store.enforced import is_approved

    if rule.has_expired(now):
        return False
    if rule.written_for and ctx.agent and ctx.agent not in rule.written_for:
        return False
    return not rule.terms_to_approve or is_approved(ctx, rule.terms_to_approve)


def rules_met(ctx: Context, edited: Sequence[str], command: str, folder: str = "") -> Rules:
    """Returns the rules in force on editing these files or running this command, the strictest first."""
    rules = [(store, rule) for store, rule in rules_in_force(ctx) if ctx.is_in_role(rule.role)]
    if not rules:
        return []
    from crumbs.core.action import Action

    paths = [ctx.absolute(path) for path in edited if "\0" not in path]
    if command and any(rule.guarded_paths for _, rule in rules):
        from crumbs.core.edits import changed_by

        paths += changed_by(ctx, command, ctx.absolute(folder))
    # Writing through a link changes the file that it leads to.
    paths += [os.path.realpath(path) for path in paths if os.path.islink(path)]

    editing = Action(ctx, paths + _as_in_this_checkout(ctx, paths))
    running = [Action(ctx, (), line) for line in (command, *_spelled_out(command))]
    met = []
    for store, rule in rules:
        if editing.touches(rule.guarded_paths) or any(action.runs(rule) for action in running):
            met.append((store, rule))
    return sorted(met, key=lambda pair: _STRICTEST_FIRST.index(pair[1].enforce))


def _as_in_this_checkout(ctx: Context, paths: Sequence[str]) -> list[str]:
    """A rule holds in all the project's worktrees. For each file in another one, returns the same file here."""
    from crumbs.base.branches import worktrees
    from crumbs.base.git import find_repository

    repository = find_repository(ctx.cwd) if paths else None
    if not repository:
        return []
    others = [top for top in worktrees(repository) if top != repository.worktree]
    found = []
    for top in others:
        for path in map(os.path.realpath, paths):
            if path.startswith(top + os.sep):
                found.append(repository.worktree + path.removeprefix(top))
    return found


def _spelled_out(command: str) -> list[str]:
    """Returns each `git push` and `git commit` in the words that a rule would use, such as `main` for `HEAD:main`."""
    from crumbs.model.shell import runs, simple_commands

    lines = []
    for words in simple_commands(command):
        if runs("git commit -n", words):
            lines.append("git commit --no-verify")
        if not runs("git push", words) or "push" not in words:
            continue
        arguments = words[words.index("push") + 1 :]
        plain = [word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for word in arguments]
        if runs("git push -f", words) or "--force" in arguments or any(word.startswith("+") for word in arguments):
            plain += ["--force", "-f"]
        lines.append(" ".join(["git push", *("'" + word.replace("'", "") + "'" for word in plain)]))
    return lines
