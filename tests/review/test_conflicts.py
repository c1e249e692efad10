from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.core.overlay import overruling
from crumbs.distill.run import distill
from crumbs.history.undo import undo
from crumbs.memories.remember import remember
from crumbs.model.memory import Memory
from crumbs.review.conflicts import conflicts
from crumbs.review.resolve import resolve
from tests.distill.talks import Talk, finds, judges, memory
from tests.review.desk import needs_terminal
from tests.sandbox import snapshot
from tests.sync.machines import Machine, Remote, settle

OLD, NEW = "Background jobs run on Celery.", "Background jobs run on Dramatiq."
KEPT = {"old": {OLD: []}, "new": {NEW: []}, "both": {OLD: [], NEW: []}}


def contradicts(id):
    return [{"predicate": "contradicts", "to": id}]


def proposal(desk):
    remember(desk.box.ctx(door="mcp"), NEW, supersedes=[desk.add(OLD, confirmed=True, subject="queue")])
    return "proposal"


def relation(desk):
    desk.write("older", OLD)
    desk.write("newer", NEW, relations=contradicts("older"))
    return "contradiction"


def mutual_and_on_one_subject(desk):
    desk.write("older", OLD, relations=contradicts("newer"), subject="queue", created="2026-01-01")
    desk.write("newer", NEW, relations=contradicts("older"), subject="queue", created="2026-02-01")
    return "contradiction"


def against_global(desk):
    desk.write("older", OLD, scope="global")
    desk.write("newer", NEW, relations=contradicts("older"))
    return "contradiction"


def subject(desk):
    desk.write("older", OLD, subject="Queue", created="2026-01-01")
    desk.write("newer", NEW, subject="queue", created="2026-02-01")
    return "subject"


def team(desk):
    desk.add(NEW, supersedes=[desk.add(OLD, scope="team")])
    return "contested"


def peer(desk):
    theirs = remember(desk.box.ctx(home=str(desk.box.root / "work")), OLD)["memory"]["id"]
    desk.box.run("roots", "add", desk.box.root / "work")
    desk.add(NEW, supersedes=[theirs])
    return "contested"


def parent(desk):
    desk.box.run("project", "link", folder := desk.box.repository("platform"))
    desk.add(NEW, supersedes=[desk.add(OLD, cwd=folder)])
    return "contested"


def parents(desk, texts=(OLD, NEW)):
    for number, text in enumerate(texts):
        desk.box.run("project", "link", folder := desk.box.repository(f"parent{number}"))
        remember(desk.box.ctx(folder, clock=lambda n=number: 1.7e9 + n), text, subject="queue")
    return "parents"


KINDS = [proposal, relation, mutual_and_on_one_subject, against_global, subject, team, peer, parent, parents]


@pytest.mark.parametrize("keep", KEPT)
@pytest.mark.parametrize("arrange", KINDS)
def test_a_resolved_conflict_is_gone_from_the_list_and_the_marks(desk, arrange, keep):
    kind = arrange(desk)
    (found,) = conflicts(desk.ctx)["conflicts"]
    assert (found["kind"], [old["body"] for old in found["old"]], found["new"]["body"]) == (kind, [OLD], NEW)
    assert (OLD in found["before"], NEW in found["after"], list(found["choices"])) == (True, True, list(KEPT))
    result = resolve(desk.ctx, [found["id"]], keep=keep)
    assert (result["results"][0]["effect"], result["remaining"]) == (found["choices"][keep], 0)
    assert desk.in_view() == KEPT[keep]


@pytest.mark.parametrize("keep", KEPT)
@pytest.mark.parametrize("arrange", [proposal, mutual_and_on_one_subject, team, parent, peer])
def test_one_undo_brings_the_conflict_back(desk, arrange, keep):
    arrange(desk)
    before = conflicts(desk.ctx)
    resolve(desk.ctx, all=True, keep=keep)
    undo(desk.ctx)
    assert conflicts(desk.ctx) == before


