from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.base.locks import Lock
from crumbs.core.stores import store_for
from crumbs.sources.manage import list_sources
from crumbs.sources.mirror import sync_sources
from tests.sandbox import snapshot
from tests.sources.services import ENV, TOKEN

SECRET = "DB_PASSWORD=" + "x9Kq2" * 3


def test_only_what_changed_is_read_again(project, notion):
    project.sync()
    notion.put("p1", "Refunds", "Refunds take 30 days.", edited="2026-01-06T10:00:00.000Z")
    del notion.pages["p2"]
    synced = project.sync()
    assert [synced[key] for key in ("created", "updated", "unchanged", "removed")] == [0, 1, 1, 1]
    assert (len(notion.asked("/markdown")), sorted(project.documents)) == (4, ["On call", "Refunds"])
    assert "30 days" in project.documents["Refunds"]
    assert (project.sync(full=True)["unchanged"], len(notion.asked("/markdown"))) == (2, 6)


@pytest.mark.parametrize(
    "reply", [(500, {}), (200, {}), (200, {"results": [], "has_more": True, "next_cursor": "2"})], ids=str
)
def test_a_listing_that_breaks_off_removes_nothing(project, notion, reply):
    project.sync()
    del notion.pages["p1"], notion.pages["p2"]
    notion.put("p4", "A", "a"), notion.put("p5", "B", "b")
    notion.trouble = lambda request: "start_cursor" in (request.body or {}) and reply
    assert project.sync()["error"] == project.listed()["last_error"]["message"]
    assert sorted(project.documents) == ["Deploys", "On call", "Refunds"]


def test_an_empty_listing_is_believed_only_when_asked(project, notion):
    project.sync()
    notion.pages.clear()
    assert (project.sync()["unlisted"], len(project.documents)) == (3, 3)
    assert (project.sync(full=True)["removed"], project.documents) == (3, {})


def test_a_sync_that_is_cut_short_keeps_its_work_and_goes_on_later(project, notion):
    notion.trouble = lambda request: "p2" in request.route and (429, {}, {"Retry-After": "3600"})
    assert (project.sync()["created"], notion.asked("p3"), project.listed()["synced"]) == (1, [], None)
    project.search("refund")
    assert project.listed()["last_error"]["during"] == "sync"
    notion.once()
    assert (project.sync()["created"], len(notion.asked("p1")), project.listed()["last_error"]) == (2, 2, None)


def test_a_document_that_fails_keeps_its_old_copy(project, notion):
    project.sync()
    notion.trouble = lambda request: "p1" in request.route and (500, {})
    assert len(project.sync(full=True)["failed"]) == 1
    assert "14 days" in project.documents["Refunds"]


def test_credentials_are_skipped_and_counted(box, project, notion):
    project.sync()
    notion.put("p1", "Refunds", f"Log in with\n{SECRET}\nand then hunter-horse", edited="2026-01-06T10:00:00.000Z")
    notion.put("p4", ".env.production", "A=1")
    notion.put("p5", "Setup", f"We use {TOKEN} here.")
    notion.put("p6", "Password policy", "Passwords are rotated yearly. Set API_KEY=<your key>.")
    notion.put("p7", f"Use {TOKEN}", "As the title says.")
    assert box.run("source", "sync", env={"WIKI_TOKEN": TOKEN}).stdout.splitlines() == [
        "wiki: 1 added, 2 unchanged, 1 removed, 4 skipped (credentials).",
        *(f"    Seems to hold credentials: {t}" for t in ("Refunds", ".env.production", "Setup", "Use [redacted key]")),
    ]
    assert sorted(project.documents) == ["Deploys", "On call", "Password policy"]
    found = project.search("refunds", save=True)
    assert (found["results"], found["skipped"]) == ([], [{"title": "Refunds", "reason": "credentials"}])
    stored = b"".join(snapshot(box.crumbs_home).values()).decode(errors="replace")
    assert [word for word in ("x9Kq2", "hunter-horse", TOKEN) if word in stored] == []


def test_the_store_is_free_during_every_request(project, notion):
    def take_lock(request):
        with Lock(store_for(project.ctx, "project").lock_path, 0):
            pass

    notion.trouble = take_lock
    for number in range(60):
        notion.put(f"n{number}", f"Note {number}", "Text.")
    assert (project.sync()["created"], len(notion.asked("/markdown"))) == (63, 63)


def test_two_syncs_of_one_binding_do_not_overlap(project, notion):
    inner = []
    project.sync(progress=lambda *counts: inner.append(project.sync()["error"]))
    assert inner == ["Another sync of it is running; wait for that one."] * 3


def test_each_project_has_its_own_mode_mirror_and_error(box, project, notion):
    other, third = box.repository("other"), box.repository("third")
    project.add(projects=[str(other)], mode="mirror")
    project.add(projects=[str(third)], mode="live")
    notion.once((401, {}))
    project.sync()
    sync_sources(box.ctx(other, ENV))
    seen = [list_sources(box.ctx(folder))["sources"][0] for folder in (box.project, other, third)]
    assert [(s["mode"], s["documents"], bool(s["last_error"])) for s in seen] == [
        ("hybrid", 0, True),
        ("mirror", 3, False),
        ("live", 0, False),
    ]
    synced = sync_sources(box.ctx(box.home, ENV), everywhere=True)["sources"]
    assert sorted(source["counts"]["created"] for source in synced) == [0, 3]
    with pytest.raises(CrumbsError, match="not mirrored here"):
        sync_sources(box.ctx(third, ENV), "wiki")


def test_what_cannot_list_is_mirrored_by_queries(project):
    dify = project.connect("dify", path="/api", knowledge_id="kb1", queries=["Refunds", "days"])
    dify.records = [{"title": "Old", "content": "Refunds take 14 days."}]
    assert project.sync()["created"] == 1
    dify.records = [{"title": "New", "content": "Refunds take 30 days."}]
    assert (project.sync()["removed"], list(project.documents)) == (1, ["New"])


def test_a_query_narrows_a_mirror(project, notion):
    project.sync()
    project.add(queries=["refund"])
    assert (project.sync()["removed"], list(project.documents)) == (2, ["Refunds"])


def test_saved_results_outlive_a_sync_and_do_not_double_the_mirror(project, notion):
    project.sync()
    notion.put("p4", "Refund forms", "Use form R.")
    saved = [result["saved"] for result in project.search("refund", save=True)["results"]]
    assert project.listed()["documents"] == 4
    del notion.pages["p4"]
    project.sync()
    assert [Path(path).exists() for path in saved] == [True, True]


def test_a_page_that_cannot_be_asked_about_holds_up_nothing_else(project, notion):
    notion.trouble = lambda request: "p1" in request.route and (403, {})
    assert (len(project.sync()["failed"]), bool(project.listed()["synced"])) == (1, True)
    del notion.pages["p2"], notion.pages["p3"]
    notion.trouble = lambda request: "p2" in request.route and (403, {})
    assert [failure["title"] for failure in project.sync()["failed"]] == ["Deploys"]
    assert sorted(project.documents) == ["Deploys", "Refunds"]
