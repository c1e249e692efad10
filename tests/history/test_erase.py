"""`forget --hard`, proved by searching every byte under the home."""

import json
import zipfile
from pathlib import Path

import pytest

from crumbs.base import files
from crumbs.base.errors import CrumbsError
from crumbs.core.stores import store_for
from crumbs.graph import queries as graph
from crumbs.graph.relate import relate
from crumbs.history.backup import backup
from crumbs.history.erase import erase
from crumbs.history.log import log
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.memories.remember import remember
from crumbs.review.inbox import inbox
from crumbs.skills.export import export_skills
from crumbs.store.vectors import Vectors
from crumbs.trust.feedback import feedback
from tests.sandbox import snapshot

TEXT = 'The "Zanzibar" café deal closes at a loss'


def files_with_the_text(box):
    return [name for name, data in snapshot(box.crumbs_home).items() if b"zanzibar" in (name.encode() + data).lower()]


def places(data, kind):
    return [each["place"] for each in data["remains"] if each["kind"] == kind]


def test_the_text_is_left_nowhere(box):
    ctx = box.ctx(user_present=True)
    kept = remember(ctx, "Keep this")["memory"]["id"]
    id = remember(ctx, "Zanzibar was the first wording", paths=["*.py"], supersedes=[kept])["memory"]["id"]
    revise.edit(ctx, id, text=TEXT), revise.forget(ctx, id), undo(ctx)
    revise.forget(box.ctx(door="mcp"), id)
    feedback(ctx, id, "wrong", note="Zanzibar is off")
    box.run("profile", "add", "other")
    assert "Zanzibar" in box.run("--profile", "other", "recall", "zanzibar").stdout
    for env in (None, {"CRUMBS_PROFILE": "other"}, None):
        assert "Zanzibar" in box.injected(env=env)
    conversation = Path(ctx.state("conversations", "0123"))
    files.save_state(str(conversation / "progress"), {"asked": [f"Remember: {TEXT}"], "offset": 7})
    (conversation / "transcript.jsonl").write_text(line := json.dumps({"text": f"Remember: {TEXT.lower()}"}))
    files.write(ctx.state("drafts", "ab-note.md"), TEXT.encode())
    assert {"journal", "cache", "use"} <= {Path(name).parts[1] for name in files_with_the_text(box)}

    before = snapshot(box.memory_folder.parent)
    assert erase(ctx, id)["remains"] == [] and snapshot(box.memory_folder.parent) == before
    assert erase(ctx, id, apply=True)["remains"] == []
    assert files_with_the_text(box) == []
    assert files.load_state(str(conversation / "progress"))["offset"] == 7
    blanked = (conversation / "transcript.jsonl").read_text()
    assert len(blanked) == len(line) and json.loads(blanked)["text"].startswith("Remember: ***")
    assert [change["action"] for change in log(ctx, id)["changes"]] == ["erase", "undo", "forget", "edit", "remember"]
    undo(ctx, kept)
    assert "Keep this" in box.injected() and files_with_the_text(box) == []


def test_a_memory_whose_file_is_gone_is_erased_from_the_journal(box):
    id = remember(box.ctx(), TEXT)["memory"]["id"]
    undone = undo(box.ctx())["change"]["id"]
    assert files_with_the_text(box)
    erase(box.ctx(), id, apply=True)
    assert files_with_the_text(box) == []
    with pytest.raises(CrumbsError, match="erased for good"):
        undo(box.ctx(), undone)


def test_the_task_that_saved_it_a_session_and_a_note_on_another_memory_lose_it_too(box):
    ctx = box.ctx()
    box.run("task", "new", "Close the books", "--activate")
    id = box.json("task", "log", "--lesson", TEXT)["memories"][0]["memory"]["id"]
    box.run("session", "Closed the books", "--lesson", TEXT)
    feedback(ctx, remember(ctx, "The deal is fine")["memory"]["id"], "wrong", note=f"See: {TEXT}")
    box.run("task", "log", "A later note")
    later = log(ctx)["changes"][0]["id"]
    assert erase(ctx, id)["remains"] == erase(ctx, id, apply=True)["remains"] == files_with_the_text(box) == []
    with pytest.raises(CrumbsError, match="erased for good"):
        undo(ctx)
    undo(ctx, later)
    shown = box.run("task", "show").stdout
    assert ("erased" in shown, "A later note" in shown, files_with_the_text(box)) == (True, False, [])


