"""Cursor's hooks, and those of Claude Code that it borrows, run the way that Cursor's hook engine runs them.

The wrappers are rebuilt from `executeCommandScript` in cursor-sdk 1.1.0. Cursor itself is not run.
"""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from crumbs.admin.install import install
from crumbs.install import launcher
from tests.hostlab import packages
from tests.hostlab.lab import or_skip
from tests.sandbox import CHECKOUT

FACT = "Jobs run on Dramatiq"


def here_document(box, command, payload):
    return ["bash", "-c", f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"], ""


def standard_input(box, command, payload):
    return ["bash", "-c", command], payload


def here_string(box, command, payload):
    return in_powershell(f"@'\n{payload}\n'@ | & {command}"), ""


def temporary_file(box, command, payload):
    path = box.root / "payload.json"
    path.write_text(payload)
    return in_powershell(f"Get-Content -LiteralPath '{path}' -Raw -Encoding UTF8 | & {{ $input | {command} }}"), ""


def in_powershell(script):
    with or_skip("PowerShell"):
        return [packages.powershell(), "-NoProfile", "-NonInteractive", "-Command", script]


def payload_of(box, **fields):
    return {"conversation_id": "c1", "cursor_version": "3.20", "workspace_roots": [str(box.project)], **fields}


def run(box, wrapper, command, payload, **env):
    words, stdin = wrapper(box, command, json.dumps(payload))
    env = box.env | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"} | env
    done = subprocess.run(words, input=stdin, env=env, cwd=box.home, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def installed(box, agent, event):
    if agent == "cursor":
        return json.loads((box.home / ".cursor/hooks.json").read_text())["hooks"][event][0]["command"]
    hooks = json.loads((box.home / ".claude/settings.json").read_text())["hooks"]
    return hooks[event[0].upper() + event[1:]][0]["hooks"][0]["command"]


@pytest.mark.parametrize("agent", ["cursor", "claude"])
@pytest.mark.parametrize("wrapper", [here_document, standard_input])
def test_the_payload_arrives(box, agent, wrapper):
    box.remember(FACT)
    install(box.ctx(), [agent])
    command = installed(box, agent, "sessionStart")
    assert FACT in run(box, wrapper, command, payload_of(box))["additional_context"]
    assert box.log == ""
    shutil.rmtree(box.crumbs_home)
    assert run(box, wrapper, command, payload_of(box)) is None


def test_the_payload_arrives_at_the_plugins_hooks(box):
    box.remember(FACT)
    (box.bin / "python3").symlink_to(sys.executable)
    command = json.loads((CHECKOUT / "hooks/hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    reply = run(box, here_document, command, payload_of(box), CLAUDE_PLUGIN_ROOT=str(CHECKOUT))
    assert FACT in reply["additional_context"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["cursor", "claude"])
@pytest.mark.parametrize("wrapper", [here_string, temporary_file])
def test_the_payload_arrives_through_powershell(box, monkeypatch, agent, wrapper):
    """In place of cmd stands a script that runs the launcher for sh, beside the batch file that it is given."""
    (box.bin / "cmd").write_text('#!/bin/sh\nbatch=$4\nshift 4\nexec "${batch%.cmd}" "$@"\n')
    (box.bin / "cmd").chmod(0o755)
    home = box.root / "Zoë O'Neil"
    box.remember(FACT, "--home", home)
    monkeypatch.setattr(launcher, "SYSTEM", "windows")
    install(box.ctx(home=str(home)), [agent])
    command = installed(box, agent, "sessionStart")
    assert FACT in run(box, wrapper, command, payload_of(box))["additional_context"]
    shutil.rmtree(home)
    assert run(box, wrapper, command, payload_of(box)) is None


@pytest.mark.parametrize("agent", ["cursor", "claude"])
def test_a_rule_stops_a_call_and_that_is_no_failure_to_hand_on(box, agent):
    install(box.ctx(), ["cursor", "claude"])
    box.remember("Never make tags.", "--type", "rule", "--on-command", "git tag", "--enforce", "deny", "--confirmed")

    def send(event, route="cursor", **fields):
        return run(box, here_document, installed(box, route, event), payload_of(box, **fields))

    tagging = {"tool_name": "Shell", "tool_input": {"command": "git tag v1", "cwd": ""}}
    making = {"tool_name": "Shell", "tool_input": {"command": "make", "cwd": ""}}
    send("beforeSubmitPrompt", prompt="Release the shop")
    reply = send("preToolUse", agent, **tagging)
    assert reply["permission"] == "deny" and "Never make tags." in reply["user_message"]
    send("postToolUseFailure", **tagging, error_message=reply["user_message"], failure_type="permission_denied")
    assert send("preToolUse", agent, **making) is None
    send("postToolUseFailure", **making, error_message="No rule to make target", failure_type="error")
    send("stop")
    handoff = box.run("handoff").stdout
    assert "No rule to make target" in handoff and "git tag" not in handoff


@pytest.mark.parametrize("agent", ["cursor", "claude"])
def test_the_released_command_still_works_and_is_updated_where_it_stands(box, agent):
    box.remember(FACT)
    install(box.ctx(), [agent])
    current = installed(box, agent, "sessionStart")
    released = f"/bin/sh {shlex.join(shlex.split(current)[3:])} 2>/dev/null || true"
    path = box.home / {"cursor": ".cursor/hooks.json", "claude": ".claude/settings.json"}[agent]
    before = path.read_text()
    path.write_text(before.replace(json.dumps(current), json.dumps(released)))

    assert (
        FACT in run(box, standard_input, installed(box, agent, "sessionStart"), payload_of(box))["additional_context"]
    )
    assert "outdated: hooks" in box.run("doctor").stdout
    box.run("doctor", "--fix")
    assert json.loads(path.read_text()) == json.loads(before)


@pytest.mark.parametrize("agent", ["claude", "qwen"])
@pytest.mark.parametrize(("system", "shell"), [("windows", "powershell"), ("linux", None)])
def test_on_windows_each_hook_names_its_shell(box, monkeypatch, agent, system, shell):
    monkeypatch.setattr(launcher, "SYSTEM", system)
    install(box.ctx(), [agent])
    hooks = json.loads((box.home / f".{agent}/settings.json").read_text())["hooks"]
    assert {group["hooks"][0].get("shell") for groups in hooks.values() for group in groups} == {shell}
