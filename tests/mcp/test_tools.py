"""The tools: their listing, their arguments, and what a model reads."""

import json
import re

import pytest

from crumbs.admin import serving
from crumbs.cli.table import with_subcommands
from crumbs.mcp import rpc, tools
from crumbs.recall import recall
from tests.mcp.talk import calling, connect, opening, replies, request
from tests.sandbox import snapshot

COMMANDS = {"update": "edit"}


@pytest.fixture
def peer(box):
    return connect(box)


def test_the_listing_fits_the_design_even_with_the_project_argument(box):
    listing = connect(box, box.home).exchange(request("tools/list"))
    assert len(listing["result"]["tools"]) <= 12
    assert len(rpc.serialise(listing)) <= 9000
    assert list(listing["result"]) == ["tools"]


def test_a_model_is_told_that_the_team_scope_is_the_users_choice(box, peer):
    scope = peer.tools()["remember"]["inputSchema"]["properties"]["scope"]
    assert "team" in scope["enum"]
    assert "team writes into the repository: only when the user asks" in scope["description"]
    peer.remember("Jobs run on Dramatiq")
    assert box.git("status", "--short") == ""
    assert peer.remember("Deploy on Tuesdays", scope="team", confirmed=True)["path"].startswith(
        str(box.project / ".crumbs")
    )


def test_codex_may_run_every_tool_unasked(peer):
    hints = {name: tool["annotations"] for name, tool in peer.tools().items()}
    assert [name for name, hint in hints.items() if hint["readOnlyHint"]] == ["recall", "show", "list", "report"]
    assert [name for name, hint in hints.items() if hint["destructiveHint"] or hint["openWorldHint"]] == ["recall"]


@pytest.mark.parametrize("tool", tools.TOOLS[:-2], ids=lambda tool: tool.name)  # The last two stand for many commands.
def test_arguments_mirror_the_flags(tool):
    command = with_subcommands(COMMANDS.get(tool.name, tool.name))[0]
    of_other_commands = {"is_undo", "file"}  # These run `undo` and `ingest`.
    assert {a.key or a.name for a in tool.arguments} - of_other_commands <= {
        argument.key for argument in command.arguments
    }


@pytest.mark.parametrize(
    ("arguments", "fields"),
    [
        ({"tags": "a"}, {"tags": ["a"]}),
        ({"tags": '["a", "b"]'}, {"tags": ["a", "b"]}),
        ({"tag": "a, b", "tags": ["c", 2026], "keyword": "k"}, {"tags": ["a", "b", "c", "2026"], "keywords": ["k"]}),
        ({"on_path": "[ab]*.{ts,tsx}", "on-command": "npm ci"}, {"paths": ["[ab]*.{ts,tsx}"], "commands": ["npm ci"]}),
        ({"pin": "true", "confirmed": "False"}, {"pinned": True, "authority": "agent"}),
        ({"type": "feedback", "confirmed": True}, {"type": "rule", "authority": "user"}),
        ({"title": None, "type": "", "scope": "", "supersedes": [""], "wait_for_previous": True}, {"type": "fact"}),
    ],
)
def test_what_a_model_plainly_meant_is_understood(peer, arguments, fields):
    memory = peer.remember("Jobs run on Dramatiq", **arguments)
    assert {key: memory[key] for key in fields} == fields


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("remember", {}, "needs the argument `text`"),
        ("remember", {"text": ""}, "The text is empty"),
        ("remember", {"text": "x" * 70_000}, "at most 64 KB"),
        ("remember", {"text": ["a", "b"]}, '`text` takes text, not ["a","b"]'),
        ("remember", {"text": "x", "titel": "y"}, "no argument `titel`, so nothing was done; did you mean `title`?"),
        ("remember", {"text": "x", "type": "rumour"}, "no type 'rumour'"),
        ("remember", {"text": "x", "scope": "galaxy"}, "no scope 'galaxy'"),
        ("remember", {"text": "x", "pin": "maybe"}, "`pin` takes true or false"),
        ("remember", {"text": "x", "pin": True, "pinned": False}, "given twice"),
        ("remember", {"text": "x", "tags": [{"a": 1}]}, "`tags` takes a list of texts"),
        ("recall", {}, "empty"),
        ("recall", {"query": "x", "limit": "many"}, "`limit` takes a whole number"),
        ("recall", {"query": "x", "limit": 0}, "make it 1 or more"),
        ("list", {"limit": True}, "`limit` takes a whole number"),
        ("show", {"ref": "nothing"}, "`list` with `all` shows them all"),
        ("update", {"ref": "x"}, "Nothing to change"),
        ("forget", {"ref": "x", "hard": True}, "no argument `hard`"),
        ("handoff", {"next_steps": " "}, "empty"),
    ],
)
def test_a_bad_argument_is_a_tool_error_that_names_its_cause(box, peer, tool, arguments, cause):
    assert cause in peer.refusal(tool, **arguments)
    assert snapshot(box.home) == {}


