"""A home that the first release imported into. `first_release.json` has the files that it wrote for its `sources`."""

import json
from pathlib import Path

import pytest

RECORDED = json.loads((Path(__file__).parent / "fixtures" / "first_release.json").read_text())


@pytest.fixture
def desk(desk, box):
    desk.put("~/.claude/settings.json", '{"autoMemoryDirectory": "~/notes"}')
    for name, text in RECORDED["sources"].items():
        desk.put(name, text)
    box.remember("A memory of the user's own.")
    for name, text in RECORDED["store"].items():
        (box.memory_folder.parent / name).write_text(text)
    return desk


def held(desk, source):
    (memory,) = (memory for memory in desk.memories if memory.source == source)
    return memory


def test_the_next_import_gives_the_better_result(desk, box):
    ids = {memory.id for memory in desk.memories}
    assert "Archived, as scraps or second copies" in box.run("import", "--apply").stdout
    assert {memory.id for memory in desk.memories} == ids
    assert sorted(memory.source for memory in desk.memories if memory.status == "archived") == [
        ".github/instructions/git.instructions.md",
        "CLAUDE.md",
        "~/notes/MEMORY.md",
    ]
    note = held(desk, "~/notes/db.md")
    assert (note.loaded_by, note.created) == ((), "2024-01-05T00:00:00Z")
    assert "MERGED #51" in Path(note.path).read_text()
    assert desk.saying("announcement").manual
    assert desk.saying("runSubagent").written_for == ("copilot",)
    assert desk.saying("Celery").status == "superseded"
    assert set(desk.actions()) == {"unchanged"}


def test_a_run_over_one_source_corrects_loaded_by_too(desk):
    desk.run("claude")
    assert held(desk, "~/notes/db.md").loaded_by == ()


def test_edits_are_kept(desk, box):
    note = Path(held(desk, "~/notes/db.md").path)
    note.write_text(note.read_text().replace("title: db", "title: The staging database"))
    rule = Path(desk.saying("announcement").path)
    rule.write_text(rule.read_text().replace("Reply only", "Always reply"))
    box.run("edit", held(desk, "CLAUDE.md").id, "--pin")
    desk.run()
    note = held(desk, "~/notes/db.md")
    assert (note.title, note.loaded_by, note.created) == ("The staging database", (), "2024-01-05T00:00:00Z")
    assert desk.saying("Always reply").manual
    assert held(desk, "CLAUDE.md").status == "active"
    assert desk.run()["outcome"] == "unchanged"


def test_the_copy_that_the_user_kept_stays(desk, box):
    box.run("forget", held(desk, ".claude/rules/git.md").id)
    desk.run()
    assert held(desk, ".github/instructions/git.instructions.md").status == "active"


def test_archiving_can_be_undone(desk, box):
    before = desk.texts
    box.run("import", "--apply")
    assert desk.texts != before
    box.run("undo")
    assert desk.texts == before


def test_a_restored_scrap_stays(desk, box):
    desk.run()
    box.run("restore", held(desk, "CLAUDE.md").id)
    desk.run()
    assert held(desk, "CLAUDE.md").status == "active"