def test_resolving_all_is_one_change(desk):
    for month in range(1, 4):
        desk.write(f"note{month}", f"The port is 800{month}.", subject="port", created=f"2026-0{month}-01")
    before = conflicts(desk.ctx)
    assert resolve(desk.ctx, all=True, keep="new")["remaining"] == 0
    done = undo(desk.ctx)
    assert (conflicts(desk.ctx), done["undone"]["total"]) == (before, 3)
    undo(desk.ctx, done["change"]["id"])
    assert desk.in_view() == {"The port is 8003.": []}


@pytest.mark.parametrize("arrange", [team, parent, peer])
def test_keeping_ours_hides_theirs_untouched_until_its_words_change(desk, box, arrange):
    arrange(desk)
    (found,) = conflicts(desk.ctx)["conflicts"]
    theirs = Path(found["old"][0]["path"])
    before = snapshot(theirs.parent.parent)
    resolve(desk.ctx, all=True, keep="new")
    assert (snapshot(theirs.parent.parent), "Celery" in box.injected()) == (before, False)
    theirs.write_text(theirs.read_text().replace("on Celery", "on Celery 6"))
    assert [one["old"][0]["body"] for one in conflicts(desk.ctx)["conflicts"]] == ["Background jobs run on Celery 6."]


def test_what_is_hidden_does_not_come_with_a_command(desk, box):
    def injected(session):
        tool = {"session_id": session, "tool_name": "Bash", "tool_input": {"command": "celery worker"}}
        return box.injected("PreToolUse", tool)

    desk.add(NEW, supersedes=[desk.add(OLD, scope="team", commands=["celery"])])
    assert OLD in injected("before")
    resolve(desk.ctx, all=True, keep="new")
    after = injected("after")
    assert (OLD in after, NEW in after) == (False, True)


@pytest.mark.parametrize("keep", ["old", "new"])
def test_between_the_team_and_a_peer_only_this_project_is_written(desk, box, keep):
    theirs = remember(box.ctx(home=str(box.root / "work")), OLD)["memory"]["id"]
    box.run("roots", "add", box.root / "work")
    desk.write("newer", NEW, scope="team", relations=contradicts(theirs))
    before = snapshot(box.project / ".crumbs"), snapshot(box.root / "work")
    assert resolve(desk.ctx, all=True, keep=keep)["remaining"] == 0
    assert (desk.in_view(), (snapshot(box.project / ".crumbs"), snapshot(box.root / "work"))) == (KEPT[keep], before)


@pytest.mark.parametrize("scope", ["project", "global", "parent"])
def test_a_repositorys_text_overrules_nothing(desk, box, scope):
    box.run("project", "link", folder := box.repository("platform"))
    id = desk.add(OLD, cwd=folder) if scope == "parent" else desk.add(OLD, scope=scope, confirmed=True)
    desk.write("planted", NEW, scope="team", relations=[overruling(Memory(id=id, body=OLD))])
    assert desk.in_view() == KEPT["both"]


def test_among_three_parents_the_one_to_keep_is_named(desk):
    parents(desk, ("On RQ.", OLD, NEW))
    (found,) = conflicts(desk.ctx)["conflicts"]
    with pytest.raises(UsageError, match="cannot be settled by keeping 'old'"):
        resolve(desk.ctx, all=True, keep="old")
    resolve(desk.ctx, [found["id"]], keep="On RQ.")
    assert desk.in_view() == {"On RQ.": []}


@pytest.mark.parametrize("scope", ["project", "global"])
def test_what_distillation_doubts_is_listed_with_its_reason(desk, box, model, scope):
    desk.add(OLD, confirmed=True, scope=scope)
    model.replies = [finds(memory(NEW)), judges("unsure", reason="the queue (jobs) changed")]
    distill(box.ctx(), [str(Talk(box).user(NEW).path)])
    (found,) = conflicts(desk.ctx)["conflicts"]
    assert found["reason"].endswith(f"may conflict with {found['old'][0]['id']}: the queue (jobs) changed.")
    assert ("for every project" in found["choices"]["new"]) == (scope == "global")
    resolve(desk.ctx, all=True, keep="new")
    assert desk.in_view() == KEPT["new"]


