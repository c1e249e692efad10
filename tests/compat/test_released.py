"""The two promises: what a release stored opens whole, and what it offered still works. Samples are never edited."""

import json
import time
from contextlib import nullcontext

import pytest

from tests.compat import surface
from tests.compat.freeze import THIS_RELEASE
from tests.compat.stage import SAMPLES, Stage, missing, shape
from tests.sandbox import snapshot
from tests.trust.levels import levels_kept

# Format 1 called the later memory of the sample's conflict the old one. That memory, with its mark, is now the new one.
CORRECTED = {".conflicts[].old[].marks[]:str": ".conflicts[].new.marks[]:str"}


@pytest.fixture(params=sorted(path.parent for path in SAMPLES.glob("*/stored.json")), ids=lambda path: path.name)
def sample(request):
    return request.param


@pytest.fixture
def stored(sample):
    return json.loads((sample / "stored.json").read_text(encoding="utf-8"))


def assert_has_the_memories(stage, stored):
    """The personal ones, in any folder and without the first machine's doubts."""
    own = [one for one in stored["results"]["list --all"]["json"]["memories"] if one["scope"] in ("project", "global")]
    old = [{key: value for key, value in one.items() if key not in ("path", "marks")} for one in own]
    for memory in old:
        if memory.get("enforce"):  # An export cannot prove whose rule it is, so it needs the user's approval again.
            del memory["authority"], memory["confidence"]
    assert len(old) > 15 and missing(old, stage.run("list --all")["json"]["memories"]) == []


def test_this_release_has_a_sample():
    assert (THIS_RELEASE / "stored.json").exists(), "run `python -m tests.compat.freeze`"


def test_the_home_opens_whole_and_unchanged(box, sample, stored):
    stage = Stage(box, stored["time"])
    stage.unpack(sample)
    before = snapshot(box.crumbs_home / "projects")
    assert [fault for line, old in stored["results"].items() for fault in missing(old, stage.run(line), line)] == []
    assert snapshot(box.crumbs_home / "projects") == before
    assert [one for one in stage.run("doctor")["json"]["findings"] if one["level"] == "problem"] == []


def test_the_home_takes_changes_years_later_and_undoes_its_old_ones(box, sample, stored):
    stage = Stage(box, stored["time"] + 5 * 365 * 86400)
    stage.unpack(sample)
    for line in ("edit Dramatiq --tag queues --confirmed", "undo", "undo Spaces", "inbox accept Force", "task pause"):
        assert stage.run(line)["exit"] == 0, line
    titles = {memory["title"] for memory in stage.run("list")["json"]["memories"]}
    assert {"Dramatiq", "Force"} <= titles and "Spaces" not in titles


@pytest.mark.parametrize("line", ["import --from {}/export.json --apply", "backup restore {}/backup.zip --apply"])
def test_the_export_and_the_backup_fill_a_new_home(box, sample, stored, line):
    stage = Stage(box, stored["time"])
    assert stage.run(line.format(f"'{sample}'"))["exit"] == 0
    assert_has_the_memories(stage, stored)


def test_the_sync_remote_fills_a_new_home(box, sample, stored):
    stage = Stage(box, stored["time"])
    box.git("fetch", "-q", sample / "remote.bundle", "main:main", cwd=box.root / "remote.git")
    assert stage.run("sync --remote ../remote.git")["exit"] == 0
    assert_has_the_memories(stage, stored)


def test_the_commands_still_work_and_keep_their_keys(box, sample):
    stage = Stage(box, time.time())
    faults = {}
    for line, old in json.loads((sample / "keys.json").read_text(encoding="utf-8")).items():
        # Later lines need a rule that is due, and approving one counts as confirming it.
        with levels_kept(box) if line.startswith("inbox accept") else nullcontext():
            new = stage.run(line)
        expected = {CORRECTED.get(key, key) for key in old["keys"].split(", ") if key}
        gone = expected - shape(new["json"])
        if gone or new["exit"] != old["exit"]:
            faults[line] = new["exit"], gone
    assert faults == {}


def test_no_name_is_gone_and_no_argument_has_become_required(sample):
    lines = (sample / "surface.txt").read_text(encoding="utf-8").splitlines()
    offered = {line.removesuffix(" (required)") for line in lines}
    assert offered - surface.offered() == set()
    newly = {line for line in surface.required() if f"{line} (required)" not in lines}
    assert {line for line in newly if surface.owner(line) in map(surface.owner, offered)} == set()


def test_the_comparisons_notice_a_loss():
    old = {"a": [{"id": 1, "body": "x"}], "b": None}
    assert missing(old, {"a": [{"id": 2}, {"id": 1, "body": "x", "new": 0}], "b": None}) == []
    assert len(missing(old, {"a": [{"id": 1, "body": ""}]})) == 2
    assert shape(old) - shape({"a": [{"id": "1", "body": "y"}]}) == {".a[].id:float", ".b"}
