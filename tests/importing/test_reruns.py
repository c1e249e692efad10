"""A rerun follows the source, and yields to the user."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crumbs.importing.matching import Held
from tests.importing.desk import Desk
from tests.sandbox import Sandbox, snapshot

TWO = "# Tests\nRun the tests with make test before a commit.\n# Style\nUse tabs.\n"
HERMES = "~/.hermes/memories/MEMORY.md"


def test_a_plan_writes_nothing_and_a_rerun_changes_nothing(desk, box):
    desk.put("CLAUDE.md", TWO)
    source = snapshot(box.project)
    assert "Would add: 2\n  Tests (rule) CLAUDE.md\n" in box.run("import").stdout
    assert not box.memory_folder.parent.exists()
    assert "Added: 2" in box.run("import", "--apply").stdout
    before = snapshot(box.memory_folder.parent)
    assert box.run("import", "--apply").stdout == "2 memories are here already.\n"
    assert (snapshot(box.memory_folder.parent), snapshot(box.project)) == (before, source)


def test_finding_nothing_makes_no_store(box):
    assert "Found nothing" in box.run("import", "--apply").stdout
    assert not (box.crumbs_home / "projects").exists()


@pytest.mark.parametrize(
    ("old", "new"), [("Use tabs.", "Indent by four."), ("# Style", "# Layout"), ("Tests\nRun the", "Checks\nRun all")]
)
def test_a_changed_source_updates_its_memory(desk, box, old, new):
    desk.put("CLAUDE.md", TWO)
    desk.run()
    ids = {memory.id for memory in desk.memories}
    for id in ids:
        box.run("edit", id, "--pin")
    desk.put("CLAUDE.md", TWO.replace(old, new))
    assert desk.actions() == {"update": 1, "unchanged": 1}
    assert {memory.id for memory in desk.memories if memory.pinned} == ids
    assert any(new in f"# {memory.title}\n{memory.body}" for memory in desk.memories)
    assert desk.actions() == {"unchanged": 2}


def test_the_users_edit_wins(desk):
    desk.put("CLAUDE.md", TWO)
    desk.run()
    path = Path(desk.saying("tabs").path)
    path.write_text(edited := path.read_text().replace("Use tabs.", "Use tabs, except in YAML."))
    desk.put("AGENTS.md", "# Style\nUse tabs.\n")
    assert "add" not in desk.actions()
    desk.put("CLAUDE.md", TWO.replace("tabs", "spaces"))
    assert "add" not in desk.actions()
    assert desk.actions("claude")["edited"] == 1
    assert path.read_text() == edited


@pytest.mark.parametrize("way", ["forget", "erase", "delete", "supersede"])
def test_what_the_user_removed_does_not_come_back(desk, box, way):
    desk.put("CLAUDE.md", TWO)
    desk.run()
    memory = desk.saying("tabs")
    if way == "delete":
        Path(memory.path).unlink()
    elif way == "supersede":
        box.remember("Indent by two.", "--supersedes", memory.id)
    else:
        box.run("forget", memory.id, *["--hard", "--apply"] * (way == "erase"))
    for text in (TWO, TWO.replace("tabs", "wide tabs"), TWO.replace("Style", "Layout")):
        desk.put("CLAUDE.md", text)
        assert desk.actions() == {"unchanged": 1, "retired": 1}
    assert desk.actions(desk.put("notes/a.md", "Use tabs.")) == {"retired": 1}


def test_a_vanished_source_deletes_nothing_and_its_agent_gets_the_memory(desk, box):
    path = desk.put("CLAUDE.md", TWO)
    desk.run()
    path.unlink()
    assert desk.actions() == {"vanished": 2}
    assert "Use tabs." in box.injected(agent="claude")
    assert desk.actions() == {}
    desk.put("GEMINI.md", TWO)
    assert desk.actions() == {"update": 2}
    assert desk.saying("tabs").source == "GEMINI.md#Style"


def test_one_text_in_two_files_is_one_memory_until_they_part(desk):
    desk.put("CLAUDE.md", "# CLAUDE.md\n#" + TWO.replace("\n#", "\n##"))
    desk.put("AGENTS.md", TWO.replace("# Tests", "# Testing"))
    assert desk.actions("claude") == {"add": 2}
    desk.run("codex")
    assert [{"claude", "codex"} <= set(memory.loaded_by) for memory in desk.memories] == [True, True]
    desk.put("CLAUDE.md", TWO.replace("tabs", "spaces"))
    desk.run()
    assert "claude" not in desk.saying("tabs").loaded_by
    assert desk.saying("spaces").loaded_by == ("claude", "copilot")
    assert desk.actions() == {"unchanged": 3}


def test_an_agent_that_loads_the_source_is_given_what_was_reworded_by_hand(desk, box):
    desk.put("CLAUDE.md", TWO)
    desk.run()
    assert "Use tabs" not in box.injected()
    path = Path(desk.saying("tabs").path)
    path.write_text(path.read_text().replace("Use tabs.", "Use tabs, four wide."))
    assert "Use tabs, four wide." in box.injected()
    assert "CLAUDE.md, which is still loaded by claude" in box.run("forget", "Tests").stdout


def test_one_text_under_opposite_headings_is_two_memories(desk):
    desk.put("CLAUDE.md", "# On a branch, do\nforce-push\n# On main, never\nforce-push\n# Notes\na\n# Notes\nb\n")
    assert (desk.actions(), desk.actions()) == ({"add": 4}, {"unchanged": 4})


def test_what_the_user_saved_already_is_not_added(desk, box):
    saved = box.remember("Use tabs.")
    desk.put("CLAUDE.md", TWO)
    assert desk.actions() == {"add": 1, "duplicate": 1}
    assert box.json("show", saved["id"])["memory"]["source"] is None


def test_loose_entries_survive_their_neighbours_going(desk):
    desk.put(HERMES, "Staging database is on port 5433\n§\nThe VPN is needed for the build server\n§\nLikes tea")
    desk.run()
    desk.put(HERMES, "The VPN is needed for the mail server\n§\nLikes tea\n§\nAnalytics database is on port 5434")
    assert desk.actions() == {"add": 1, "update": 1, "unchanged": 1, "vanished": 1}
    assert [text[-11:] for text in desk.texts] == ["n port 5434", "Likes tea", "n port 5433", "mail server"]


def test_a_rule_that_grows_long_is_split_without_leaving_a_copy(desk, box):
    short, more = "---\nglobs: *.py\n---\n# Python\nUse ruff.\n## Types\nUse mypy.\n", "## More\n" + "word " * 900
    desk.put(".cursor/rules/a.mdc", short)
    desk.put(".cursor/rules/b.mdc", short.replace("Use", "Avoid"))
    desk.run()
    box.run("forget", desk.saying("Avoid").id)
    desk.put(".cursor/rules/a.mdc", short + more)
    desk.put(".cursor/rules/b.mdc", short.replace("Use", "Avoid") + more)
    desk.run()
    assert desk.texts == ["Use mypy.", "Use ruff.", ("word " * 900).strip()]
    assert (desk.saying("Use mypy").title, desk.saying("Use mypy").paths) == ("Python › Types", ("*.py",))


def test_the_stamp_is_a_stored_format(desk):
    desk.run(desk.put("a.md", "---\ntags: [x]\n---\nUse tabs.\n"))
    assert desk.saying("tabs").imported == "aef1eae5c72b-808c207687ee-fb32020b-fb32020b"


_BITS = [
    "\n",
    "\n\n",
    "# ",
    "## ",
    "- ",
    "---",
    "```",
    " ",
    "\t",
    "a",
    "B c",
    ": ",
    '"',
    "'",
    ",",
    "[",
    "{",
    "\\",
    "缓",
    "\x85",
]
_TEXT = st.lists(st.sampled_from([*_BITS, "token=a1b2c3d4", "[[x]]", "\xa0", "\x0c", "#"]), max_size=14).map("".join)


@settings(max_examples=40)
@given(name=st.sampled_from(["CLAUDE.md", "MEMORY.md", "a.mdc", "a.md"]), title=_TEXT, tags=_TEXT, body=_TEXT)
def test_no_text_looks_edited_or_changed_just_after_its_import(tmp_path_factory, name, title, tags, body):
    desk = Desk(Sandbox(tmp_path_factory.mktemp("box")))
    path = desk.put(name, f"---\nname: {title}\ntags: {tags}\nother: {tags}\n---\n{body}\n{title}")
    desk.run(path)
    assert all(Held(memory).is_untouched for memory in desk.memories)
    assert set(desk.actions(path)) <= {"unchanged"}


def test_the_outcome_says_whether_there_is_anything_to_do(desk, box):
    desk.put("CLAUDE.md", TWO)
    outcomes = [desk.run(apply=apply)["outcome"] for apply in (False, True, False, True)]
    assert outcomes == ["planned", "imported", "unchanged", "unchanged"]
    box.run("export", "--out", export := box.root / "all.json")
    assert desk.run(export)["outcome"] == "unchanged"
