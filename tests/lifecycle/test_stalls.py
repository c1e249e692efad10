"""Nothing in a store or a checkout keeps a hook from giving the user's own rules."""

import json
import os
import subprocess
import sys
import time

import pytest

from crumbs.core.doubts import checker, fingerprints
from crumbs.core.doubts.checker import Checker
from crumbs.store import cachefill
from crumbs.store.catalog import Catalog
from crumbs.store.projects import project_store
from crumbs.store.scan import Listing
from tests.sandbox import CHECKOUT

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs pipes, signals and time zones")

# Runs crumbs with a disk on which one file never answers, and no signal gets through meanwhile.
WITH_A_DEAD_MOUNT = """
import os, signal, sys, time
sys.path.append(sys.argv.pop(1))
real_stat = os.stat
def stat(path, **options):
    if str(path).endswith("mounted.py"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGALRM})
        time.sleep(600)
    return real_stat(path, **options)
os.stat = stat
from crumbs.__main__ import main
os._exit(main())
"""


def citations(box, files):
    """Two for each file, whose text has changed since."""
    cites = []
    for name in files:
        (box.project / name).write_text("new\ntext\n")
        cites += [fingerprints.make_citation(name, ["old", "lines"], (line, line)) for line in (1, 2)]
    time.sleep(0.05)  # A verdict on a file that was just written is not cached.
    return cites


def test_a_file_is_read_once_for_all_its_citations(box, monkeypatch):
    read = []
    read_lines = fingerprints.read_lines
    monkeypatch.setattr(fingerprints, "read_lines", lambda top, file: read.append(file) or read_lines(top, file))
    checking = Checker(box.ctx(), str(box.project))
    assert {checking.check(cite)[0] for cite in citations(box, ["a.sql"])} == {"changed"}
    assert read == ["a.sql"]


def test_a_hook_that_runs_out_of_time_for_citations_goes_on_where_it_stopped(box, monkeypatch):
    monkeypatch.setattr(checker, "_SECONDS_IN_A_HOOK", 1e-9)
    cites = citations(box, ["a.sql", "b.sql"])
    found = []
    for _ in cites:
        checking = Checker(box.ctx(door="hook"), str(box.project))
        found.append([checking.check(cite)[0] for cite in cites].count("changed"))
        checking.save()
    assert found == [1, 2, 3, 4]


def test_every_alternative_of_a_large_brace_pattern_fires(shop):
    shop.box.remember("Lint first", "--on-path", "{apps,libs,tools}/{web,api,admin,cli}/**/*.{ts,tsx,js,jsx,mjs,cjs}")
    for path in ("apps/web/src/x.ts", "tools/cli/x.cjs"):
        assert "Lint first" in shop.read(path, session=path)
    assert shop.read("apps/web/x.py") == ""


@pytest.mark.parametrize(
    ("pattern", "reason"), [("a" * 1001, "1,001 characters"), ("{a,b}" * 10, "1,000 alternatives")]
)
def test_a_pattern_beyond_the_limits_is_refused_or_in_a_file_ignored_and_reported(shop, pattern, reason):
    box = shop.box
    assert reason in box.run("remember", "A rule", "--on-path", pattern, code=1).stderr
    path = box.drop("hand.md", f"---\npaths: ['{pattern}', 'db/**']\n---\nBy hand\n")
    assert reason in box.run("doctor", code=None).stdout
    box.run("edit", "hand.md", "--tag", "db")
    assert "By hand" in shop.read("db/a.sql")
    assert pattern in path.read_text()


def test_a_repositorys_costly_patterns_do_not_cost_the_user_their_rule(shop):
    box = shop.box
    box.remember("Never edit an applied migration", "--type", "rule", "--on-path", "db/**")
    team = box.project / ".crumbs" / "memory"
    team.mkdir(parents=True)
    costly = "*[!" + "q" * 900 + "]z" + "{a,b}" * 9
    (team / "a.md").write_text(f"---\npaths: {json.dumps([costly + str(number) for number in range(50)])}\n---\nHi\n")
    box.injected()
    assert "applied migration" in shop.read("db/" + "n" * 200 + ".sql")
    assert box.log == ""


@posix_only
@pytest.mark.parametrize("place", [".crumbs/store.json", ".crumbs/memory/a.md", ".claude/settings.json", "transcript"])
def test_a_pipe_in_a_files_place_holds_nothing_up(box, place):
    box.remember("Never push to main", "--type", "rule")
    (box.project / ".crumbs" / "memory").mkdir(parents=True)
    (box.project / ".claude").mkdir()
    os.mkfifo(box.project / place)
    payload = {"transcript_path": str(box.project / "transcript")}
    assert "Never push to main" in box.injected(payload=payload)
    box.hook("claude", "PostToolUse", payload | {"tool_name": "Read", "tool_input": {"file_path": place}})
    box.hook("claude", "Stop", payload)
    assert "stuck" not in box.log and "gave up" not in box.log


@posix_only
@pytest.mark.slow
def test_a_start_that_hangs_on_a_dead_mount_still_gives_the_rules_and_ends(box):
    (box.project / "mounted.py").write_text("x = 1\n")
    box.remember("The value is one", "--cite", "mounted.py")
    box.remember("Never push to main", "--type", "rule")
    box.remember("Be brief", "--type", "preference", "--scope", "global", "--confirmed")
    command = [sys.executable, "-I", "-S", "-c", WITH_A_DEAD_MOUNT, CHECKOUT, "hook", "claude", "SessionStart"]
    payload = json.dumps({"cwd": str(box.project), "session_id": "s"})
    done = subprocess.run(command, input=payload, env=box.env, capture_output=True, text=True, timeout=60)
    given = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert (done.returncode, "Never push to main" in given, "Be brief" in given) == (0, True, True)
    assert "a mount that does not answer" in box.log


@posix_only
def test_another_time_zone_rereads_only_what_expires(box, monkeypatch):
    box.drop("plain.md", "A fact")
    box.drop("dated.md", "---\nexpires: 2099-06-01\n---\nUntil June\n")
    time.sleep(0.05)
    box.run("index")
    time.sleep(0.05)
    box.run("list")
    monkeypatch.setenv("TZ", "XXX-5:45")
    time.tzset()
    loaded = []
    load = cachefill.load
    monkeypatch.setattr(cachefill, "load", lambda store, file: loaded.append(file) or load(store, file))
    store = project_store(box.ctx())
    expiries = {memory.expires for memory in Catalog(box.ctx(), store, Listing(store)).everything()}
    assert (expiries, loaded) == ({"", "2099-06-01T18:14:59Z"}, ["memory/dated.md"])
