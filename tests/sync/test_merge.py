import shutil
from pathlib import Path

import pytest

from crumbs.base.errors import Unreachable
from crumbs.sync.merge import Merge
from crumbs.sync.repository import Repository
from tests.sync.machines import Machine, settle

pytestmark = pytest.mark.slow


@pytest.fixture
def id(a, b):
    id = a.add("Jobs run on Celery")
    a.sync(), b.sync()
    return id


@pytest.fixture(params=["a first", "b first"])
def converge(request, remote, a, b):
    def run():
        settle(remote, *((a, b) if request.param == "a first" else (b, a)))
        assert a.files == b.files

    return run


def test_concurrent_adds_edits_and_forgets_converge(a, b, converge):
    edited, forgotten, erased = a.add("Port 1"), a.add("Old habit"), a.add("Wrong")
    converge()
    a.add("From the laptop"), a.edit(edited, "Port 2"), a.erase(erased)
    b.add("From the desktop"), b.forget(forgotten), b.add("Everywhere", scope="global", confirmed=True)
    converge()
    assert (
        a.texts(None) == b.texts(None) == ["Everywhere", "From the desktop", "From the laptop", "Old habit", "Port 2"]
    )
    assert a.texts("deleted") == ["Old habit"]
    assert b"From the desktop" in a.files["memory/MEMORY.md"]


def test_the_later_of_two_edits_wins_and_the_other_waits_in_both_inboxes(a, b, id, converge):
    a.edit(id, "Jobs run on RQ", description="Since March"), b.edit(id, "Jobs run on Dramatiq")
    converge()
    (conflict,) = a.memories("pending")
    assert (a.get(id).body, conflict.body, conflict.supersedes) == ("Jobs run on Dramatiq", "Jobs run on RQ", (id,))
    assert conflict.description.startswith("Sync conflict") and conflict.description.endswith("Since March")
    b.accept(conflict.id)
    assert b.get(conflict.id).description == "Since March"
    converge()
    assert (a.texts(), a.texts("pending")) == (["Jobs run on RQ"], [])


def test_the_users_edit_beats_an_agents_later_one_and_a_rejected_conflict_stays_so(a, b, id, converge):
    a.edit(id, "The user's", confirmed=True), b.edit(id, "An agent's")
    converge()
    a.reject(a.memories("pending")[0].id)
    converge()
    assert (b.texts(), b.texts("pending"), b.texts("deleted")) == (["The user's"], [], ["An agent's"])


@pytest.mark.parametrize("removal", ["forget", "erase"])
def test_a_deletion_stands_and_an_edit_against_it_is_kept(a, b, id, converge, removal):
    getattr(a, removal)(id), b.edit(id, "Jobs run on RQ")
    converge()
    assert (a.texts(), a.texts("pending")) == ([], ["Jobs run on RQ"])


@pytest.mark.parametrize("acts", [("forget", "forget"), ("forget", "erase"), ("erase", "erase")])
def test_two_deletions_are_no_conflict(a, b, id, converge, acts):
    getattr(a, acts[0])(id), getattr(b, acts[1])(id)
    converge()
    assert [memory.status for memory in a.memories()] == ["deleted"] * ("erase" not in acts)


def test_the_same_edit_twice_and_a_mere_rename_are_no_conflict(a, b, id, converge):
    a.edit(id, "Same"), b.edit(id, "Same")
    converge()
    Path(a.get(id).path).rename(a.store / "memory" / "jobs.md")
    b.edit(id, "Other")
    converge()
    assert a.texts(None) == ["Other"]


def test_a_file_without_an_id_goes_byte_for_byte_and_is_followed_when_it_gets_one(a, b, converge):
    content = "Café notes\r\n".encode("utf-16")
    a.write('memory/sub folder/"café".md', content)
    a.sync(), b.sync()
    assert b.files['memory/sub folder/"café".md'] == content
    b.forget(b.memories()[0].id)
    converge()
    assert (a.texts(), a.texts("deleted")) == ([], ["Café notes"])


def test_two_memories_with_one_file_name_and_two_files_with_one_id_all_survive(a, b, converge):
    a.write("memory/notes.md", "---\nid: one\n---\nFirst"), b.write("memory/notes.md", "---\nid: two\n---\nSecond")
    a.write("memory/copy.md", "---\nid: one\n---\nA copy")
    converge()
    assert a.texts() == ["A copy", "First", "Second"]


def test_handoffs_travel_and_the_later_one_wins(a, b, converge):
    a.write("handoffs/main.md", "---\nupdated: 2026-01-02T00:00:00Z\n---\nLater")
    b.write("handoffs/main.md", "---\nupdated: 2026-01-01T00:00:00Z\n---\nEarlier")
    a.add("A fact")
    converge()
    assert b.files["handoffs/main.md"].endswith(b"Later") and b.texts(None) == ["A fact"]


