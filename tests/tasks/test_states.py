"""States, links, logging and closing."""

import os
from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError
from crumbs.tasks import evidence, reading, transitions, writing
from crumbs.tasks.states import STATES
from tests.sandbox import snapshot

MOVES = ("activate", "pause", "block", "unblock", "done", "cancel", "reopen")
# The state that each move leads to, in the order of MOVES.
LEADS_TO = {
    "backlog": "active - blocked - done cancelled -",
    "active": "active backlog blocked - done cancelled -",
    "blocked": "active - blocked backlog done cancelled -",
    "done": "- - - - - - backlog",
    "cancelled": "- - - - - - backlog",
}
REACHED_BY = {"active": "activate", "blocked": "block", "done": "done", "cancelled": "cancel"}


@pytest.mark.parametrize("state", STATES)
def test_every_move_from_every_state(work, state):
    for move, expected in zip(MOVES, LEADS_TO[state].split(), strict=True):
        id = work.new(move)
        if state in REACHED_BY:
            getattr(transitions, REACHED_BY[state])(work.ctx, id)
        if expected == "-":
            with pytest.raises(CrumbsError, match=f"`{move}` does not apply"):
                getattr(transitions, move)(work.ctx, id)
        else:
            getattr(transitions, move)(work.ctx, id)
        assert work.show(id)["state"] == (state if expected == "-" else expected)


def test_each_worktree_has_one_active_task(work, box):
    box.git("worktree", "add", "-q", box.root / "linked")
    there = work.at(box.root / "linked")
    first, second, third = work.new("One", activate=True), work.new("Two"), work.new("Three")
    transitions.activate(there, third)
    assert [task["id"] for task in transitions.activate(work.ctx, second)["affected"]] == [first]
    assert [work.show(id)["state"] for id in (first, second, third)] == ["backlog", "active", "active"]
    assert (work.show()["id"], reading.show_task(there)["task"]["id"]) == (second, third)

    transitions.activate(work.ctx, third)
    transitions.activate(work.ctx, first)
    assert work.show(third)["worktrees"] == [str(box.root / "linked")]


def test_a_task_is_freed_when_its_last_blocker_closes(work):
    a, b = work.new("A"), work.new("B")
    waiting, stuck = work.new("C", blocked_by=[a, b]), work.new("D")
    transitions.block(work.ctx, stuck, blocked_by=[a], why="Legal has to answer")
    with pytest.raises(CrumbsError, match="waits for"):
        transitions.activate(work.ctx, waiting)
    transitions.done(work.ctx, a)
    assert work.show(waiting)["state"] == "blocked"
    transitions.cancel(work.ctx, b)
    assert (work.show(waiting)["state"], work.show(stuck)["state"]) == ("backlog", "blocked")


def test_no_link_makes_a_cycle(work, box):
    a = work.new("A")
    b = work.new("B", blocked_by=[a])
    c, child = work.new("C", blocked_by=[b]), work.new("Child", parent=a)
    folder = Path(work.show(a)["path"]).parent
    before = snapshot(folder)
    for attempt in (
        lambda: transitions.block(work.ctx, a, blocked_by=[a]),
        lambda: transitions.block(work.ctx, a, blocked_by=[c]),
        lambda: transitions.block(work.ctx, child, blocked_by=[c]),
        lambda: writing.edit_task(work.ctx, a, parent=child),
        lambda: writing.edit_task(work.ctx, a, parent=a),
        lambda: work.new("E", parent=a, blocked_by=[a]),
    ):
        with pytest.raises(CrumbsError, match="cycle"):
            attempt()
    with pytest.raises(CrumbsError, match="open subtasks"):
        transitions.done(work.ctx, a)
    assert snapshot(folder) == before


def test_logging_changes_no_state_and_links_both_ways(work, box):
    id = work.new()
    saved = writing.log_work(work.ctx, "Two\n\n## Timeline\n- lines", ref=id, decisions=["Retry thrice"], lessons=["L"])
    task = work.show(id)
    assert (task["state"], task["started"], work.kinds(id)) == (
        "backlog",
        None,
        ["created", "note", "decision", "lesson"],
    )
    assert task["timeline"][1]["text"] == "Two\n\n## Timeline\n- lines"
    memory = box.json("show", task["timeline"][2]["memory_id"])["memory"]
    assert memory["id"] == saved["memories"][0]["memory"]["id"]
    assert (memory["type"], memory["relations"]) == ("decision", [{"predicate": "supports", "entity": f"task:{id}"}])


