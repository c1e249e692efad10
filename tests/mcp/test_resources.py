"""Resources and prompts."""

from pathlib import Path

import pytest

from crumbs.mcp import resources
from crumbs.mcp.rpc import Fault
from tests.mcp.talk import connect, request
from tests.sandbox import CHECKOUT


def test_each_resource_is_its_file(box):
    own, everywhere = box.remember("Jobs run on Dramatiq"), box.remember("Be brief", "--scope", "global", "--confirmed")
    handoff, peer = box.json("handoff", "--next", "Ship it")["handoff"], connect(box)
    texts = {resource["uri"]: peer.read(resource["uri"]) for resource in peer.ask("resources/list")["resources"]}
    del texts["crumbs://taste"], texts["crumbs://project/project"]
    assert texts == {
        "crumbs://index": (box.memory_folder / "MEMORY.md").read_text(),
        "crumbs://global/index": Path(everywhere["path"]).with_name("MEMORY.md").read_text(),
        "crumbs://handoff": handoff["text"],
        **{f"crumbs://memory/{memory['id']}": Path(memory["path"]).read_text() for memory in (own, everywhere)},
    }
    assert "Be brief" in connect(box, box.home).read("crumbs://index")


def test_each_project_and_the_users_taste_are_resources(box):
    app = box.repository("app")
    private = box.repository("private")
    box.remember("Push needs a certificate", cwd=app)
    box.remember("Nothing to see", cwd=private)
    box.run("off", cwd=private)
    box.remember("Prefers short functions", "--type", "preference", "--scope", "global", "--confirmed")
    peer = connect(box)
    uris = [resource["uri"] for resource in peer.ask("resources/list")["resources"]]
    assert [uri for uri in uris if "/project/" in uri] == ["crumbs://project/app"]
    assert "- [Push needs a certificate]" in peer.read("crumbs://project/app")
    assert "Prefers short functions" in peer.read("crumbs://taste")


def test_a_server_for_one_project_shows_no_other(box):
    box.remember("Jobs run on Dramatiq")
    box.remember("Push needs a certificate", cwd=box.repository("app"))
    uris = [resource["uri"] for resource in resources.list_all(box.ctx(), every_project=False)]
    assert [uri for uri in uris if "/project/" in uri] == ["crumbs://project/project"]
    with pytest.raises(Fault, match="no resource"):
        resources.read(box.ctx(), "crumbs://project/app", every_project=False)


def test_a_file_dropped_in_by_hand_is_there_at_once(box):
    peer = connect(box)
    assert "Dramatiq" not in peer.read("crumbs://index")
    box.drop("jobs.md", "Jobs run on Dramatiq\n")
    assert "- [Jobs run on Dramatiq](jobs.md)" in peer.read("crumbs://index")
    assert peer.read(peer.ask("resources/list")["resources"][-1]["uri"]) == "Jobs run on Dramatiq\n"


def test_pages_hold_every_memory_once(box, monkeypatch):
    monkeypatch.setattr(resources, "PAGE_SIZE", 2)
    peer = connect(box)
    ids = [peer.remember(f"Fact {number}")["id"] for number in range(3)]
    pages = [peer.ask("resources/list", cursor="")]
    while "nextCursor" in pages[-1]:
        pages.append(connect(box).ask("resources/list", cursor=pages[-1]["nextCursor"]))
    assert [len(page["resources"]) for page in pages] == [2, 2, 2, 2]
    assert sorted([resource["uri"][-10:] for page in pages for resource in page["resources"]][5:]) == sorted(ids)
    assert peer.exchange(request("resources/list", cursor="-1"))["error"]["code"] == -32602


@pytest.mark.parametrize(
    "uri", ["crumbs://memory/", "crumbs://memory/../store.json", "crumbs://memory/%FF", "x:\ud800"]
)
def test_anything_else_is_not_found(box, uri):
    box.remember("Jobs run on Dramatiq")
    error = connect(box).exchange(request("resources/read", uri=uri))["error"]
    assert (error["code"], error["data"]) == (-32002, {"uri": uri})


def test_the_prompts_are_the_slash_commands(box):
    peer = connect(box)
    prompts = peer.ask("prompts/list")["prompts"]
    assert [prompt["name"] for prompt in prompts] == sorted(path.stem for path in (CHECKOUT / "commands").glob("*.md"))
    for prompt in prompts:
        assert f"description: {prompt['description']}\n" in (CHECKOUT / "commands" / f"{prompt['name']}.md").read_text()
        (message,) = peer.ask("prompts/get", name=prompt["name"], arguments={"text": "my words"})["messages"]
        assert "my words" in message["content"]["text"]
        assert not any(mark in message["content"]["text"] for mark in ("$ARGUMENTS", "${", "description:"))
    assert "$ARGUMENTS" not in peer.ask("prompts/get", name="recall")["messages"][0]["content"]["text"]


@pytest.mark.parametrize(
    "params",
    [{"name": "../README"}, {"name": "recall", "arguments": {"q": "x"}}, {"name": "recall", "arguments": {"text": 1}}],
)
def test_a_wrong_prompt_or_argument_is_refused(box, params):
    assert connect(box).exchange(request("prompts/get", **params))["error"]["code"] == -32602


def test_gemini_is_listed_no_prompts_since_it_would_drop_the_users_words(box):
    gemini = connect(box, client="gemini-cli-mcp-client")
    assert gemini.ask("prompts/list") == {"prompts": []}
    assert gemini.data("handoff", next_steps="Ship it")["handoff"]["agent"] == "gemini"
    assert connect(box, client="opencode").ask("prompts/list")["prompts"]
