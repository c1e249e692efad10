import shutil
import subprocess
import sys

import pytest

from tests.sandbox import CHECKOUT
from tests.store.test_change import KILLED_AT_A_STEP
from tests.stress import audit
from tests.stress.storm import LOCKS, MID_CHANGE, Storm

linux_only = pytest.mark.skipif(not LOCKS.exists(), reason="needs /proc/locks to see where a kill lands")


def broken(fault):
    start = f"import sys; sys.path.append({str(CHECKOUT)!r}); {fault}; from crumbs.__main__ import main"
    return [sys.executable, "-I", "-S", "-c", f"{start}; sys.exit(main())"]


@linux_only
def test_kills_inside_writes_lose_nothing(box):
    tally = Storm(box).run(6, writes=3, is_enough=lambda tally: tally[MID_CHANGE] >= 5 or tally["kills"] > 200)
    assert tally[MID_CHANGE] >= 5
    assert tally["cli"] + tally["mcp"] + tally["hook"]


@linux_only
def test_the_storm_notices_writers_that_forget_the_index(box):
    program = broken("from crumbs.store.change import Change; Change._reindex = lambda *given: None")
    with pytest.raises(AssertionError, match="the index is wrong"):
        Storm(box, program, next_commands=[["list"]]).run(1, writes=3)


@pytest.mark.parametrize(
    ("harm", "finding"),
    [
        (lambda path: path.unlink(), "lost"),
        (lambda path: path.write_text(path.read_text()[:4096]), "torn"),
        (lambda path: shutil.copy(path, path.parent / "copy.md"), "twice"),
    ],
)
def test_the_audit_notices_harm(box, harm, finding):
    memory, promises = box.remember(audit.wording("topic1", 2)), audit.Promises()
    box.run("task", "new", "Shared work")
    promises.ids.add(memory["id"])
    (path,) = box.memory_folder.glob("fact_*")
    assert audit.check_files(path.parents[1], promises) == promises.ids
    harm(path)
    with pytest.raises(AssertionError, match=finding):
        audit.check_files(path.parents[1], promises)


def die_before_the_first_file(box, *arguments):
    """Its record is pending, and its new files are staged."""
    pending = box.crumbs_home / "state" / "journal"
    for step in range(1, 9):
        command = [sys.executable, "-I", "-S", "-c", KILLED_AT_A_STEP, CHECKOUT, str(step), *arguments]
        assert subprocess.run(command, cwd=box.project, env=box.env).returncode == 9
        if list(pending.glob("*/pending.json")):
            return


@pytest.mark.parametrize("next_command", [["backup"], ["export", "--out", "../export"]])
def test_copying_a_store_finishes_a_killed_change_with_its_index(box, next_command):
    index = box.memory_folder / "MEMORY.md"
    box.remember("Celery")
    die_before_the_first_file(box, "remember", "Dramatiq")
    assert "Dramatiq" not in index.read_text()
    box.run(*next_command)
    assert "Dramatiq" in index.read_text()


def test_a_killed_change_to_a_task_leaves_no_staged_file(box):
    box.run("task", "new", "Retry uploads", "--activate")
    die_before_the_first_file(box, "task", "log", "Half way")
    assert list((box.crumbs_home / "projects").rglob("*-tmp"))
    box.run("list")
    assert not list((box.crumbs_home / "projects").rglob("*-tmp"))
    assert "Half way" in box.run("task", "show").stdout
