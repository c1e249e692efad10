"""What doctor says about agents, and what --fix restores."""

import os
import shutil
import time

from tests.install.wiring import outside, put


def about(result, name):
    entry = next(agent for agent in result["agents"] if agent["agent"] == name)
    return entry, [(finding["level"], finding["message"]) for finding in result["findings"] if finding["area"] == name]


def test_a_detected_agent_is_named_but_fix_does_not_wire_it(box):
    (box.home / ".cursor").mkdir()
    entry, findings = about(box.json("doctor", "--fix"), "cursor")
    assert (entry["detected"], entry["wired"]) == (True, False)
    assert findings == [("warning", "detected but not wired; run `crumbs install --agent cursor`")]
    assert list(box.home.rglob("*")) == [box.home / ".cursor"]


def test_it_tells_installed_from_running(box):
    box.run("install", "--agent", "claude")
    assert about(box.json("doctor"), "claude")[1] == [
        ("ok", "wired for the user, and up to date"),
        ("warning", "no hook has run yet. Start a new Claude Code conversation."),
    ]
    box.hook("claude", "SessionStart")
    os.utime(box.ctx().heartbeat_path("claude", "SessionStart"), (time.time() - 7300,) * 2)
    entry, (_, (level, message)) = about(box.json("doctor"), "claude")
    assert level == "ok" and message.startswith("hooks last ran: SessionStart 2 h ago; not yet: SubagentStart, ")
    assert entry["hooks"]["SessionStart"].endswith("Z") and entry["hooks"]["Stop"] is None
    box.run("uninstall")
    assert not any(about(box.json("doctor"), "claude")[0]["hooks"].values())


def test_hooks_that_ran_by_another_route_are_no_fault(box):
    (box.home / ".claude").mkdir()
    box.hook("claude", "SessionStart")
    ((level, message),) = about(box.json("doctor"), "claude")[1]
    assert level == "ok" and message.endswith("SessionStart just now")


def test_fix_restores_what_is_missing_and_updates_what_is_old(box):
    box.run("install", "--agent", "claude")
    box.run("install", "--agent", "cursor", "--local")
    whole, settings = outside(box), box.home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"timeout": 10', '"timeout": 5'))
    (box.home / ".claude/commands/recall.md").unlink()
    (box.project / ".cursor/mcp.json").unlink()
    shutil.rmtree(box.crumbs_home / "state")
    result = box.json("doctor", code=1)
    entry, findings = about(result, "claude")
    assert entry["outdated"] and about(result, "cursor")[0]["scopes"] == ["local"]
    assert ("warning", "outdated: hooks; `crumbs doctor --fix` updates that") in findings
    assert ("problem", "missing: commands; `crumbs doctor --fix` restores that") in findings
    assert len(box.json("doctor", "--fix")["fixed"]) == 3
    assert outside(box) == whole


def test_a_host_that_dropped_our_only_entry_is_noticed(box):
    box.run("install", "--agent", "claude-desktop")
    config = put(box.home / ".config/Claude/claude_desktop_config.json", '{"preferences": {}}')
    assert "missing: MCP server" in box.run("doctor", code=1).stdout
    assert f"fixed   {config}" in box.run("doctor", "--fix").stdout


def test_a_broken_file_is_a_problem_that_fix_leaves_and_an_owned_one_is_none(box):
    box.run("install", "--agent", "claude")
    put(box.home / ".claude/commands/recall.md", "Mine.")
    assert [level for level, message in about(box.json("doctor"), "claude")[1] if "yours" in message] == ["ok"]
    settings = put(box.home / ".claude/settings.json", "{")
    assert "it is not valid JSON" in box.run("doctor", "--fix", code=1).stdout
    assert settings.read_text() == "{"
