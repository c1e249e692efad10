"""What leaves the machine is checked with today's rules, and the user can say that a value is no secret."""

import pytest

from tests.sync.machines import TOKEN, Machine, Remote

FIXTURE = "The demo login is password=Tr0ub4dor"


def test_the_user_keeps_a_wrongly_redacted_text_and_it_syncs(a, b):
    redacted = a.run("remember", FIXTURE).stdout
    assert "--not-secret" in redacted
    (memory,) = a.memories()
    assert "Only the user" in a.run("edit", memory.id, "--text", FIXTURE, "--not-secret", code=1).stderr

    a.run("edit", memory.id, "--text", FIXTURE, "--not-secret", "--confirmed")
    assert a.sync()["held"] == []
    b.sync()
    assert b.texts() == [FIXTURE]
    assert "credential" not in b.run("doctor", code=None).stdout


def test_only_the_values_that_were_vouched_for_are_kept(a):
    id = a.remember(FIXTURE, "--not-secret", "--confirmed")["id"]
    a.edit(id, f"{FIXTURE} and the token is {TOKEN}")
    assert a.texts() == [f"{FIXTURE} and the token is [redacted access token]"]
    assert "[redacted" in a.remember(FIXTURE + " elsewhere")["body"]


def test_a_file_written_by_hand_is_held_until_the_user_vouches_for_it(a, b, remote):
    a.write("memory/demo.md", FIXTURE)
    (held,) = a.sync()["held"]
    assert "--not-secret" in held["reason"]
    assert "Tr0ub4dor" not in remote.everything
    assert [remark["path"] for remark in a.json("export")["credentials"]] == [held["path"]]

    a.run("edit", "demo.md", "--not-secret", "--confirmed")
    assert a.sync()["held"] == []
    b.sync()
    assert b.texts() == [FIXTURE]


@pytest.mark.slow
def test_a_colleague_gets_the_kept_text(box):
    remote = Remote(box)
    ana, ben = Machine(box, "ana"), Machine(box, "ben")
    ana.remember(FIXTURE, "--not-secret", "--confirmed")
    ana.sync(remote, shared=True)
    ben.sync(remote, shared=True)
    assert ben.texts() == [FIXTURE]


def test_an_old_handoff_is_redacted_before_it_goes(a, remote):
    a.add("A fact")
    path = a.write("handoffs/old.md", "---\nsession: s\n---\nI changed the root password to Xk29fjs8Qz\n")
    assert a.sync()["held"] == []
    assert "root password to [redacted secret]" in remote.everything
    assert "Xk29fjs8Qz" not in remote.everything + path.read_text()
