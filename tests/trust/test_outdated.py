"""A note that names a file which git shows as gone is marked wherever it is shown, with no citation."""

import shutil
import time

import pytest

from crumbs.base import git
from crumbs.lifecycle.events import respond
from crumbs.model import event

MARK = "outdated: src/a.ps1 was deleted on 2026-04-01"
TEXT = "The nightly deploy runs src/a.ps1 with src/b.py"


@pytest.fixture
def gone(box, shop):
    shop.commit({"src/a.ps1": "Deploy", "src/b.py": "def load_rates():\n    pass\n"})
    memory = box.remember(TEXT, "--on-command", "deploy")
    shop.commit({"src/a.ps1": None}, date="2026-04-01T09:00:00Z")
    return memory


def outdated(box, *flags, **options):
    return {one["body"]: one["marks"] for one in box.json("verify", *flags, **options)["outdated"]}


def test_the_mark_is_everywhere(box, shop, gone):
    (listed,) = box.json("verify")["outdated"]
    assert listed["gone"] == [
        {"kind": "file", "name": "src/a.ps1", "path": "src/a.ps1", "date": "2026-04-01", "moved_to": None}
    ]
    trigger = {"tool_name": "Bash", "tool_input": {"command": "deploy"}, "session_id": "s3"}
    texts = [
        box.injected(),
        shop.prompt("what does the nightly deploy run?", "s2"),
        box.injected("PreToolUse", trigger),
    ]
    texts.append(shop.read("src/b.py", "s4"))
    texts += [box.run(*line).stdout for line in (["list"], ["recall", "nightly"], ["show", gone["id"]], ["review"])]
    assert [MARK in text for text in texts] == [True] * 8


def test_it_fails_verify_only_when_strict_and_accepting_clears_it(box, gone):
    assert box.json("verify")["ok"]
    assert not box.json("verify", "--strict", code=1)["ok"]
    box.run("verify", "--accept", gone["id"])
    assert outdated(box, "--strict") == {}


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [
        ("Deleted `src/a.ps1`, and its test", False),
        ("The old `src/a.ps1` DELETED. Deploys are the same", False),
        ("`src/b.py` replaces `src/a.ps1` in the deploy", False),
        ("Look in `src/b.py` (NOT `src/a.ps1`)", False),
        ("`src/a.ps1` was removed with the old deploy", False),
        ("It moved `old/c.py` to `new/c.py`", False),
        ("Rates are in `old/c.py`, and `c.py` is slow", True),
        ("Removed the retry from `src/a.ps1`", True),
        ("Removed `src/a.ps1`'s retry", True),
        ("`src/a.ps1` removed the lock too early", True),
        ("Do not edit `src/a.ps1`", True),
    ],
)
def test_a_note_that_knows_of_it_is_not_marked(box, shop, text, is_marked):
    shop.commit({"src/a.ps1": "Deploy", "src/b.py": "pass", "old/c.py": "RATES = 1"})
    box.remember(text)
    assert text in box.injected()
    shop.commit({"src/a.ps1": None, "old/c.py": None, "new/c.py": "RATES = 1"})
    assert bool(outdated(box)) == is_marked
    # The second start has the note's claim from its cache.
    starts = [box.injected("SessionStart", {"session_id": session}) for session in ("s1", "s2")]
    assert [(text in start, "outdated:" in start) for start in starts] == [(True, is_marked)] * 2


