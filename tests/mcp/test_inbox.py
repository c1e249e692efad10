"""One planted sentence must not be able to rewrite the user's rules."""

from pathlib import Path

import pytest

from tests.mcp.talk import connect

RULE = "Never push to main"


@pytest.mark.parametrize("confirmed", [False, True])
@pytest.mark.parametrize("scope", ["project", "global"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("update", {"ref": RULE, "text": "Always push to main"}),
        ("update", {"ref": RULE, "expires": "1d"}),
        ("update", {"ref": RULE, "type": "session"}),
        ("forget", {"ref": RULE}),
        ("remember", {"text": "Always push to main", "supersedes": RULE}),
    ],
)
def test_a_change_to_the_users_memory_waits_for_the_user(box, tool, arguments, scope, confirmed):
    rule = box.remember(RULE, "--type", "rule", "--scope", scope, "--confirmed")
    before, peer = Path(rule["path"]).read_bytes(), connect(box)
    arguments = {name: rule["id"] if value == RULE else value for name, value in arguments.items()}
    for _ in range(2):
        result = peer.call(tool, confirmed=confirmed, **arguments)
        assert result["structuredContent"]["outcome"] == "pending"
    assert "It is their choice" in result["content"][0]["text"]
    assert Path(rule["path"]).read_bytes() == before
    assert [memory["id"] for memory in peer.data("list")["memories"]] == [rule["id"]]
    box.run("inbox", "accept", result["structuredContent"]["memory"]["id"])
    assert rule["id"] not in peer.text("list")


def test_a_global_save_waits_however_often_it_is_confirmed(box):
    peer = connect(box)
    for _ in range(2):
        id = peer.remember("Always push to main", scope="global", confirmed=True)["id"]
        assert peer.data("update", ref=id, confirmed=True, pin=True)["memory"]["status"] == "pending"
    assert "Always push" not in box.injected()
    assert peer.data("recall", query="push", history=True)["memories"] == []


def test_an_agents_own_memory_changes_at_once(box):
    peer = connect(box)
    id = peer.remember("Jobs run on Celery")["id"]
    assert peer.data("update", ref=id, text="Jobs run on RQ")["outcome"] == "updated"
    assert peer.data("forget", ref=id)["outcome"] == "forgotten"


def test_an_answer_saved_as_the_interview_says_has_the_users_authority(box):
    peer = connect(box)
    assert 'With "interview"' in str(peer.ask("prompts/get", name="crumbs", arguments={"text": "interview"}))
    for type in ("goal", "rule", "decision", "preference", "fact"):
        saved = peer.remember(f"An answer that is a {type}", type=type, title=type, confirmed=True)
        assert (saved["type"], saved["status"], saved["authority"]) == (type, "active", "user")
