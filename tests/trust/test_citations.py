"""Cited code is edited, moved and deleted, and everything that shows the memory says so."""

import os

import pytest

from crumbs.base import git
from crumbs.core.doubts import checker
from crumbs.memories.citations import citation
from crumbs.trust.feedback import reported_use
from tests.sandbox import snapshot

POOL = 'def connect():\n    pool = Pool(size=20, timeout=30)\n    return pool.acquire("primary")\n'
CODE = f"import pool\n\n\n{POOL}\n\ndef close():\n    pass\n"
TEXT = "The database pool holds twenty connections because Postgres allows one hundred"


@pytest.fixture
def cited(box):
    (box.project / "src").mkdir()
    (box.project / "src/db.py").write_text(CODE)
    commit(box)
    return box.remember(TEXT, "--cite", "src/db.py:4-6", "--on-command", "psql")


def commit(box):
    box.git("add", "-A")
    box.git("commit", "-qm", "Work")


def state(box, code=0, **options):
    (citation,) = box.json("verify", code=code, **options)["citations"]
    return citation["state"], citation["now"] and (citation["now"]["file"], citation["now"]["lines"])


def everywhere(box, session):
    """What the start, a prompt, a tool call and recall give, each in a conversation of its own."""
    prompt = {"session_id": f"{session}-p", "prompt": "how many connections does the database pool hold?"}
    tool = {"session_id": f"{session}-t", "tool_name": "Bash", "tool_input": {"command": "psql -l"}}
    start = box.injected(payload={"session_id": session})
    box.hook("claude", "SessionStart", {"session_id": f"{session}-t"})
    texts = [start, box.injected("UserPromptSubmit", prompt), box.injected("PreToolUse", tool)]
    return [*texts, box.run("recall", "pool").stdout]


def test_the_injected_context_follows_edits_moves_and_deletions(box, cited):
    def marks(session):
        texts = everywhere(box, session)
        assert all(TEXT in text for text in texts)
        return {text.partition("stale: ")[2].replace(",", "]").partition("]")[0] for text in texts}

    source = box.project / "src/db.py"
    assert marks("a") == marks("b") == {""}
    source.write_text("# A licence.\n\n" + CODE)
    assert marks("c") == {""}
    source.write_text(CODE.replace("20", "50"))
    assert marks("d") == marks("e") == {"src/db.py:4-6 changed"}
    source.write_text(CODE)
    assert marks("f") == {""}
    box.git("mv", "src/db.py", "src/pool.py")
    assert marks("g") == {""}
    (box.project / "src/pool.py").unlink()
    assert marks("h") == {"src/db.py is gone"}
    assert box.log == ""


