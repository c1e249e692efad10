"""The post-commit hook, in real repositories."""

import os
import sys

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.tasks import commits
from tests.sandbox import snapshot

pytestmark = pytest.mark.skipif(os.name == "nt", reason="It needs file modes and links.")


def commit(box, subject="Add retries", cwd=None):
    box.git("commit", "-q", "--allow-empty", "-m", subject, cwd=cwd)
    return f"{box.git('rev-parse', 'HEAD', cwd=cwd)} {subject}"


def logged(work, id):
    return [entry["text"] for entry in work.show(id)["timeline"] if entry["kind"] == "commit"]


@pytest.mark.parametrize("kind", ["none", "shell", "python", "link", "switched off"])
def test_it_runs_beside_an_existing_hook_and_leaves_it_as_it_was(work, box, kind):
    hook = box.project / ".git" / "hooks" / "post-commit"
    theirs = box.root / "post-commit.sh" if kind == "link" else hook
    if kind != "none":
        is_python = kind == "python"
        theirs.write_text(f"#!{sys.executable}\nopen('ran', 'w')" if is_python else "#!/bin/sh\n: >ran\nexit 3")
        theirs.chmod(0o644 if kind == "switched off" else 0o755)
    if kind == "link":
        hook.symlink_to(theirs)
    before, id = snapshot(hook.parent), work.new(activate=True)
    assert [commits.install_hook(work.ctx)["changed"] for _ in range(2)] == [True, False]
    assert [commit(box)] == logged(work, id)
    assert (box.project / "ran").exists() == (kind not in ("none", "switched off"))
    assert [commits.remove_hook(work.ctx)["changed"] for _ in range(2)] == [True, False]
    assert (snapshot(hook.parent), hook.is_symlink()) == (before, kind == "link")


def test_it_follows_hooks_path_and_logs_to_each_worktrees_task(work, box):
    linked = box.root / "linked"
    box.git("worktree", "add", "-q", linked)
    box.git("config", "core.hooksPath", "~/my hooks")
    assert box.json("task", "hook", "install", cwd=linked)["path"] == str(box.home / "my hooks" / "post-commit")
    commit(box, "With no active task")
    here, there = work.new(activate=True), box.json("task", "new", "There", "--activate", cwd=linked)["task"]["id"]
    made = [commit(box, "Here")], [commit(box, "There", cwd=linked)]
    box.git("rebase", "-q", "--keep-empty", "main", cwd=linked)
    assert (logged(work, here), logged(work, there)) == made

    box.git("config", "core.hooksPath", ".githooks")
    (box.project / "src").mkdir()
    assert commits.hook_status(work.at(box.project / "src"))["path"] == str(box.project / ".githooks" / "post-commit")


def test_another_home_is_named_in_the_hook(box):
    home = ("--home", box.root / "it's elsewhere")
    box.run("task", "new", "Away", "--activate", *home)
    box.run("task", "hook", "install", *home)
    assert commit(box) in box.run("task", "show", *home).stdout


def test_a_commit_is_silent_and_succeeds_when_crumbs_is_broken_or_gone(work, box):
    id = work.new(activate=True)
    commits.install_hook(work.ctx)
    (box.crumbs_home / "config.toml").write_text("[broken")
    assert box.run("hook", "git", "post-commit").stderr == ""
    (box.crumbs_home / "config.toml").unlink()
    (box.crumbs_home / "bin" / "crumbs-launcher").unlink()
    assert commit(box) not in logged(work, id)


def test_a_dispatcher_that_needs_its_name_is_left_alone(work, box):
    hook = box.project / ".git" / "hooks" / "post-commit"
    hook.with_name("dispatch").write_text("#!/bin/sh\n")
    hook.symlink_to("dispatch")
    with pytest.raises(CrumbsError, match="hook git post-commit"):
        commits.install_hook(work.ctx)
    assert hook.read_text() == "#!/bin/sh\n"


def test_uninstall_takes_the_line_out_with_the_launcher(work, box):
    hook = box.project / ".git" / "hooks" / "post-commit"
    hook.write_text("#!/bin/sh\n: >ran\n")
    hook.chmod(0o755)
    commits.install_hook(work.ctx)
    removal = [{"path": str(hook), "action": "update"}]
    assert box.json("uninstall", "--dry-run")["git_hooks"] == removal
    assert commits.hook_status(work.ctx)["installed"]
    assert box.json("uninstall", cwd=box.home)["git_hooks"] == removal
    assert hook.read_text() == "#!/bin/sh\n: >ran\n"