def test_an_unknown_tool_is_a_protocol_error(peer):
    error = peer.exchange(calling("remembr"))["error"]
    assert error == {"code": -32602, "message": "There is no tool 'remembr'; did you mean remember?"}


def test_a_bug_is_logged_and_the_server_goes_on(box, peer, monkeypatch):
    monkeypatch.setattr(recall, "list_memories", lambda *_, **__: 1 / 0)
    assert "This is a bug in crumbs" in peer.refusal("list")
    assert "mcp list: ZeroDivisionError" in box.log
    assert peer.text("recall", query="x").startswith("No memory matches.")


def test_a_secret_is_in_no_reply(peer):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    saved = peer.call("remember", text=f"Deploy with {secret}")
    assert "Redacted 1 secret" in saved["content"][0]["text"]
    assert secret not in json.dumps([saved, peer.exchange(calling("show", ref=secret))])


def test_update_replaces_and_clears(peer):
    id = peer.remember("Jobs run on Celery", tags=["a"], keywords=["k"], expires="30d", pin=True)["id"]
    memory = peer.data("update", id=id, text="Jobs run on RQ", tags=[], expires="", pin=False, keywords=None)["memory"]
    wanted = {"id": id, "body": "Jobs run on RQ", "tags": [], "keywords": ["k"], "expires": None, "pinned": False}
    assert {key: memory[key] for key in wanted} == wanted


def test_forgetting_keeps_the_file_and_vague_words_only_list_candidates(box, peer):
    id = peer.remember("Jobs run on Dramatiq")["id"]
    assert id in peer.refusal("forget", ref="the jobs thing")
    assert peer.text("forget", ref=id).startswith(f'Forgot fact {id} "Jobs run on Dramatiq"')
    assert box.json("restore", id)["outcome"] == "restored"


def test_the_advice_on_a_similar_memory_uses_the_tools_and_works(peer):
    old = peer.remember("The API is safe to restart")["id"]
    reply = peer.text("remember", text="The API is not safe to restart")
    assert old in reply
    assert "as `supersedes`" in reply
    assert "crumbs " not in reply
    peer.remember("The API is not safe to restart", supersedes=old)
    assert [memory["title"] for memory in peer.data("list")["memories"]] == ["The API is not safe to restart"]


def test_recall_gives_a_short_body_whole_and_marks_an_excerpt(peer):
    peer.remember("Deploys are slow. " + "They wait for the queue. " * 30 + "\nNever on a Friday.", title="Short")
    peer.remember("Deploys are logged. " + "So is all else. " * 200 + "The very end.", title="Long")
    text = peer.text("recall", query=["deploys"], limit="5")
    assert "Never on a Friday." in text
    assert "The very end." not in text
    assert text.count("An excerpt; `show` gives the whole.") == 1
    assert "The very end." in peer.text("show", ref="Long")


def test_recall_finds_what_is_attached_to_a_file(peer):
    id = peer.remember("Generated; do not edit", on_path="*_pb2.py")["id"]
    peer.remember("Jobs run on Dramatiq")
    assert [memory["id"] for memory in peer.data("recall", path="api/user_pb2.py")["memories"]] == [id]


