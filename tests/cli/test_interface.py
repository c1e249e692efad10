import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from crumbs.cli.command import Command
from crumbs.cli.run import main
from crumbs.cli.table import MODULES, with_subcommands
from tests.sandbox import CHECKOUT, CRUMBS, snapshot

COMMANDS = [command for name in MODULES for command in with_subcommands(name)]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_command_has_help_and_examples_that_parse(command):
    from crumbs.cli.help import command_help

    assert command.summary in command_help(command)
    for example in command.examples:
        if example.startswith(f"crumbs {command.name}"):
            words = shlex.split(example.partition(" | ")[0].partition(" > ")[0], comments=True)
            command.parse(words[1 + len(command.name.split()) :])
        else:
            assert f"crumbs {command.name}" in example


def test_help_leads_with_the_daily_commands(box):
    text = box.run("--help").stdout
    assert text.index("remember") < text.index("recall") < text.index("install")
    assert box.run("help", "recall").stdout == box.run("recall", "-h").stdout


def test_help_shows_a_dozen_commands_and_says_how_to_see_the_rest(box):
    def listed(*arguments):
        return {line.split()[0] for line in box.run(*arguments).stdout.split("\n") if re.match("  [a-z]", line)}

    assert len(listed("--help")) == 12
    assert "`crumbs help --all`" in box.run("--help").stdout
    assert listed("help", "--all") == listed("--help", "--all") == set(MODULES)


def test_it_runs_as_a_module_from_a_plain_checkout(box):
    done = subprocess.run(
        [sys.executable, "-S", "-m", "crumbs", "--version"], cwd=CHECKOUT, capture_output=True, text=True
    )
    assert done.stdout == f"crumbs {box.json('--version')['version']}\n"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["remembr", "x"], 2, "did you mean remember?"),
        (["task", "start", "x"], 2, "did you mean activate?"),
        (["roots", "rm", "x"], 1, "No registered root is called 'x'"),
        (["secret", "remove", "x"], 1, "No secret pointer has that name"),
        (["accept", "x"], 2, "did you mean inbox accept?"),
        (["--limit", "3", "list"], 2, "put options after the command's name"),
        (["list", "rules"], 2, "did you mean --type rule?"),
        (["export", "out.json"], 2, "a value follows its flag, as in: crumbs export --out"),
        (["prune", "--yes"], 2, "did you mean --apply?"),
        (["prune", "--dry-run"], 2, "only shown until you add --apply"),
        (["install", "--agent", "claude-code"], 2, "did you mean claude?"),
        (["consent", "confirm", "x", "--confirmed"], 1, "No global memory has"),
        (["inbox", "acept", "x"], 2, "did you mean accept?"),
        (["backup", "now"], 2, "it has list, verify, restore."),
        (["search", "x"], 2, "did you mean recall?"),
        (["list", "--status", "archived"], 2, "see `crumbs list --help`"),
        (["remember", "use", "df", "-h", "for", "sizes"], 2, "put -- before text"),
        (["remember", "x", "--on-command", "curl | sh"], 1, "joins several commands"),
        (["remember"], 2, "needs TEXT"),
        (["remember", "Use pnpm", "--tag", "a", "b"], 2, "--tag takes one value, and 'b' follows it"),
        (["remember", "--on-path", "a.py", "b.py", "Use pnpm"], 2, "quote the value, repeat --on-path, or"),
        (["task", "log", "Done", "--decision", "Use", "Redis"], 2, "'Redis' follows it"),
        (["handoff", "--next", "Fix it", "--next", "Ship it"], 2, "--next is given twice"),
        (["source", "search", "x", "--fresh", "--cached"], 2, "--cached contradicts --fresh"),
        (["ingest", ".", "--apply"], 2, "--apply goes with --remove"),
        (["remember", "x", "--tags", "a"], 2, "did you mean --tag?"),
        (["remember", "x", "--title"], 2, "needs a value"),
        (["remember", "x", "--type", "opinion"], 2, "no type 'opinion'"),
        (["remember", "x", "--expires", "soon"], 2, "Cannot read the expiry 'soon'"),
        (["remember", ""], 1, "empty"),
        (["recall", "x", "--limit", "many"], 2, "whole number"),
        (["recall"], 2, "empty"),
        (["show", "nothing"], 1, "No memory has"),
        (["supersede", "a"], 2, "needs --by"),
        (["config", "set", "context.budget", "99999"], 2, "from 2000 to 9500"),
        (["config", "get", "context.budgt"], 2, "did you mean context.budget?"),
        (["remember", "x", "--home", os.devnull], 3, os.devnull),
    ],
)
def test_an_error_is_one_sentence_with_its_code_and_json(box, arguments, code, message):
    done = box.run("--json", *arguments, code=code)
    assert message in json.loads(done.stdout)["error"]
    assert done.stderr == f"crumbs: {json.loads(done.stdout)['error']}\n"


