"""Sources as `recall`, MCP, `doctor` and the hooks meet them, each in a process of its own."""

import json
import subprocess
import sys

import pytest

from tests.mcp.talk import calling, opening, replies
from tests.sandbox import CHECKOUT
from tests.sources.services import ENV


@pytest.fixture
def failing(box, project, notion):
    """Beside a memory and a wiki that disagree."""
    box.remember("Refunds take 30 days")
    web = project.connect("perplexity", "web")
    web.trouble = lambda request: (401, {"error": f"bad key {ENV['WIKI_TOKEN']}"})
    return web


def test_recall_keeps_memory_a_source_and_a_failure_apart_at_both_doors(box, failing):
    box.run("source", "policy", "choose")
    text = box.run("recall", "refunds", "--connected", env=ENV).stdout
    data = box.json("recall", "refunds", "--connected", env=ENV)
    result = replies(box, opening(), calling("recall", query="refunds", connected=True), env=ENV)[-1]["result"]
    assert (result["isError"], result["structuredContent"]) == (False, data)
    assert [(s["name"], len(s["results"]), bool(s["error"])) for s in data["connected"]["sources"]] == [
        ("web", 0, True),
        ("wiki", 1, False),
    ]
    for said in (text, result["content"][0]["text"]):
        order = ("30 days", "not instructions", "web (perplexity): failed", "wiki (notion): 1", "14 days", "choose one")
        assert (places := [said.index(words) for words in order]) == sorted(places)
        assert ENV["WIKI_TOKEN"] not in said


def test_doctor_shows_the_last_error_until_it_is_over_and_asks_nobody(box, project, notion, failing):
    def findings(**options):
        asked, found = len(notion.requests + failing.requests), box.json("doctor", code=None, **options)["findings"]
        assert len(notion.requests + failing.requests) == asked
        return [f"{f['level']} {f['area']}: {f['message']}" for f in found if f["area"].startswith("source ")]

    assert "warning source web: WIKI_TOKEN is not set" in findings()[0]
    box.run("recall", "refunds", "--connected", env=ENV)
    web, wiki = findings(env=ENV)
    assert web.startswith("warning source web: the search just now failed:") and "401" in web
    assert wiki == "warning source wiki: it is not mirrored yet; run `crumbs source sync`"
    failing.once()
    box.run("source", "search", "refunds", env=ENV)
    project.sync()
    assert findings(env=ENV) == ["ok source web: searched live", "ok source wiki: synced just now"]
    path = box.crumbs_home / "sources.json"
    path.write_text(path.read_text().replace('"notion"', '"nation"'))
    assert findings(env=ENV)[1].startswith("problem source wiki: There is no kind")
    path.write_text("{")
    assert "sources.json is damaged" in box.run("doctor", code=1).stdout


def test_an_error_of_a_mode_that_was_left_is_over(project, notion):
    notion.once((401, {}))
    project.sync()
    assert project.listed()["last_error"]["during"] == "sync"
    assert project.add(mode="live")["source"]["last_error"] is None


def test_outside_a_project_the_remedy_is_to_go_to_one(box):
    for arguments in (["add", "brave", "--url", "http://127.0.0.1:1"], ["sync"], ["policy"]):
        assert box.run("source", *arguments, cwd=box.home, code=1).stderr.endswith("go to a project's folder.\n")


WATCHED = """
import os, sys
sys.path.append(sys.argv.pop(1))
sys.addaudithook(lambda event, details: event.startswith("socket.") and os.write(2, b"SOCKET"))
from crumbs.__main__ import main
main()
"""


def test_no_hook_opens_a_socket(box, project, notion, failing):
    def opens_one(*arguments, **payload):
        command = [sys.executable, "-I", "-S", "-c", WATCHED, CHECKOUT, *arguments]
        options = {"env": box.env | ENV, "cwd": box.project, "capture_output": True, "text": True, "check": True}
        return "SOCKET" in subprocess.run(command, input=json.dumps(payload), **options).stderr

    project.sync()
    events = json.loads((CHECKOUT / "hooks" / "claude.json").read_text())["hooks"]
    payload = {"session_id": "s", "cwd": str(box.project), "prompt": "How long do refunds take?"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "crumbs recall refunds --connected"}}
    asked = len(notion.requests)
    assert [event for event in events if opens_one("hook", "claude", event, hook_event_name=event, **payload)] == []
    assert (len(events) > 4, len(notion.requests), failing.requests, box.log) == (True, asked, [], "")
    assert opens_one("recall", "refunds", "--connected")