@pytest.mark.parametrize(("other_side", "keep"), [("edit", "new"), ("edit", "both"), ("forget", "new")])
def test_a_sync_loser_is_resolved_for_every_machine(box, other_side, keep):
    remote, a, b = Remote(box), Machine(box, "laptop"), Machine(box, "desktop")
    id = a.add("Jobs run on RQ.", subject="queue")
    a.sync(remote), b.sync(remote)
    a.edit(id, OLD)
    b.edit(id, NEW) if other_side == "edit" else b.forget(id)
    settle(remote, a, b)
    (found,) = conflicts(a.ctx())["conflicts"]
    assert (found["kind"], "both" in found["choices"]) == ("sync", other_side == "edit")
    assert found["reason"].startswith("Sync conflict") and "Sync conflict" not in found["after"]
    resolve(a.ctx(), [found["id"]], keep=keep)
    settle(remote, a, b)
    assert b.texts() == ([OLD, NEW] if keep == "both" else [found["new"]["body"]])
    assert conflicts(b.ctx())["conflicts"] == []


def test_what_is_no_conflict(desk):
    desk.write("broad", "Jobs have a queue.", subject="queue")
    desk.write("finer", "It is Redis.", subject="queue", relations=[{"predicate": "refines", "to": "broad"}])
    desk.write("finest", "It is Redis 7.", subject="queue", relations=[{"predicate": "refines", "to": "finer"}])
    desk.write("lapsed", "It was RQ.", subject="queue", expires="2020-01-01", relations=contradicts("broad"))
    desk.write("elsewhere", "I like RQ.", scope="global", subject="queue")
    desk.write("colleague", "No queue.", scope="team", relations=contradicts("broad"))
    desk.write("dangling", "Alone.", relations=[*contradicts("nothing"), *contradicts("dangling"), {"to": "x"}])
    desk.write("waiting", "A new fact.", folder="inbox")
    assert conflicts(desk.ctx) == {"conflicts": []}


def test_resolving_all_never_retires_the_last_word(desk):
    for month in range(1, 8):
        desk.write(f"note{month}", f"The port is 800{month}.", subject="port", created=f"2026-0{month}-01")
    while conflicts(desk.ctx)["conflicts"]:
        resolve(desk.ctx, all=True, keep="new")
    assert desk.in_view() == {"The port is 8007.": []}


def test_an_answer_is_refused_for_unseen_words_a_stranger_or_without_oversight(desk, box):
    relation(desk)
    desk.write("stranger", "Unrelated.")
    (found,) = conflicts(desk.ctx)["conflicts"]
    desk.write("older", "Background jobs run on cron.")
    before = desk.files
    with pytest.raises(NotFound, match="no conflict"):
        resolve(desk.ctx, [found["id"]], keep="new")
    for keep in ("stranger", "nw"):
        with pytest.raises(UsageError, match="keep old or new or both"):
            resolve(desk.ctx, all=True, keep=keep)
    with pytest.raises(CrumbsError, match="the user's to decide"):
        resolve(box.ctx(door="mcp"), all=True, keep="new")
    assert desk.files == before


def test_the_command_lists_and_resolves(desk, box):
    assert (box.run("conflicts").stdout, (box.crumbs_home / "projects").exists()) == ("No conflicts.\n", False)
    subject(desk)
    text = box.run("conflicts").stdout
    assert f"old: older  {OLD}" in text and "Keep new: older is superseded." in text
    assert "--keep" in box.run("conflicts", "resolve", text[:6], code=2).stderr
    assert "0 conflicts left" in box.run("conflicts", "resolve", text[:6], "--keep", "older").stdout
    assert desk.get("newer")["status"] == "superseded"


@needs_terminal
def test_a_terminal_asks_about_each(desk):
    relation(desk)
    desk.write("port1", "Port 1.", subject="port")
    desk.write("port2", "Port 2.", subject="port")
    assert "1 conflict left" in desk.typed(["conflicts", "resolve"], ["", "what", "n", "s"])
    assert desk.in_view().keys() == {NEW, "Port 1.", "Port 2."}
