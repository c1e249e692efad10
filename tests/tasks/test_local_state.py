"""What state/tasks/ holds is lasting, so a save that fails there is reported."""

import errno
import os

import pytest

from crumbs.base import files
from crumbs.base.errors import Unreachable, cannot
from crumbs.hooks.dialects.claude import DIALECT as CLAUDE
from crumbs.lifecycle.events import respond
from crumbs.tasks import commits, transitions


@pytest.fixture
def fill_disk(work, monkeypatch):
    """Returns a function that makes every later write under state/tasks/ fail."""
    write = files.write

    def write_elsewhere(path, data, **options):
        if path.startswith(work.ctx.state("tasks")):
            raise cannot("write", path, OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
        write(path, data, **options)

    return lambda: monkeypatch.setattr(files, "write", write_elsewhere)


def test_an_active_task_that_cannot_be_saved_is_an_error(work, fill_disk):
    id = work.new()
    fill_disk()
    with pytest.raises(Unreachable, match="Cannot save the active task"):
        transitions.activate(work.ctx, id)


def test_evidence_that_a_hook_cannot_save_is_logged(work, box, fill_disk):
    work.new(activate=True)
    fill_disk()
    payload = {"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "pytest"}}
    respond(box.ctx(door="hook", agent="claude", session="s1"), CLAUDE.read("PostToolUse", payload, {}))
    assert "Cannot save the task's evidence" in box.log


def test_a_commit_that_cannot_be_saved_is_an_error(work, box, fill_disk):
    work.new(activate=True)
    box.git("commit", "-q", "--allow-empty", "-m", "Retry")
    fill_disk()
    with pytest.raises(Unreachable, match="Cannot save the task's evidence"):
        commits.log_commit(work.ctx)


def test_no_git_hook_is_installed_that_uninstall_would_not_find(work, fill_disk):
    fill_disk()
    with pytest.raises(Unreachable, match="Cannot save the list of git hooks"):
        commits.install_hook(work.ctx)
    assert not commits.hook_status(work.ctx)["installed"]
