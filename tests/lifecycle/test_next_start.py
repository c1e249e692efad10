"""What keeps a start quick: rebuilding after a write, not looking at each file of a large store, and leaving early."""

import json
import os
import shutil
import subprocess
import time

import pytest

from crumbs.base.processes import Background
from crumbs.lifecycle import briefing, briefing_cache, next_start, preparing
from crumbs.lifecycle.events import respond
from crumbs.model.event import PROMPT, START, Event
from crumbs.store.catalog import Catalog
from tests.sandbox import snapshot

RULE = "---\nid: r000000001\ntype: rule\n---\n{}\n"
FACT = "---\nid: f000000001\ncreated: 2099-01-01\n---\nThe staging database listens on port {}.\n"


@pytest.fixture
def started(monkeypatch):
    """The background commands that were asked for. None is run."""
    commands = []
    monkeypatch.setattr(Background, "start", lambda self, *arguments: commands.append(arguments))
    return commands


@pytest.fixture
def many(box):
    box.remember("The queue is Redis.")
    for number in range(100):
        box.drop(f"fact-{number}.md", f"Service {number} has a log of its own.\n")
    box.drop("rule.md", RULE.format("Always squash before merging."))
    box.drop("port.md", FACT.format(5433))
    time.sleep(0.05)  # A file that was written within one tick of the clock is never taken as unchanged.


def hook(box, kind, session="s1", **fields):
    ctx = box.ctx(door="hook", agent="claude", session=session)
    return respond(ctx, Event(kind, can_inject=True, source="startup", **fields)).context


def finished_rebuilding(box):
    """Returns the lock of the background process, once that has taken every request."""
    give_up = time.monotonic() + 60
    while any(name.endswith(".wanted") for name in os.listdir(box.crumbs_home / "state" / "next-start")):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return Background(box.ctx(), next_start.RUNNER).lock(60)


def refuse(*arguments, **options):
    raise AssertionError("this was to be spared")


@pytest.mark.usefixtures("many")
def test_after_a_write_the_next_start_builds_nothing(box, monkeypatch):
    box.injected()
    box.remember("Never deploy on Fridays.", "--type", "rule")
    with finished_rebuilding(box):
        monkeypatch.setattr(briefing, "build_briefing", refuse)
        assert "Never deploy on Fridays." in hook(box, START, "s2")
    assert box.log == ""


@pytest.mark.usefixtures("many")
def test_a_search_adds_the_postings_that_a_start_with_no_cache_put_off(box, started):
    hook(box, START)
    assert started == [("index", "--next-start")]
    (box.memory_folder / "fact-7.md").unlink()
    found = box.json("recall", "service 8 log", "--explain")["memories"]
    shutil.rmtree(box.crumbs_home / "state" / "cache")
    assert found[0]["body"] == "Service 8 has a log of its own."
    assert box.json("recall", "service 8 log", "--explain")["memories"] == found


@pytest.mark.usefixtures("many")
def test_a_text_that_is_erased_while_the_start_is_rebuilt_stays_nowhere(box):
    box.injected()
    id = box.remember("The Zanzibar account is for refunds.", "--type", "rule")["id"]
    box.run("forget", id, "--hard", "--apply")
    with finished_rebuilding(box):
        assert [name for name, content in snapshot(box.crumbs_home).items() if b"Zanzibar" in content] == []


def test_a_small_store_starts_no_process(box, started):
    box.remember("The queue is Redis.")
    hook(box, START)
    ctx = box.ctx()
    ctx.written.add(str(box.memory_folder.parent))
    next_start.request(ctx)
    assert started == []


