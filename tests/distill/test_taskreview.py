import json

import pytest

from crumbs.distill.taskreview import request_review
from crumbs.model.event import STOP, Event

ON = {"CRUMBS_CAPTURE_TASK_REVIEW": "true"}


def asks(box, talk, env=ON, **fields):
    event = Event(STOP, **{"transcript": str(talk.path), "is_attended": True} | fields)
    return "nothing to keep" in request_review(box.ctx(env=env, agent="claude", session="s1"), event)


def edit(talk):
    return talk.user("fix it").tool("Write", file_path="/a.py").agent("Fixed.")


@pytest.mark.parametrize("case", [{"env": {}}, {"is_attended": False}])
def test_it_is_opt_in_and_never_headless(box, talk, case):
    assert not asks(box, edit(talk), **case)
    assert not box.crumbs_home.exists()


def test_it_waits_for_real_work(box, talk):
    assert not asks(box, talk.user("what time is it?").agent("Noon."))
    assert [asks(box, talk.tool("Bash", command="make")) for _ in range(3)] == [False, False, True]


def test_it_never_asks_twice_in_a_row(box, talk):
    assert asks(box, edit(talk))
    assert not asks(box, edit(talk), is_continued=True)
    assert [asks(box, edit(talk)) for _ in range(2)] == [False, True]


def test_the_reviews_own_commands_are_not_work(box, talk):
    assert asks(box, edit(talk))
    for _ in range(3):
        talk.tool("Bash", command="crumbs remember x")
    assert [asks(box, talk, is_continued=True), asks(box, talk), asks(box, talk)] == [False] * 3


def test_the_stop_hook_asks_for_one_more_turn(box, talk):
    env = ON | {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
    reply = json.loads(box.hook("claude", "Stop", {"transcript_path": str(edit(talk).path)}, env=env))
    assert reply["decision"] == "block" and "nothing to keep" in reply["reason"]
