"""Links between projects, and changes to profiles, always sync."""

from pathlib import Path

from tests.sync.machines import settle

PLATFORM = "https://example.com/acme/platform"


def profile(machine, name):
    return next((one for one in machine.json("profile", "list")["profiles"] if one["name"] == name), None)


def test_a_link_reaches_a_machine_where_the_parent_has_another_name(remote, a, b):
    here = a.repository("platform", PLATFORM)
    there = b.repository("infra", PLATFORM)
    a.add("The database is Postgres.", cwd=here)
    b.add("The queue is Redis.", cwd=there)
    a.run("project", "link", here)
    settle(remote, a, b)
    assert b.json("recall", "database")["memories"][0]["scope"] == "parent"

    b.run("project", "unlink", there)
    settle(remote, b, a)
    assert a.json("project")["project"]["parents"] == []


def test_a_link_to_an_empty_project_waits_for_its_checkout(remote, a, b):
    a.run("project", "link", a.repository("platform", PLATFORM), "--related")
    settle(remote, a, b)
    there = b.repository("infra", PLATFORM)
    assert b.json("project")["project"]["related"] == [b.json("project", cwd=there)["project"]["store"]]


def test_links_that_two_machines_made_are_both_kept(remote, a, b):
    a.run("project", "link", a.repository("platform", PLATFORM))
    b.run("project", "link", b.repository("design", "https://example.com/acme/design"))
    settle(remote, a, b)
    for machine in (a, b):
        names = [Path(parent["store"]).name for parent in machine.json("project")["project"]["parents"]]
        assert sorted(name.rpartition("-")[0] for name in names) == ["design", "platform"]


def test_changes_to_a_profile_travel_both_ways(remote, a, b):
    a.run("profile", "add", "work")
    settle(remote, a, b)
    b.run("profile", "add", "work", "--private")
    settle(remote, b, a)
    assert profile(a, "work")["federated"] is False

    a.run("profile", "remove", "work")
    settle(remote, a, b)
    assert profile(b, "work") is None

    b.run("profile", "add", "work")
    settle(remote, b, a)
    assert profile(a, "work")["federated"] is False


def test_with_no_record_of_who_changed_a_profile_the_private_one_wins(remote, a, b):
    a.run("profile", "add", "work", "--private")
    b.run("profile", "add", "work", "--dedicated")
    settle(remote, b, a)
    assert (profile(a, "work")["federated"], profile(a, "work")["kind"]) == (False, "per-project")
    assert (profile(b, "work")["federated"], profile(b, "work")["kind"]) == (False, "dedicated")


def test_a_role_arrives_with_its_memories(remote, a, b):
    a.run("profile", "add", "reviewer", "--template", "reviewer")
    settle(remote, a, b)
    b.injected()
    assert "Put the worst first" in b.injected("SubagentStart", {"agent_id": "1", "agent_type": "reviewer"})
