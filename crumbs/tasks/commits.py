"""Logs commits to the active task, and installs and removes the git hook that asks for that."""

from __future__ import annotations

import os

from crumbs.base import files, git
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.tasks.active import find_active_task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crumbs.base.context import Context
    from crumbs.tasks.results import GitHookRemoval, GitHookStatus

_LONGEST_ENTRY = 300
_REBASE_FOLDERS = ("rebase-merge", "rebase-apply")


def log_commit(ctx: Context) -> None:
    """Logs the newest commit, except in a rebase, which only repeats commits."""
    found = find_active_task(ctx)
    if found is None:
        return
    local, active = found
    if local.repository is None:
        return
    for name in _REBASE_FOLDERS:
        if os.path.isdir(os.path.join(local.repository.git_dir, name)):
            return
    output = git.run(ctx.env, local.worktree, "log", "-1", "--no-show-signature", "--format=%H %s", timeout=3)
    if not output:
        return
    from crumbs.base.redact import redact
    from crumbs.base.text import one_line, shorten
    from crumbs.tasks.evidence import file_evidence

    redacted, _ = redact(output)
    text = shorten(one_line(redacted), _LONGEST_ENTRY)
    # It is queued first, so that it is kept even if the store is too busy to file it now.
    local.queue_evidence([{"task": active["id"], "time": ctx.clock(), "kind": "commit", "text": text}])
    file_evidence(ctx)


def hook_status(ctx: Context) -> GitHookStatus:
    from crumbs.tasks import githook

    path = _hook_path(ctx)
    return {"path": path, "installed": githook.is_installed(path), "changed": False}


def install_hook(ctx: Context) -> GitHookStatus:
    from crumbs.install.launcher import Launcher
    from crumbs.tasks import githook
    from crumbs.tasks.local_state import save_lasting

    path = _hook_path(ctx)
    launcher = Launcher(ctx)
    if not launcher.is_current():
        launcher.write()
    known_paths = _known_hooks(ctx)
    if path not in known_paths:
        save_lasting(_ledger_path(ctx), [*known_paths, path], "the list of git hooks")
    changed = githook.install(path, _hook_command(ctx, launcher.path))
    return {"path": path, "installed": True, "changed": changed}


def remove_hook(ctx: Context) -> GitHookStatus:
    from crumbs.tasks import githook

    path = _hook_path(ctx)
    changed = githook.remove(path)
    return {"path": path, "installed": False, "changed": changed}


def remove_all_hooks(ctx: Context, *, dry_run: bool) -> list[GitHookRemoval]:
    """Removes every hook that this home installed. Uninstalling does that before it removes the launcher."""
    from crumbs.tasks import githook

    removals: list[GitHookRemoval] = []
    for path in _known_hooks(ctx):
        try:
            if not githook.is_installed(path):
                continue
            if not dry_run:
                githook.remove(path)
            removals.append({"path": path, "action": "update"})
        except Unreachable:
            removals.append({"path": path, "action": "kept"})
    return removals


def _known_hooks(ctx: Context) -> list[str]:
    """Returns the path of each hook that this home has ever installed."""
    return list(files.load_state(_ledger_path(ctx)) or ())


def _ledger_path(ctx: Context) -> str:
    return ctx.state("tasks", "git-hooks")


def _hook_command(ctx: Context, launcher: str) -> str:
    """With the usual home, the command holds no user's name, since a folder of hooks may be committed."""
    import shlex

    arguments = "hook git post-commit"
    if ctx.profile:
        arguments += f" --profile {shlex.quote(ctx.profile)}"
    if ctx.home == ctx.default_home:
        return f'"$HOME/.crumbs/bin/{os.path.basename(launcher)}" {arguments}'
    return f"{shlex.join([launcher, '--home', ctx.home])} {arguments}"


def _hook_path(ctx: Context) -> str:
    """Asks git where the post-commit hook is, since git knows about core.hooksPath and linked worktrees."""
    repository = git.find_repository(os.path.realpath(ctx.cwd))
    if repository is None:
        raise CrumbsError(f"{ctx.cwd} is not in a git repository; go to one.")
    answer = git.run(ctx.env, repository.worktree, "rev-parse", "--git-path", "hooks", timeout=10)
    if not answer:
        raise CrumbsError("git did not say where this repository's hooks are; check that `git status` works here.")
    # git runs hooks from the top of the worktree, so a relative path starts there.
    folder = os.path.normpath(os.path.join(repository.worktree, answer.rstrip("\r\n")))
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise CrumbsError(f"core.hooksPath is {folder}, which is not a folder, so git runs no hooks; unset it first.")
    return os.path.join(folder, "post-commit")
