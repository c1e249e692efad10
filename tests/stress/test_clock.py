"""The machine's clock jumps: each command runs at a time of its own, and the files that it writes bear that time."""

import os
import sys
import time
from pathlib import Path

import pytest

from crumbs.distill import queued
from tests import sandbox
from tests.transcripts.talk import Talk

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400
# The time before a jump and after it: a correction, a flat battery, and a clock that had run far ahead.
JUMPS = pytest.mark.parametrize(("before", "after"), [(0, -HOUR), (0, -30 * YEAR), (10 * YEAR, 0)])
_SHIFTED = f"""
import sys, time
sys.path.append({str(sandbox.CHECKOUT)!r})
shift, real = int(sys.argv.pop(1)) * 10**9, time.time_ns
time.time_ns = lambda: real() + shift
time.time = lambda: time.time_ns() / 1e9
from crumbs.__main__ import main
sys.exit(main())
"""


@pytest.fixture
def jump(box, monkeypatch):
    """Sets the clock to so many seconds from the real time."""
    run, dated, clock = box.run, {}, {"shift": 0}

    def run_shifted(*arguments, **options):
        monkeypatch.setattr(sandbox, "CRUMBS", [sys.executable, "-I", "-S", "-c", _SHIFTED, str(clock["shift"])])
        done = run(*arguments, **options)
        for path in box.crumbs_home.rglob("*"):
            if (changed := path.stat().st_mtime_ns) != dated.get(path):
                os.utime(path, ns=(changed + clock["shift"] * 10**9,) * 2)
                dated[path] = path.stat().st_mtime_ns
        return done

    monkeypatch.setattr(box, "run", run_shifted)
    return lambda shift: clock.update(shift=shift)


def bodies(box):
    return sorted(memory["body"] for memory in box.json("list")["memories"])


@JUMPS
def test_the_log_and_undo_follow_the_order_of_events(box, jump, before, after):
    jump(before)
    box.remember("First")
    jump(after)
    box.remember("Second", "--scope", "global", "--confirmed")
    box.remember("Third")
    assert [change["items"][0]["title"] for change in box.json("log")["changes"]] == ["Third", "Second", "First"]
    for left in (["First", "Second"], ["First"], []):
        box.run("undo")
        assert bodies(box) == left


def test_records_are_pruned_by_their_own_time_after_a_clock_that_ran_ahead(box, jump):
    for shift, text in ((10 * YEAR, "Ahead"), (0, "Old"), (100 * DAY, "New")):
        jump(shift)
        box.remember(text)
    assert box.json("prune", "--apply")["records"] == 1
    assert [change["items"][0]["title"] for change in box.json("log")["changes"]] == ["New", "Ahead"]


def test_what_expired_under_a_wrong_clock_comes_back(box, jump):
    path = Path(box.remember("The freeze is on", "--expires", "30d", "--type", "rule")["path"])
    jump(10 * YEAR)
    box.remember("Another")
    assert ("freeze" in box.injected(), path.exists()) == (False, False)
    jump(0)
    assert "freeze" in box.injected()
    assert path.exists()
    assert "freeze" in (path.parent / "MEMORY.md").read_text()


@JUMPS
def test_a_lease_and_a_cooldown_last_no_longer_than_they_were_given(box, jump, before, after):
    jump(before)
    box.env["CRUMBS_TASKS_COOLDOWN_MINUTES"] = "10"
    for title in ("Held", "Failed"):
        box.run("task", "new", title, "--criterion", "`pytest` passes")
        box.run("task", "claim", title, "--owner", title)
    box.run("task", "release", "Failed", "--verdict", "failed")
    jump(after)
    box.run("task", "claim", "--owner", "next", code=1)
    jump(after + 11 * 60)
    assert box.json("task", "claim", "--owner", "next")["task"]["title"] == "Failed"
    jump(after + 41 * 60)
    assert box.json("task", "claim", "Held", "--owner", "next")["task"]["attempts"] == 2


@JUMPS
def test_the_backup_that_was_made_last_is_kept_and_restored(box, jump, before, after):
    box.env["CRUMBS_BACKUP_KEEP"] = "2"
    made = []
    for shift, text in ((before, "First"), (after, "Second"), (after, "Third")):
        jump(shift)
        box.remember(text)
        made.insert(0, box.json("backup", "--auto")["backup"]["name"])
    assert [backup["name"] for backup in box.json("backup", "list")["backups"]] == made[:2]
    box.run("forget", "Third")
    box.run("backup", "restore", "--apply")
    assert bodies(box) == ["First", "Second", "Third"]


@JUMPS
def test_a_start_is_given_the_handoff_that_was_written_last(box, jump, before, after):
    jump(before)
    Talk(box, "first").works("Make uploads retry")
    jump(after)
    assert "uploads" in Talk(box, "second").start()
    Talk(box, "second").works("Rename the billing tables")
    assert "billing" in Talk(box, "third").start()


def test_consent_is_asked_again_after_a_jump_and_never_lasts_longer(box, jump):
    def is_due():
        return bool(box.json("consent")["total"])

    box.remember("Ask before a deploy", "--scope", "global", "--type", "rule", "--confirmed", "--policy", "ladder")
    for level, uses in enumerate((0, 1, 3)):
        for use in range(uses):
            box.injected(payload={"session_id": f"s{level}-{use}"})
        box.run("consent", "confirm", "--all", "--confirmed")
    for shift, expected in ((0, False), (10 * YEAR, True), (-YEAR, True), (6 * DAY, False), (8 * DAY, True)):
        jump(shift)
        assert is_due() == expected, shift


def test_a_retry_that_a_wrong_clock_put_off_is_due(box):
    waits = (-1, HOUR, 10 * YEAR)
    assert [queued._is_due(box.ctx(), {"due": time.time() + wait}) for wait in waits] == [True, False, True]