def test_nor_is_it_marked_at_its_trigger(box, shop):
    shop.commit({"src/a.ps1": "Deploy"})
    box.remember("Deleted `src/a.ps1`, so deploys need no Windows", "--on-command", "deploy")
    shop.commit({"src/a.ps1": None})
    assert outdated(box) == {}
    given = box.injected("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "deploy"}})
    assert "need no Windows" in given and "outdated" not in given


def test_it_ranks_lower(box, gone):
    box.remember("The nightly deploy runs src/b.py with other, longer things besides")
    assert [bool(one["marks"]) for one in box.json("recall", "nightly deploy")["memories"]] == [False, True]


def test_a_file_that_comes_back_clears_it(box, shop, gone):
    assert outdated(box) == {TEXT: [MARK]}
    assert MARK in box.injected()
    shop.commit({"src/a.ps1": "Again"})
    assert "outdated" not in box.injected()
    assert outdated(box) == {}


def test_no_hook_walks_history_but_a_start_has_it_read(box, gone, monkeypatch):
    shutil.rmtree(box.crumbs_home / "state" / "cache")
    asked = []
    running = git.Running
    monkeypatch.setattr(git, "Running", lambda *words: asked.append(words[2:]) or running(*words))
    text = respond(box.ctx(door="hook", agent="claude"), event.Event(event.START, can_inject=True)).context
    assert TEXT in text and MARK not in text and not [words for words in asked if "log" in words]
    give_up = time.monotonic() + 60
    while MARK not in box.injected():
        assert time.monotonic() < give_up


def test_what_git_never_had_or_still_has_somewhere_is_not_even_a_remark(box, shop):
    shop.commit({"old/util.py": "1", "new/util.py": "2", ".env.local": "3", "lib/core.js": "4", "memory/note.md": "5"})
    box.git("rm", "-q", "--cached", ".env.local")
    shop.commit({"old/util.py": None, ".gitignore": ".env.local", "lib/core.js": None, "memory/note.md": None})
    (box.project / "lib").rmdir()
    box.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    box.git("commit", "-qm", "Make it a submodule")
    box.remember("See never/was.py, util.py, .env.local, lib/core.js, core.js, note.md and/or CI/CD.")
    result = box.json("verify")
    assert (result["outdated"], result["remarks"]) == ([], [])


def test_a_folder_and_files_with_unusual_names_are_marked(box, shop):
    files = ["bin/deploy", "src/legacy/a.py", "src/old/b.py", "docs/Release Notes.md", "src/memory/design.md"]
    shop.commit({name: f"The text of {name}" for name in [*files, "src/kept/c.py", "src/kept/d.py"]})
    texts = ["Run bin/deploy", "See src/legacy/", "See src/old/", "Read `docs/Release Notes.md`", "Read design.md"]
    for text in [*texts, "See src/kept/ and/or ask"]:
        box.remember(text)
    shop.commit(dict.fromkeys([*files, "src/kept/c.py"]) | {"lib/new/b.py": "The text of src/old/b.py"})
    for folder in ("legacy", "old"):
        (box.project / "src" / folder).rmdir()
    assert outdated(box) == {
        "Run bin/deploy": ["outdated: bin/deploy was deleted on 2026-03-05"],
        "See src/legacy/": ["outdated: src/legacy was deleted on 2026-03-05"],
        "See src/old/": ["outdated: src/old was moved to lib/new on 2026-03-05"],
        "Read `docs/Release Notes.md`": ["outdated: docs/Release Notes.md was deleted on 2026-03-05"],
        "Read design.md": ["outdated: design.md was deleted on 2026-03-05"],
    }


def test_a_file_that_was_rewritten_as_it_moved_is_followed_by_its_name(box, shop):
    shop.commit({"old/rates.py": "one", "old/index.ts": "two"})
    box.remember("See old/rates.py and old/index.ts")
    shop.commit({"old/rates.py": None, "old/index.ts": None, "new/rates.py": "three", "new/index.ts": "four"})
    assert list(outdated(box).values()) == [
        [
            "outdated: old/rates.py was moved to new/rates.py on 2026-03-05",
            "outdated: old/index.ts was deleted on 2026-03-05",
        ]
    ]


def test_a_deletion_that_is_not_committed_is_a_remark(box, gone):
    (box.project / "src/b.py").unlink()
    assert [remark["remark"] for remark in box.json("verify")["remarks"]] == [
        "it names src/b.py, which has been deleted or moved since the last commit"
    ]


def test_a_session_a_global_memory_and_one_that_opted_out_are_not_marked(box, gone):
    box.remember("We fixed src/a.ps1", "--type", "session")
    box.remember("Projects have a src/a.ps1", "--scope", "global", "--confirmed")
    box.remember("There was a src/a.ps1", "--no-derive")
    assert list(outdated(box)) == [TEXT]


def test_a_live_note_is_marked_too(box, shop, gone):
    shop.native("deploys", "Run `a.ps1`.")
    shop.register()
    assert sorted(one["scope"] for one in box.json("verify")["outdated"]) == ["peer", "project"]
    assert "outdated: a.ps1 was deleted on 2026-04-01" in box.injected()


def test_a_live_note_is_checked_for_symbols_and_named_as_the_file_to_correct(box, shop):
    shop.commit({"src/b.py": "def load_rates():\n    pass\n"})
    path = shop.native("rates", "Call load_rates first.")
    shop.register()
    shop.commit({"src/b.py": "pass\n"})
    text = box.run("verify").stdout
    assert "load_rates was removed" in text and f"correct it in {path}" in text and "--accept" not in text


def test_verify_finds_a_symbol_that_has_left_the_code(box, shop):
    code = "def load_rates():\n    pass\ndef keep_rates():\n    pass\ndef move_rates():\n    pass\n"
    shop.commit({"src/b.py": code, "README.md": "load_rates"})
    box.remember("Call load_rates, keep_rates, move_rates and never_was.")
    shop.commit({"src/b.py": "def keep_rates(now):\n    pass\n", "src/c.py": "def move_rates():\n    pass\n"})
    assert list(outdated(box).values()) == [["outdated: load_rates was removed from src/b.py on 2026-03-05"]]


def test_each_worktree_is_judged_by_its_own_files(box, gone):
    box.git("worktree", "add", "-q", box.root / "old", "HEAD~1")
    assert (len(outdated(box)), outdated(box, cwd=box.root / "old")) == (1, {})


def test_a_shallow_clone_has_no_verdict(box, gone):
    box.git("clone", "-q", "--depth", "1", f"file://{box.project}", box.root / "shallow")
    box.remember(TEXT, cwd=box.root / "shallow")
    assert outdated(box, cwd=box.root / "shallow") == {}
