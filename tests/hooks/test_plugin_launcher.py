"""hooks/plugin.sh, and the manifests that name it."""

import json
import os
import subprocess
import sys

import pytest

import crumbs
from tests.sandbox import CHECKOUT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the sandbox has no sh on Windows")


def launch(box, *words, **env):
    env = box.env | {"CLAUDE_PLUGIN_ROOT": str(CHECKOUT), "CLAUDE_PLUGIN_DATA": str(box.root / "plugin data")} | env
    payload = json.dumps({"session_id": "s1", "cwd": str(box.project)})
    command = ["sh", CHECKOUT / "hooks" / "plugin.sh", *words]
    return subprocess.run(command, env=env, cwd=box.project, input=payload, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def data_folder(box):
    (box.root / "plugin data").mkdir()


def heartbeats(box):
    return sorted(path.name for path in (box.crumbs_home / "state" / "heartbeats").iterdir())


def test_it_passes_over_an_old_python_and_notes_the_one_it_finds(box):
    (box.bin / "python3").symlink_to(box.bin / "false")
    (box.bin / "python3.12").symlink_to(sys.executable)
    assert "crumbs-memory" in launch(box, "hook", "SessionStart").stdout
    assert (box.root / "plugin data" / "python").read_text() == f"{box.bin / 'python3.12'}\n"

    (box.bin / "python3.12").rename(box.bin / "python")
    assert "crumbs-memory" in launch(box, "hook", "SessionStart").stdout


@pytest.mark.parametrize(
    ("env", "agent"), [({}, "claude"), ({"PLUGIN_ROOT": str(CHECKOUT)}, "codex"), ({"PLUGIN_ROOT": "/other"}, "claude")]
)
def test_it_tells_the_hosts_apart(box, env, agent):
    (box.bin / "python3").symlink_to(sys.executable)
    launch(box, "hook", "SessionStart", **env)
    assert heartbeats(box) == [f"{agent}.SessionStart"]


def test_without_python_it_says_so_once_and_blocks_nothing(box):
    runs = [launch(box, "hook", event) for event in ("UserPromptSubmit", "SessionStart", "SessionStart", "Stop")]
    assert [(run.returncode, run.stderr, bool(run.stdout)) for run in runs] == [(0, "", n == 1) for n in range(4)]
    assert "Python 3.11" in json.loads(runs[1].stdout)["systemMessage"]
    server = launch(box, "mcp")
    assert (server.returncode, server.stdout, "Python 3.11" in server.stderr) == (1, "", True)


@pytest.mark.parametrize("folder", [".claude-plugin", ".codex-plugin"])
def test_the_plugin_has_the_packages_version(folder):
    assert json.loads((CHECKOUT / folder / "plugin.json").read_text())["version"] == crumbs.__version__


def test_the_plugin_has_the_hooks_that_install_writes():
    def events(name):
        hooks = json.loads((CHECKOUT / "hooks" / name).read_text())["hooks"]
        matchers = {event: "|".join(group.get("matcher", "") for group in groups) for event, groups in hooks.items()}
        return {event: sorted(matcher.split("|")) for event, matcher in matchers.items()}

    assert events("hooks.json") == events("claude.json")
