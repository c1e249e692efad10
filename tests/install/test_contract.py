"""What holds for every descriptor in installers/, for the user and with --local."""

import importlib
import json
import os
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from crumbs.admin.install import install
from crumbs.admin.uninstall import uninstall
from crumbs.install import launcher
from crumbs.install.targets import hook_events, targets
from tests.install import wiring
from tests.install.wiring import LAUNCHER, READ, configs, files_of, outside, put, walk
from tests.marks import needs_links, needs_sh
from tests.sandbox import CHECKOUT, IS_WINDOWS, snapshot

pytestmark = pytest.mark.slow

SECRET = "neighbour-" + "value"
AS_SAVED = {
    "jsonc": [
        f'\ufeff// mine\r\n{{\r\n    "note": "wait\\u2026", /* why */\r\n    "key": "{SECRET}", // last\r\n}}',
        f'{{"key":"{SECRET}","url":"http://x/*y*/"}}',
        f'{{\n\t"key": "{SECRET}" // no comma\n}}\n\n',
    ],
    "toml": [
        f'\ufeff# [mcp_servers.crumbs]\r\nkey = "{SECRET}"\r\ntext = """\r\n[mcp_servers.crumbs]\r\n[[hooks]]\r\n"""',
        f"key = '{SECRET}'\nlist = [\n  ['mcp_servers'],\n]\n\n[mcp_servers.other]\ncommand = 'x'  # mine\n",
        f'[other]\nkey = "{SECRET}"\n\n\n# the end\n',
    ],
    "yaml": [
        f'\ufeff# hooks:\r\nkey: "{SECRET}"\r\ntext: |\r\n  hooks:\r\n    # not a comment\r\nlast: 1',
        f"---\nkey: {SECRET}\nmcp_servers:\n    other:\n        args: [a, b]  # mine\ntools:\n- a\n- b\n",
        f"base: &base\n  key: {SECRET}\ncopy: *base\n\n# the end\n",
    ],
}
BROKEN = {"jsonc": ["{", "[]", '{"a": 1} x'], "toml": ["{", "[]", "a = "], "yaml": ["{", "[]", "a: [1,\n"]}


class Agent:
    def __init__(self, box, name, local):
        self.box, self.name, self.local = box, name, local
        self.site = wiring.site_of(box, name, local)
        self.configs = configs(self.site)

    def install(self, **options):
        return install(self.box.ctx(), [self.name], local=self.local, **options)

    def uninstall(self, **options):
        return uninstall(self.box.ctx(), [self.name], local=self.local, **options)

    def fill(self, samples, number):
        for path, syntax in self.configs.items():
            put(path, samples[syntax][number])


