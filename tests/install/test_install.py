"""`crumbs install` and `uninstall` as a user runs them."""

import json
import os
import re
import shutil
import subprocess

import pytest

from crumbs.admin.install import install
from crumbs.cli.table import MODULES
from crumbs.install import launcher
from crumbs.install.agents import wired_agents
from crumbs.mcp import tools
from tests.install.wiring import AGENTS, LAUNCHER, files_of, launcher_for_sh, outside, put
from tests.marks import needs_links
from tests.sandbox import CHECKOUT, CRUMBS, IS_WINDOWS, snapshot

TOOLS = [tool.name for tool in tools.TOOLS]


def read(path):
    return json.loads(path.read_bytes())


def names(result):
    return [agent["agent"] for agent in result["agents"]]


def at_terminal(box, *arguments, typed):
    pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminal")
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    options = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL, "cwd": box.project, "env": box.env}
    code = subprocess.run([*CRUMBS, *arguments], timeout=60, **options).returncode
    os.set_blocking(ours, False)
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    return code, shown


def test_it_wires_the_agents_that_it_detects(box):
    assert "No agent was detected" in box.run("install").stdout
    assert list(box.home.iterdir()) == []
    (box.home / ".cursor").mkdir()
    put(box.bin / ("hermes.cmd" if IS_WINDOWS else "hermes"), "#!/bin/sh\nexit 9\n").chmod(0o755)
    assert names(box.json("install")) == ["cursor", "hermes"] == wired_agents(box.ctx())
    assert names(box.json("install", "--all", "--dry-run")) == AGENTS
    assert names(box.json("uninstall")) == ["cursor", "hermes"]
    assert wired_agents(box.ctx()) == []


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["install", "--agent", "claud"], 2, "did you mean claude?"),
        (["install", "--agent", "claude", "--all"], 2, "exclude each other"),
        (["install", "--agent", "claude", "--backend", "gpt"], 2, "There is no backend 'gpt'"),
        (["install", "--agent", "hermes", "--local"], 1, "without --local"),
        (["uninstall", "--purge", "--agent", "claude"], 2, "leave out --agent"),
    ],
)
def test_a_wrong_request_changes_nothing(box, arguments, code, message):
    assert message in box.run(*arguments, code=code).stderr
    assert list(box.home.iterdir()) == []


def test_the_home_folder_is_no_project(box):
    assert "is not a project" in box.run("install", "--agent", "claude", "--local", cwd=box.home, code=1).stderr


@pytest.mark.skipif(IS_WINDOWS, reason="it spells out POSIX commands; tests/windows runs those of Windows")
def test_claude_gets_its_hooks_narrow_permissions_and_the_server(box):
    box.run("install", "--agent", "claude")
    settings, script = read(box.home / ".claude/settings.json"), f"{box.crumbs_home}/bin/{LAUNCHER}"
    command = f"""/bin/sh -c '"$0" "$@" 2>/dev/null || true' {script} hook claude SessionStart"""
    assert settings["hooks"]["SessionStart"] == [{"hooks": [{"type": "command", "command": command, "timeout": 10}]}]
    assert [event for event, groups in settings["hooks"].items() if "matcher" in groups[0]] == ["PreToolUse"]
    folders = (
        "projects/*/memory",
        "global/memory",
        "projects/*/conversations",
        "projects/*/documents",
        "global/documents",
    )
    reading = [f"Read(~/.crumbs/{folder}/**)" for folder in folders]
    assert settings["permissions"] == {"allow": [*reading, *(f"mcp__crumbs__{tool}" for tool in TOOLS)]}
    server = {"type": "stdio", "command": script, "args": ["mcp", "--agent", "claude"], "alwaysLoad": True}
    assert read(box.home / ".claude.json") == {"mcpServers": {"crumbs": server}}
    assert (box.home / ".claude.json").stat().st_mode & 0o077 == 0


def test_another_home_and_config_folder_are_written_in(box):
    home, config = box.root / "m[1]", box.root / "config"
    box.run("install", "--agent", "claude", "--home", home, env={"CLAUDE_CONFIG_DIR": str(config)})
    assert list(box.home.iterdir()) == []
    assert read(config / ".claude.json")["mcpServers"]["crumbs"]["args"][-2:] == ["--home", str(home)]
    root = f"/{box.root.drive[0].lower()}{box.root.as_posix()[2:]}" if IS_WINDOWS else box.root
    assert read(config / "settings.json")["permissions"]["allow"][1] == rf"Read(/{root}/m\[1\]/global/memory/**)"