def test_times_survive_reopening_and_feed_the_stats(work):
    id, other = work.new(), work.new("Other")
    transitions.cancel(work.ctx, work.new("Dropped"))
    work.ahead = 3600
    transitions.activate(work.ctx, id)
    work.ahead = 3 * 3600
    closed = transitions.done(work.ctx)["task"]
    transitions.activate(work.ctx, other)
    stats = reading.stats(work.ctx)
    assert (stats["total"], stats["completion_rate"], stats["oldest_active"]["id"]) == (3, 0.5, other)
    assert [round(spread["median"] / 3600) for spread in stats["durations"].values()] == [2, 3]

    work.ahead = 9 * 3600
    transitions.reopen(work.ctx, id)
    again = transitions.activate(work.ctx, id)["task"]
    assert all(again[key] == closed[key] is not None for key in ("created", "started", "closed"))


def test_done_records_the_commit_and_files_of_its_own_work(work, box):
    (box.project / "old.txt").write_text("was lying here")
    os.utime(box.project / "old.txt", (1, 1))
    work.new(activate=True)
    for name in ("a b.py", "é.py"):
        (box.project / name).write_text("x")
        box.git("add", name)
        box.git("commit", "-qm", name)
    (box.project / "loose.py").write_text("x")
    task = transitions.done(work.ctx)["task"]
    assert (task["commit"], task["unconfirmed"]) == (box.git("rev-parse", "HEAD"), False)
    assert sorted(task["files"]) == ["a b.py", "loose.py", "é.py"]

    named = transitions.done(work.ctx, work.new("Named"), commit="HEAD~1")["task"]
    assert (named["commit"], named["files"]) == (box.git("rev-parse", "HEAD~1"), ["a b.py"])
    with pytest.raises(CrumbsError, match="knows no commit"):
        transitions.done(work.ctx, work.new("Wrong"), commit="--nonsense")


def test_done_with_nothing_to_show_is_unconfirmed(work, box):
    work.new(activate=True)
    assert "unconfirmed" in box.run("task", "done").stdout
    assert not transitions.done(work.ctx, work.new("B"), pr="412")["task"]["unconfirmed"]
    work.new("C", activate=True)
    evidence.add_evidence(work.ctx, command="pytest", exit=1)
    assert transitions.done(work.ctx)["task"]["unconfirmed"]


def test_a_note_goes_to_the_task_that_a_short_id_names_and_not_to_the_active_one(box):
    other = box.json("task", "new", "Docs")["task"]["id"]
    active = box.json("task", "new", "Retry uploads", "--activate")["task"]["id"]
    assert box.json("task", "log", other[:4], "half written")["task"]["id"] == other
    assert box.json("task", "show", other)["task"]["timeline"][-1]["text"] == "half written"
    assert box.json("task", "log", "docs", "come", "later")["task"]["id"] == active


def test_the_command_line(box):
    assert box.json("task")["tasks"] == []
    assert not box.crumbs_home.exists()
    id = box.json("task", "new", "Retry", "uploads", "--priority", "P1")["task"]["id"]
    box.run("task", "log", id, "by its id")
    box.run("task", "activate", "retry uploads")
    box.run("task", "log", id[0], "is only a word")
    box.run("task", "log", "-", stdin="piped")
    shown = box.run("task", "show").stdout
    assert all(text in shown for text in ("high priority", "  by its id", f"{id[0]} is only a word", "piped"))
    for words, code, cause in (
        (["new", " "], 1, "title is empty"),
        (["new", "x", "--priority", "soon"], 2, "no priority"),
        (["shwo"], 2, "did you mean show"),
        (["show", "nothing"], 1, "no task 'nothing'"),
        (["cancel", id[:3]], 1, "no task"),
        (["evidence", "--command", "pytest"], 2, "exit code"),
        (["hook", "instal"], 2, "install, remove"),
    ):
        assert cause in box.run("task", *words, code=code).stderr
    assert "not a project" in box.run("task", "new", "x", cwd=box.home, code=1).stderr


def test_tasks_made_in_one_second_keep_their_order(box):
    ctx, titles = box.ctx(box.project, clock=lambda: 1_800_000_000), list("zyxwvutsrqp")
    for title in titles:
        writing.new_task(ctx, title)
    assert [task["title"] for task in reading.list_tasks(ctx)["tasks"]] == titles


def test_a_closed_task_takes_no_open_subtask(work):
    transitions.done(work.ctx, parent := work.new())
    with pytest.raises(CrumbsError, match="takes no open subtask"):
        work.new("Late", parent=parent)
