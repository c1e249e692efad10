"""An agent gives a memory an expiry that has passed."""

from tests.mcp.talk import calling, opening, replies


def update(box, memory, **arguments):
    _, reply = replies(box, opening(), calling("update", 2, ref=memory["id"], expires="2020-01-01", **arguments))
    return reply["result"]["content"][0]["text"]


def test_for_the_users_memory_it_is_a_proposal_to_forget(box):
    memory = box.remember("The freeze is on", "--confirmed")
    text = update(box, memory)
    assert text.startswith(f"Proposed to forget {memory['id']}") and "archive" not in text
    assert [proposal["forgets"] for proposal in box.json("inbox")["memories"]] == [[memory["id"]]]
    assert box.json("show", memory["id"])["memory"]["status"] == "active"


def test_with_other_changes_to_the_users_memory_it_is_refused(box):
    memory = box.remember("The freeze is on", "--confirmed")
    assert "That expiry has passed" in update(box, memory, text="The freeze is over")
    assert box.json("inbox")["memories"] == []


def test_an_agents_memory_is_archived(box):
    assert "so it is in the archive" in update(box, box.remember("The freeze is on"))