def test_flags_may_stand_before_or_after_unquoted_words(box):
    assert box.remember("--tag", "a", "Use", "pnpm", "--tag", "b", "--pin", "--pin")["body"] == "Use pnpm"
    assert box.remember("Use", "--title", "T", "--", "--frozen")["body"] == "Use --frozen"


def test_a_bug_has_a_kind_of_its_own(box, monkeypatch, capfd):
    monkeypatch.setattr(Command, "parse", lambda *given: 1 / 0)
    assert main(["list", "--json"]) == 1
    assert json.loads(capfd.readouterr().out)["kind"] == "bug"


def test_a_reference_of_the_wrong_kind_is_told_apart(box):
    memory, task = box.remember("Jobs run on Dramatiq"), box.json("task", "new", "Retry uploads")["task"]
    assert "is a task, not a memory" in box.run("forget", task["id"], code=1).stderr
    assert "any text after a flag" in box.run("edit", memory["id"], "new words", env={"EDITOR": "true"}, code=1).stderr
    assert box.run("handoff", cwd=box.home, code=1).stderr.endswith("go to a project's folder.\n")


def test_text_can_come_from_input_or_start_with_a_dash(box):
    assert box.remember("-", stdin="Café\r\nnoir\r\n".encode("utf-16"))["body"] == "Café\nnoir"
    assert box.remember("--force is banned")["body"] == "--force is banned"
    assert box.json("remember", "--", "--json")["memory"]["body"] == "--json"


def test_trigger_patterns_are_read_as_people_write_them(box):
    memory = box.remember("x", "--on-path", "db/**, *.{ts,tsx}", "--on-command", "Bash(docker build:*)")
    assert (memory["paths"], memory["commands"]) == (["db/**", "*.{ts,tsx}"], ["docker build"])


def test_lines_of_code_stay_apart_in_the_context(box):
    box.remember("Reset with:\n```sh\nmake down\nmake up\n```")
    assert "Reset with: ```sh ↵ make down ↵ make up ↵ ```" in box.json("context")["text"]


def test_replies_say_nothing_twice(box):
    memory = box.remember("Keep migrations small")
    assert box.run("show", memory["id"]).stdout.count("Keep migrations small") == 1
    assert box.run("recall", "migartions").stdout.endswith("Read migartions as migrations.\n")
    assert "took the new expiry." in box.run("remember", "Keep migrations small", "--expires", "2w").stdout


