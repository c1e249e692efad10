"""`undo`"""

import time
from pathlib import Path

import pytest

from crumbs.admin.overview import reindex
from crumbs.base.errors import CrumbsError, NotFound
from crumbs.core.stores import store_for
from crumbs.core.view import View
from crumbs.graph.relate import relate
from crumbs.history.erase import erase
from crumbs.history.log import log
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.review import inbox
from crumbs.sharing.share import share
from crumbs.store.change import Change
from tests.sandbox import snapshot


def save(ctx, text, **details):
    return remember(ctx, text, **details)["memory"]


def statuses(ctx):
    with View(ctx) as view:
        return {(m.body, m.scope, m.status) for catalog in view.catalogs for m in catalog.everything()}


def last(ctx):
    return log(ctx)["changes"][0]["id"]


def test_it_walks_back_through_every_state_byte_for_byte(box):
    ctx = box.ctx(user_present=True)
    box.drop("old.md", "Caf\xe9 hours\r\n".encode("cp1252"))
    save(ctx, "First")
    root = store_for(ctx, "project").root
    steps = [
        lambda: revise.edit(ctx, "old.md", tags=["x"]),
        lambda: revise.edit(ctx, "First", text="Second"),
        lambda: save(ctx, "Third", supersedes=["Second"]),
        lambda: revise.forget(box.ctx(door="mcp"), "Third"),
        lambda: inbox.accept(ctx, all=True),
        lambda: revise.restore(ctx, "Second"),
    ]
    states = []
    for step in steps:
        states.append(snapshot(root))
        step()
    for state in reversed(states):
        undo(ctx)
        assert snapshot(root) == state
    undo(ctx)
    assert statuses(ctx) == {("Café hours", "project", "active")} and (Path(root) / "store.json").exists()
    with pytest.raises(NotFound):
        undo(ctx)


def test_undoing_an_undo_does_the_change_again(box):
    ctx = box.ctx()
    save(ctx, "A")
    first, undone = last(ctx), undo(ctx)["change"]["id"]
    with pytest.raises(CrumbsError, match=f"has been undone; `crumbs undo {undone}`"):
        undo(ctx, first)
    undo(ctx, undone)
    assert statuses(ctx) == {("A", "project", "active")}
    assert undo(ctx)["undone"]["id"] == first and statuses(ctx) == set()


def test_a_named_change_or_memory_is_undone_alone(box):
    ctx = box.ctx()
    a = save(ctx, "A")
    revise.forget(ctx, a["id"])
    save(ctx, "B")
    change = last(ctx)
    save(ctx, "C")
    assert undo(ctx, change, dry_run=True)["outcome"] == "planned" and len(statuses(ctx)) == 3
    assert "Undid remember" in box.run("undo", change).stdout
    undo(ctx, a["id"])
    assert statuses(ctx) == {("A", "project", "active"), ("C", "project", "active")}


def test_it_refuses_a_file_that_has_changed_since(box):
    ctx = box.ctx()
    memory = save(ctx, "A", title="Title")
    first = last(ctx)
    revise.edit(ctx, memory["id"], text="B")
    with pytest.raises(CrumbsError, match=f"run `crumbs undo {last(ctx)}` first"):
        undo(ctx, first)
    path = Path(memory["path"])
    path.write_text(path.read_text() + "By hand\n")
    for dry_run in (True, False):
        with pytest.raises(CrumbsError, match="has changed since"):
            undo(ctx, dry_run=dry_run)
    assert path.read_text().endswith("B\nBy hand\n")


def test_it_makes_no_second_copy_of_a_memory_that_has_come_back(box):
    ctx = box.ctx()
    content = Path(save(ctx, "A")["path"]).read_text()
    undone = undo(ctx)["change"]["id"]
    box.drop("back.md", content)
    with pytest.raises(CrumbsError, match="has come back"):
        undo(ctx, undone)


def test_housekeeping_is_not_the_last_change_nor_part_of_it(box):
    ctx, later = box.ctx(), box.ctx(clock=lambda: time.time() + 2 * 86400)
    save(ctx, "One day", expires="1d"), save(ctx, "Three days", expires="3d")
    save(later, "Moves the first along")
    latest = box.ctx(clock=lambda: time.time() + 4 * 86400)
    reindex(latest)
    box.run("handoff", "--next", "Go on")
    assert [item["title"] for item in undo(latest)["change"]["items"]] == ["Moves the first along"]
    assert [path.name for path in box.memory_folder.iterdir()] == ["MEMORY.md"]


