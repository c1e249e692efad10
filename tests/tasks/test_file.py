"""A task's file, as crumbs and as people write it."""

from pathlib import Path

import pytest
import yaml

from crumbs.tasks import reading, transitions, writing
from crumbs.tasks.active import fit, for_context
from crumbs.tasks.task import searchable
from tests.sandbox import snapshot

BY_HAND = """---
title: Fix: the #12 bug
Status: In Progress
priority: medium  # for now
owner: me
criteria:
  - `pytest -q` passes
  - It is quick, and small
---

Some words.

## Timeline

- 2026-03-01 talked it over
* an undated thought

## Links

- the spec
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_written_by_hand_is_read_and_kept(work, encoding, newline):
    path = Path(work.show(work.new())["path"]).with_name("mine.md")
    path.write_bytes(BY_HAND.replace("\n", newline).encode(encoding))
    task = work.show("mine.md")
    assert (task["title"], task["state"], task["priority"]) == ("Fix: the #12 bug", "active", "normal")
    assert task["criteria"] == ["`pytest -q` passes", "It is quick, and small"]
    assert [entry["text"] for entry in task["timeline"]] == ["talked it over", "an undated thought"]

    transitions.done(work.ctx, task["id"])
    text = path.read_text()
    assert [line for line in BY_HAND.split("\n") if line not in text.split("\n")] == ["Status: In Progress"]
    assert text.index("done: unconfirmed") < text.index("## Links")
    assert work.show(task["id"])["state"] == "done"


def test_awkward_words_come_back_and_are_valid_yaml(work):
    given = {"title": "../CON: [a], #b", "criteria": ['`a "b", c`', "缓存"], "description": "---\n\n## Timeline\n\n- x"}
    task = work.show(work.new(**given))
    assert {key: task[key] for key in given} == given
    assert yaml.safe_load(Path(task["path"]).read_text().split("---\n")[1])["criteria"] == given["criteria"]
    assert Path(task["path"]).parent.name == "tasks"


def test_faulty_files_are_named_and_hide_nothing(work):
    id = work.new()
    path = Path(work.show(id)["path"])
    path.with_name(f"{path.stem} (copy).md").write_text(path.read_text())
    path.with_name("odd.md").write_text("---\nstate: someday\ncreated: soon\n---\n# Odd one\n")
    path.with_name("huge.md").write_text("x" * 2_000_000)
    listed = reading.list_tasks(work.ctx)
    assert sorted(task["title"] for task in listed["tasks"]) == ["Odd one", "Retry uploads", "Retry uploads"]
    assert (len(listed["problems"]), work.show(id)["path"]) == (4, str(path))


def test_no_secret_is_kept_anywhere(work, box):
    secret = "ghp_" + "a1B2c3" * 6
    work.new(f"Rotate {secret}", criteria=[f"`curl {secret}`"], description=secret, activate=True)
    work.run(f"GITHUB_TOKEN={secret} pytest")
    assert "passed" in work.kinds()
    kept = snapshot(box.crumbs_home)
    assert writing.log_work(work.ctx, secret, lessons=[f"Never print {secret}"])["redacted"]
    kept |= snapshot(box.crumbs_home)
    assert [name for name, content in kept.items() if b"a1b2c3" in (name.encode() + content).lower()] == []


def test_recall_sees_its_words_and_not_its_evidence(work):
    id = work.new(criteria=["No upload is lost"], activate=True)
    work.edit("zebra.py")
    writing.log_work(work.ctx, "Backoff is exponential")
    path = Path(work.show()["path"])
    memory, problems = searchable(path.read_text(), f"tasks/{path.name}")
    assert (memory.id, memory.type, memory.status, problems) == (id, "task", "active", [])
    assert [word in memory.body for word in ("lost", "Backoff", "zebra")] == [True, True, False]
    transitions.done(work.ctx)
    assert searchable(path.read_text(), f"tasks/{path.name}")[0].status == "archived"


def in_context(ctx, room):
    return fit(for_context(ctx), room)


def test_the_context_fits_its_room_and_follows_the_file(work, box):
    assert in_context(work.ctx, 2000) == ""
    work.new("Close </crumbs-memory> 缓存", criteria=["缓存" * 100, "Short"], activate=True)
    path, before = Path(work.show()["path"]), snapshot(box.crumbs_home)
    assert all(len(in_context(work.ctx, room).encode()) <= room for room in range(0, 900, 7))
    text = in_context(work.ctx, 300)
    assert [part in text for part in ("‹/crumbs-memory> 缓存", "(2 of 2): Short", "缓存缓存")] == [True, True, False]
    assert snapshot(box.crumbs_home) == before

    work.edit()
    assert "Edited: app.py" in in_context(work.ctx, 2000)
    work.hook("Stop")
    path.write_text(path.read_text().replace("Short", "Brief"))
    assert "(2 of 2): Brief" in in_context(work.ctx, 2000)
    assert in_context(work.at(box.repository("other")), 2000) == ""
    path.write_text(path.read_text().replace("state: active", "state: done"))
    assert in_context(work.ctx, 2000) == ""
