"""A machine that still runs the first release syncs with the same remote as those that have been upgraded."""

import pytest

from tests.compat.released import Release
from tests.sync.machines import Machine, Remote, settle


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.mark.parametrize("flags", [[], ["--shared"]], ids=["personal", "shared"])
def test_the_first_release_goes_on_syncing_and_catches_up_when_upgraded(box, release, flags):
    remote = Remote(box)
    old = Machine(box, "old")
    new = Machine(box, "new")
    release.json(old, "remember", "The queue is Redis.")
    own_task = release.json(old, "task", "new", "Made by the first release")["task"]["id"]
    release.json(old, "sync", *flags, "--remote", remote)

    new.run("sync", *flags, "--remote", remote, "--tasks", "--documents")
    task = new.task("new", "Retry uploads")["id"]
    new.remember("Check the migrations.", "--role", "reviewer")
    (new.project / "handbook.md").write_text("# Rollbacks\n\nRun the script.\n")
    new.run("ingest", "handbook.md")
    new.run("project", "link", new.repository("platform", "https://example.com/acme/platform"))
    new.run("profile", "add", "reviewer", "--template", "reviewer")
    new.sync()
    work = [file for file in remote.files if file.startswith("work/")]
    assert work

    release.json(old, "remember", "Deploys need a tag.")
    (report,) = release.json(old, "sync")["remotes"]
    assert (report["held"], report["refused"], report["conflicts"], report["error"]) == ([], [], [], None)
    assert [one["id"] for one in release.json(old, "task", "list")["tasks"]] == [own_task]
    assert [file for file in remote.files if file.startswith("work/")] == work
    tip = remote.tip
    release.json(old, "sync")
    assert remote.tip == tip
    assert new.sync()["received"] == 1
    assert new.texts() == old.texts() == ["Check the migrations.", "Deploys need a tag.", "The queue is Redis."]

    old.run("sync", *flags, "--tasks", "--documents")
    settle(remote, old, new)
    for machine in (old, new):
        assert {one["id"] for one in machine.json("task", "list")["tasks"]} == {own_task, task}
        assert len(machine.json("ingest", "--list")["documents"]) == 1
        assert [memory.role for memory in machine.memories("active") if memory.role] == ["reviewer"]