def test_local_and_user_installs_share_a_file_and_part_cleanly(box):
    state = put(box.home / ".claude.json", '{"mcpServers": {}, "projects": {}}')
    before, deep = outside(box), box.project / "src"
    deep.mkdir()
    box.run("install", "--agent", "claude", "--local", cwd=deep)
    assert "hooks" in read(box.project / ".claude/settings.local.json") and not (box.home / ".claude").exists()
    assert list(read(state)["projects"][box.project.as_posix()]["mcpServers"]) == ["crumbs"]
    box.run("install", "--agent", "claude")
    assert f"claude is still wired in {box.project}" in box.run("uninstall", cwd=box.home).stdout
    assert (box.crumbs_home / "bin" / LAUNCHER).exists() and "crumbs" not in read(state)["mcpServers"]
    box.run("uninstall", "--local")
    deep.rmdir()
    assert outside(box) == before


def test_a_permission_that_the_user_already_had_is_given_back(box):
    settings = put(box.home / ".claude/settings.json", original := '{"permissions": {"allow": ["mcp__crumbs__show"]}}')
    box.run("install", "--agent", "claude")
    box.run("uninstall")
    assert settings.read_text() == original


def test_permissions_are_the_users_where_install_has_not_been(box):
    settings = put(box.home / ".claude/settings.json", original := '{"permissions": {"allow": ["mcp__crumbs__show"]}}')
    assert box.json("uninstall")["changed"] is False
    assert settings.read_text() == original


def test_uninstall_does_not_undo_a_later_change(box):
    settings = put(box.home / ".claude/settings.json", '{\n  "model": "old"\n}\n')
    box.run("install", "--agent", "claude")
    settings.write_text(settings.read_text().replace('"old"', '"new"'))
    box.run("uninstall")
    assert settings.read_text() == '{\n  "model": "new"\n}\n'


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: put(path, "{"), "it is not valid JSON (line 1, column 2)"),
        (lambda path: put(path, "{}".encode("utf-16")), "it is not UTF-8 text"),
        (lambda path: put(path, "{}").chmod(0o444), "it is read-only"),
        (lambda path: path.mkdir(parents=True), "it cannot be read"),
        (lambda path: put(path.parent, "a file"), "it cannot be written"),
    ],
)
def test_one_refused_file_fails_the_command_and_the_others_still_install(box, spoil, reason):
    spoil(box.home / ".cursor/hooks.json")
    before = outside(box)
    shown = box.run("install", "--agent", "cursor", "--agent", "claude", code=1).stdout
    assert f"Untouched: {reason}" in shown and '"sessionStart": [' in shown
    assert shown.splitlines()[-1].startswith("This is not complete: ")
    assert before.items() <= outside(box).items()
    assert "claude" in wired_agents(box.ctx())


def test_purging_is_no_way_to_remove_one_profile(box):
    box.run("profile", "add", "work")
    assert "deletes every profile" in box.run("--profile", "work", "uninstall", "--purge", "--yes", code=2).stderr
    assert box.crumbs_home.exists()


def test_uninstall_refuses_a_broken_file_that_holds_our_entries_and_then_purges_nothing(box):
    box.run("install", "--agent", "claude")
    settings = box.home / ".claude/settings.json"
    settings.write_text(broken := settings.read_text() + "}")
    assert "delete its crumbs entries" in box.run("uninstall", "--purge", "--yes", code=1).stdout
    assert settings.read_text() == broken and (box.crumbs_home / "bin" / LAUNCHER).exists()


@needs_links
def test_a_dangling_link_is_written_through_and_left_valid(box):
    (link := box.home / ".claude.json").symlink_to(box.root / "dotfile")
    box.run("install", "--agent", "claude")
    assert "crumbs" in read(link)["mcpServers"]
    box.run("uninstall")
    assert link.is_symlink() and read(link) == {}


@pytest.mark.parametrize(
    ("system", "existing", "folder"),
    [
        ("linux", "", ".config/Claude"),
        ("macos", "", "Library/Application Support/Claude"),
        ("windows", "", "Roaming/Claude"),
        ("windows", *["Local/Packages/Claude_abc/LocalCache/Roaming/Claude"] * 2),
    ],
)
def test_paths_follow_the_system(box, monkeypatch, system, existing, folder):
    monkeypatch.setattr(launcher, "SYSTEM", system)
    (box.home / existing).mkdir(parents=True, exist_ok=True)
    ctx = box.ctx(env={"APPDATA": str(box.home / "Roaming"), "LOCALAPPDATA": str(box.home / "Local")})
    assert list(files_of(install(ctx, ["claude-desktop"]))) == [box.home / folder / "claude_desktop_config.json"]


def test_uninstall_finds_an_alternative_that_is_no_longer_the_first(box):
    box.run("install", "--agent", "zcode", "--local")
    put(box.project / "zcode.json", "{}")
    box.run("uninstall", "--local")
    assert outside(box) == {box.project / "zcode.json": b"{}"}


