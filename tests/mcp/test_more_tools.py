"""Trust, relations, history and records over MCP, where approving and running commands stay with the user."""

import pytest

from crumbs.mcp.reports import REPORT
from tests.mcp.talk import connect
from tests.sandbox import snapshot


@pytest.fixture
def peer(box):
    return connect(box)


def test_every_report_answers_and_changes_nothing(box, peer):
    first, second = peer.remember("Jobs time out", type="problem"), peer.remember("Raise the limit", type="lesson")
    peer.text("relate", ref=second["id"], predicate="solves", to=first["id"], evidence="No timeout since")
    before = snapshot(box.crumbs_home / "projects")
    needed = {"around": {"ref": first["id"]}, "path": {"ref": first["id"], "to": second["id"]}}
    texts = {what: peer.text("report", what=what, **needed.get(what, {})) for what in REPORT.arguments[0].choices}
    assert all(second["id"] in texts[what] for what in ("log", "graph", "around"))
    assert all(texts.values())
    assert "solves" not in texts["path"]
    assert "solves" in peer.text("report", what="path", include_inferred=True, **needed["path"])
    assert f"solved by {second['id']}" in peer.text("list")
    assert (snapshot(box.crumbs_home / "projects"), box.log) == (before, "")
    assert "needs the argument `to`" in peer.refusal("report", what="path", ref=first["id"])
    assert "use one of verify" in peer.refusal("report", what="prune")


def test_a_path_can_be_directed_and_then_needs_no_start(box, peer):
    deploy, build = box.remember("Deploy the app")["id"], box.remember("Build the image")["id"]
    box.run("relate", deploy, "uses", build, "--confirmed")
    assert peer.text("report", what="path", ref=build, to=deploy).startswith("Found")
    against = peer.text("report", what="path", ref=build, to=deploy, directed=True)
    assert against == f'Not found: no path leads from {build} "Build the image" to {deploy} "Deploy the app".'
    in_order = peer.data("report", what="path", to=deploy, directed=True)["nodes"]
    assert [node["id"] for node in in_order] == [build, deploy]
    assert "needs the argument `ref`" in peer.refusal("report", what="path", to=deploy)


def test_stale_code_is_reported_and_no_check_is_run(box, peer):
    (source := box.project / "db.py").write_text("POOL = 20\n")
    memory = peer.remember("The pool holds twenty", cite="db.py:1", verify_with="echo > ran")
    source.write_text("POOL = 50\n")
    assert "db.py:1 changed" in peer.text("report", what="verify", ref=memory["id"])
    assert "stale: db.py:1 changed" in peer.text("recall", query="pool")
    assert not (box.project / "ran").exists()


def test_feedback_on_the_users_memory_only_marks_it(box, peer):
    id = box.remember("Never force-push", "--type", "rule", "--confirmed")["id"]
    peer.text("feedback", ref=id, verdict="wrong", note="The user did")
    assert "reported wrong: The user did" in peer.text("report", what="review")
    memory = box.json("show", id)["memory"]
    assert (memory["status"], memory["authority"], memory["marks"]) == ("active", "user", ["reported wrong"])


def test_a_conflict_is_an_error_that_says_what_to_do(peer):
    first = peer.remember("The queue is Celery", subject="queue")
    assert "`refines`" in peer.refusal("remember", text="It has four workers", subject="queue")
    assert peer.remember("It has four workers", subject="queue", refines=first["id"])["status"] == "active"


def test_an_agent_undoes_only_its_own_change(box, peer):
    ours, theirs = peer.remember("The port is 80"), box.remember("The host is alpha", "--confirmed")
    peer.text("update", ref=ours["id"], text="The port is 81")
    assert "Undid" in peer.text("forget", ref=ours["id"], undo=True)
    assert peer.refusal("forget", ref=theirs["id"], undo=True)
    assert {memory["body"] for memory in box.json("list")["memories"]} == {"The port is 80", "The host is alpha"}


def test_a_session_and_a_task_reach_the_next_conversation(box, peer):
    peer.text("session", summary="Moved jobs to Dramatiq", next_steps=["Remove Celery"])
    peer.text("task", action="new", text="Tune the retries", state="active")
    text = box.injected()
    assert all(words in text for words in ("Moved jobs to Dramatiq", "Remove Celery", "Tune the retries"))


def test_secret_pointers_can_only_be_listed(box, peer):
    box.run("secret", "add", "stripe", "--where", "env:STRIPE_KEY", "--purpose", "Payments")
    assert "env:STRIPE_KEY" in peer.text("report", what="secrets")
    assert "STRIPE_KEY" not in peer.text("recall", query="stripe payments") + peer.text("report", what="log")