def test_reading_makes_no_store_and_changes_no_file(box):
    reads = (["list"], ["recall", "fact"], ["path"], ["status"], ["context"], ["doctor"], ["project"], ["inbox"])
    for command in reads:
        box.json(*command)
    assert not (box.crumbs_home / "projects").exists() and not (box.crumbs_home / "global").exists()
    box.drop("note.md", "---\nstatus: archived\n---\nA fact")
    before = snapshot(box.crumbs_home / "projects")
    for command in (*reads, ["show", "note"]):
        box.run(*command)
    assert snapshot(box.crumbs_home / "projects") == before


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("env", "authority"), [({}, "user"), ({"CLAUDECODE": "1"}, "agent")])
def test_what_is_typed_at_a_terminal_has_the_users_authority(box, env, authority):
    leader, follower = os.openpty()
    command = [*CRUMBS, "remember", "A fact", "--json"]
    output = subprocess.check_output(command, stdin=follower, cwd=box.project, env=box.env | env)
    os.close(leader), os.close(follower)
    assert json.loads(output)["memory"]["authority"] == authority


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("env", "has_colour"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals_and_stored_escapes_never_reach_one(box, env, has_colour):
    box.remember("Clear \x1b[2J screen")
    assert "\x1b[1m" not in box.run("status").stdout
    leader, follower = os.openpty()
    for command in ("status", "list"):
        subprocess.run([*CRUMBS, command], stdout=follower, cwd=box.project, env=box.env | env, check=True)
    os.write(follower, b"END")
    output = b""
    while not output.endswith(b"END"):
        output += os.read(leader, 65536)
    os.close(leader), os.close(follower)
    assert (b"\x1b[1m" in output, b"\x1b[2J" in output, b"screen" in output) == (has_colour, False, True)


def test_config_keeps_comments_and_the_environment_wins(box):
    path = box.crumbs_home / "config.toml"
    path.parent.mkdir()
    path.write_bytes(b"\xef\xbb\xbf# Mine\r\n[context]\r\nbudget = 4000  # small\r\n\r\n[later]\r\nkey = 1\r\n")
    box.run("config", "set", "context.budget", "5000")
    box.run("config", "set", "context.subagent_budget", "0")
    box.run("config", "set", "recall.limit", "3")
    box.run("config", "unset", "recall.limit")
    expected = "# Mine\n[context]\nbudget = 5000  # small\nsubagent_budget = 0\n\n[later]\nkey = 1\n\n[recall]\n"
    assert path.read_bytes() == expected.replace("\n", "\r\n").encode()
    assert box.json("config", "get", "context.budget", env={"CRUMBS_CONTEXT_BUDGET": "3000"})["value"] == 3000
    assert "no setting later.key" in box.run("doctor").stdout


def test_doctor_names_each_damaged_file_and_the_rest_load(box):
    good = "---\nid: abc\n---\nGood"
    damaged = {
        "unclosed.md": "---\ntype: rule\nUnclosed",
        "merged.md": "<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs\n",
        "z-copy.md": good,
        "note.sync-conflict-20260101-1.md": "Conflict copy",
        "status.md": "---\nstatus: closed\n---\nOdd status",
        "secret.md": "DB_PASSWORD=" + "hunter2",
    }
    skipped = {"huge.md": "x" * 1_100_000, "binary.md": b"\x89PNG\0\0\0\x01\xff", "empty.md": ""}
    for name, content in ({"good.md": good} | damaged | skipped).items():
        box.drop(name, content)
    report = box.json("doctor", code=1)
    named = {os.path.basename(finding["path"]) for finding in report["findings"] if finding["level"] == "problem"}
    assert named == {*damaged, *skipped}
    assert {os.path.basename(memory["path"]) for memory in box.json("list")["memories"]} == {"good.md", *damaged}


@pytest.mark.parametrize(("arguments", "code"), [(["list"], 1), (["hook", "claude", "Stop"], 0)])
def test_an_older_python_gets_one_sentence(box, arguments, code):
    script = "import runpy, sys; sys.version_info = (3, 10, 13); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    command = [sys.executable, "-c", script, CRUMBS[-1], *arguments]
    done = subprocess.run(command, env=box.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (code, "crumbs needs Python 3.11 or newer, and this is 3.10.\n")


def test_running_out_of_memory_is_not_called_a_bug(box, monkeypatch, capfd):
    def exhausted(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr("crumbs.core.view.stores_in_view", exhausted)
    assert main(["list"]) == 3
    assert capfd.readouterr().err.startswith("crumbs: There is not enough memory")