@pytest.mark.usefixtures("many")
class TestLargeStore:
    @pytest.fixture(autouse=True)
    def warm(self, box, many, started, monkeypatch):
        monkeypatch.setattr(briefing_cache, "_LARGE", 50)
        hook(box, START, "first")
        hook(box, START, "second")

    def test_a_start_looks_at_none_of_its_files(self, box, started, monkeypatch):
        monkeypatch.setattr(briefing_cache, "listing_of", refuse)
        assert "Always squash" in hook(box, START)
        assert started[-1] == ("index", "--next-start")

    def test_a_file_that_is_added_or_removed_is_seen_at_the_start(self, box):
        box.drop("new.md", "---\ntype: rule\n---\nNever deploy on Fridays.\n")
        (box.memory_folder / "rule.md").unlink()
        text = hook(box, START)
        assert "Never deploy on Fridays." in text
        assert "Always squash" not in text

    @pytest.mark.parametrize("is_checked_meanwhile", [False, True])
    def test_an_edit_in_place_is_seen_by_the_first_prompt(self, box, is_checked_meanwhile):
        box.drop("rule.md", RULE.format("Never squash before merging."))
        box.drop("port.md", FACT.format(6543))
        assert "port 5433" in hook(box, START)
        if is_checked_meanwhile:
            preparing.prepare(box.ctx())
        reply = hook(box, PROMPT, prompt="which port does the staging database listen on?")
        assert "Reworded: Never squash before merging." in reply
        assert "port 6543" in reply
        assert "Never squash" in hook(box, START, "later")

    def test_the_first_prompt_looks_at_no_file_once_the_background_has(self, box, monkeypatch):
        hook(box, START)
        preparing.prepare(box.ctx())
        monkeypatch.setattr(briefing_cache, "listing_of", refuse)
        assert hook(box, PROMPT, prompt="which port does the staging database listen on?") == ""
        assert box.log == ""


def test_filler_opens_no_cache_unless_a_rule_has_changed(box, monkeypatch):
    box.remember("Always squash before merging.", "--type", "rule")
    time.sleep(0.05)
    hook(box, START)
    with monkeypatch.context() as patched:
        patched.setattr(Catalog, "__init__", refuse)
        assert hook(box, PROMPT, prompt="ok, continue") == ""
    assert box.log == ""
    box.remember("Never deploy on Fridays.", "--type", "rule")
    assert "New: Never deploy on Fridays." in hook(box, PROMPT, prompt="ok, continue")


@pytest.mark.skipif(os.name == "nt", reason="only the launcher for sh answers by itself")
class TestBeforeAShellCommand:
    def run(self, box, event, command):
        hooks = json.loads((box.home / ".claude" / "settings.json").read_text())["hooks"]
        (entry,) = [one for one in hooks[event] if one.get("matcher", "Bash") == "Bash"]
        payload = {"session_id": "s1", "cwd": str(box.project), "tool_name": "Bash", "tool_input": {"command": command}}
        line = ["/bin/sh", "-c", entry["hooks"][0]["command"]]
        return subprocess.run(line, input=json.dumps(payload), env=box.env, capture_output=True, text=True).stdout

    @pytest.fixture(autouse=True)
    def wired(self, box):
        (box.project / "cart.py").write_text("TOTAL = 0\n")
        box.git("add", "cart.py")
        box.git("commit", "-qm", "Add the cart")
        box.run("install", "--agent", "claude")
        box.injected()
        box.remember("Totals in `cart.py` are in cents.")

    def test_with_no_trigger_python_is_not_started_and_notes_come_afterwards(self, box):
        heartbeat = box.crumbs_home / "state" / "heartbeats" / "claude.PreToolUse"
        heartbeat.unlink(missing_ok=True)
        assert self.run(box, "PreToolUse", "cat cart.py") == ""
        assert not heartbeat.exists()
        assert "are in cents" in self.run(box, "PostToolUse", "cat cart.py")

    def test_a_rule_is_enforced_as_soon_as_it_is_saved_and_whatever_cache_is_lost(self, box):
        box.remember("Never push.", "--type", "rule", "--on-command", "git push", "--enforce", "deny", "--confirmed")
        assert '"deny"' in self.run(box, "PreToolUse", "git push")
        shutil.rmtree(box.crumbs_home / "state" / "cache", ignore_errors=True)
        box.injected(cwd=box.repository("other"))
        assert '"deny"' in self.run(box, "PreToolUse", "git push")
