"""Memories that come up by themselves: at a prompt, and at the moment of action."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from crumbs.memories.remember import remember
from tests.sandbox import snapshot

RULE = "Never edit an applied migration"


def prompt(box, text, **payload):
    return box.injected("UserPromptSubmit", {"prompt": text} | payload)


def tool(box, name="Edit", event="PreToolUse", payload=None, cwd=None, **arguments):
    return box.injected(event, {"tool_name": name, "tool_input": arguments} | (payload or {}), cwd=cwd)


@pytest.fixture
def notes(box):
    remember(box.ctx(), "Jobs run on Dramatiq, since Celery lost tasks.", keywords=["queue", "background job"])
    remember(box.ctx(), "Deploys go through Argo.")
    remember(box.ctx(), "The staging database is on port 5433.")
    remember(box.ctx(), "Stop the watcher before you fix the lock file.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add a background job that sends the weekly digest email to every subscriber", "Dramatiq"),
        ("which port is the staging database on?", "5433"),
        ("how do we deploy?", "Argo"),
        ("ok, continue", ""),
        ("stop", ""),
        ("fix it", ""),
        ("Rename the database helper in the report module and update its callers", ""),
    ],
)
def test_a_prompt_gets_a_strong_match_or_nothing(box, notes, text, expected):
    given = prompt(box, text)
    assert (expected in given and given.count("\n- ") == 1) if expected else given == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("weasyprint crashes on import", "pango"),
        ("add a feature flag for the new checkout page", "LaunchDarkly"),
        ("the invoices page is blank", ""),
    ],
)
def test_a_name_or_the_subject_of_a_memory_is_enough(box, notes, text, expected):
    remember(box.ctx(), "PDF invoices are rendered by WeasyPrint, which needs pango.")
    remember(box.ctx(), "Feature flags live in LaunchDarkly; remove each within two sprints.")
    given = prompt(box, text)
    assert (expected in given and given.count("\n- ") == 1) if expected else given == ""


def test_a_match_comes_once_in_each_conversation(box, notes):
    box.injected()
    assert prompt(box, "staging database port?") == ""  # The start context had it.
    remember(box.ctx(), "Invoices are numbered per year")
    assert ["Invoices" in prompt(box, "how are invoices numbered?") for _ in range(2)] == [True, False]
    assert "Invoices" in prompt(box, "how are invoices numbered?", session_id="s2")


def test_at_most_three_matches_in_1500_bytes_and_no_store_file_changes(box):
    for n in range(6):
        remember(box.ctx(), f"Invoice numbering rule {n}: " + "чрезвычайно " * 10)
    before = snapshot(box.crumbs_home / "projects")
    given = prompt(box, "what is the invoice numbering rule?")
    assert (given.count("\n- "), len(given.encode()) <= 1500) == (3, True)
    assert snapshot(box.crumbs_home / "projects") == before


def test_a_path_rule_comes_once_when_the_file_is_touched_and_again_after_compaction(box):
    box.remember(RULE, "--on-path", "db/migrations/**")
    path = str(box.project / "db/migrations/001.sql")
    box.injected()
    assert tool(box, file_path=str(box.project / "db/schema.sql")) == ""
    reply = box.hook("claude", "PreToolUse", {"tool_name": "Read", "tool_input": {"file_path": path}})
    assert RULE in reply and "ecision" not in reply  # It informs, and neither blocks nor approves.
    assert tool(box, file_path=path) == tool(box, event="PostToolUse", file_path=path) == ""
    assert RULE in tool(box, payload={"agent_id": "helper"}, file_path=path)
    box.injected(payload={"source": "compact"})
    assert RULE in tool(box, "Bash", command="sed -n 1,9p db/migrations/001.sql")


def test_a_pattern_holds_in_subfolders_and_worktrees_and_not_outside(box):
    (box.project / "db").mkdir()
    assert box.remember(RULE, "--on-path", "./*.sql", cwd=box.project / "db")["paths"] == ["db/*.sql"]
    box.git("worktree", "add", "-q", box.root / "feature")
    assert tool(box, file_path=str(box.root / "db/a.sql")) == ""
    assert RULE in tool(box, cwd=box.root / "feature", file_path=str(box.root / "feature/db/a.sql"))
    (found,) = box.json("recall", "--path", "a.sql", cwd=box.project / "db")["memories"]
    assert (found["body"], box.json("recall", "--path", "a.sql")["memories"]) == (RULE, [])


def test_a_command_rule_survives_a_lost_cache_and_ends_with_its_memory(box):
    memory = box.remember("Run the linter first", "--on-command", "git push", "--scope", "global", "--confirmed")
    shutil.rmtree(box.crumbs_home / "state")
    assert tool(box, "Bash", command="git status") == ""
    assert "linter" in tool(box, "Bash", command="cd api && git push origin main")
    box.run("forget", memory["id"])
    assert tool(box, "Bash", payload={"session_id": "s2"}, command="git push") == ""


def test_parallel_tool_calls_get_a_rule_once(box):
    box.remember(RULE, "--on-path", "*.sql")
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(lambda n: tool(box, file_path=f"{n}.sql"), range(4)))) == 1


def test_both_can_be_switched_off(box, notes):
    box.remember(RULE, "--on-path", "*.sql")
    box.env |= {"CRUMBS_RECALL_ON_PROMPT": "off", "CRUMBS_RECALL_ON_ACTION": "off"}
    assert prompt(box, "staging database port?") + tool(box, file_path="a.sql") == ""


def test_a_command_that_changes_folder_first_still_touches_the_file(box):
    box.remember(RULE, "--on-path", "db/migrations/**")
    assert RULE in tool(box, "Bash", command="cd db && cat migrations/1.sql")


def test_a_cited_file_counts_as_a_path_and_its_fingerprint_is_of_the_lines(box):
    def cite(content):
        (box.project / "db.py").write_bytes(content)
        return box.remember("Pools hold five connections", "--cite", "db.py:2-3")["cites"]

    (first,) = cite(b"a\nb\nc\nd\n")
    assert (first["file"], first["lines"]) == ("db.py", "2-3")
    assert cite(b"other\r\nb\r\nc") == [first] != cite(b"a\nb\nchanged\n")
    assert tool(box, file_path="lib/db.py") == ""
    assert "five connections" in tool(box, file_path="db.py")
    assert len(box.json("recall", "--path", "db.py")["memories"]) == 1
    (box.root / "outside.py").write_text("a")
    for given, message in (("db.py:3-9", "has 3 lines"), ("gone.py", "no file"), ("../outside.py", "outside")):
        assert message in box.run("remember", "More", "--cite", given, code=1).stderr
