"""A proposal against a parent's memory shows in the child's inbox too."""

import pytest

from crumbs.graph.relate import relate
from crumbs.memories.remember import remember
from crumbs.memories.revise import edit, forget
from crumbs.review.inbox import accept, inbox, reject
from crumbs.review.queue import queue
from tests.mcp.talk import connect

OLD = "Jobs run on Celery"
NEW = "Jobs run on Dramatiq"


@pytest.fixture
def parent(box):
    box.run("project", "link", folder := box.repository("platform"))
    return folder


def save(box, folder, text, **details):
    return remember(box.ctx(folder, user_present=True), text, **details)["memory"]["id"]


def listed(box, folder=None):
    return [proposal["id"] for proposal in inbox(box.ctx(folder))["memories"]]


def active(box, folder):
    return [memory["body"] for memory in box.json("list", cwd=folder)["memories"]]


def test_only_proposals_against_what_the_child_sees_are_listed(box, parent):
    agent = box.ctx(parent, door="mcp", env={"CRUMBS_CAPTURE_MODE": "review"})
    seen = [save(box, parent, text) for text in (OLD, "Deploys are on Friday", "The cache is Redis", "Logs are JSON")]
    taste = save(box, parent, "Short names are best", type="preference")
    hidden = save(box, parent, "The database is MySQL", subject="database")
    save(box, box.project, "The database is Postgres", subject="database")
    against = [
        remember(agent, NEW, supersedes=[seen[0]]),
        forget(agent, seen[1]),
        relate(agent, seen[2], "contradicts", seen[3]),
    ]
    others = [
        remember(agent, "Staging is on port 5433"),
        relate(agent, seen[2], "supports", seen[3]),
        forget(agent, taste),
        forget(agent, hidden),
    ]
    expected = {result["memory"]["id"] for result in against}
    assert set(listed(box)) == expected
    assert {item["memory"]["id"] for item in queue(box.ctx(), kind="proposal")["items"]} == expected
    assert box.run("inbox").stdout.count("from parent project platform") == 3
    assert "crumbs inbox" not in box.injected()

    reject(box.ctx(user_present=True), all=True)
    assert set(listed(box, parent)) == {result["memory"]["id"] for result in others}


@pytest.mark.parametrize(("tool", "arguments", "left"), [("update", {"text": NEW}, [NEW]), ("forget", {}, [])])
def test_what_an_agent_proposes_from_the_child_is_decided_there(box, parent, tool, arguments, left):
    old = save(box, parent, OLD)
    proposal = connect(box).data(tool, ref=old, **arguments)["memory"]["id"]
    assert listed(box) == listed(box, parent) == [proposal]
    box.run("inbox", "accept", proposal)
    assert (listed(box), active(box, parent)) == ([], left)
    box.run("undo")
    assert (listed(box), active(box, parent)) == ([proposal], [OLD])


def test_the_parents_relations_follow_an_edit_that_is_accepted_in_the_child(box, parent):
    old = save(box, parent, OLD)
    other = save(box, parent, "Workers need a broker")
    relate(box.ctx(parent, user_present=True), other, "depends_on", old)
    new = edit(box.ctx(door="mcp"), old, text=NEW)["memory"]["id"]
    accept(box.ctx(user_present=True), [new])
    assert [record["to"] for record in box.json("show", other, cwd=parent)["memory"]["relations"]] == [new]


def test_a_parents_enforced_rule_is_changed_only_by_name(box, parent):
    rule = save(box, parent, "Never push to main", type="rule", commands=["git push * main"], enforce="deny")
    proposal = forget(box.ctx(door="mcp"), rule)["memory"]["id"]
    assert [left["id"] for left in accept(box.ctx(user_present=True), all=True)["left"]] == [proposal]
    box.run("inbox", "accept", proposal, code=1)
    assert active(box, parent) == ["Never push to main"]


def test_the_childs_agent_is_told_which_of_the_parents_memories_a_proposal_would_change(box, parent):
    jobs, deploys = save(box, parent, OLD), save(box, parent, "Deploys are on Friday")
    assert "unconfirmed" not in box.injected()
    agent = box.ctx(parent, door="mcp")
    remember(agent, NEW, supersedes=[jobs])
    forget(agent, deploys)

    peer = connect(box)
    for text in (peer.text("recall", query="celery"), peer.text("show", ref=jobs), box.injected()):
        assert f'waits for the user, and is not in force: "{NEW}"' in text
    assert "request to forget it waits for the user" in peer.text("recall", query="deploys friday")

    reject(box.ctx(user_present=True), all=True)
    assert "unconfirmed" not in peer.text("recall", query="celery") + box.injected()