def test_only_its_own_stores_embeddings_go(box):
    ctx = box.ctx()
    id = remember(ctx, TEXT)["memory"]["id"]

    def vectors(scope, **new):
        cache = Vectors(store_for(ctx, scope), "model")
        cache.add({key.encode(): value for key, value in new.items()})
        found = cache.all()
        cache.close()
        return found

    vectors("project", a=b"1"), vectors("global", a=b"1")
    erase(ctx, id, apply=True)
    assert (vectors("project"), vectors("global")) == ({}, {b"a": b"1"})


def test_it_names_the_backups_handoffs_and_memories_that_still_hold_it(box):
    ctx = box.ctx()
    remember(ctx, "Earlier")
    backup(ctx)
    id = remember(ctx, TEXT)["memory"]["id"]
    holding = backup(ctx)["backup"]["path"]
    handoff = box.json("handoff", "--next", f"Tell nobody: {TEXT}")["handoff"]["path"]
    quoting = remember(ctx, f"Someone said: {TEXT}")["memory"]["path"]
    plan = box.run("forget", id, "--hard").stdout
    done = erase(ctx, id, apply=True)
    assert [places(done, kind) for kind in ("backup", "handoff", "memory")] == [[holding], [handoff], [quoting]]
    assert all(each["place"] in plan for each in done["remains"])
    named = {each["place"] for each in done["remains"]} | {str(box.memory_folder / "MEMORY.md")}
    assert {str(box.crumbs_home / name) for name in files_with_the_text(box)} <= named
    assert zipfile.ZipFile(holding).testzip() is None


@pytest.mark.parametrize("is_committed", [False, True])
def test_it_names_a_team_stores_git_history(box, is_committed):
    id = remember(box.ctx(), TEXT, scope="team")["memory"]["id"]
    if is_committed:
        box.git("add", "-A"), box.git("commit", "-qm", "Share")
    assert places(erase(box.ctx(), id, apply=True), "git") == [str(box.project)] * is_committed
    assert files_with_the_text(box) == []


def test_it_names_the_remote_only_once_that_has_it(box):
    remote = box.root / "remote.git"
    box.git("init", "-q", "--bare", remote)
    sent = remember(box.ctx(), TEXT)["memory"]["id"]
    box.run("sync", "--remote", remote)
    unsent = remember(box.ctx(), "Never left this machine")["memory"]["id"]
    assert erase(box.ctx(), unsent, apply=True)["remains"] == []
    done = erase(box.ctx(), sent, apply=True)
    assert places(done, "sync") == [str(remote)] and len(places(done, "git")) == 1


def test_it_stays_with_the_user(box):
    with pytest.raises(CrumbsError, match="the user's to decide"):
        erase(box.ctx(door="mcp"), remember(box.ctx(), TEXT)["memory"]["id"], apply=True)


def test_the_edges_to_it_go_too_and_cannot_be_brought_back(box):
    ctx, agent = box.ctx(user_present=True), box.ctx(door="mcp")
    id, other = (remember(ctx, text)["memory"]["id"] for text in (TEXT, "Margins are thin"))
    relate(ctx, other, "supports", id), relate(ctx, other, "depends_on", entity="Sales")
    relate(agent, other, "refines", id), relate(agent, id, "depends_on", entity="Sales")
    erase(ctx, id, apply=True)
    assert (graph.doctor(ctx)["findings"], len(graph.graph(ctx)["edges"]), inbox(ctx)["memories"]) == ([], 1, [])
    with pytest.raises(CrumbsError, match="erased for good"):
        undo(ctx)


def test_exported_skills_that_hosts_still_load_are_named(box):
    ctx = box.ctx(user_present=True)
    id = remember(ctx, TEXT, type="skill", title="Close a deal")["memory"]["id"]
    remember(ctx, "Tag it, then push", type="skill", title="Release")
    exports = [export_skills(ctx, id, local=local)["skills"][0]["files"][0]["path"] for local in (False, True)]
    export_skills(ctx, "Release")
    assert places(erase(ctx, id, apply=True), "skill") == exports


def test_the_start_context_leaves_out_a_tasks_erased_decision(box):
    box.run("task", "new", "Sell", "--activate"), box.run("task", "log", "Called them", "--decision", TEXT)
    erase(box.ctx(), TEXT, apply=True)
    assert "Latest note: Called them" in (text := box.injected()) and "erased" not in text
