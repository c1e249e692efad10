import sys
from pathlib import Path

import pytest

from tests.sandbox import snapshot


def statuses(box):
    return {memory["body"]: memory["status"] for memory in box.json("list", "--all")["memories"]}


def test_a_memory_is_found_by_id_prefix_file_name_path_or_title(box):
    memory = box.remember("Text", "--title", "Job queue")
    path = Path(memory["path"])
    for ref in (memory["id"], memory["id"][:4], path.name, path.stem, path, "Job queue", "job queue"):
        assert box.json("show", ref)["memory"]["id"] == memory["id"]


def test_an_ambiguous_or_loose_reference_lists_candidates_and_changes_nothing(box):
    ids = {box.remember(text, "--title", "Port")["id"] for text in ("Staging database 1", "Analytics database 2")}
    for ref in ("Port", "the database"):
        assert {memory["id"] for memory in box.json("forget", ref, code=1)["candidates"]} == ids
    assert set(statuses(box).values()) == {"active"}


def test_forget_keeps_the_file_and_restore_brings_it_back(box):
    memory = box.remember("A fact")
    forgotten = box.json("forget", memory["id"])["memory"]
    assert Path(forgotten["path"]).parts[-2:] == ("archive", Path(memory["path"]).name)
    assert "A fact" not in box.injected()
    assert box.json("restore", memory["id"])["memory"]["path"] == memory["path"]
    assert "A fact" in box.injected()


def test_a_hard_forget_plans_first_and_then_leaves_the_text_nowhere(box):
    box.remember("Keep this")
    memory = box.remember("Zanzibar is embarrassing", "--on-path", "*.py")
    box.run("edit", memory["id"], "--text", "Zanzibar is very embarrassing")
    for _ in range(3):
        box.injected()
    assert box.json("forget", memory["id"], "--hard")["outcome"] == "planned"
    assert len(statuses(box)) == 2
    box.run("forget", memory["id"], "--hard", "--apply")
    assert not [name for name, data in snapshot(box.crumbs_home).items() if b"zanzibar" in data.lower()]
    assert statuses(box) == {"Keep this": "active"}


def test_a_cycle_never_hides_both(box):
    a, b = (box.remember(text)["id"] for text in "AB")
    box.run("supersede", b, "--by", a)
    assert box.json("show", b)["memory"]["replaced_by"][0]["id"] == a
    box.run("supersede", a, "--by", b)
    assert statuses(box) == {"A": "superseded", "B": "active"}
    assert box.json("show", a)["memory"]["supersedes"] == []
    assert [other["id"] for other in box.json("restore", a)["similar"]] == [b]
    assert statuses(box) == {"A": "active", "B": "active"}
    assert "cannot replace itself" in box.run("supersede", a, "--by", a, code=1).stderr


def test_restoring_an_expired_memory_clears_its_expiry(box):
    memory = box.remember("Freeze", "--expires", "2020-01-01")
    assert memory["status"] == "archived"
    restored = box.json("restore", memory["id"])["memory"]
    assert (restored["status"], restored["expires"]) == ("active", None)


def test_a_project_memory_cannot_retire_a_global_one(box):
    old = box.remember("Be brief", "--scope", "global", "--confirmed")
    assert "global memory" in box.run("supersede", old["id"], "--by", box.remember("Be long")["id"], code=1).stderr


def test_a_derived_title_and_file_name_follow_the_text_and_a_chosen_one_stays(box):
    edited = box.json("edit", box.remember("Port is 5433")["id"], "--text", "Port is 5434")["memory"]
    assert (edited["title"], "5434" in edited["path"]) == ("Port is 5434", True)
    path = box.drop("mine.md", "---\ntitle: Mine\nowner: me\n---\nOld")
    edited = box.json("edit", "mine.md", "--text", "New", "--tag", "a")["memory"]
    assert (edited["title"], edited["path"], "owner: me" in path.read_text()) == ("Mine", str(path), True)


def test_new_words_have_the_authority_of_whoever_wrote_them(box):
    id = box.remember("Use tabs", "--confirmed")["id"]
    edits = (["--tag", "style"], ["--text", "Use spaces"], ["--confirmed"])
    assert [box.json("edit", id, *flags)["memory"]["authority"] for flags in edits] == ["user", "agent", "user"]


def editor(box, statement):
    script = box.root / "editor.py"
    script.write_text(f"import sys, pathlib\npath = pathlib.Path(sys.argv[1])\ntext = path.read_text()\n{statement}\n")
    return {"EDITOR": f'"{sys.executable}" "{script}"'}


def test_what_the_editor_saves_is_redacted_and_stored(box):
    id = box.remember("Text")["id"]
    result = box.json("edit", id, env=editor(box, "path.write_text(text + 'DB_PASSWORD=hunter2')"))
    assert (result["memory"]["body"], result["redacted"]) == ("Text\nDB_PASSWORD=[redacted secret]", ["secret"])
    assert not list((box.crumbs_home / "state" / "drafts").iterdir())


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("path.write_text(text.replace('type:', 'expires: soon\\ntype:') + 'Typed')", "expires: soon"),
        ("path.write_text(text + 'Typed'); sys.exit(3)", "code 3"),
        ("path.write_text(text + 'Typed'); open({path!r}, 'a').write(' ')", "changed while you were editing"),
    ],
)
def test_a_failed_edit_keeps_the_memory_and_what_was_typed(box, statement, message):
    memory = box.remember("Text")
    error = box.run("edit", memory["id"], env=editor(box, statement.format(path=memory["path"])), code=1).stderr
    (draft,) = (box.crumbs_home / "state" / "drafts").iterdir()
    assert message in error and str(draft) in error and "Typed" in draft.read_text()
    assert statuses(box) == {"Text": "active"}


def test_a_title_that_was_not_given_follows_an_edit_by_hand(box):
    path = Path(box.remember("Port is 5433")["path"])
    front, _, _ = path.read_text().rpartition("Port is 5433")
    path.write_text(front + "Port is 6000")
    assert "- Port is 6000 [" in box.injected()
    assert box.json("list")["memories"][0]["title"] == "Port is 6000"