def test_replies_are_bounded(box, peer):
    folder = box.memory_folder
    folder.mkdir(parents=True)
    for number in range(210):
        (folder / f"{number}.md").write_text(f"# Queue {number}\n\n" + "It holds jobs. " * 90)
    assert peer.text("list").split("\n")[50].startswith("… and 160 more memories. Narrow it")
    assert len(peer.data("list", limit=10**6)["memories"]) == 200
    recalled = peer.call("recall", query="queue jobs", limit=10**6)
    assert len(recalled["structuredContent"]["memories"]) == 50
    assert recalled["content"][0]["text"].count("An excerpt") == 42


def test_next_steps_are_left_and_shown(box, peer):
    assert peer.text("handoff") == "There is no handoff for this branch."
    reply = peer.text("handoff", text="The parser is done.", next_steps=["Fix the test", "Ship"])
    handoff = box.json("handoff")["handoff"]
    assert reply == f"Left the next steps in handoff {handoff['id']}; the next conversation here starts with them."
    assert "The parser is done.\nFix the test\nShip" in handoff["text"]
    assert connect(box, client="other").text("handoff") == handoff["text"]


def test_the_agent_comes_from_the_flag_or_else_the_client(box):
    gemini = connect(box, client="gemini-cli-mcp-client")
    assert gemini.data("handoff", next_steps="Ship")["handoff"]["agent"] == "gemini"
    (reply,) = replies(box, calling("handoff", next_steps="Ship"), flags=["--agent", "kimi"])
    assert reply["result"]["structuredContent"]["handoff"]["agent"] == "kimi"


def test_codex_names_its_conversation_with_each_call(box):
    call = {"name": "handoff", "arguments": {"next_steps": "Ship"}, "_meta": {"sessionId": "s7"}}
    connect(box, client="codex-mcp-client").ask("tools/call", **call)
    assert box.json("handoff")["handoff"]["session"] == "s7"


def test_the_session_in_the_environment_is_dropped_after_clear(box):
    ctx = box.ctx(env={"CLAUDE_CODE_SESSION_ID": "s1"}, agent="claude")
    assert serving.live_session(ctx) == "s1"
    box.hook("claude", "SessionEnd", {"reason": "clear"})
    assert serving.live_session(ctx) == ""


@pytest.mark.parametrize("client", ["claude-code", "codex-mcp-client"])
def test_a_host_that_would_show_its_model_the_json_gets_text_alone(box, client):
    result = connect(box, client=client).call("remember", text="Jobs run on Dramatiq")
    assert list(result) == ["content", "isError"]
    assert re.fullmatch(r'Saved fact \w+ "Jobs run on Dramatiq"\.', result["content"][0]["text"])


def test_read_only_offers_and_does_nothing_that_writes(box):
    id = box.remember("Jobs run on Dramatiq")["id"]
    before, peer = snapshot(box.crumbs_home / "projects"), connect(box, read_only=True)
    offered = {name: tool["annotations"]["readOnlyHint"] for name, tool in peer.tools().items()}
    assert offered == dict.fromkeys(["recall", "show", "list", "handoff", "task", "report"], True)
    assert [prompt["name"] for prompt in peer.ask("prompts/list")["prompts"]] == ["crumbs", "recall"]
    for tool in ("remember", "update", "forget", "feedback", "relate", "session"):
        assert "read-only" in peer.exchange(calling(tool, ref=id, text="No"))["error"]["message"]
    for name in ("next_steps", "text"):
        assert f"no argument `{name}`" in peer.refusal("handoff", **{name: "No"})
    assert id in peer.text("recall", query="jobs")
    assert snapshot(box.crumbs_home / "projects") == before


def test_a_list_of_large_memories_is_cut_and_show_has_the_whole(box):
    for number in range(50):
        box.drop(f"{number}.md", f"Fact {number}\n" + "word " * 12_000)
    _, listed, shown = replies(box, opening(), calling("list", 2), calling("show", 3, ref="7.md"))
    assert len(json.dumps(listed)) < 200_000
    assert all(memory["body_is_cut"] for memory in listed["result"]["structuredContent"]["memories"])
    assert len(shown["result"]["structuredContent"]["memory"]["body"]) > 60_000
