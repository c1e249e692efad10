"""Tasks with undo, with the rest of the start context, and in their thousands."""

from pathlib import Path

import pytest

from crumbs.base import files
from crumbs.base.errors import CrumbsError
from crumbs.history.undo import undo
from crumbs.memories.remember import remember
from crumbs.tasks import evidence, leasing, transitions, writing


def test_undo_and_redo_take_the_active_task_along(work):
    first, second = work.new("First", activate=True), work.new("Second")
    transitions.activate(work.ctx, second)
    undone = undo(work.ctx)["change"]["id"]
    assert work.show()["id"] == first
    undo(work.ctx, undone)
    assert work.show()["id"] == second
    transitions.done(work.ctx)
    undo(work.ctx)
    assert f"Active task {second}" in work.hook("SessionStart", source="startup").context


def test_undo_leaves_a_worktree_the_task_that_it_took_up_later(work):
    first = work.new("First", activate=True)
    transitions.done(work.ctx)
    closing = undo(work.ctx, dry_run=True)["undone"]["id"]
    second = work.new("Second", activate=True)
    undo(work.ctx, closing)
    assert (work.show()["id"], work.show(first)["worktrees"]) == (second, [])


def test_undo_takes_leases_and_attempts_along(work):
    id = work.new(criteria=["`pytest`"])
    leasing.claim(work.ctx, owner="r1")
    leasing.release(work.ctx, verdict="failed")
    undo(work.ctx)
    assert (work.show(id)["lease"]["owner"], work.show(id)["retry_at"]) == ("r1", None)
    undo(work.ctx)
    assert (work.show(id)["lease"], work.show(id)["attempts"]) == (None, 0)


def test_undo_does_not_drop_evidence_that_was_waiting(work):
    work.new(activate=True)
    work.edit()
    work.run()
    work.hook("Stop")
    work.edit("late.py")
    writing.log_work(work.ctx, "A mistake")
    undo(work.ctx)
    assert (work.show()["files"], work.show()["ripe"], "note" in work.kinds()) == (["app.py", "late.py"], False, False)


def test_a_runner_cannot_close_past_a_criterion_that_failed(work):
    work.new(criteria=["`ruff check`", "`pytest`"])
    leasing.claim(work.ctx, owner="r1")
    evidence.add_evidence(work.ctx, command="ruff check", exit=1)
    evidence.add_evidence(work.ctx, command="pytest", exit=0)
    with pytest.raises(CrumbsError, match="its criterion `ruff check` failed"):
        leasing.release(work.ctx, verdict="done")
    evidence.add_evidence(work.ctx, command="ruff check", exit=0)
    assert leasing.release(work.ctx, verdict="done")["task"]["state"] == "done"


def test_hooks_read_only_the_tasks_that_are_worked_on(work, monkeypatch):
    other, id = work.new("Other", criteria=["`pytest`"]), work.new(activate=True)
    work.new("Part", parent=id)
    leasing.claim(work.ctx, other, owner="r1")
    others_path, path, seen, read = work.show(other)["path"], Path(work.show()["path"]), [], files.read
    monkeypatch.setattr(files, "read", lambda path: seen.append(path) or read(path))
    work.edit()
    work.run()
    text = work.hook("SessionStart", source="startup").context
    assert "It looks finished" in text and '"Part"' in text and "looks finished" in work.hook("Stop").notice
    assert str(path) in seen and others_path not in seen
    assert work.show(other)["lease"]["owner"] == "r1"

    path.rename(moved := path.with_name("moved.md"))
    work.edit("late.py")
    work.hook("Stop")
    assert "edited: late.py" in moved.read_text()


def test_a_long_task_leaves_room_for_confirmations_and_the_handoff(work, box):
    box.json("config", "set", "context.budget", "5000")
    box.json("remember", "Never push", "--type", "rule", "--scope", "global", "--confirmed", "--policy", "always_ask")
    box.json("handoff", "--next", "Update the changelog")
    work.new(criteria=[f"{n} " + "word " * 50 for n in range(30)], activate=True)
    writing.log_work(work.ctx, "503 is handled")
    text = work.hook("SessionStart", source="startup").context
    wanted = ["Latest note: 503", "Done when (1 of 30)", "Done when (6 of 30)", "consent confirm", "the changelog"]
    assert [part for part in wanted if part not in text] == []
    assert len(text.encode()) <= 5000


def test_a_persons_undo_does_not_take_a_runners_lease(work, box):
    id, person = work.new(criteria=["`pytest`"]), work.at(box.project, user_present=True)
    remember(person, "A mistake")
    leasing.claim(work.ctx, owner="r1")
    evidence.add_evidence(work.ctx, command="pytest", exit=0)
    assert undo(person)["undone"]["action"] == "remember" and work.show(id)["lease"]["owner"] == "r1"


def test_the_log_names_a_task_and_undo_says_what_to_do_once_it_has_evidence(work, box):
    work.new(activate=True)
    work.edit()
    work.hook("Stop")
    assert 'added task "Retry uploads"' in box.run("log").stdout
    with pytest.raises(CrumbsError, match="use `crumbs task edit`"):
        undo(work.ctx)
