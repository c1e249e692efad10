"""Relations that distillation proposes."""

import re

import pytest

from crumbs.review.inbox import inbox
from tests.distill.talks import finds, memory, texts
from tests.llm.server import Raw

PROBLEM, FIX = "Tasks get lost on deploys.", "Workers acknowledge tasks late."
QUOTE = "That solves the lost tasks."


def states(*relations):
    """A reply that names notes by their text, whatever numbers they were given."""

    def reply(request):
        sent = request.body["messages"][-1]["content"]
        numbers = {text: int(number) for number, text in re.findall(r"Note (\d+) \(\w+\): (.*)", sent)}
        rows = [{"a": numbers.get(a), "predicate": p, "b": numbers.get(b), "quote": q} for a, p, b, q in relations]
        return {"relations": rows}

    return reply


@pytest.fixture
def solved(box, talk, model):
    box.env |= {"CRUMBS_CAPTURE_RELATIONS": "true", "CRUMBS_CAPTURE_CONTRADICTIONS": "false"}
    box.remember(PROBLEM, "--type", "problem", "--confirmed")
    talk.user(f"{FIX} {QUOTE}")
    model.replies = [finds(memory(FIX)), states((FIX, "solves", PROBLEM, QUOTE))]
    return model


def test_no_call_is_made_for_them_by_default(box, solved):
    del box.env["CRUMBS_CAPTURE_RELATIONS"]
    assert (box.json("distill")["relations"], len(solved.requests)) == ([], 1)


@pytest.mark.parametrize("mode", ["auto", "review"])
def test_one_waits_in_the_inbox_and_becomes_an_edge_alone(box, solved, mode):
    assert f'"{FIX}" solves "{PROBLEM}"' in box.run("distill", env={"CRUMBS_CAPTURE_MODE": mode}).stdout
    assert f"evidence: {QUOTE}" in box.run("inbox").stdout
    assert len(box.json("graph", "doctor")["open_problems"]) == 1
    if mode == "review":
        (id,) = (m["id"] for m in inbox(box.ctx())["memories"] if "edge" in m)
        assert "waits in the inbox" in box.run("inbox", "accept", id, code=1).stderr
    assert "which is no longer open" in box.run("inbox", "accept", "--all").stdout
    assert (texts(box), texts(box, "pending")) == ([PROBLEM, FIX], [])
    assert box.json("graph", "path", FIX, PROBLEM)["edges"][0]["evidence"] == QUOTE


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_one_that_was_decided_is_not_proposed_again(box, solved, verdict):
    solved.replies *= 2
    box.run("distill")
    box.run("inbox", verdict, "--all")
    assert box.json("distill", "--again")["dropped"]["a relation that is known, or was rejected"] == 1


def test_only_a_quoted_relation_between_two_notes_is_believed(box, solved):
    solved.replies[1] = states(
        (FIX, "solves", PROBLEM, "Nobody said this."),
        (FIX, "supersedes", PROBLEM, QUOTE),
        (FIX, "solves", FIX, QUOTE),
        (FIX, "solves", "no note", QUOTE),
    )
    data = box.json("distill")
    assert (data["relations"], sum(data["dropped"].values())) == ([], 4)


def test_a_failed_call_loses_no_relation(box, solved):
    solved.replies = [solved.replies[0], Raw(401), *solved.replies]
    assert len(box.json("distill", code=1)["results"]) == 1
    assert len(box.json("distill")["relations"]) == 1
