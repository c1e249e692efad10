"""Success means that it happened, and no text is lost to a race, a kill or an unknown encoding."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crumbs.base.errors import EditedMeanwhile
from crumbs.history.prune import prune
from crumbs.history.undo import undo
from crumbs.memories import revise
from crumbs.tasks import writing
from crumbs.tasks.transactions import changing
from tests.sandbox import CHECKOUT, snapshot
from tests.store.test_change import KILLED_AT_A_STEP, posix_only

# Runs crumbs, and saves the file as an editor would just before crumbs' Nth step on the disk. It may die a step later.
EDITED_AT_A_STEP = """
import os, sys
sys.path.append(sys.argv.pop(1))
path, left, dies = sys.argv.pop(1), int(sys.argv.pop(1)), sys.argv.pop(1) == "True"
def audit(event, arguments):
    global left
    is_in_store = event == "open" and "projects" in str(arguments[0])
    if is_in_store or event in ("os.rename", "os.remove", "os.link"):
        left -= 1
        if left == 0 and os.path.exists(path):
            os.write(os.open(path, os.O_WRONLY | os.O_APPEND), b"TYPED BY HAND\\n")
            print("typed", file=sys.stderr)
        if left == -2 and dies:
            os._exit(9)
sys.addaudithook(audit)
from crumbs.__main__ import main
code = main()
print("all steps" * (left > 0), file=sys.stderr)
sys.exit(code)
"""
JAPANESE = "データベースは、ポート5434です。".encode("shift_jis")


@pytest.mark.slow
@pytest.mark.parametrize("dies", [False, True])
@pytest.mark.parametrize(
    "command", [["edit", "Deploys", "--tag", "ops"], ["forget", "Deploys"]], ids=["edit", "forget"]
)
def test_a_hand_edit_at_any_step_is_kept_and_success_is_true(box, command, dies):
    refusals = 0
    for step in range(1, 200):
        shutil.rmtree(box.crumbs_home, ignore_errors=True)
        path = box.remember("Deploy on Fridays", "--title", "Deploys")["path"]
        line = [sys.executable, "-I", "-S", "-c", EDITED_AT_A_STEP, CHECKOUT, path, str(step), str(dies), *command]
        done = subprocess.run(line, cwd=box.project, env=box.env, capture_output=True, text=True)
        if "all steps" in done.stderr:
            break
        memories = box.json("list", "--all")["memories"]
        if "typed" in done.stderr:
            assert any("TYPED BY HAND" in memory["body"] for memory in memories), step
        if done.returncode != 9:
            (memory,) = memories
            assert (memory["tags"] == ["ops"] or memory["status"] == "deleted") == (done.returncode == 0), step
            refusals += "was edited while crumbs was changing it" in done.stderr
        assert not list(box.memory_folder.parent.rglob("*-tmp"))
    assert step < 199
    assert refusals or dies


def test_a_file_in_an_unknown_encoding_keeps_its_bytes_through_every_move(box):
    box.drop("old.md", b"---\nexpires: 2020-01-01\n---\n" + JAPANESE + b"\n")
    box.drop("ja.md", JAPANESE + b"\n")
    box.remember("Unrelated")
    store = box.memory_folder.parent
    assert JAPANESE in (store / "archive" / "old.md").read_bytes()
    box.run("edit", "ja.md", "--tag", "db")
    box.run("forget", "ja.md")
    assert JAPANESE in (store / "archive" / "ja.md").read_bytes()
    box.run("restore", "ja.md")
    assert "save it as UTF-8" in box.run("edit", "ja.md", "--tag", "données", code=1).stderr
    assert "save it as UTF-8" in box.run("share", "ja.md", code=1).stderr
    assert JAPANESE in (store / "memory" / "ja.md").read_bytes()


@posix_only
@pytest.mark.parametrize("how", ["moved", "status"])
def test_prune_counts_from_when_a_memory_was_retired_by_hand(box, how):
    dates = "created: 2020-01-01\nupdated: 2020-02-01\n"
    path = box.drop("port.md", f"---\n{dates}{'status: archived' if how == 'status' else ''}\n---\nPort 5434\n")
    os.utime(path, (1_600_000_000, 1_600_000_000))
    if how == "moved":
        (path.parents[1] / "archive").mkdir()
        path.rename(path.parents[1] / "archive" / "port.md")
    box.run("index")
    assert prune(box.ctx())["memories"] == []
    assert len(prune(box.ctx(clock=lambda: path.parent.stat().st_mtime + 100 * 86400))["memories"]) == 1


@posix_only
def test_undoing_the_forget_of_a_link_brings_the_link_back(box):
    target = box.root / "elsewhere.md"
    target.write_text("Kept elsewhere\n")
    link = box.drop("other.md", "Another").with_name("linked.md")
    link.symlink_to(target)
    revise.forget(box.ctx(), "linked.md")
    undo(box.ctx())
    assert (link.readlink(), target.read_text()) == (target, "Kept elsewhere\n")


def after_each_kill(box, prepare, arguments, stdin=""):
    """Yields once for each step at which the command can be killed, and once after it has run to its end."""
    for step in range(1, 40):
        shutil.rmtree(box.crumbs_home, ignore_errors=True)
        prepare()
        command = [sys.executable, "-I", "-S", "-c", KILLED_AT_A_STEP, CHECKOUT, str(step), *arguments]
        done = subprocess.run(command, cwd=box.project, env=box.env, input=stdin, capture_output=True, text=True)
        yield
        if done.returncode == 0:
            return
    raise AssertionError("It never ran to its end.")


@pytest.mark.slow
def test_evidence_is_filed_once_whenever_the_hook_is_killed(box):
    def prepare():
        box.run("task", "new", "Retry uploads", "--activate")
        box.hook("claude", "PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "app.py"}})
        box.hook("claude", "PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "pytest"}})

    payload = json.dumps({"session_id": "s1", "cwd": str(box.project)})
    for _ in after_each_kill(box, prepare, ["hook", "claude", "Stop"], payload):
        box.hook("claude", "Stop")
        text = Path(box.json("task", "show")["task"]["path"]).read_text()
        assert (text.count("edited: app.py"), text.count("passed: pytest")) == (1, 1)


@pytest.mark.slow
def test_a_consent_answer_is_whole_or_absent_whenever_it_is_killed(box):
    def prepare():
        box.remember("Be brief", "--type", "rule", "--scope", "global", "--confirmed")

    seen = set()
    for _ in after_each_kill(box, prepare, ["consent", "reject", "Be brief", "--confirmed"]):
        (memory,) = box.json("consent", "--all")["memories"]
        seen.add((memory["consent"]["policy"], memory["consent"]["last_answer"]))
    assert seen == {("always_auto", None), ("ladder", "rejected")}


def test_a_tasks_journal_grows_in_step_with_it_and_every_change_can_be_undone(box):
    ctx = box.ctx()
    path = Path(box.json("task", "new", "Big refactor", "--activate")["task"]["path"])
    versions = []
    sizes = []
    for number in range(60):
        versions.append(path.read_bytes())
        writing.log_work(ctx, text=f"Step {number}: moved another handler to the new queue. " * 4)
        sizes.append(sum(map(len, snapshot(box.crumbs_home / "state" / "journal").values())))
    assert sizes[59] - sizes[49] < 1.1 * (sizes[29] - sizes[19])
    assert "+" in box.json("log", box.json("log")["changes"][0]["id"])["changes"][0]["items"][0]["diff"]
    for version in reversed(versions[-20:]):
        undo(ctx)
        assert path.read_bytes() == version


def test_a_task_that_is_edited_by_hand_after_it_was_loaded_is_not_overwritten(box):
    path = Path(box.json("task", "new", "Big refactor", "--activate")["task"]["path"])
    with pytest.raises(EditedMeanwhile), changing(box.ctx(), "log") as (board, _):
        board.note(board.active, "note", "By crumbs")
        path.write_text(path.read_text() + "By hand\n")
    assert path.read_text().endswith("By hand\n")


@posix_only
def test_erasing_a_link_names_its_target(box):
    target = box.root / "elsewhere.md"
    target.write_text("Kept elsewhere\n")
    box.drop("other.md", "Another").with_name("linked.md").symlink_to(target)
    assert {"kind": "file", "place": str(target)} in box.json("forget", "linked.md", "--hard", "--apply")["remains"]