def test_losing_state_loses_nothing_and_resurrects_nothing(a, b, id, converge):
    here, there = a.add("Erased here"), a.add("Erased there")
    converge()
    a.erase(here), a.edit(id, "Edited"), b.erase(there)
    a.lose_state(), b.lose_state()
    converge()
    assert a.texts(None) == ["Edited"]


def test_an_old_copy_of_a_store_without_its_ledger_brings_nothing_back(box, remote, a, id):
    erased = a.add("Erased")
    old = Machine(box, "old")
    shutil.copytree(a.store / "memory", old.store / "memory")
    a.sync(), a.erase(erased), a.edit(id, "Edited"), a.sync()
    old.add("New"), old.sync(remote)
    assert old.texts(None) == ["Edited", "New"]


def test_a_squashed_history_keeps_deletions(remote, a, b, id, converge):
    here, there = a.add("Erased here"), a.add("Erased there")
    converge()
    a.erase(here), a.sync(), b.erase(there)
    remote.git("update-ref", "refs/heads/main", remote.git("commit-tree", "-m", "Squash", "main^{tree}"))
    converge()
    assert a.texts(None) == ["Jobs run on Celery"]


@pytest.mark.parametrize("how", ["emptied", "rolled back"])
def test_a_remote_that_lost_commits_deletes_nothing(remote, a, b, id, converge, how):
    before = remote.tip
    a.add("Later"), a.edit(id, "Edited")
    converge()
    remote.git("update-ref", *(("-d", "refs/heads/main") if how == "emptied" else ("refs/heads/main", before)))
    converge()
    assert a.texts() == ["Edited", "Later"]


@pytest.mark.parametrize("linked", ["file", "folder"])
def test_a_store_that_is_gone_comes_back_but_a_missing_disk_is_no_deletion(a, b, id, linked):
    shutil.rmtree(b.store)
    b.sync()
    assert b.texts() == ["Jobs run on Celery"]
    path = Path(b.get(id).path) if linked == "file" else b.store / "memory"
    path.rename(b.root / "away")
    path.symlink_to(b.root / "unmounted")
    assert "link to something that is missing" in b.sync()["held"][0]["reason"]
    assert a.sync()["received"] == 0


def once(monkeypatch, owner, method, act):
    """Runs `act` just before the method's next call."""
    original = getattr(owner, method)

    def wrapped(*arguments):
        monkeypatch.setattr(owner, method, original)
        act()
        return original(*arguments)

    monkeypatch.setattr(owner, method, wrapped)


def test_a_write_during_the_merge_is_not_lost(a, b, id, monkeypatch):
    a.edit(id, "Theirs"), a.sync()
    original = Merge.plan

    def plan(self, local, *sides):
        if any(version.text.endswith("Celery\n") for version in local.values()):
            b.edit(id, "Written meanwhile")
        return original(self, local, *sides)

    monkeypatch.setattr(Merge, "plan", plan)
    b.sync()
    assert (b.texts(), b.texts("pending")) == (["Written meanwhile"], ["Theirs"])


def test_a_write_during_the_push_neither_waits_nor_is_lost(remote, a, b, id, monkeypatch):
    a.edit(id, "Second")
    once(
        monkeypatch,
        Repository,
        "push",
        lambda: a.run("edit", id, "--text", "Third", env={"CRUMBS_STORE_LOCK_WAIT": "0"}),
    )
    a.sync()
    settle(remote, a, b)
    assert b.texts(None) == ["Third"]


def test_a_rejected_push_is_merged_and_sent_again(a, b, monkeypatch):
    a.add("First"), b.add("Second")
    once(monkeypatch, Repository, "push", b.sync)
    assert a.sync()["sent"] == b.sync()["received"] == 1
    assert a.files == b.files and a.texts() == ["First", "Second"]


def test_a_push_whose_answer_was_lost_counts(remote, a, b, monkeypatch):
    id, push = a.add("Short-lived"), Repository.push

    def unanswered(*arguments):
        push(*arguments)
        raise Unreachable("The line dropped.")

    with monkeypatch.context() as patch, pytest.raises(Unreachable):
        patch.setattr(Repository, "push", unanswered)
        a.sync()
    a.erase(id)
    settle(remote, a, b)
    assert a.memories() == b.memories() == []


def test_a_damaged_scratch_repository_is_made_anew(a, b, id):
    for path in b.crumbs_home.glob("state/sync/*/repository/objects/*/*"):
        path.unlink()
    a.add("More"), a.sync(), b.sync()
    assert b.files == a.files
