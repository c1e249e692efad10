import json
import os
import subprocess
import sys
import tempfile

import pytest

from tests.sandbox import CHECKOUT, CRUMBS, snapshot


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact", "fork"])
def test_every_kind_of_start_gets_the_memories_and_context_prints_the_same(box, source):
    box.remember("Jobs run on Dramatiq")
    box.remember("Be brief", "--scope", "global", "--type", "preference", "--confirmed")
    box.injected()
    text = box.injected(payload={"source": source})
    assert all(part in text for part in ("Jobs run on Dramatiq", "Be brief", str(box.memory_folder)))
    context = box.json("context")
    assert (context["text"], context["bytes"]) == (text, len(text.encode()))


def test_the_folder_comes_from_the_payload(box):
    box.remember("Jobs run on Dramatiq")
    assert "Dramatiq" in box.injected(payload={"cwd": str(box.project)}, cwd=box.home)


def test_a_start_with_no_memories_says_when_to_save_and_makes_no_store(box):
    before = snapshot(box.project)
    assert "`remember` tool" in box.injected()
    assert box.injected("SubagentStart", {"agent_id": "a"}) == ""
    assert (snapshot(box.project), [path.name for path in box.crumbs_home.iterdir()]) == (before, ["state"])


@pytest.mark.parametrize(
    ("number", "text"), [(60, "A long description of a fact. " * 9), (40, "订单服务使用缓存会话" * 9)]
)
def test_many_memories_fit_whole_and_the_rest_are_counted(box, number, text):
    folder = box.drop("0.md", f"0 {text}").parent
    for n in range(1, number):
        (folder / f"{n}.md").write_text(f"{n} {text}", encoding="utf-8")
    given = box.injected()
    entries = [line for line in given.split("\n") if line.startswith("- ")]
    assert 9000 < len(given.encode()) <= 9500
    assert all(text.strip() in entry for entry in entries)
    assert f"Not shown: {number - len(entries)} more" in given
    assert len(box.json("context")["left_out"]) == number - len(entries)
    assert 1000 < len(box.injected("SubagentStart", {"agent_id": "a"}).encode()) <= 2500


def test_the_first_part_does_not_move_when_a_handoff_appears(box):
    folder = box.drop("0.md", "Fact").parent
    for n in range(200):
        (folder / f"{n}.md").write_text(f"Fact number {n} " + "word " * 10)
    before, passed_on, _ = box.injected().partition("## More memories")
    box.run("handoff", "--next", "Finish the parser")
    after = box.injected(payload={"session_id": "s2"})
    assert passed_on and after.startswith(before) and "Finish the parser" in after


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], "{}"),
        (["claude"], "{}"),
        (["claude", "SessionStart", "--what"], "{}"),
        (["claude", "NoSuchEvent"], "{}"),
        (["../x", "SessionStart"], "{}"),
        (["claude", "SessionStart"], "{"),
        (["claude", "SessionStart"], ""),
        (["claude", "SessionStart"], "[]"),
        (["claude", "SessionStart"], '{"a":' * 200 + "1" + "}" * 200),
        pytest.param(["claude", "SessionStart"], '{"a": "' + "x" * 17_000_000 + '"}', id="17 MB"),
    ],
)
def test_bad_input_is_silent_and_logged(box, arguments, stdin):
    done = box.run("hook", *arguments, stdin=stdin)
    assert (done.stdout, done.stderr, box.log.count("\n")) == ("", "", 1)


@pytest.mark.parametrize("config", ["[context", "[context]\nbudget = 'lots'"])
def test_a_broken_config_is_silent_logged_and_named_by_doctor(box, config):
    box.remember("A fact")
    (box.crumbs_home / "config.toml").write_text(config)
    assert (box.injected(), "config.toml" in box.log) == ("", True)
    assert "config.toml" in box.run("doctor", code=1).stdout


def test_input_that_never_closes(box):
    command = [*CRUMBS, "hook", "claude", "SessionStart"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=box.project, env=box.env) as hook:
        assert (hook.wait(timeout=60), hook.stdout.read()) == (0, b"")
    assert "still open" in box.log


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot ask whether a pipe is ready")
def test_input_that_has_arrived_is_read_however_late_the_hook_gets_to_it():
    script = "from crumbs.hooks.stdin import read_input; print(read_input(0))"
    with tempfile.TemporaryFile() as payload:
        payload.write(b"{}")
        payload.seek(0)
        done = subprocess.run([sys.executable, "-c", script], stdin=payload, cwd=CHECKOUT, capture_output=True)
    assert done.stdout == b"b'{}'\n"


def test_bytes_in_and_utf8_out_whatever_the_console(box):
    project = box.repository("проект")
    box.remember("Кэш 缓存", cwd=project)
    payload = "\ufeff\ufeff" + json.dumps({"cwd": str(project)}, ensure_ascii=False)
    env = {"LANG": "C", "PYTHONIOENCODING": "cp1252"}
    assert "Кэш 缓存" in box.run("hook", "claude", "SessionStart", stdin=payload, env=env).stdout


def test_nothing_in_the_project_is_imported(box):
    box.remember("A fact")
    (box.project / "crumbs").mkdir()
    for name in ("json.py", "select.py", "crumbs/__init__.py"):
        (box.project / name).write_text("open('imported', 'w')")
    assert "A fact" in box.injected(env={"PYTHONPATH": str(box.project)})
    assert not (box.project / "imported").exists()


def test_a_backends_own_run_gets_nothing(box):
    box.remember("A fact")
    assert box.injected(env={"CRUMBS_NESTED": "1"}) == ""
