"""A related project's memories are never given unasked. `recall` points to them, and searches them on request."""

import pytest

NOTE = "Push notifications need the APNs certificate renewed every March."
QUESTION = "renew the push notification certificate"


@pytest.fixture
def app(box):
    app = box.repository("app")
    box.remember(NOTE, "--type", "rule", "--pin", cwd=app)
    box.remember("The API's certificate comes from the load balancer.")
    box.run("project", "link", app, "--related")
    return app


def test_no_hook_gives_its_memories(box, app):
    assert "APNs" not in box.injected()
    assert "APNs" not in box.injected("UserPromptSubmit", {"prompt": NOTE})


def test_recall_says_when_there_is_little_here_and_much_there(box, app):
    result = box.json("recall", QUESTION)
    assert [(one["project"], one["matches"]) for one in result["related"]] == [("app", 1)]
    text = box.run("recall", QUESTION).stdout
    assert "The related project app has 1 better match; ask again with `--related`." in text
    assert "APNs" not in text
    assert "related" not in box.json("recall", "certificate load balancer")
    assert "related" not in box.json("recall", "kubernetes")


def test_the_flag_searches_it_and_show_reads_the_result(box, app):
    found = box.json("recall", QUESTION, "--related")["memories"][-1]
    assert (found["body"], found["origin"], found["pinned"]) == (NOTE, "related project app", False)
    assert box.json("show", found["id"])["memory"]["body"] == NOTE
    box.run("forget", found["id"], code=1)


def test_the_link_goes_one_way_and_can_be_removed(box, app):
    assert "has no related project" in box.run("recall", "certificate", "--related", cwd=app, code=1).stderr
    assert box.json("project", "unlink", "app")["project"]["related"] == []
    assert "related" not in box.json("recall", QUESTION)


def test_a_project_is_a_parent_or_related_and_not_both(box, app):
    project = box.json("project", "link", app)["project"]
    assert (len(project["parents"]), project["related"]) == (1, [])
    assert "is this project" in box.run("project", "link", ".", "--related", code=1).stderr


def test_preferences_and_a_project_that_is_off_stay_out(box, app):
    box.remember("Prefers terse commit subjects.", "--type", "preference", cwd=app)
    assert box.json("recall", "terse commit subjects", "--related")["memories"] == []
    box.run("off", cwd=app)
    assert "related" not in box.json("recall", QUESTION)
