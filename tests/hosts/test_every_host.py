"""What crumbs promises in every host. A host takes seconds to start, so each conversation proves several things."""

import re

import pytest

from tests.hostlab.hosts import HOSTS, hosts_with
from tests.hostlab.hosts.host import call

pytestmark = pytest.mark.host

NAMES = list(HOSTS)
START = "This is memory from earlier conversations"
NUDGE = r"\d+% full"
RULE = "Never edit a migration that has shipped"
SUMMARY = "<state_snapshot>The story so far.</state_snapshot>"


@pytest.mark.parametrize("name", HOSTS)
def test_it_knows_what_was_saved_and_saves_without_asking(lab, box, name):
    host = lab.host(name)
    host.install()
    box.remember("Jobs run on Dramatiq, naïvely: 队列")

    script = [host.mcp("remember", text="Staging is on port 5433"), "done"]
    turn = host.ask(*host.remember, *host.saving, script=script)

    assert "Jobs run on Dramatiq, naïvely: 队列" in turn.first
    if host.expands_commands:
        words = '"?the port' if host.passes_words else "whatever the user wrote"
        assert re.search(f"Save to crumbs memory. The user's words, if any: {words}", turn.first)
    assert turn.last.count(START) == 1
    saved = box.json("recall", "staging port")["memories"][0]
    assert (saved["body"].strip(), saved["scope"], saved["authority"]) == (
        "Staging is on port 5433",
        "project",
        "agent",
    )
    assert saved["id"] in turn.last
    assert box.log == ""


def test_gemini_has_no_bare_command_that_drops_the_users_words(lab, box):
    gemini = lab.host("gemini")
    gemini.install()
    assert "the staging port" in gemini.ask("/remember the staging port").first


@pytest.mark.parametrize("name", hosts_with("has_local_install"))
def test_a_local_install_gives_memory_tools_and_the_folder(lab, box, name):
    host = lab.host(name)
    host.install("--local")
    host.trust_project()
    path = box.remember("Jobs run on Dramatiq", "--keyword", "taskqueue")["path"]

    script = [host.mcp("remember", text="Staging is on port 5433"), host.read(path), "done"]
    turn = host.ask("hello", *host.saving, script=script)

    assert "Jobs run on Dramatiq" in turn.first
    assert "keywords: [taskqueue]" in turn.last
    assert len(box.json("list")["memories"]) == 2
    assert box.log == ""


def test_an_opencode_subagent_gets_the_rules_and_its_errand_is_not_taken_for_the_users(lab, box):
    opencode = lab.host("opencode")
    opencode.install()
    opencode.install("--local")  # Both copies of the plugin load.
    box.remember(RULE, "--type", "rule")
    box.remember("Hidden files count too", "--role", "general")
    errand = call("task", description="Count", prompt="Count the files.", subagent_type="general")

    turn = opencode.ask("Delegate this", script=[errand, opencode.write(box.project / "n.txt", "3"), "Three.", "done"])

    assert "Delegate this" not in turn.steps[1]
    assert [step.count(RULE) for step in turn.steps] == [1, 1, 1, 1]
    assert [step.count("Hidden files count too") for step in turn.steps] == [0, 1, 1, 0]
    handoff = box.run("handoff").stdout
    assert "Delegate this" in handoff
    assert "Count the files." not in handoff


@pytest.mark.parametrize(("first", "second"), list(zip(NAMES, NAMES[1:] + NAMES[:1], strict=True)))
def test_work_left_in_one_host_resumes_in_the_next(lab, box, first, second):
    one, other = lab.host(first), lab.host(second)
    one.install()
    other.install()

    script = [
        one.write(box.project / "invoice.py", "total = 1\n"),
        one.shell("cat ledger.csv"),
        "The ledger is absent.",
    ]
    one.ask("Round the invoice totals", *one.permissive, script=script)
    resumed = other.ask("carry on").first

    handoff = resumed[resumed.index(START) :]
    for part in ("Round the invoice totals", "invoice.py", "cat ledger.csv", "No such file"):
        assert part in handoff
    assert ("The ledger is absent." in handoff) == one.tells_reply
    assert box.log == ""