def test_at_a_terminal_it_shows_the_plan_and_asks(box):
    code, shown = at_terminal(box, "install", "--agent", "claude", typed="\n")
    assert code == 1 and "~/.claude/settings.json" in shown and list(box.home.iterdir()) == []
    code, shown = at_terminal(box, "install", "--agent", "claude", typed="y\nwhat\ncodex\n")
    assert code == 0 and shown.count("Which backend") == 2
    assert shown.count("Type one of those names, or press Enter for none.") == 1
    assert box.json("backend")["order"] == ["codex"]
    assert "Which backend" not in at_terminal(box, "install", "--agent", "cursor", typed="y\n")[1]


def test_sharing_a_hosts_own_memory_is_part_of_the_plan_that_is_confirmed(box):
    box.run("install", "--agent", "codex")
    (box.home / ".claude").mkdir()
    code, shown = at_terminal(box, "install", "--agent", "codex", typed="n\n")
    assert code == 1 and "The memory in ~/.claude would be seen, read-only" in shown
    assert not (box.crumbs_home / "roots.json").exists()
    assert [box.json("install", "--agent", "codex")["changed"] for _ in range(2)] == [True, False]


def test_a_bound_agents_commands_never_use_the_crumbs_on_path(box):
    box.run("profile", "add", "work")
    box.run("install", "--agent", "claude", "--profile", "work")
    for name in ("remember", "forget", "crumbs"):
        text = (box.home / ".claude" / "commands" / f"{name}.md").read_text(encoding="utf-8")
        assert f"Always run `crumbs` as `{launcher_for_sh(box)} --profile work`." in text


def test_the_backend_is_none_unless_it_is_named(box):
    box.run("install", "--agent", "claude")
    assert box.json("backend")["source"] == "default"
    assert box.json("install", "--agent", "claude", "--backend", "claude")["backend"]["order"] == ["claude"]


def test_memories_stay_unless_a_purge_is_confirmed(box):
    box.remember("Jobs run on Dramatiq.")
    other = box.repository("other")
    box.run("install", "--agent", "claude")
    box.run("install", "--agent", "cursor", "--local", cwd=other)
    before = snapshot(box.root)
    assert "add --yes" in box.run("uninstall", "--purge", code=1).stderr
    assert IS_WINDOWS or at_terminal(box, "uninstall", "--purge", typed="y\n")[0] == 1
    assert "Would delete" in box.run("uninstall", "--purge", "--dry-run").stdout
    assert snapshot(box.root) == before
    box.run("uninstall")
    assert len(box.json("list")["memories"]) == 1
    assert box.json("uninstall", "--purge", "--yes")["purged"]
    assert list(box.home.iterdir()) == [] and not (other / ".cursor").exists()


def test_a_purge_removes_read_only_files_such_as_gits(box):
    box.run("install", "--agent", "claude")
    put(box.crumbs_home / "state/sync/remote/repository/objects/ab/cdef", "").chmod(0o444)
    assert box.json("uninstall", "--purge", "--yes")["purged"]
    assert not box.crumbs_home.exists()


@pytest.mark.parametrize("stranger", ["notes.txt", "projects/site/index.html", "bin/tool", "global/x", "config.toml"])
def test_purge_refuses_a_folder_that_is_not_plainly_a_crumbs_home(box, stranger):
    folder = box.root / "work"
    put(folder / stranger, "")
    if stranger != "config.toml":  # With a name of ours alone, the lack of anything else must decide.
        box.run("install", "--agent", "claude", "--home", folder)
    before = snapshot(folder)
    assert "is not purged" in box.run("uninstall", "--purge", "--yes", "--home", folder, code=1).stderr
    assert snapshot(folder) == before


def test_a_damaged_ledger_is_no_obstacle(box):
    box.run("install", "--agent", "claude")
    put(box.crumbs_home / "state/installed.json", '{"sites": [1]}')
    box.run("uninstall")
    assert not any(outside(box).values())
    shutil.rmtree(box.crumbs_home)
    assert "No agent was wired" in box.run("uninstall").stdout and not box.crumbs_home.exists()


@pytest.mark.parametrize("path", sorted((CHECKOUT / "commands").iterdir()), ids=lambda path: path.name)
def test_slash_commands_name_only_what_exists_and_approve_nothing(path):
    text = path.read_text()
    assert set(re.findall(r"`crumbs ([a-z]+)", text)) <= {*MODULES, "help"}
    assert set(re.findall(r"`(\w+)` tool", text)) <= set(TOOLS)
    assert "allowed-tools" not in text and text.count("$ARGUMENTS") == 1


def test_uninstall_spares_the_empty_keys_and_permissions_that_the_user_had(box):
    path = box.home / ".claude" / "settings.json"
    path.parent.mkdir()
    own = {"hooks": {"PreToolUse": []}, "permissions": {"allow": ["mcp__crumbs__recall"], "deny": []}}
    path.write_text(json.dumps({"model": "a", **own}, indent=2))
    box.run("install", "--agent", "claude", "--yes")
    path.write_text(path.read_text().replace('"model": "a"', '"model": "b"'))
    box.run("uninstall")
    assert json.loads(path.read_text()) == {"model": "b", **own}