def test_line_shifts_are_followed_and_changes_fail(box, cited):
    source = box.project / "src/db.py"
    assert state(box) == ("holding", None)
    source.write_text("# One.\n# Two.\n" + CODE + "# More.\n")
    assert state(box) == ("moved", ("src/db.py", "6-8"))
    source.write_text(CODE.replace("30", "31"))
    assert state(box, 1) == ("changed", None)
    assert [memory["id"] for memory in box.json("verify", code=1)["stale"]] == [cited["id"]]
    source.unlink()
    assert state(box, 1) == ("gone", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encodings_change_nothing(box, cited, encoding):
    box.run("edit", cited["id"], "--cite", "src/db.py:4-6", "--cite", "src/db.py")
    (box.project / "src/db.py").write_bytes(CODE.replace("\n", "\r\n").encode(encoding))
    assert [citation["state"] for citation in box.json("verify")["citations"]] == ["holding", "holding"]


def test_renames_are_followed_whether_or_not_git_knows(box, cited):
    (box.project / "src/db.py").rename(box.project / "src/a.py")
    assert state(box) == ("moved", ("src/a.py", "4-6"))
    commit(box)
    box.git("mv", "src/a.py", "b c.py")
    commit(box)
    assert state(box) == ("moved", ("b c.py", "4-6"))
    (box.project / "b c.py").write_text(CODE.replace("20", "50"))
    assert state(box, 1) == ("changed", ("b c.py", "4-6"))


def test_a_shallow_clone_guards_a_team_store(box, cited):
    box.run("share", cited["id"])
    box.git("mv", "src/db.py", "src/pool.py")
    commit(box)
    box.git("clone", "-q", "--depth", "1", box.project.as_uri(), clone := box.root / "clone")
    elsewhere = {"cwd": clone, "env": {"CRUMBS_HOME": str(box.root / "ci")}}
    assert state(box, **elsewhere) == ("moved", ("src/pool.py", "4-6"))
    (clone / "src/pool.py").write_text("")
    assert "src/db.py is gone" in box.run("verify", "--scope", "team", code=1, **elsewhere).stdout


def test_an_old_copy_of_the_text_does_not_pass_for_it(box):
    (source := box.project / "a.py").write_text("RETRIES = 3\nOTHER = 1\nRETRIES = 3\n")
    box.remember("Three retries", "--cite", "a.py:1")
    source.write_text("RETRIES = 9\nOTHER = 1\nRETRIES = 3\n")
    assert state(box, 1) == ("changed", None)
    source.write_text("\nRETRIES = 3\nOTHER = 1\nRETRIES = 3\n")
    assert state(box) == ("moved", ("a.py", "2-2"))


def test_accepting_anchors_anew_and_grants_no_authority(box, cited):
    source = box.project / "src/db.py"
    source.write_text("\n" + CODE)
    assert box.json("verify", "--accept", cited["id"])["memory"]["cites"][0]["lines"] == "5-7"
    source.write_text("\n" + CODE.replace("30", "45"))
    assert "src/db.py:5-7: def connect():" in box.run("verify", "--accept", cited["id"]).stdout
    assert state(box) == ("holding", None)
    assert box.json("show", cited["id"])["memory"]["authority"] == "agent"
    source.unlink()
    assert "no longer there" in box.run("verify", "--accept", cited["id"], code=1).stderr
    assert state(box, 1) == ("gone", None)


def test_a_global_citation_is_judged_only_in_its_project(box, cited):
    box.remember("Pools are small", "--cite", "src/db.py", "--scope", "global", "--confirmed")
    assert box.json("verify", cwd=box.repository("other"))["citations"] == []
    assert len(box.json("verify")["citations"]) == 2


@pytest.mark.parametrize("file", ["../outside.txt", "link", "pipe", "src", "a\\0b", "-x"])
def test_a_citation_written_by_hand_reads_only_files_of_the_checkout(box, cited, file):
    (box.root / "outside.txt").write_text("x")
    (box.project / "link").symlink_to(box.root / "outside.txt")
    os.mkfifo(box.project / "pipe")
    box.drop("hand.md", f'---\ncites:\n  - {{file: "{file}", lines: 9-1, fingerprint: 0}}\n---\nBy hand.\n')
    assert [memory["title"] for memory in box.json("verify", code=1)["stale"]] == ["By hand."]


def test_checking_changes_no_store(box, cited):
    (box.project / "src/db.py").write_text("")
    before = snapshot(box.crumbs_home / "projects")
    box.run("verify", code=1)
    assert snapshot(box.crumbs_home / "projects") == before


def test_lines_may_be_written_as_a_forge_does(box, cited):
    assert [citation(box.ctx(), "src/db.py#L4-L6")] == cited["cites"]


@pytest.fixture
def moved_folder(box):
    (box.project / "src").mkdir()
    for n in range(12):
        (box.project / f"src/{n}.py").write_text(f"{CODE}number = {n}\n")
    cites = [citation(box.ctx(), f"src/{n}.py") for n in range(12)]
    commit(box)
    box.git("mv", "src", "lib")
    commit(box)
    return cites


def test_a_moved_folder_is_followed_in_one_look_at_the_history(box, moved_folder, monkeypatch):
    calls, run = [], git.run
    monkeypatch.setattr(git, "run", lambda *arguments, **options: calls.append(arguments) or run(*arguments, **options))
    thorough = checker.Checker(box.ctx(), str(box.project), thorough=True)
    assert [thorough.check(cite)[:2] for cite in moved_folder] == [("moved", f"lib/{n}.py") for n in range(12)]
    assert len(calls) == 3


def test_a_file_that_there_was_no_time_to_look_for_is_not_kept_as_gone(box, moved_folder, monkeypatch):
    monkeypatch.setattr(checker, "may_change_unseen", lambda status: False)
    for seconds, state in ((0, "gone"), (60, "moved")):
        monkeypatch.setattr(checker, "_SECONDS_TO_FOLLOW", seconds)
        quick = checker.Checker(box.ctx(), str(box.project))
        assert [quick.check(cite)[0] for cite in moved_folder][1:] == [state] * 11
        quick.save()


def test_a_promoted_citation_is_judged_in_its_own_project_alone(box, cited):
    other = box.repository("other")
    box.remember(TEXT, cwd=other)
    box.run("project", "common", "--to", "global", "--apply")
    assert (state(box)[0], box.json("verify", cwd=other)["citations"]) == ("holding", [])


def test_accepting_clears_a_doubt_only_when_it_succeeds(box, cited):
    def doubts():
        return [memory["use"]["doubt"] for memory in reported_use(box.ctx())["memories"]]

    box.run("feedback", cited["id"], "stale")
    (source := box.project / "src/db.py").unlink()
    box.run("verify", "--accept", cited["id"], code=1)
    assert doubts() == ["stale"]
    source.write_text(CODE)
    box.run("verify", "--accept", cited["id"])
    assert doubts() == []