def test_a_change_to_two_stores_is_undone_in_both_or_in_neither(box):
    ctx = box.ctx()
    shared = Path(share(ctx, save(ctx, "A")["id"])["memory"]["path"])
    content = shared.read_text()
    shared.write_text(content + "More\n")
    with pytest.raises(CrumbsError, match="has changed since"):
        undo(ctx)
    assert ("A", "project", "archived") in statuses(ctx)
    shared.write_text(content)
    undone = undo(ctx)["change"]["id"]
    assert statuses(ctx) == {("A", "project", "active")}
    undo(ctx, undone)
    assert statuses(ctx) == {("A", "project", "archived"), ("A", "team", "active")}


def test_an_undone_import_can_be_imported_again(box):
    (box.project / "CLAUDE.md").write_text("# A\nUse tabs.\n")
    box.run("import", "--apply")
    undo(box.ctx())
    assert statuses(box.ctx()) == set()
    assert box.json("import", "--apply")["counts"]["add"] == 1


def test_other_files_of_a_store_are_undone_too(box):
    ctx = box.ctx()
    for text in ("one", "two"):
        with Change(ctx, store_for(ctx, "project"), "note") as change:
            change.write("notes/a.txt", text)
    assert undo(ctx)["change"]["items"][0]["title"] == "notes/a.txt"
    assert Path(change.store.path("notes/a.txt")).read_text() == "one"


def test_an_erasure_is_not_passed_over_in_silence(box):
    ctx = box.ctx()
    save(ctx, "Stays")
    erase(ctx, save(ctx, "Goes")["id"], apply=True)
    with pytest.raises(CrumbsError, match="erased for good"):
        undo(ctx)
    assert undo(ctx, "Stays")["outcome"] == "undone"


def test_an_undo_passes_over_a_sync_and_travels(box):
    remote, other = box.root / "remote.git", {"CRUMBS_HOME": str(box.root / "other")}
    box.git("init", "-q", "--bare", remote)
    here, there = box.ctx(), box.ctx(env=other)
    revise.edit(here, save(here, "Port 1")["id"], text="Port 2")
    save(there, "Theirs", scope="global", confirmed=True)
    for env in (None, other, None):
        box.run("sync", "--remote", remote, env=env)
    assert log(here)["changes"][0]["action"] == "sync"
    assert undo(here)["undone"]["action"] == "edit"
    for env in (None, other):
        box.run("sync", env=env)
    assert statuses(here) == statuses(there) == {("Port 1", "project", "active"), ("Theirs", "global", "active")}


def test_over_mcp_an_agent_undoes_its_own_conversations_changes(box):
    ours, theirs = (box.ctx(door="mcp", agent="codex", session=session) for session in "ab")
    save(ours, "Ours"), save(ours, "A proposal", scope="global"), save(theirs, "Theirs")
    undo(ours), undo(ours)
    assert statuses(ours) == {("Theirs", "project", "active")}


@pytest.mark.parametrize(
    ("who", "details", "reason"),
    [
        ({"user_present": True}, {}, "not made by an agent through MCP"),
        ({}, {}, "not made by an agent through MCP"),
        ({"door": "worker"}, {}, "not made by an agent through MCP"),
        ({"door": "mcp"}, {"confirmed": True}, "the user's authority"),
    ],
)
def test_over_mcp_nothing_else_is_undone(box, who, details, reason):
    save(box.ctx(**who), "A", **details)
    for ref in ("", "A", last(box.ctx())):
        with pytest.raises(CrumbsError, match=reason):
            undo(box.ctx(door="mcp"), ref)
    assert len(statuses(box.ctx())) == 1


@pytest.mark.parametrize("decide", [inbox.accept, inbox.reject])
def test_one_undo_reverts_a_whole_inbox(box, decide):
    ours = remember(box.ctx(user_present=True), "Ours")["memory"]["id"]
    agent = box.ctx(door="mcp", env={"CRUMBS_CAPTURE_MODE": "review"})
    remember(agent, "Here"), remember(agent, "Everywhere", scope="global")
    relate(agent, ours, "depends_on", entity="Redis")
    before = inbox.inbox(box.ctx())
    assert len(decide(box.ctx(), all=True)["results"]) == 3
    undo(box.ctx())
    assert inbox.inbox(box.ctx()) == before


def test_a_home_that_moves_keeps_its_history_its_use_and_its_active_task(box):
    box.run("task", "new", "Retry uploads", "--activate")
    box.run("feedback", box.remember("Jobs run on Dramatiq")["id"], "wrong")
    moved = ("--home", box.crumbs_home.rename(box.root / "moved"))
    assert box.json("task", "show", *moved)["task"]["title"] == "Retry uploads"
    assert box.json("list", *moved)["memories"][0]["marks"] == ["reported wrong"]
    assert box.json("undo", *moved)["undone"]["action"] == "remember"
    assert box.json("list", *moved)["memories"] == []
