"""Tasks travel between machines, and what two of them did to one task is merged."""

import shutil
from pathlib import Path

import pytest

from crumbs.tasks.writing import new_task
from tests.sync.machines import TOKEN, Machine, Remote, settle


def shared_task(a, b, **details):
    id = new_task(a.ctx(), "Retry uploads", **details)["task"]["id"]
    a.sync()
    b.sync()
    return id


def notes(machine, id):
    return [entry["text"] for entry in machine.task("show", id)["timeline"] if entry["kind"] == "note"]


def test_a_project_with_nothing_but_a_task_reaches_the_other_machine(remote, a, b):
    id = a.task("new", "Retry uploads", "--criterion", "`pytest` passes")["id"]
    assert a.sync()["sent"] == 1
    assert b.sync()["received"] == 1
    assert b.task("show", id)["criteria"] == ["`pytest` passes"]
    settle(remote, a, b)
    assert a.task_files == b.task_files


def test_two_timelines_are_merged_by_time_and_lose_nothing(remote, a, b):
    id = shared_task(a, b)
    a.log_on(id, "First here")
    b.log_on(id, "Then there,\nin two lines")
    a.log_on(id, "Here again")
    settle(remote, a, b)
    assert notes(a, id) == ["First here", "Then there,\nin two lines", "Here again"]
    assert a.task_files == b.task_files


def test_changes_to_different_parts_are_all_kept(remote, a, b):
    id = shared_task(a, b, criteria=["Old", "Stays"])
    a.task("edit", id, "--title", "Retry failed uploads", "--criterion", "Stays", "--criterion", "From a")
    b.task("edit", id, "--priority", "high", "--criterion", "Old", "--criterion", "Stays", "--criterion", "From b")
    path = Path(b.task("show", id)["path"])
    path.write_text(path.read_text().replace("---\n", "---\nticket: OPS-7\n", 1) + "\n## Links\n\nThe design.\n")
    settle(remote, a, b)
    task = a.task("show", id)
    assert (task["title"], task["priority"]) == ("Retry failed uploads", "high")
    assert sorted(task["criteria"]) == ["From a", "From b", "Stays"]
    text = Path(task["path"]).read_text()
    assert "ticket: OPS-7" in text
    assert "The design." in text
    assert "conflict" not in text


def test_of_two_descriptions_the_later_wins_and_the_timeline_keeps_the_other(remote, a, b):
    id = shared_task(a, b)
    a.edit_task(id, description="Only for S3.\n\n## Why\n\nIt is flaky.")
    b.edit_task(id, description="For every backend.")
    settle(remote, a, b)
    task = a.task("show", id)
    assert task["description"] == "For every backend."
    (conflict,) = [entry["text"] for entry in task["timeline"] if entry["kind"] == "conflict"]
    assert conflict.endswith("Only for S3.\n\n## Why\n\nIt is flaky.")


def test_a_task_that_was_closed_stays_closed(remote, a, b):
    id = shared_task(a, b)
    a.task("done", id, "--pr", "12")
    b.task("activate", id)
    b.log_on(id, "Started, not knowing")
    settle(remote, a, b)
    task = b.task("show", id)
    assert (task["state"], task["pr"], task["active_here"]) == ("done", "12", False)
    assert notes(b, id) == ["Started, not knowing"]

    a.task("reopen", id)
    a.task("activate", id)
    settle(remote, a, b)
    assert not b.task("show", id)["active_here"]


def test_leases_and_the_active_task_stay_on_their_machine(remote, a, b):
    leased = a.task("new", "Lint", "--criterion", "`ruff check` passes")["id"]
    a.task("claim", "--owner", "runner")
    active = a.task("new", "Retry uploads", "--activate")["id"]
    a.run("sync")
    b.run("sync")
    assert b.task("show", leased)["lease"] is None
    assert not b.task("show", active)["active_here"]
    assert "Retry uploads" not in b.injected()

    b.task("activate", active)
    b.task("pause", active)
    settle(remote, b, a)
    assert a.task("show", active)["active_here"]
    assert a.task("show", leased)["lease"]["owner"] == "runner"


def test_a_task_is_free_once_its_blocker_was_closed_elsewhere(remote, a, b):
    blocker = a.task("new", "Upgrade the SDK")["id"]
    id = shared_task(a, b)
    a.task("done", blocker)
    b.task("block", id, "--by", blocker)
    settle(remote, a, b)
    assert a.task("show", id)["state"] == b.task("show", id)["state"] == "backlog"


def test_a_moved_file_is_still_the_same_task(remote, a, b):
    id = shared_task(a, b)
    path = Path(a.task("show", id)["path"])
    (path.parent / "later").mkdir()
    path.rename(path.parent / "later" / "uploads.md")
    b.log_on(id, "Meanwhile")
    settle(remote, a, b)
    assert list(b.task_files) == ["tasks/later/uploads.md"]
    assert notes(a, id) == ["Meanwhile"]


