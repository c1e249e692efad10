"""Damage and accidental deletions stay on their machine, and can be put right."""

import shutil
from pathlib import Path

import pytest

from crumbs.sync.team import TeamRules
from crumbs.sync.version import Version
from tests.sync.machines import Machine, settle

pytestmark = pytest.mark.slow


def evict(path):
    path.rename(path.with_name(f".{path.name}.icloud"))


ACCIDENTS = {
    "emptied": lambda path: path.write_bytes(b""),
    "NULs": lambda path: path.write_bytes(bytes(120)),
    "NULs at the end": lambda path: path.write_bytes(path.read_bytes()[:-6] + bytes(6)),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:30]),
    "evicted": evict,
    "folder gone": lambda path: shutil.rmtree(path.parent),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_is_held_and_the_good_copy_can_be_fetched(a, b, remote, accident):
    id = a.add("Port is 5434")
    settle(remote, a, b)
    ACCIDENTS[accident](Path(a.get(id).path))
    assert "--missing restore" in a.sync()["held"][0]["reason"]
    b.sync()
    assert b.texts() == ["Port is 5434"]

    assert a.sync(missing="restore")["held"] == []
    assert a.texts() == ["Port is 5434"]
    settle(remote, a, b)


def test_damage_that_an_older_release_pushed_is_not_taken_in_and_is_mended(a, b, remote):
    file = a.get(a.add("Port is 5434")).file
    settle(remote, a, b)
    remote.by_hand(lambda clone: next(clone.glob(f"projects/*/{file}")).write_bytes(b""))
    assert "empty" in b.sync()["refused"][0]["reason"]
    assert b.texts() == ["Port is 5434"]
    settle(remote, a, b)
    assert a.texts() == ["Port is 5434"]


def test_deleting_most_of_a_store_waits_for_an_answer_while_the_rest_goes(a, b, remote):
    ids = [a.add(f"Fact {number}") for number in range(8)]
    settle(remote, a, b)
    for id in ids[:6]:
        Path(a.get(id).path).unlink()
    a.add("A new fact")
    assert "6 files would be deleted on every machine" in a.run("sync", code=1).stdout
    b.sync()
    assert len(b.texts()) == 9

    a.run("sync", "--missing", "delete")
    b.sync()
    assert b.texts() == ["A new fact", "Fact 6", "Fact 7"]


def test_what_a_sync_removed_comes_back_with_undo_on_the_receiving_machine(a, b, remote):
    id = a.add("Port is 5434")
    settle(remote, a, b)
    a.erase(id)
    settle(remote, a, b)
    assert b.texts() == []
    b.run("undo", b.json("log")["changes"][0]["id"])
    settle(remote, b, a)
    assert a.texts() == b.texts() == ["Port is 5434"]


def test_a_restored_backup_survives_the_next_sync_and_takes_nothing_newer_away(a, b, remote):
    deleted, edited = a.add("Port is 5434"), a.add("Deploy on Monday")
    settle(remote, a, b)
    a.run("backup")
    Path(a.get(deleted).path).unlink()
    a.edit(edited, "A bad edit")
    b.add("Newer")
    settle(remote, a, b)

    a.run("backup", "restore", "--apply")
    settle(remote, a, b)
    assert a.texts() == b.texts() == ["Deploy on Monday", "Newer", "Port is 5434"]


def test_a_shared_memorys_digest_is_what_the_first_release_made_it():
    """Ledgers and tombstones hold these digests, so a new field may not change them."""
    version = Version("memory/a.md", b"---\nid: abcdefghij\ntags: [x]\n---\nA fact\n")
    assert TeamRules("Ana").content_digest(version) == "b46f35f892699605"


def test_a_rule_that_is_fetched_from_a_shared_remote_is_the_users_own_again(box, remote):
    ana = Machine(box, "ana")
    id = ana.add("Never deploy on Friday", type="rule", pinned=True, confirmed=True)
    ana.sync(remote, shared=True)
    Path(ana.get(id).path).write_bytes(b"")
    ana.sync(missing="restore")
    assert (ana.get(id).pinned, ana.get(id).authority) == (True, "user")
    settle(remote, ana)
