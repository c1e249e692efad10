"""The git hook that logs commits to the active task."""

from __future__ import annotations

import os

from crumbs.base import files, git
from crumbs.base.errors import CrumbsError, Unreachable
from crumbs.tasks.active import seated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crumbs.base.context import Context
    from crumbs.tasks.results import GitHookRemoval


def log_commit(ctx: Context) -> None:
    """A rebase only repeats commits. One that is handed in is kept even if the store is busy."""
    found = seated(ctx)
    if not (found and (repository := found[0].repository)):
        return
    desk, seat = found
    if any(os.path.isdir(os.path.join(repository.git_dir, name)) for name in ("rebase-merge", "rebase-apply")):
        return
    said = git.run(ctx.env, desk.worktree, "log", "-1", "--no-show-signature", "--format=%H %s", timeout=3)
    if said:
        from crumbs.base.redact import redact
        from crumbs.base.text import one_line, shorten
        from crumbs.tasks.evidence import file_evidence

        text = shorten(one_line(redact(said)[0]), 300)
        desk.hand_in([{"task": seat["id"], "time": ctx.clock(), "kind": "commit", "text": text}])
        file_evidence(ctx)


def hook_status(ctx: Context) -> dict[str, Any]:
    from crumbs.tasks import githook

    path = _hook_path(ctx)
    return {"path": path, "installed": githook.is_installed(path), "changed": False}


def install_hook(ctx: Context) -> dict[str, Any]:
    from crumbs.install.launcher import Launcher
    from crumbs.tasks import githook
    from crumbs.tasks.local_state import save_lasting

    path, launcher = _hook_path(ctx), Launcher(ctx)
    if not launcher.is_current():
        launcher.write()
    paths = list(dict.fromkeys([*(files.load_state(_ledger(ctx)) or ()), path]))
    save_lasting(_ledger(ctx), paths, "the list of git hooks")
    changed = githook.install(path, _command(ctx, launcher.path))
    return {"path": path, "installed": True, "changed": changed}


def remove_hook(ctx: Context) -> dict[str, Any]:
    from crumbs.tasks import githook

    path = _hook_path(ctx)
    return {"path": path, "installed": False, "changed": githook.remove(path)}


def remove_all_hooks(ctx: Context, *, dry_run: bool) -> list[GitHookRemoval]:
    """Those that this home installed, for when its launcher goes. One that cannot be changed is `kept`."""
    from crumbs.tasks import githook

    done = []
    for path in files.load_state(_ledger(ctx)) or ():
        try:
            if githook.is_installed(path) if dry_run else githook.remove(path):
                done.append({"path": path, "action": "update"})
        except Unreachable:
            done.append({"path": path, "action": "kept"})
    return done


def _ledger(ctx: Context) -> str:
    return ctx.state("tasks", "git-hooks")


def _command(ctx: Context, launcher: str) -> str:
    """With the usual home it names no user, since a folder of hooks may be committed."""
    import shlex

    rest = "hook git post-commit" + f" --profile {shlex.quote(ctx.profile)}" * bool(ctx.profile)
    if ctx.home == ctx.default_home:
        return f'"$HOME/.crumbs/bin/{os.path.basename(launcher)}" {rest}'
    return f"{shlex.join([launcher, '--home', ctx.home])} {rest}"


def _hook_path(ctx: Context) -> str:
    """git knows about core.hooksPath and linked worktrees. It runs hooks from the top, where a relative path starts."""
    repository = git.find_repository(os.path.realpath(ctx.cwd))
    if repository is None:
        raise CrumbsError(f"{ctx.cwd} is not in a git repository; go to one.")
    answer = git.run(ctx.env, repository.worktree, "rev-parse", "--git-path", "hooks", timeout=10)
    if not answer:
        raise CrumbsError("git did not say where this repository's hooks are; check that `git status` works here.")
    folder = os.path.normpath(os.path.join(repository.worktree, answer.rstrip("\r\n")))
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise CrumbsError(f"core.hooksPath is {folder}, which is no folder, so git runs no hooks; unset it first.")
    return os.path.join(folder, "post-commit")