def test_two_tasks_with_one_file_name_are_both_kept(remote, a, b):
    a.write("tasks/todo.md", "---\nid: aaaaaaaaaa\n---\nFrom a\n")
    b.write("tasks/todo.md", "---\nid: bbbbbbbbbb\n---\nFrom b\n")
    a.add("So that the stores exist.")
    b.add("So that this one exists too.")
    settle(remote, a, b)
    assert sorted(task["title"] for task in a.json("task", "list")["tasks"]) == ["From a", "From b"]
    assert a.task_files == b.task_files


def test_a_deletion_travels_unless_the_task_was_changed_elsewhere(remote, a, b):
    gone = a.task("new", "Gone")
    kept = a.task("show", shared_task(a, b))
    Path(gone["path"]).unlink()
    Path(kept["path"]).unlink()
    b.log_on(kept["id"], "Still needed")
    settle(remote, a, b)
    assert [task["id"] for task in a.json("task", "list")["tasks"]] == [kept["id"]]
    assert a.task_files == b.task_files


def test_a_lost_folder_is_not_passed_on(remote, a, b):
    shared_task(a, b)
    shutil.rmtree(a.store / "tasks")
    (held,) = a.sync()["held"]
    assert "1 task would be deleted on every machine" in held["reason"]
    assert b.sync()["received"] == 0
    a.sync(missing="restore")
    assert a.task_files == b.task_files != {}


@pytest.mark.parametrize("damage", [b"", b"\0" * 50])
def test_a_damaged_file_holds_the_tasks_and_not_the_memories(remote, a, b, damage):
    id = shared_task(a, b)
    Path(a.task("show", id)["path"]).write_bytes(damage)
    a.add("Deploys need a tag.")
    b.log_on(id, "Meanwhile")
    b.sync()
    (held,) = a.sync()["held"]
    assert "its tasks wait for" in held["reason"]
    b.sync()
    assert b.texts() == ["Deploys need a tag."]
    a.sync(missing="restore")
    assert notes(a, id) == ["Meanwhile"]


def test_a_credential_typed_into_a_task_is_held(remote, a, b):
    path = Path(a.task("show", shared_task(a, b))["path"])
    path.write_text(path.read_text() + f"- use {TOKEN}\n")
    (held,) = a.sync()["held"]
    assert "credential" in held["reason"]
    assert TOKEN not in remote.everything


def test_nothing_is_written_through_a_linked_folder(box, remote, a, b):
    shared_task(a, b)
    outside = box.root / "outside"
    outside.mkdir()
    (b.store / "tasks" / "later").symlink_to(outside)
    a.write("tasks/later/one.md", "One more\n")
    a.sync()
    assert len(b.sync()["refused"]) == 1
    assert not list(outside.iterdir())
    assert a.sync()["received"] == 0


def test_an_erased_decision_does_not_come_back_with_a_merge(remote, a, b):
    id = a.task("new", "Retry uploads")["id"]
    (memory,) = a.json("task", "log", id, "--decision", "Use the Zanzibar account")["memories"]
    settle(remote, a, b)
    a.erase(memory["memory"]["id"])
    b.log_on(id, "Meanwhile")
    settle(remote, a, b)
    assert not any(b"Zanzibar" in content for content in b.task_files.values())


def test_tasks_can_be_switched_off_and_catch_up_later(remote, a, b):
    id = shared_task(a, b)
    assert b.sync(tasks=False)["tasks"] is False
    a.log_on(id, "While it was off")
    a.sync()
    assert b.sync()["received"] == 0
    b.sync(tasks=True)
    assert notes(b, id) == ["While it was off"]


class TestSharedRemote:
    @pytest.fixture
    def colleagues(self, box):
        team = Remote(box, "team.git")
        ana = Machine(box, "ana")
        ben = Machine(box, "ben")
        ana.sync(team, shared=True)
        ben.sync(team, shared=True)
        return team, ana, ben

    def test_tasks_go_only_on_request(self, colleagues):
        team, ana, ben = colleagues
        id = new_task(ana.ctx(), "Retry uploads")["task"]["id"]
        ana.sync(shared=True)
        assert "Retry uploads" not in team.everything
        ana.run("sync", "--shared", "--tasks")
        assert ben.sync(shared=True)["received"] == 0
        ben.run("sync", "--shared", "--tasks")
        ben.log_on(id, "From Ben")
        ana.log_on(id, "From Ana")
        settle(team, ana, ben)
        assert notes(ana, id) == notes(ben, id) == ["From Ben", "From Ana"]

    def test_a_runner_gets_a_colleagues_commands_only_after_the_user_has_seen_them(self, colleagues):
        team, ana, ben = colleagues
        id = ana.task("new", "Lint", "--criterion", "`ruff check` passes")["id"]
        ana.task("fitness", id, "--set", "machine", "--confirmed")
        ana.sync(shared=True, tasks=True)
        ben.sync(shared=True, tasks=True)
        ben.run("task", "claim", "--owner", "runner", code=1)

        ben.task("fitness", id, "--set", "machine", "--confirmed")
        ana.log_on(id, "Only a note")
        settle(team, ana, ben)
        assert ben.task("show", id)["fitness"]["label"] == "machine"

        ana.task("edit", id, "--criterion", "`sh other.sh` passes")
        settle(team, ana, ben)
        ben.run("task", "claim", "--owner", "runner", code=1)
        assert "fitness:" not in team.everything
