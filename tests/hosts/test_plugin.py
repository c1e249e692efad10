"""The repository as a Claude Code and Codex plugin, with no pip step."""

import re
import shutil

import pytest

from tests.hostlab.hosts.host import call
from tests.sandbox import CHECKOUT

pytestmark = pytest.mark.host

START = "This is memory from earlier conversations"
RULE = "Never edit a migration that has shipped"
PARTS = (".claude-plugin", ".codex-plugin", "commands", "crumbs", "hooks", "installers")


@pytest.fixture
def clone(box):
    for part in PARTS:
        shutil.copytree(CHECKOUT / part, box.root / "the clone" / part, ignore=shutil.ignore_patterns("__pycache__"))
    return box.root / "the clone"


def with_plugin(lab, name, clone):
    host = lab.host(name)
    lab.run(name, "plugin", "marketplace", "add", clone)
    lab.run(name, "plugin", {"claude": "install", "codex": "add"}[name], "crumbs@crumbs")
    return host


def test_it_validates(lab, clone):
    lab.host("claude")
    for path in (clone, clone / ".claude-plugin" / "plugin.json"):
        assert "Validation passed\n" in lab.run("claude", "plugin", "validate", path).stdout


def test_in_claude_it_injects_saves_and_has_commands(lab, box, clone):
    claude = with_plugin(lab, "claude", clone)
    box.remember("Jobs run on Dramatiq")
    permissions = re.search(r"```json\n(.*?)```", (CHECKOUT / "docs" / "agents.md").read_text(), re.DOTALL)[1]

    save = call("mcp__plugin_crumbs_crumbs__remember", text="Staging is on port 5433")
    script = [save, claude.shell(f"grep -r 5433 {box.memory_folder}")]
    turn = claude.ask("/crumbs:remember the staging port", "--settings", permissions, script=script)

    assert "Jobs run on Dramatiq" in turn.first
    assert "Save to crumbs memory. The user's words, if any: the staging port" in turn.first
    assert ".md:Staging is on port 5433" in turn.last
    assert (box.crumbs_home / "state" / "heartbeats" / "claude.SessionStart").exists()
    assert box.log == ""


def test_in_codex_it_injects_and_saves_into_the_project(lab, box, clone):
    codex = with_plugin(lab, "codex", clone)
    box.remember("Jobs run on Dramatiq")

    turn = codex.ask("hello", script=[codex.mcp("remember", text="Staging is on port 5433")])

    assert "Jobs run on Dramatiq" in turn.first
    assert [memory["scope"] for memory in box.json("list")["memories"]] == ["project", "project"]
    assert (box.crumbs_home / "state" / "heartbeats" / "codex.SessionStart").exists()
    assert box.log == ""


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_with_the_settings_hooks_too_everything_is_said_once(lab, box, clone, name):
    host = with_plugin(lab, name, clone)
    host.install()
    box.remember(RULE, "--on-path", "*.sql")

    turn = host.ask("hello", *host.permissive, script=[host.write(box.project / "a.sql", "x\n"), "done"])
    assert turn.last.count(START) == 1
    assert turn.last.count(RULE) - turn.first.count(RULE) == 1

    script = [host.shell("true"), host.shell("true"), host.shell("true") | {"tokens": host.full}]
    turn = host.ask("hello", *host.permissive, script=script, reply="The story so far.")
    assert "The story so far." in turn.last
    assert turn.last.count(START) == 1
    assert box.log == ""


def test_the_repository_is_no_project_config_for_those_who_open_it(lab, clone):
    for name in ("claude", "codex"):
        request = lab.host(name).ask("hello", cwd=clone).first
        assert START not in request
        assert "mcp__crumbs" not in request
    assert not {".mcp.json", ".claude", ".codex", ".agents"} & {path.name for path in CHECKOUT.iterdir()}