@pytest.mark.parametrize("name", HOSTS)
def test_memories_come_up_when_they_apply(lab, box, name):
    host = lab.host(name)
    host.install()
    box.remember("The payment gateway sandbox rejects amounts above 999 euros")
    box.remember(RULE, "--type", "rule", "--on-path", "db/migrations/**")
    box.remember("Tag the release first", "--type", "rule", "--on-command", "git log")
    folder = box.memory_folder
    for number in range(160):  # These are newer, and crowd the others out of the start context.
        kind, title = ("rule", "fact")[number % 2], f"Widget {number} {'is blue ' * 9}"
        (folder / f"{number}.md").write_text(f"---\ntype: {kind}\ncreated: 2099-01-01\ntitle: {title}\n---\nBlue.\n")
    migrations = box.project / "db" / "migrations"
    migrations.mkdir(parents=True)

    script = [
        host.write(box.project / "notes.txt", "x\n"),
        host.write(migrations / "0001.sql", "select 1;\n"),
        host.write(migrations / "0002.sql", "select 2;\n"),
        host.shell("git log -1"),
        "done",
    ]
    turn = host.ask("Why does the payment gateway sandbox reject large amounts?", *host.permissive, script=script)

    start, _, after_start = turn.first[turn.first.index(START) :].partition("crumbs-memory")
    assert "999 euros" not in start
    assert ("999 euros" in after_start) == host.recalls_at_prompt
    assert (migrations / "0002.sql").exists()
    if host.recalls_at_action:
        for rule, times in ((RULE, [0, 0, 1, 1, 1]), ("Tag the release first", [0, 0, 0, 0, 1])):
            assert [step.count(rule) - turn.first.count(rule) for step in turn.steps] == times
    assert box.log == ""


@pytest.mark.parametrize("name", hosts_with("compacts_in_mid_turn"))
def test_memory_outlasts_a_compaction_in_mid_turn(lab, box, name):
    host = lab.host(name)
    host.install()
    box.remember("Jobs run on Dramatiq")

    script = [host.shell("true"), host.shell("true"), host.shell("true") | {"tokens": host.full}]
    turn = host.ask("hello", *host.permissive, script=script, reply=SUMMARY)

    assert "The story so far." in turn.last
    assert turn.last.count(START) == 1
    assert "Jobs run on Dramatiq" in turn.last
    assert box.log == ""


@pytest.mark.parametrize("name", HOSTS)
def test_the_host_works_when_crumbs_is_gone(lab, box, name):
    host = lab.host(name)
    host.install()
    box.remember("Jobs run on Dramatiq")
    (box.project / "note.txt").write_text("marker-42\n")
    box.crumbs_home.rename(box.root / "gone")

    turn = host.ask("hello", *host.permissive, script=[host.read(box.project / "note.txt"), "All is well."])

    assert len(turn.steps) == 2
    assert "marker-42" in turn.last
    assert "All is well." in turn.stdout
    assert "Dramatiq" not in turn.sent


@pytest.mark.parametrize("name", hosts_with("crowded"))
def test_the_monitor_nudges_once(lab, box, name):
    host = lab.host(name)
    host.install()

    # A host may write its transcript a moment after the step, so the crowded steps take some time.
    quiet, crowded = host.shell("ls"), host.shell("sleep 0.3") | {"tokens": host.crowded}
    turn = host.ask("hello", *host.permissive, script=[quiet, quiet, crowded, crowded, crowded, crowded, "done"])

    nudges = [len(re.findall(NUDGE, step)) for step in turn.steps]
    assert (nudges[:3], nudges[-2:]) == ([0, 0, 0], [1, 1])
    assert box.log == ""
