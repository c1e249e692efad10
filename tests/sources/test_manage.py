import json

import pytest

from crumbs.base.errors import CrumbsError, UsageError
from crumbs.sharing.profiles import add_profile
from crumbs.sources.manage import list_sources, remove_source
from crumbs.sources.search import search_for_recall
from tests.sandbox import snapshot
from tests.sources.services import ENV, TOKEN, Notion

KEY = "ghp_" + "a1B2c3" * 6


def test_a_source_from_start_to_end(box, project):
    notion = project.serve(Notion())
    notion.put("p1", "Refunds", "Refunds take 14 days.")
    assert "NOTION_API_KEY is not set" in box.run("source", "add", "notion", "--url", notion.url).stdout
    assert "NOTION_API_KEY, which should hold the token" in box.run("source", "check", code=1).stdout
    assert "The last check failed just now" in box.run("source").stdout
    env = {"NOTION_API_KEY": TOKEN}
    assert box.run("source", "sync", env=env).stdout == "notion: 1 added.\n"
    assert project.listed()["last_error"] is None
    assert "notion (notion): 1 result" in box.run("source", "search", "refunds", env=env).stdout
    asked = len(notion.requests)
    assert "14 days" in box.run("recall", "refunds", env=env).stdout
    assert "14 days" not in box.injected(env=env)
    box.injected("UserPromptSubmit", {"prompt": "How long do refunds take?"}, env=env)
    assert len(notion.requests) == asked
    notion.trouble = lambda request: (401, {})
    text = box.run("recall", "refunds", "--connected", env=env).stdout
    assert ("14 days" in text, "notion (notion): failed" in text) == (True, True)
    assert box.run("source", "remove", "notion").stdout == "Removed notion. Kept 1 document, which --purge deletes.\n"
    box.run("source", "remove", "notion", "--purge")
    assert (project.documents, box.json("source")["sources"]) == ({}, [])
    assert TOKEN.encode() not in b"".join(snapshot(box.crumbs_home).values())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs --kind"),
        ({"kind": "mcp"}, "either --url or --command"),
        ({"kind": "mcp", "url": "https://a.example", "command": "x"}, "either --url or --command"),
        ({"kind": "mcp", "url": "http://wiki.example/mcp"}, "needs HTTPS"),
        ({"kind": "mcp", "url": "http://127.0.0.1.example/mcp"}, "needs HTTPS"),
        ({"kind": "mcp", "url": "wiki.example"}, "not an endpoint's URL"),
        ({"kind": "mcp", "url": f"https://a.example/?token={KEY}"}, "holds a credential"),
        ({"kind": "mcp", "command": f"server --key {KEY}"}, "holds a credential"),
        ({"kind": "mcp", "command": f"server {TOKEN}", "key_variable": "WIKI_TOKEN"}, "holds a credential"),
        ({"kind": "mcp", "command": "server 'a"}, "not closed"),
        ({"kind": "mcp", "command": "server", "env": [f"A={KEY}"]}, "never its value"),
        ({"kind": "mcp", "command": "server", "fetch_tool": "get"}, "--search-tool too"),
        ({"kind": "mcp", "command": "server", "arguments": ["space"]}, "NAME=VALUE"),
        ({"kind": "notion", "key_variable": KEY}, "never its value"),
        ({"kind": "notion", "spaces": ["1"]}, "takes no --space"),
        ({"kind": "notion", "timeout": 0}, "1 to 600"),
        ({"kind": "dify", "url": "https://a.example"}, "needs --knowledge-id"),
        ({"kind": "brave", "mode": "mirror"}, "give a --query"),
        ({"kind": "brave", "name": "../x"}, "up to 40 letters"),
    ],
)
def test_a_wrong_definition_is_refused_and_not_repeated(box, project, settings, message):
    with pytest.raises(UsageError, match=message) as error:
        project.add(**settings)
    assert KEY not in str(error.value) and TOKEN not in str(error.value)
    assert [file for file in snapshot(box.crumbs_home) if "locks" not in file] == []


def test_a_definition_edited_by_hand_is_checked_when_used(box, project, notion):
    path = box.crumbs_home / "sources.json"
    path.write_text(path.read_text().replace('"key_variable": "WIKI_TOKEN"', '"key_variable": 5'))
    assert ("wrong form" in project.check()["error"], notion.requests) == (True, [])
    assert project.add(key_variable="WIKI_TOKEN")["outcome"] == "updated"
    assert (project.check()["ok"], project.add()["outcome"]) == (True, "unchanged")


def test_a_repository_cannot_define_a_source(box, project):
    planted = {"sources": {"x": {"kind": "command", "command": ["true"], "projects": {"": "live"}}}}
    (box.project / ".crumbs").mkdir()
    for folder in (box.project, box.project / ".crumbs"):
        (folder / "sources.json").write_text(json.dumps(planted))
    assert list_sources(project.ctx)["sources"] == []


def test_a_profile_has_its_own_sources(box, project, notion):
    add_profile(project.ctx, "work")
    home, project.ctx = project.ctx, box.ctx(env=ENV, profile="work")
    assert list_sources(project.ctx)["sources"] == []
    project.connect("brave").once((401, {}))
    project.check()
    assert [(s["kind"], s["last_error"]) for s in list_sources(home)["sources"]] == [("notion", None)]
    assert "no profile" in search_for_recall(box.ctx(profile="typo"), "x", 5)["error"]


def test_a_binding_follows_a_moved_project(box, project, notion):
    moved = box.project.rename(box.root / "moved")
    assert list_sources(box.ctx(moved))["sources"][0]["mode"] == "hybrid"


def test_a_definition_goes_with_its_last_project(box, project, notion):
    other = box.repository("other")
    project.add(projects=[str(other)])
    project.sync()
    assert len(remove_source(project.ctx, "wiki")["still_bound"]) == 1
    assert (project.listed()["mode"], project.listed()["synced"], len(project.documents)) == (None, None, 3)
    with pytest.raises(CrumbsError, match="other projects only"):
        remove_source(project.ctx, "wiki")
    assert remove_source(project.ctx, "wiki", everywhere=True, purge=True)["documents"] == 3
    assert (list_sources(project.ctx)["sources"], project.documents) == ([], {})