@pytest.fixture(params=wiring.SITES, ids=lambda site: site[0] + "-local" * site[1])
def agent(request, box, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # Thousands of files are written here.
    if request.param[0] == "vibe":  # Its servers are a list.
        listed = [text.replace("[mcp_servers.other]", "[[mcp_servers]]") for text in AS_SAVED["toml"]]
        monkeypatch.setitem(AS_SAVED, "toml", listed)
    return Agent(box, *request.param)


def is_subsequence(small, large):
    rest = iter(large)
    return all(item in rest for item in small)


def test_a_second_install_changes_nothing_and_uninstall_leaves_no_trace(agent, box):
    before = outside(box)
    assert agent.install()["changed"]
    installed = snapshot(box.root)
    again = agent.install()
    assert again["ok"] and not again["changed"]
    assert snapshot(box.root) == installed
    assert agent.uninstall()["ok"]
    assert outside(box) == before
    assert not (box.crumbs_home / "bin").exists()


def test_a_dry_run_writes_nothing_and_shows_no_neighbour(agent, box):
    agent.fill(AS_SAVED, 1)
    before = snapshot(box.root)
    plan = agent.install(dry_run=True)
    assert snapshot(box.root) == before and not box.crumbs_home.exists()
    assert all(file["diff"] for file in files_of(plan).values())
    agent.install()
    installed = snapshot(box.root)
    undoing = agent.uninstall(dry_run=True)
    assert snapshot(box.root) == installed
    assert files_of(undoing).keys() == files_of(plan).keys()
    assert SECRET not in json.dumps([plan, undoing])


@pytest.mark.parametrize("has_state", [True, False], ids=["state", "no-state"])
@pytest.mark.parametrize("sample", range(3))
def test_every_byte_outside_our_entries_is_kept_and_given_back(agent, box, sample, has_state):
    agent.fill(AS_SAVED, sample)
    originals = {path: path.read_bytes() for path in agent.configs}
    assert agent.install()["ok"]
    for path, original in originals.items():
        assert len(path.read_bytes()) > len(original) and is_subsequence(original, path.read_bytes())
        if b"\r\n" in original:
            assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    if not has_state:
        shutil.rmtree(box.crumbs_home / "state")
    assert agent.uninstall()["ok"]
    assert {path: data for path, data in outside(box).items() if data is not False} == originals


@pytest.mark.parametrize("sample", range(3))
def test_a_file_that_does_not_parse_is_refused_with_a_snippet(agent, sample):
    agent.fill(BROKEN, sample)
    result = agent.install()
    assert not result["ok"]
    for path, syntax in agent.configs.items():
        assert path.read_text() == BROKEN[syntax][sample]
        assert files_of(result)[path]["action"] == "refused"
        assert READ[syntax](files_of(result)[path]["snippet"])
    assert agent.uninstall()["ok"]
    assert all(path.read_text() == BROKEN[syntax][sample] for path, syntax in agent.configs.items())


@needs_links
def test_a_private_symlinked_file_stays_one(agent, box):
    agent.fill(AS_SAVED, 2)
    for number, path in enumerate(agent.configs):
        real = path.rename(box.root / f"dotfile{number}")
        real.chmod(0o600)
        path.symlink_to(real)
    for step, is_original in ((agent.install, False), (agent.uninstall, True)):
        step()
        for path, syntax in agent.configs.items():
            assert path.is_symlink() and path.stat().st_mode & 0o777 == 0o600
            assert (path.read_text() == AS_SAVED[syntax][2]) == is_original


def make_foreign(agent):
    """Each file as install would write it, but naming another program."""
    agent.install()
    foreign = {path: path.read_bytes().decode().replace(LAUNCHER, "their-tool") for path in agent.configs}
    agent.uninstall()
    return {put(path, text): text for path, text in foreign.items() if "their-tool" in text}


def test_foreign_hooks_keep_their_place_and_a_foreign_server_is_reported(agent):
    foreign = make_foreign(agent)
    server = wiring.server_command(agent.site)
    result = agent.install()
    assert result["ok"]
    assert any("crumbs was set by someone else" in (file["reason"] or "") for file in files_of(result).values())
    assert "their-tool" in " ".join(server) and wiring.server_command(agent.site) == server
    for items in (v for document in wiring.documents(agent.site) for v in walk(document) if isinstance(v, list)):
        ours = [LAUNCHER in repr(item) for item in items if "their-tool" in repr(item) or LAUNCHER in repr(item)]
        assert ours == sorted(ours)
    agent.uninstall()
    assert {path: path.read_bytes().decode() for path in foreign} == foreign


def test_what_the_user_adds_later_survives_uninstall(agent):
    agent.install()
    for path, syntax in agent.configs.items():
        text = path.read_text(encoding="utf-8")
        put(
            path,
            text.replace("{", '{"mine": 1,', 1)
            if syntax == "jsonc"
            else {"toml": "mine = 1\n", "yaml": "mine: 1\n"}[syntax] + text,
        )
    agent.uninstall()
    for path, syntax in agent.configs.items():
        assert READ[syntax](path.read_text()) == {"mine": 1}


def test_backups_are_private_and_never_overwritten(agent, box):
    backups = {}
    for sample in range(2):
        agent.fill(AS_SAVED, sample)
        result = files_of(agent.install())
        backups |= {result[path]["backup"]: AS_SAVED[syntax][sample].encode() for path, syntax in agent.configs.items()}
        agent.uninstall()
    assert len(backups) == 2 * len(agent.configs)
    for path, original in backups.items():
        assert path.startswith(str(box.crumbs_home / "state"))
        assert IS_WINDOWS or os.stat(path).st_mode & 0o077 == 0
        with open(path, "rb") as file:
            assert file.read() == original


def test_commands_are_well_formed_and_a_file_without_its_marker_is_the_users(agent):
    agent.install()
    paths = [target.path for target in targets(agent.site) if "forget" in target.path]
    for path in map(type(agent.box.root), paths):
        text = path.read_text(encoding="utf-8")
        fields = tomllib.loads(text) if path.suffix == ".toml" else yaml.safe_load(text.split("---\n")[1])
        assert fields["description"].startswith("Retire") and fields.get("name", "forget") == "forget"
        assert f"`{wiring.launcher_for_sh(agent.box)}`" in text and "PLUGIN_ROOT" not in text
        owned = "".join(line for line in text.splitlines(True) if "Managed by crumbs" not in line)
        put(path, owned)
        assert files_of(agent.install())[path]["action"] == "kept"
        agent.uninstall()
        assert path.read_bytes() == owned.encode()
    assert bool(paths) == any(p.format == "commands" and p.places(agent.local) for p in agent.site.agent.pieces)


def test_the_crumbs_command_carries_the_whole_interview(agent):
    source = (CHECKOUT / "commands/crumbs.md").read_text(encoding="utf-8")
    interview = source[source.index('With "interview"') : source.index("Otherwise use")]
    agent.install()
    paths = [Path(target.path) for target in targets(agent.site)]
    carried = [path for path in paths if path.is_file() and interview in path.read_text(encoding="utf-8")]
    has_commands = any(p.format == "commands" and p.places(agent.local) for p in agent.site.agent.pieces)
    assert bool(carried) == has_commands


def test_every_wired_event_is_one_that_the_dialect_knows(agent):
    if events := hook_events(agent.site):
        assert set(events) <= set(importlib.import_module(f"crumbs.hooks.dialects.{agent.name}").DIALECT.events)


@needs_sh
def test_hooks_and_the_server_run_from_an_awkward_home_with_no_environment(agent, box):
    home = box.root / 'it\'s a "home" \\ é'
    install(box.ctx(home=str(home)), [agent.name], local=agent.local)
    again = install(box.ctx(home=str(home)), [agent.name], local=agent.local)
    assert not any(file["diff"] for file in files_of(again).values())
    env = {"HOME": str(box.home), "PATH": str(box.bin)}

    def run(command, message):
        done = subprocess.run(
            command, input=json.dumps(message) + "\n", env=env, cwd=box.project, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    start = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    reply = run(wiring.server_command(agent.site), {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": start})
    assert json.loads(reply)["result"]["serverInfo"]["name"] == "crumbs"
    lines = wiring.hook_commands(agent.site)
    commands = [shlex.split(line) if agent.site.agent.shell == "none" else ["sh", "-c", line] for line in lines]
    for command in commands[:1]:
        run(command, {"session_id": "s1", "cwd": str(box.project)})
        assert [path.name.partition(".")[0] for path in (home / "state" / "heartbeats").iterdir()] == [agent.name]
    shutil.rmtree(home)
    assert [run(command, {}) for command in commands] == [""] * len(commands)
    assert not box.crumbs_home.exists()


def test_installing_from_another_home_replaces_the_old_entries(agent, box):
    install(box.ctx(home=str(box.root / "former")), [agent.name], local=agent.local)
    agent.install()
    assert [path for path, data in outside(box).items() if data and b"former" in data] == []
    assert len(set(wiring.hook_commands(agent.site))) == len(wiring.hook_commands(agent.site))


@pytest.mark.parametrize("system", ["macos", "windows"])
def test_other_systems_install_and_uninstall(agent, box, monkeypatch, system):
    monkeypatch.setattr(launcher, "SYSTEM", system)
    before = outside(box)
    assert agent.install()["ok"] and not agent.install()["changed"]
    assert (wiring.server_command(agent.site)[0] == "cmd") == (system == "windows")
    agent.uninstall()
    assert outside(box) == before
